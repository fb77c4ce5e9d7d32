/* The entry point of the Steiner tree heuristic: Mehlhorn's tree (mehlhorn.h), and then rounds of
 * local search (rounds.h). The search uses doubles, but the result is compared with Mehlhorn's tree
 * by its exact weight. */
#pragma once

#include "mst/forest.h"

/* Sets `forest` to a tree for each component of `graph` that has some of the distinct rows
 * `terminals`, and `tree_count` to their number. `graph` is on the host. The caller frees `forest`,
 * even on failure. */
bool msti_compute_steiner_forest(const msti_csr *graph, const uint32_t *terminals,
                                 uint32_t terminal_count, uint64_t iteration_count,
                                 msti_forest *forest, uint32_t *tree_count);

/* Returns an estimate of the peak bytes that msti_compute_steiner_forest allocates. */
uint64_t msti_estimate_steiner_bytes(const msti_csr *graph, uint64_t terminal_count,
                                     uint64_t iteration_count);
