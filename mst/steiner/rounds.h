/* Improves a solution in rounds, each of which searches its subproblems in parallel. */
#pragma once

#include "mst/steiner/tree.h"

/* Runs at least `iteration_count` iterations on the members of `tree`, which must have an edge.
 * `cells` are those of a truncated Voronoi diagram. The result does not depend on the thread
 * count. */
bool msti_improve_tree(msti_steiner_tree *tree, const uint32_t *cells, uint64_t iteration_count);

typedef struct {
    uint64_t vertex_count;
    uint64_t edge_count;
    uint64_t terminal_count;
    uint64_t thread_count;
} msti_steiner_size;

/* Returns an estimate of the peak bytes that msti_improve_tree allocates. */
uint64_t msti_estimate_improvement_bytes(msti_steiner_size size, uint64_t iteration_count);
