/* The forest handle. */
#pragma once

#include "api/graph.h"
#include "query/merge_tree.h"

struct mst_forest {
    const mst_graph *graph;
    msti_forest forest;
    msti_merge_tree merge_tree; /* built by the first query that reads it */
    mst_forest_info info;
    mst_steiner_info steiner; /* the forest owns `terminals`, which is null for a spanning forest */
    struct stat terminals_file; /* that they were read from, so that no output replaces it */
};

/* Fills `forest->info` for the edges that were computed since `start_ms`, and pins the graph to its
 * device. */
bool msti_summarize_forest(mst_forest *forest, double start_ms);
