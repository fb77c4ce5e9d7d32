/* The solver's input: a compressed sparse row (CSR) graph that stores each edge once, in the row of
 * its smaller endpoint. Rows ascend with ids and each row is sorted by target, so ordering edges by
 * (key, edge index) gives the edge order (weight, smaller id, larger id). */
#pragma once

#include "core/device/device.h"
#include "graph/entry.h"

#define MSTI_MAX_ROWS ((uint32_t)INT32_MAX)
/* Far enough below 2^32 that rounding up to the solver's segment size cannot overflow. */
#define MSTI_MAX_EDGES 4000000000U

typedef struct {
    msti_device *device;
    /* If ids are sparse, a vertex without entries is counted here but has no row. */
    msti_vertex_set vertices;
    uint32_t row_count;
    uint32_t edge_count;
    uint64_t *ids; /* the id of each row; null if they are consecutive from vertices.first_id */
    uint32_t *offsets;
    uint32_t *sources; /* the row of each edge, so that a thread can start at any edge */
    uint32_t *targets;
    void *keys;
    msti_key_encoding encoding;
    /* Null if the vertices are numbers. It is on the host (graph/names.h), and is not owned. */
    const mst_names *names;

    /* The edges are the entries above the diagonal of the caller's arrays, in the same order. */
    bool is_input_triangle;
    bool is_forest; /* the graph is known to have no cycle, so the solver selects every edge */
    uint64_t self_loop_count;
    uint64_t zero_edge_count;
    uint64_t conflict_count; /* the number of edges whose duplicates differ in weight */
} msti_csr;

/* Returns the vertex id of `row`. It must run on the graph's device. */
MSTI_HD uint64_t msti_get_row_id(const msti_csr *graph, uint32_t row) {
    if (!graph->ids) return graph->vertices.first_id + row;
    uint64_t id = graph->ids[row];
    uint64_t offset = graph->vertices.second_side_offset;
    return offset && id >= MSTI_SECOND_SIDE_FLAG ? id - MSTI_SECOND_SIDE_FLAG + offset : id;
}

/* Returns the ids and the weight of edge `index`. It must run on the graph's device. */
MSTI_HD mst_edge msti_decode_edge(const msti_csr *graph, size_t index) {
    uint64_t key = msti_get_word(graph->keys, msti_get_key_width(graph->encoding), index);
    mst_edge edge;
    edge.u = msti_get_row_id(graph, graph->sources[index]);
    edge.v = msti_get_row_id(graph, graph->targets[index]);
    edge.weight.bits = msti_decode_key(key, graph->encoding);
    return edge;
}

MSTI_EXTERN void msti_free_csr(msti_csr *graph);
/* Sets `result` to a copy of `graph` on `device`. On failure, `result` is unchanged. */
MSTI_EXTERN bool msti_copy_csr(const msti_csr *graph, msti_device *device, msti_csr *result);
/* Moves the arrays of `graph` to `device`. On failure, `graph` is unchanged. */
MSTI_EXTERN bool msti_move_csr(msti_csr *graph, msti_device *device);

/* Decodes `count` edges into the host array `edges`. `edge_indices` is on the graph's device; null
 * selects the first `count` edges. With `use_row_indices`, endpoints are rows instead of ids. */
MSTI_EXTERN bool msti_download_edges(const msti_csr *graph, const uint32_t *edge_indices,
                                     size_t count, bool use_row_indices, mst_edge *edges);

/* Like msti_download_edges, but writes only the `k` heaviest of the `count` edges, in descending
 * order of (weight, smaller id, larger id). */
MSTI_EXTERN bool msti_download_heaviest_edges(const msti_csr *graph, const uint32_t *edge_indices,
                                              size_t count, size_t k, mst_edge *edges);
