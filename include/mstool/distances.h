/* Graphs from the caller's distance matrix. */
#ifndef MSTOOL_DISTANCES_H
#define MSTOOL_DISTANCES_H

#include "arrays.h"

MST_BEGIN_DECLARATIONS

/* The value in row u and column v is the weight of the edge between the vertices u and v, which
 * count from 0. NaN is no edge, an infinity is an ordinary weight, and the diagonal is ignored. If
 * the two values of a pair differ, they are parallel edges. */
typedef struct {
    size_t size;
    uint64_t vertices; /* at most 2^31 - 1 */
    /* In host memory. `values.stride` leads from one column to the next. */
    mst_array values;
    /* In bytes, from one row of a square matrix to the next; 0 if the rows are adjacent. */
    size_t row_stride;
    /* `values` has only the vertices * (vertices - 1) / 2 values above the diagonal, row by row,
     * as SciPy's pdist returns them. */
    bool condensed;
    /* The caller declares that a square matrix is symmetric. This is not checked: the values below
     * the diagonal are ignored, which halves the time. */
    bool symmetric;
    /* If not NULL, a permutation of the vertices: row and column i belong to vertex ids[i]. */
    const uint32_t *ids;

    /* As in mst_read_options. The matrix is always scanned on the host, and `device` is where the
     * graph is stored and queried. */
    mst_device device;
    bool maximum;
    bool magnitudes;
    bool drop_zeros; /* 0 is no edge, as in an adjacency matrix */
} mst_distances;

/* Reads each value once, with memory proportional to the number of vertices. The graph has the
 * forest of the matrix and few other edges, so mst_graph_info.batched is set. It keeps no pointer
 * to the matrix. A long scan calls mst_context_options.on_step. A uint64 value above 2^63 - 1 is
 * MST_BAD_INPUT. On failure, *graph is NULL. */
mst_status mst_graph_from_distances(mst_context *context, const mst_distances *distances,
                                    mst_graph **graph);

MST_END_DECLARATIONS
#endif
