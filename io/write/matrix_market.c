/* Writes a symmetric Matrix Market coordinate matrix, which stores its lower triangle. */
#include <inttypes.h>
#include <stdio.h>

#include "io/write/number_text.h"
#include "io/write/writer.h"

static void print_header(msti_block *block, const msti_writer_state *state) {
    const msti_edge_source *source = state->source;
    const char *weight_field = source->is_real ? "real" : "integer";
    block->cursor += snprintf(block->cursor, MSTI_OUTPUT_BLOCK_BYTES,
                              "%%%%MatrixMarket matrix coordinate %s symmetric\n"
                              "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                              source->is_weighted ? weight_field : "pattern",
                              source->vertices.count, source->vertices.count, state->edge_count);
}

static void print_edges(msti_block *block, const msti_writer_state *state, const mst_edge *edges,
                        size_t count) {
    char *cursor = block->cursor;
    for (size_t i = 0; i < count; i++) {
        cursor = msti_print_endpoints(cursor, edges[i].v, edges[i].u, ' ');
        if (state->source->is_weighted) {
            *cursor++ = ' ';
            cursor = msti_print_weight(cursor, edges[i].weight.bits, state->source->is_real);
        }
        *cursor++ = '\n';
    }
    block->cursor = cursor;
}

const msti_writer msti_matrix_market_writer = {.extension = "mtx",
                                               .declares_vertices = true,
                                               .first_id = 1,
                                               .print_header = print_header,
                                               .print_edges = print_edges};
