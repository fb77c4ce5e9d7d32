/* Writes the DIMACS shortest-path format, with each edge as two arcs. */
#include <inttypes.h>
#include <stdio.h>

#include "io/write/number_text.h"
#include "io/write/writer.h"

static void print_header(msti_block *block, const msti_writer_state *state) {
    block->cursor +=
        snprintf(block->cursor, MSTI_OUTPUT_BLOCK_BYTES, "p sp %" PRIu64 " %" PRIu64 "\n",
                 state->source->vertices.count, 2 * state->edge_count);
}

static void print_edges(msti_block *block, const msti_writer_state *state, const mst_edge *edges,
                        size_t count) {
    char *cursor = block->cursor;
    bool is_real = state->source->is_real;
    for (size_t i = 0; i < count; i++) {
        mst_edge reverse = {edges[i].v, edges[i].u, edges[i].weight};
        cursor = msti_print_edge_line(mempcpy(cursor, "a ", 2), edges[i], is_real, ' ');
        cursor = msti_print_edge_line(mempcpy(cursor, "a ", 2), reverse, is_real, ' ');
    }
    block->cursor = cursor;
}

const msti_writer msti_dimacs_writer = {.extension = "gr",
                                        .declares_vertices = true,
                                        .first_id = 1,
                                        .print_header = print_header,
                                        .print_edges = print_edges};
