/* Writes ECL's binary CSR, in 32-bit integers: the vertex and arc counts, the row offsets, the
 * targets and the weights. Each edge is two arcs, and rows are sorted and have no duplicates. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/atomics.h"
#include "core/search.h"
#include "io/write/writer.h"
#include "sort/sort.h"

enum { VALUES_PER_BLOCK = MSTI_OUTPUT_BLOCK_BYTES / sizeof(int32_t) };

typedef struct {
    uint64_t *keys; /* source << 32 | target */
    int32_t *weights;
    uint64_t count;
} arc_list;

static void append_arcs(void *argument, size_t block_index, unsigned worker) {
    const msti_writer_state *state = argument;
    arc_list *arcs = state->format_state;
    mst_edge edges[MSTI_SOURCE_BLOCK_SIZE];
    size_t count = msti_get_output_edges(state, block_index, edges);
    size_t offset = msti_atomic_add_u64(&arcs->count, 2 * count);
    for (size_t i = 0; i < count; i++, offset += 2) {
        mst_edge edge = edges[i];
        double weight = state->source->is_real ? edge.weight.real : (double)edge.weight.integer;
        if (!(weight >= INT32_MIN && weight <= INT32_MAX) || weight != (int32_t)weight) {
            msti_set_input_error(
                state->host->error, 0,
                ".egr supports only weights that are 32-bit integers; use a text format");
            return;
        }
        arcs->keys[offset] = edge.u << 32 | edge.v;
        arcs->keys[offset + 1] = edge.v << 32 | edge.u;
        arcs->weights[offset] = arcs->weights[offset + 1] = (int32_t)weight;
    }
}

/* Keeps the minimum weight of each key. Only a generator produces duplicates. */
static void remove_duplicates(arc_list *arcs) {
    size_t unique_count = 0;
    for (size_t i = 0; i < arcs->count; i++) {
        if (unique_count > 0 && arcs->keys[unique_count - 1] == arcs->keys[i]) {
            arcs->weights[unique_count - 1] =
                MSTI_MIN(arcs->weights[unique_count - 1], arcs->weights[i]);
        } else {
            arcs->keys[unique_count] = arcs->keys[i];
            arcs->weights[unique_count++] = arcs->weights[i];
        }
    }
    arcs->count = unique_count;
}

static bool build_arcs(msti_writer_state *state) {
    msti_device *host = state->host;
    uint64_t vertex_count = state->source->vertices.count;
    if (vertex_count > INT32_MAX || state->edge_count > INT32_MAX / 2)
        return msti_set_input_error(host->error, 0,
                                    ".egr cannot count %" PRIu64 " vertices and %" PRIu64
                                    " arcs in 32 bits; use a text format",
                                    vertex_count, 2 * state->edge_count);
    arc_list *arcs = state->format_state = msti_calloc(host->error, 1, sizeof *arcs);
    if (!arcs) return false;
    msti_items items = {.count = 2 * state->edge_count, .key_width = 8, .value_width = 4};
    bool is_allocated = msti_alloc_items(host, &items);
    *arcs = (arc_list){.keys = items.keys, .weights = items.values};
    if (!is_allocated) return false;
    msti_pool_run(host->pool, state->source->block_count, append_arcs, state);
    if (msti_has_error(host->error) || !msti_radix_sort(host, items)) return false;
    remove_duplicates(arcs);
    return true;
}

static void free_arcs(msti_writer_state *state) {
    arc_list *arcs = state->format_state;
    if (arcs)
        msti_free_items(state->host, &(msti_items){.keys = arcs->keys, .values = arcs->weights});
    free(arcs);
}

static char *store_int32(char *cursor, int32_t value) {
    return mempcpy(cursor, &value, sizeof value);
}

/* Includes the first row offset, so that each vertex adds the end of its row. */
static void print_header(msti_block *block, const msti_writer_state *state) {
    const arc_list *arcs = state->format_state;
    int32_t header[] = {(int32_t)state->source->vertices.count, (int32_t)arcs->count, 0};
    block->cursor = mempcpy(block->cursor, header, sizeof header);
}

static void print_row_ends(msti_block *block, const msti_writer_state *state, size_t begin,
                           size_t end) {
    char *cursor = block->cursor;
    arc_list arcs = *(const arc_list *)state->format_state;
    size_t offset = MSTI_PARTITION_POINT(size_t, i, 0, arcs.count, arcs.keys[i] >> 32 < begin);
    for (size_t row = begin; row < end; row++) {
        while (offset < arcs.count && arcs.keys[offset] >> 32 == row)
            offset++;
        cursor = store_int32(cursor, (int32_t)offset);
    }
    block->cursor = cursor;
}

static void print_targets(msti_block *block, const void *argument) {
    char *cursor = block->cursor;
    arc_list arcs = *(const arc_list *)argument;
    size_t end = MSTI_MIN((block->index + 1) * VALUES_PER_BLOCK, arcs.count);
    for (size_t i = block->index * VALUES_PER_BLOCK; i < end; i++)
        cursor = store_int32(cursor, (int32_t)arcs.keys[i]);
    block->cursor = cursor;
}

static void print_weights(msti_block *block, const void *argument) {
    const arc_list *arcs = argument;
    size_t begin = block->index * VALUES_PER_BLOCK;
    size_t count = MSTI_MIN(arcs->count - begin, VALUES_PER_BLOCK);
    block->cursor = mempcpy(block->cursor, arcs->weights + begin, count * sizeof *arcs->weights);
}

/* The arcs are not in the source's order, so they are the footer and there is no print_edges. */
static void write_arcs(msti_writer_state *state) {
    const arc_list *arcs = state->format_state;
    size_t block_count = msti_divide_up(arcs->count, VALUES_PER_BLOCK);
    msti_write_blocks(&state->block_writer, block_count, print_targets, arcs);
    if (state->source->is_weighted)
        msti_write_blocks(&state->block_writer, block_count, print_weights, arcs);
}

const msti_writer msti_ecl_writer = {.extension = "egr",
                                     .declares_vertices = true,
                                     .first_id = 0,
                                     .prepare = build_arcs,
                                     .print_header = print_header,
                                     .print_vertices = print_row_ends,
                                     .write_footer = write_arcs,
                                     .release = free_arcs};
