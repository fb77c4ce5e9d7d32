/* Converts the caller's coordinate (COO) or CSR arrays to batches of entries. All work runs on the
 * given device, to which host arrays are first copied. */
#pragma once

#include "graph/arrays/strided_array.h"
#include "graph/build/builder.h"

/* Arrays that `device` can read, and whose offsets are valid. */
typedef struct {
    msti_device *device;
    msti_arrays arrays;
    void *device_copies[4];
} msti_staged_arrays;

/* The caller frees `staged`, even on failure. */
MSTI_EXTERN bool msti_stage_arrays(msti_device *device, const msti_arrays *arrays,
                                   msti_staged_arrays *staged);
MSTI_EXTERN void msti_free_staged_arrays(msti_staged_arrays *staged);

/* A batch on the device. Its entry i has the input index first_index + relative_indices[i]. */
typedef struct {
    msti_edge_batch batch;
    size_t first_index;
    uint32_t *relative_indices; /* null for 0, 1, 2 and so on */
} msti_indexed_batch;

typedef bool msti_batch_callback(void *state, msti_device *device, const msti_indexed_batch *input);

/* Validates the entries, applies the weight rule, and passes each batch to `callback`. An entry
 * that is the reverse of an earlier one, with the same weight, may be omitted. */
MSTI_EXTERN bool msti_for_each_array_batch(const msti_staged_arrays *staged,
                                           msti_batch_callback *callback, void *state);

/* Builds `graph` from any `input`, which it frees as soon as it has been read. The caller frees
 * `graph`, even on failure. */
MSTI_EXTERN bool msti_build_by_sorting(msti_staged_arrays *input, bool maximum, msti_csr *graph);
