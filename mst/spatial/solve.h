/* The exact minimum spanning tree of a point set. To follow the algorithm, read metric.h, search.h
 * and rounds.h, and then one of the searches in tree/ and dense/. */
#pragma once

#include "graph/csr.h"
#include "graph/points.h"
#include "mst/spatial/tree/search.h"

enum { MSTI_MAX_DIMENSION = 1 << 20 };

typedef enum { MSTI_SEARCH_AUTO, MSTI_SEARCH_TREE, MSTI_SEARCH_DENSE } msti_search_kind;

typedef struct {
    msti_point_set points; /* on the solving device, or on the host; at most MSTI_MAX_ROWS */
    const uint32_t *ids;   /* on the host: the vertex id of each row; null if it is the row */
    mst_metric metric;
    uint32_t min_samples; /* from 1 to the number of points, if there are any */
    msti_tree_options tree_options;
} msti_point_problem;

/* Builds `graph` on `device` from the edges of the tree. After a failure there is nothing to free.
 */
bool msti_solve_points(msti_device *device, const msti_point_problem *problem,
                       msti_search_kind search_kind, msti_csr *graph);

/* Returns the peak memory of msti_solve_points with MSTI_SEARCH_AUTO, without the caller's array.
 */
uint64_t msti_estimate_point_bytes(const msti_point_problem *problem, bool on_gpu);

/* Returns a rough time for msti_solve_points on one core of the host. */
double msti_estimate_point_core_ms(const msti_point_set *points);
