/* Graphs from points. docs/points.md has the distance formulas. */
#ifndef MSTOOL_POINTS_H
#define MSTOOL_POINTS_H

#include "types.h"

MST_BEGIN_DECLARATIONS

/* A matrix with a point in each row. Row i is vertex i. */
typedef struct {
    size_t size;
    const void *data; /* aligned for its type */
    uint64_t count;   /* of points; below 2^31 */
    uint64_t dimension;
    /* In bytes, from one point to the next and from one coordinate to the next. 0 selects the
     * stride of a packed row-major matrix. */
    size_t row_stride;
    size_t column_stride;
    mst_type type; /* MST_FLOAT32 or MST_FLOAT64 */

    mst_metric metric;
    /* Above 1, an edge weighs the mutual-reachability distance: the largest of its length and the
     * core distances of its endpoints. A point's core distance is that to the `min_samples`-th
     * nearest point, counting itself, as in scikit-learn. It must not exceed `count`. */
    uint64_t min_samples;

    /* As in mst_arrays: points on the GPU are solved there, and are never copied to the host. */
    mst_device device;
    bool on_gpu;
    void *stream;
} mst_points;

/* Finds the exact minimum spanning tree of the complete graph on `points`, in linear memory, and
 * reports its progress to mst_context_options.on_step. The graph stores only the edges of that
 * tree, and no pointer to the points. mst_solve and all calls on the forest work as usual; calls
 * that need the other edges fail with MST_BAD_ARGUMENT. A coordinate that is not finite is
 * MST_BAD_INPUT, and the message names its row. On failure, *graph is NULL. */
mst_status mst_graph_from_points(mst_context *context, const mst_points *points, mst_graph **graph);

/* mst_read_options.on_entries receives the complete graph of a file of points, which may then have
 * at most this many. */
enum { MST_MAX_COMPLETE_GRAPH_POINTS = 5000 };

MST_END_DECLARATIONS
#endif
