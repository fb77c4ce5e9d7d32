/* The search for low dimensions, on a spatial tree. Read state.h, tree.h and packet.h. */
#pragma once

#include "mst/spatial/search.h"

/* For tests and tuning. Zeros select the defaults. */
typedef struct {
    uint32_t neighbor_count; /* the least number to find for each point */
    unsigned max_vector_bytes;
} msti_tree_options;

/* If `max_ms` is finite, it first searches from a sample of the leaves, and returns null without an
 * error if that predicts a longer solve. Otherwise null means that the error is set. */
msti_search *msti_create_tree_search(const msti_search_input *input, msti_tree_options options,
                                     double max_ms);

uint64_t msti_estimate_tree_bytes(size_t count, size_t dimension, uint32_t min_samples);
