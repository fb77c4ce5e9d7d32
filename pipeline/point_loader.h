/* From points to the CSR of their minimum spanning tree. */
#pragma once

#include "graph/csr.h"
#include "graph/points.h"
#include "pipeline/runtime.h"

typedef struct {
    msti_point_set points; /* the loader neither frees them nor keeps a pointer */
    /* On the host: the vertex id of each row, a permutation of 0..count-1. Null if the id is the
     * row. Ids break ties, while error messages name rows. */
    const uint32_t *ids;
    void *stream; /* the caller's CUDA stream, if the points are on the GPU */
} msti_point_input;

/* Solves `input` with the `device`, `metric` and `min_samples` of `options`, and builds `csr` from
 * the tree. It rejects the options that do not apply to points, such as `maximum`, and passes the
 * complete graph to `on_entries` if that is set. It falls back from the GPU to the host by itself.
 *
 * It sets all of `info`, with the format "points" and a `read_ms` of 0. `info->edges` counts the
 * complete graph, so it exceeds `csr->edge_count` if edges are missing. With a null `csr`, it only
 * calls `on_entries`. After a failure there is nothing to free. */
bool msti_load_points(msti_runtime *runtime, const msti_point_input *input,
                      const mst_read_options *options, msti_csr *csr, mst_graph_info *info);
