/* Estimates the number of distinct vertex ids in constant memory, by one-permutation MinHash: ids
 * are hashed into buckets, and each bucket stores its minimum hash. */
#pragma once

#include "graph/build/runs.h"

typedef struct msti_cardinality_sketch msti_cardinality_sketch;

/* Returns an empty sketch, which the caller releases with free(), or null on failure. */
msti_cardinality_sketch *msti_create_sketch(msti_error *error);
/* Adds both endpoints of every entry in `builder`. Runs on the GPU are first moved to `host`. */
bool msti_add_to_sketch(msti_cardinality_sketch *sketch, msti_builder *builder, msti_device *host);
/* The estimate has a relative standard error of 0.4%. */
uint64_t msti_estimate_cardinality(const msti_cardinality_sketch *sketch);
