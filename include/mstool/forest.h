/* Solving, and the edges of a forest. */
#ifndef MSTOOL_FOREST_H
#define MSTOOL_FOREST_H

#include "arrays.h"

MST_BEGIN_DECLARATIONS

typedef struct {
    uint64_t edges;
    uint64_t components;
    double total;                     /* the exact sum, rounded once */
    char total_text[MST_NUMBER_TEXT]; /* all digits of an integer, or the shortest form of a double
                                       */
    double solve_ms;
} mst_forest_info;

/* The edge order is (weight, u, v), or with `maximum` (descending weight, u, v), so the forest is
 * the same on every device. The graph is unchanged. On failure, *forest is NULL. */
mst_status mst_solve(const mst_graph *graph, mst_forest **forest);
const mst_forest_info *mst_forest_describe(const mst_forest *forest);
void mst_forest_free(mst_forest *forest);

/* Fills `edges` with all of the forest's edges, in the edge order. */
mst_status mst_forest_edges(mst_forest *forest, mst_edge *edges);

/* Output arrays, each with an item for each of the forest's edges. Any may be NULL. */
typedef struct {
    size_t size;
    uint64_t *u;
    uint64_t *v;
    mst_weight *weights;
    /* The index of each edge in the input; the smallest, among identical parallel edges. This needs
     * `input`, which must be what was passed to mst_graph_from_arrays. */
    uint64_t *indices;
    const mst_arrays *input;
    /* As in mst_arrays, for the output arrays. The graph must then be on the GPU too. */
    bool on_gpu;
    void *stream;
    /* Leaves the edges in an unspecified order, which is much faster. That order is the same in all
     * such calls on one forest, unless another call sorts the forest between them. */
    bool unsorted;
} mst_columns;

/* Like mst_forest_edges, for a graph from any source. */
mst_status mst_forest_columns(mst_forest *forest, const mst_columns *columns);

/* Copies the entries of `input` that are forest edges, in the order, types and memory space of
 * `input`, but contiguously. `rows` receives their sources or, for a CSR, the vertices + 1 new
 * offsets. Any of the three outputs may be NULL. This does not sort the forest, so it is faster
 * than mst_forest_columns. */
mst_status mst_forest_extract(const mst_forest *forest, const mst_arrays *input, void *rows,
                              void *targets, void *weights);

/* These fill `edges` with the k heaviest edges, by descending (weight, u, v). k must not exceed the
 * number of edges. */
mst_status mst_forest_top(const mst_forest *forest, size_t k, mst_edge *edges);
mst_status mst_graph_top(const mst_graph *graph, size_t k, mst_edge *edges);

MST_END_DECLARATIONS
#endif
