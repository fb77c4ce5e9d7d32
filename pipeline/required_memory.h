/* Upper estimates of the memory that a solve requires, in core or in batches. */
#pragma once

#include "graph/build/memory_estimate.h"

/* In batches, the input buffer gets this fraction of the budget, and the slab gets the rest. */
enum { MSTI_INPUT_BUFFER_DIVISOR = 5 };

/* Returns the peak memory of building and solving a graph of `size` in core. */
uint64_t msti_estimate_in_core_bytes(msti_graph_size size);

/* Returns the smallest budget that solves any number of entries among `vertex_count` vertices in
 * batches. `size` gives the range of the ids and the type of the weights. */
uint64_t msti_estimate_batched_bytes(msti_graph_size size, uint64_t vertex_count);

/* Returns the fewest new entries worth solving together with `forest_edge_count` forest edges. */
size_t msti_get_min_batch_entries(uint64_t forest_edge_count);

/* Returns `vertices` with its range extended down to id 0. Batches use that range, since a later
 * entry may show that the file's ids are zero-based. */
msti_vertex_set msti_include_id_zero(msti_vertex_set vertices);
