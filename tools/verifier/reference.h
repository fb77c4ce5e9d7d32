/* The reference forest, which igraph computes from parts of the graph and then their union. */
#pragma once

#include "spool.h"

/* Returns a minimum (or maximum) spanning forest of `graph`, and adds the graph's ids to
 * `vertices`. Exits with an error reply if that requires more than `memory_bytes`. */
edge_list compute_reference_forest(const entry_spool *graph, vertex_map *vertices,
                                   const verifier_parameters *parameters, uint64_t memory_bytes);
