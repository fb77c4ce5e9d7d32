/* The nearest-neighbor search for high dimensions, by blocked matrix products.
 *
 * Products in low precision only give lower bounds on lengths (operand_kernels.h); every length
 * that decides an edge is computed exactly. One pass over all pairs lists each point's nearest
 * neighbors (neighbors.h), and the first rounds take the edges that these lists certify. When they
 * certify too few, the remaining components are scanned against each other. That second pass
 * records the minimum of each pair of tiles, so later rounds multiply only a few tiles again. */
#pragma once

#include "mst/spatial/search.h"

/* Returns null, with the error set, on failure. */
msti_search *msti_create_dense_search(const msti_search_input *input);

/* Returns the typical time of a whole solve. */
double msti_estimate_dense_ms(bool on_gpu, unsigned thread_count, size_t count, size_t dimension);
/* Returns the search's peak memory, with a margin. */
uint64_t msti_estimate_dense_bytes(bool on_gpu, size_t count, size_t dimension,
                                   uint32_t min_samples);
