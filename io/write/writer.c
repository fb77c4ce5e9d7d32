#include "io/write/writer.h"

#include <math.h>

#include "core/atomics.h"

size_t msti_get_output_edges(const msti_writer_state *state, size_t block_index,
                             mst_edge edges[MSTI_SOURCE_BLOCK_SIZE]) {
    size_t count = state->source->fill_block(state->source, block_index, edges);
    uint64_t id_offset = state->id_offset;
    for (size_t i = 0; id_offset != 0 && i < count; i++) {
        edges[i].u += id_offset;
        edges[i].v += id_offset;
    }
    return count;
}

static void count_block_edges(void *argument, size_t block_index, unsigned worker) {
    msti_writer_state *state = argument;
    mst_edge edges[MSTI_SOURCE_BLOCK_SIZE];
    msti_atomic_add_u64(&state->edge_count,
                        state->source->fill_block(state->source, block_index, edges));
}

uint64_t msti_get_input_id(const msti_writer_state *state, uint64_t output_id) {
    if (!state->renumber) return output_id;
    return msti_get_listed_id(&state->vertices, output_id - state->writer->first_id);
}

bool msti_find_position(const msti_writer_state *state, uint64_t output_id, msti_point *point) {
    const msti_positions *positions = state->attributes.positions;
    if (!positions) return false;
    size_t index = msti_find_listed_id(&positions->vertices, msti_get_input_id(state, output_id));
    if (index == positions->vertices.count) return false;
    *point = positions->points[index];
    return !isnan(point->y);
}

static void print_header_block(msti_block *block, const void *argument) {
    const msti_writer_state *state = argument;
    state->writer->print_header(block, state);
}

static void print_vertex_block(msti_block *block, const void *argument) {
    const msti_writer_state *state = argument;
    size_t begin = block->index * MSTI_SOURCE_BLOCK_SIZE;
    size_t end = MSTI_MIN(begin + MSTI_SOURCE_BLOCK_SIZE, state->source->vertices.count);
    state->writer->print_vertices(block, state, begin, end);
}

static void print_edge_block(msti_block *block, const void *argument) {
    const msti_writer_state *state = argument;
    mst_edge edges[MSTI_SOURCE_BLOCK_SIZE];
    size_t count = msti_get_output_edges(state, block->index, edges);
    if (state->writer->print_edges) {
        state->writer->print_edges(block, state, edges, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        msti_prefetch_names(state->attributes.names, edges, i, count);
        const msti_source_row *row = msti_get_source_row(state, block, i);
        state->writer->print_edge(block, state, block->index * MSTI_SOURCE_BLOCK_SIZE + i,
                                  msti_orient_edge(edges[i], row), row);
    }
}

static void print_footer_block(msti_block *block, const void *footer) {
    msti_append_string(block, footer);
}

static void write_file(msti_writer_state *state, msti_destination destination) {
    const msti_writer *writer = state->writer;
    msti_block_writer *block_writer = &state->block_writer;
    size_t vertex_block_count =
        msti_divide_up(state->source->vertices.count, MSTI_SOURCE_BLOCK_SIZE);
    if (!msti_open_block_writer(state->host, destination, block_writer)) return;
    if (writer->print_header) msti_write_blocks(block_writer, 1, print_header_block, state);
    if (writer->print_vertices)
        msti_write_blocks(block_writer, vertex_block_count, print_vertex_block, state);
    if (writer->print_edges || writer->print_edge)
        msti_write_blocks(block_writer, state->source->block_count, print_edge_block, state);
    if (writer->footer) msti_write_blocks(block_writer, 1, print_footer_block, writer->footer);
    if (writer->write_footer) writer->write_footer(state);
    msti_close_output(&block_writer->output);
}

bool msti_write_edges(msti_writer_state *state, msti_destination destination) {
    const msti_writer *writer = state->writer;
    const msti_edge_source *source = state->source;
    if (writer->declares_vertices || state->renumber)
        state->id_offset = writer->first_id - source->vertices.first_id;
    if (writer->declares_vertices)
        msti_pool_run(state->host->pool, source->block_count, count_block_edges, state);
    if (!writer->prepare || writer->prepare(state)) write_file(state, destination);
    if (writer->release) writer->release(state);
    return !msti_has_error(state->host->error);
}
