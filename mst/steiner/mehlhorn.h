/* The steps of Mehlhorn's 2-approximation (1988) that run on the Boruvka solver. `graph` is on the
 * host, and is the one that the tree's instance was built from. */
#pragma once

#include "mst/forest.h"
#include "mst/steiner/tree.h"
#include "mst/steiner/voronoi.h"

typedef struct {
    uint32_t count;
    double max_length;
} msti_path_summary;

/* Adds to `tree` the terminals, and the shortest paths that form a minimum spanning forest of the
 * distances between them. `paths` describes those paths. */
bool msti_connect_terminals(const msti_csr *graph, const msti_voronoi *diagram,
                            msti_steiner_tree *tree, msti_path_summary *paths);

/* Sets `forest` to the pruned minimum spanning forest of the members of `tree`. Unlike
 * msti_build_steiner_tree, it compares the exact weights, in the edge order. The caller frees
 * `forest`, even on failure. */
bool msti_span_members(const msti_csr *graph, const msti_steiner_tree *tree, msti_forest *forest);
