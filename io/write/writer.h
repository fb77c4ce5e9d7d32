/* The interface of a graph output format, and the driver that calls it. */
#pragma once

#include "graph/names.h"
#include "graph/positions.h"
#include "io/parse/source_rows.h"
#include "io/write/block_writer.h"

typedef struct msti_writer msti_writer;

/* What is written besides the ids and the weights. Each pointer may be null. */
typedef struct {
    const mst_names *names; /* by output id */
    const msti_positions *positions;
    const msti_source_rows *rows;
    /* A writer that requires positions sets this if one is not a valid longitude and latitude. */
    bool *is_projected;
} msti_attributes;

typedef struct {
    const msti_writer *writer;
    msti_device *host;
    const msti_edge_source *source;
    msti_attributes attributes;
    /* The graph's own ids of the output's vertices. It is set only if the writer has positions. */
    msti_vertex_list vertices;
    bool renumber;

    /* Set by msti_write_edges. */
    uint64_t id_offset;  /* output id minus source id, modulo 2^64 */
    uint64_t edge_count; /* only if the writer declares vertices */
    void *format_state;  /* belongs to the writer */
    msti_block_writer block_writer;
} msti_writer_state;

/* The functions are called in this order, and any may be null. Many threads call a `print` function
 * concurrently. */
struct msti_writer {
    const char *extension;
    /* The format stores a vertex count, and its ids are consecutive. Otherwise it stores any ids,
     * but no isolated vertices. */
    bool declares_vertices;
    uint64_t first_id;   /* of consecutive ids */
    bool has_attributes; /* it stores names, and the columns of an input table */
    bool has_positions;
    bool requires_positions; /* unless the input table may have a geometry */
    char separator;          /* of a delimited table */

    /* Runs before the output is opened, and may reject the graph. */
    bool (*prepare)(msti_writer_state *state);
    void (*print_header)(msti_block *block, const msti_writer_state *state);
    /* Prints the vertices with the indices [begin, end), counted from 0. */
    void (*print_vertices)(msti_block *block, const msti_writer_state *state, size_t begin,
                           size_t end);
    /* `edges` is block number `block->index` of the source. The buffer has MSTI_OUTPUT_BLOCK_BYTES
     * / MSTI_SOURCE_BLOCK_SIZE bytes for each; more need msti_reserve_bytes. */
    void (*print_edges)(msti_block *block, const msti_writer_state *state, const mst_edge *edges,
                        size_t count);
    /* An alternative to `print_edges`, for edge number `index`. `row` is its row of the input
     * table, in whose order the endpoints are, or null. */
    void (*print_edge)(msti_block *block, const msti_writer_state *state, size_t index,
                       mst_edge edge, const msti_source_row *row);
    const char *footer;
    /* Writes the rest of the file with msti_write_blocks. */
    void (*write_footer)(msti_writer_state *state);
    /* Frees `format_state`, also after a failure. */
    void (*release)(msti_writer_state *state);
};

/* Fills `edges` with block `block_index` of the source, with output ids. Returns their number. */
size_t msti_get_output_edges(const msti_writer_state *state, size_t block_index,
                             mst_edge edges[MSTI_SOURCE_BLOCK_SIZE]);

/* Returns the output id of vertex `index` of `state->vertices`. */
static inline uint64_t msti_get_output_id(const msti_writer_state *state, size_t index) {
    return state->renumber ? state->writer->first_id + index
                           : msti_get_listed_id(&state->vertices, index);
}

/* Returns the id that the vertex `output_id` had before any renumbering. */
uint64_t msti_get_input_id(const msti_writer_state *state, uint64_t output_id);
/* Sets `point` to the position of the vertex `output_id`. Returns false if it has none. */
bool msti_find_position(const msti_writer_state *state, uint64_t output_id, msti_point *point);

/* Returns the input table's row for edge `index` of `block`, or null if the rows are not kept. */
static inline const msti_source_row *msti_get_source_row(const msti_writer_state *state,
                                                         const msti_block *block, size_t index) {
    const msti_source_rows *rows = state->attributes.rows;
    return rows ? &rows->rows[block->index * MSTI_SOURCE_BLOCK_SIZE + index] : nullptr;
}

/* Call this for each `index` of a loop that prints the names of `edges`. They are in random order,
 * so each name would miss the cache twice: for its offset, and for its bytes. */
static inline void msti_prefetch_names(const mst_names *names, const mst_edge *edges, size_t index,
                                       size_t count) {
    enum { BYTES_DISTANCE = 8, OFFSET_DISTANCE = 16 };
    if (!names || index + OFFSET_DISTANCE >= count) return;
    __builtin_prefetch(&names->strings.offsets[edges[index + OFFSET_DISTANCE].u]);
    __builtin_prefetch(&names->strings.offsets[edges[index + OFFSET_DISTANCE].v]);
    __builtin_prefetch(msti_get_name(names, edges[index + BYTES_DISTANCE].u).begin);
    __builtin_prefetch(msti_get_name(names, edges[index + BYTES_DISTANCE].v).begin);
}

/* Writes `state->source` to `destination`. With `renumber`, or if the writer declares vertices, the
 * ids must be the range that `source->vertices` gives, and are shifted to start at the writer's
 * first id. */
bool msti_write_edges(msti_writer_state *state, msti_destination destination);
