#include "graph/arrays/triangle.h"

#include <unistd.h>

#include "graph/arrays/triangle_kernels.h"
#include "graph/build/memory_estimate.h"

/* ---- The host's compaction: one pass counts each tile's edges, and a second copies them ---- */

enum { TILES_PER_TASK = 8 };

/* Sets row_increments[i] to the number of rows of `tile` that start at its entry i. */
MSTI_HD void mark_row_starts(const msti_arrays *arrays, const msti_triangle_tile *tile,
                             uint16_t row_increments[MSTI_TRIANGLE_TILE_SIZE + 1]) {
    uint32_t first_entry = tile->first_entry;
    memset(row_increments, 0, (tile[1].first_entry - first_entry + 1) * sizeof *row_increments);
    for (uint32_t row = tile->first_row, end = tile[1].first_row; row < end; row++)
        row_increments[msti_load_low_word(arrays->offsets, row) - first_entry]++;
}

/* Stores the number of edges in `tile->prefix`, checks the targets, and adds to the fingerprint. */
MSTI_HD void count_tile(const msti_triangle *args, msti_triangle_tile *tile, uint32_t *sums) {
    const msti_arrays *arrays = &args->arrays;
    uint16_t row_increments[MSTI_TRIANGLE_TILE_SIZE + 1];
    mark_row_starts(arrays, tile, row_increments);
    size_t first_entry = tile->first_entry;
    size_t count = tile[1].first_entry - first_entry;
    uint32_t row = tile->first_row - 1;
    uint32_t edge_count = 0;
    uint64_t min_pair = 0;
    uint64_t max_target = 0;
    bool is_unsorted = false;
    if (msti_continues_row(arrays, *tile))
        min_pair = ((uint64_t)row << 32 | msti_load_low_word(arrays->targets, first_entry - 1)) + 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t target = msti_load_integer(arrays->targets, first_entry + i);
        row += row_increments[i];
        uint64_t pair = (uint64_t)row << 32 | target;
        is_unsorted |= pair < min_pair;
        min_pair = pair + 1;
        max_target = MSTI_MAX(max_target, target);
        edge_count += target > row;
        if (MSTI_UNLIKELY(target == row)) msti_add_self_loop(arrays, first_entry + i, sums);
    }
    sums[MSTI_TRIANGLE_REJECTED] |= is_unsorted || max_target >= arrays->vertex_count;
    tile->prefix = edge_count;
    if (arrays->symmetric) return;
    uint64_t fingerprint = 0;
    row = tile->first_row - 1;
    for (size_t i = 0; i < count; i++) {
        row += row_increments[i];
        fingerprint += msti_get_entry_fingerprint(args, row, first_entry + i);
    }
    msti_atomic_add_u64(&args->sums[MSTI_TRIANGLE_FINGERPRINT], fingerprint);
}

MSTI_HD void copy_tile(const msti_triangle *args, const msti_triangle_tile *tile, uint32_t *sums) {
    const msti_arrays *arrays = &args->arrays;
    const msti_csr *graph = &args->graph;
    uint16_t ranks[MSTI_TRIANGLE_TILE_SIZE + 1]; /* replace the row increments */
    uint16_t selected[MSTI_TRIANGLE_TILE_SIZE];
    uint32_t sources[MSTI_TRIANGLE_TILE_SIZE];
    mark_row_starts(arrays, tile, ranks);
    size_t first_entry = tile->first_entry;
    size_t count = tile[1].first_entry - first_entry;
    size_t first_edge = tile->prefix;
    size_t edge_count = 0;
    for (uint32_t i = 0, row = tile->first_row - 1; i < count; i++) {
        row += ranks[i];
        ranks[i] = (uint16_t)edge_count;
        selected[edge_count] = (uint16_t)i;
        sources[edge_count] = row;
        edge_count += msti_load_low_word(arrays->targets, first_entry + i) > row;
    }
    ranks[count] = (uint16_t)edge_count;
    for (uint32_t row = tile->first_row, end = tile[1].first_row; row < end; row++) {
        uint32_t i = msti_load_low_word(arrays->offsets, row) - (uint32_t)first_entry;
        graph->offsets[row] = (uint32_t)first_edge + ranks[i];
    }
    /* The counts differ only if another thread has changed the arrays. */
    edge_count = MSTI_MIN(edge_count, tile[1].prefix - first_edge);
    memcpy(graph->sources + first_edge, sources, edge_count * sizeof *sources);
    for (size_t i = 0; i < edge_count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult) */
        size_t index = first_entry + selected[i];
        msti_weight_bits weight = msti_load_weight(arrays->weights, index);
        graph->targets[first_edge + i] = msti_load_low_word(arrays->targets, index);
        msti_store_edge_weight(args, first_edge + i, weight, sums);
    }
}

MSTI_HD void process_tiles(unsigned weight_type, msti_triangle args, size_t task, bool copies) {
    msti_assume_weight_type(&args, weight_type);
    uint32_t sums[MSTI_TRIANGLE_EDGES] = {};
    size_t end = MSTI_MIN((task + 1) * TILES_PER_TASK, args.tile_count);
    for (size_t i = task * TILES_PER_TASK; i < end; i++) {
        if (copies)
            copy_tile(&args, &args.tiles[i], sums);
        else
            count_tile(&args, &args.tiles[i], sums);
    }
    MSTI_UNROLL
    for (size_t k = 0; k < MSTI_LENGTH(sums); k++)
        msti_atomic_add_u64(&args.sums[k], sums[k]);
}

static void run_count_task(void *state, size_t task, unsigned worker) {
    const msti_triangle *args = state;
    if (msti_atomic_load_u64(&args->sums[MSTI_TRIANGLE_REJECTED])) return;
    MSTI_DISPATCH_WEIGHT_TYPE(args->arrays.weights, process_tiles, *args, task, false);
}

static void run_copy_task(void *state, size_t task, unsigned worker) {
    const msti_triangle *args = state;
    MSTI_DISPATCH_WEIGHT_TYPE(args->arrays.weights, process_tiles, *args, task, true);
}

static void copy_triangle_on_host(msti_pool *pool, msti_triangle *args) {
    size_t task_count = msti_divide_up(args->tile_count, TILES_PER_TASK);
    msti_pool_run(pool, task_count, run_count_task, args);
    uint64_t *edge_count = &args->sums[MSTI_TRIANGLE_EDGES];
    for (size_t i = 0; i <= args->tile_count; i++) {
        uint64_t tile_edge_count = args->tiles[i].prefix;
        args->tiles[i].prefix = *edge_count;
        *edge_count += tile_edge_count;
    }
    if (!args->sums[MSTI_TRIANGLE_REJECTED] && *edge_count <= args->graph.edge_count)
        msti_pool_run(pool, task_count, run_copy_task, args);
}

/* ---- The driver ---- */

static bool has_dense_ids(const msti_arrays *arrays) {
    msti_graph_size size = {.entry_count = arrays->entry_count,
                            .vertices = {.is_declared = true, .count = arrays->vertex_count}};
    return msti_select_renumbering(size) == MSTI_NO_RENUMBERING;
}

bool msti_view_as_csr(const msti_staged_arrays *input, msti_arrays *csr, uint32_t **owned_offsets) {
    *csr = input->arrays;
    if (csr->unweighted) csr->weights = (mst_array){};
    if (csr->offsets.data) return has_dense_ids(csr);
    if (!csr->has_declared_vertices) {
        uint64_t max_id = 0; /* if the arrays are symmetric */
        if (!msti_download(input->device, &max_id,
                           msti_get_element_address(csr->sources, csr->entry_count - 1),
                           msti_get_type_width(csr->sources.type)))
            return false;
        csr->vertex_count = MSTI_MIN(max_id, MSTI_MAX_ROWS) + 1;
        csr->symmetric = false; /* it is checked, because the vertex set relies on it */
    }
    if (!has_dense_ids(csr)) return false;
    msti_source_boundaries args = {csr->sources, csr->entry_count, csr->vertex_count, nullptr};
    uint64_t rejected_count = 0;
    if (!msti_check_sources(input->device, args, csr->entry_count + 1, &rejected_count))
        return false;
    if (rejected_count > 0) return false;
    args.offsets = *owned_offsets =
        msti_alloc(input->device, csr->vertex_count + 1, sizeof *args.offsets);
    if (!args.offsets) return false;
    msti_compress_sources(input->device, args,
                          msti_divide_up(csr->entry_count + 1, MSTI_BOUNDARIES_PER_GROUP));
    csr->sources = (mst_array){};
    csr->offsets = (mst_array){args.offsets, MST_UINT32, sizeof *args.offsets};
    return true;
}

static bool can_copy_triangle(const msti_arrays *arrays) {
    return (arrays->offsets.stride | arrays->targets.stride) <= UINT32_MAX &&
           arrays->entry_count > 0 && arrays->entry_count <= MSTI_MAX_EDGES &&
           !arrays->magnitudes && !(arrays->unweighted && arrays->drop_zeros);
}

static void free_arrays(msti_csr *graph) {
    msti_csr empty = {.device = graph->device,
                      .vertices = graph->vertices,
                      .encoding = graph->encoding,
                      .row_count = graph->row_count};
    msti_free_csr(graph);
    *graph = empty;
}

/* Allocates the arrays of `args->graph` for `capacity` edges, fills them, and sets `sums`. */
static bool copy_triangle(msti_triangle *args, size_t capacity, uint64_t *sums) {
    msti_csr *graph = &args->graph;
    msti_device *device = graph->device;
    free_arrays(graph);
    graph->edge_count = (uint32_t)capacity;
    graph->offsets = msti_alloc(device, graph->row_count + 1, sizeof *graph->offsets);
    graph->sources = msti_alloc(device, capacity, sizeof *graph->sources);
    graph->targets = msti_alloc(device, capacity, sizeof *graph->targets);
    graph->keys = msti_alloc(device, capacity, msti_get_key_width(graph->encoding));
    args->tiles = msti_alloc(device, args->tile_count + 1, sizeof *args->tiles);
    args->sums = msti_alloc(device, MSTI_TRIANGLE_SUM_COUNT, sizeof *args->sums);
    bool ok = !msti_has_error(device->error);
    if (ok) {
        msti_find_tiles(device, *args, args->tile_count + 1);
        if (msti_is_gpu(device))
            msti_copy_triangle_on_gpu(device->gpu, args);
        else
            copy_triangle_on_host(device->pool, args);
        ok = msti_download(device, sums, args->sums, MSTI_TRIANGLE_SUM_COUNT * sizeof *sums);
    }
    msti_free(device, args->sums);
    msti_free(device, args->tiles);
    return ok;
}

/* The GPU allocates before it has read the entries, so the edge count and the key width are
 * predicted, and a misprediction repeats the copy. Returns false if the graph is not complete. */
static bool build_graph(msti_triangle *args) {
    const msti_arrays *arrays = &args->arrays;
    msti_csr *graph = &args->graph;
    uint64_t sums[MSTI_TRIANGLE_SUM_COUNT] = {};
    if (!msti_has_32_bit_weights(arrays) &&
        !msti_sample_weights(graph->device, *arrays, MSTI_WEIGHT_SAMPLE_COUNT,
                             &sums[MSTI_TRIANGLE_64_BIT_WEIGHTS]))
        return false;
    sums[MSTI_TRIANGLE_EDGES] = arrays->entry_count / (arrays->symmetric ? 2 : 1);
    do {
        graph->encoding.is_32_bit = sums[MSTI_TRIANGLE_64_BIT_WEIGHTS] == 0;
        if (!copy_triangle(args, sums[MSTI_TRIANGLE_EDGES], sums)) return false;
        if (sums[MSTI_TRIANGLE_REJECTED]) return false;
    } while (sums[MSTI_TRIANGLE_EDGES] > graph->edge_count ||
             graph->encoding.is_32_bit != (sums[MSTI_TRIANGLE_64_BIT_WEIGHTS] == 0));
    graph->edge_count = (uint32_t)sums[MSTI_TRIANGLE_EDGES];
    graph->self_loop_count = sums[MSTI_TRIANGLE_SELF_LOOPS];
    graph->zero_edge_count = sums[MSTI_TRIANGLE_ZERO_EDGES];
    if (arrays->drop_zeros && graph->zero_edge_count > 0) return false;

    size_t lower_count = arrays->entry_count - graph->edge_count - graph->self_loop_count;
    if (arrays->symmetric || (lower_count == 0 && arrays->has_declared_vertices)) return true;
    return lower_count == graph->edge_count && sums[MSTI_TRIANGLE_FINGERPRINT] == 0;
}

/* Removes the rows of `graph` that are empty in the symmetric CSR `arrays`, and sets its `ids`. */
static bool remove_empty_rows(const msti_arrays *arrays, msti_csr *graph) {
    msti_device *device = graph->device;
    uint32_t *old_offsets = graph->offsets;
    msti_keep_rows_args args = {.input_offsets = arrays->offsets, .old_offsets = old_offsets};
    msti_selection rows;
    if (!msti_keep_rows_count(device, args, graph->row_count, &rows)) return false;
    args.new_rows = msti_alloc(device, graph->row_count, sizeof *args.new_rows);
    graph->ids = msti_alloc(device, rows.count, sizeof *graph->ids);
    graph->offsets = msti_alloc(device, rows.count + 1, sizeof *graph->offsets);
    args.graph = *graph;
    bool ok = !msti_has_error(device->error);
    if (ok) ok = msti_keep_rows_emit(device, args, &rows);
    if (ok && rows.count < graph->row_count)
        msti_renumber_endpoints(device, args, graph->edge_count);
    graph->vertices.count = graph->row_count = (uint32_t)rows.count;
    msti_free(device, args.new_rows);
    msti_free(device, old_offsets);
    return msti_synchronize(device);
}

bool msti_build_from_triangle(const msti_staged_arrays *input, bool maximum, msti_csr *graph) {
    msti_triangle args = {};
    if (!can_copy_triangle(&input->arrays) ||
        getentropy(args.hash_keys, sizeof args.hash_keys) != 0)
        return true;
    const msti_arrays *arrays = &args.arrays;
    uint32_t *offsets = nullptr;
    bool is_built = msti_view_as_csr(input, &args.arrays, &offsets);
    args.graph = (msti_csr){.device = input->device,
                            .vertices = {arrays->has_declared_vertices, 0, arrays->vertex_count},
                            .row_count = (uint32_t)arrays->vertex_count,
                            .encoding = {msti_has_real_weights(arrays), maximum}};
    args.tile_count =
        msti_divide_up(arrays->entry_count + arrays->vertex_count + 1, MSTI_TRIANGLE_TILE_SIZE);
    if (is_built) is_built = build_graph(&args);
    if (is_built && !arrays->has_declared_vertices)
        is_built = remove_empty_rows(arrays, &args.graph);
    if (is_built) {
        *graph = args.graph;
        graph->is_input_triangle = true;
    } else {
        msti_free_csr(&args.graph);
    }
    msti_free(input->device, offsets);
    return !msti_has_error(input->device->error);
}
