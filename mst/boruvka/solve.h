/* The entry point of the solver. To follow the algorithm, read boruvka.h and then rounds.h. */
#pragma once

#include "mst/boruvka/strategy.h"
#include "mst/forest.h"

/* Computes the minimum spanning forest of `graph`, on the graph's device. If `strategy` is null, it
 * is chosen from a sample of the edges. The caller frees `forest`, even on failure. */
MSTI_EXTERN bool msti_compute_forest(const msti_csr *graph, const msti_strategy *strategy,
                                     msti_forest *forest);

/* Returns the peak number of bytes that the solver allocates, including the forest. */
MSTI_EXTERN uint64_t msti_estimate_solver_bytes(uint64_t vertex_count, uint64_t edge_count,
                                                bool has_wide_keys);
