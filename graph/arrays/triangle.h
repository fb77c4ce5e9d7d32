/* Builds a graph without sorting, from arrays that are already in CSR order: the entries above the
 * diagonal are then the graph's edges, and one stream compaction copies them. */
#pragma once

#include "graph/arrays/import.h"

/* Builds `graph` and sets its `is_input_triangle`, if the entries of `input` are valid and strictly
 * ascending, and those below the diagonal add nothing. Otherwise it allocates nothing, and leaves
 * the input and its errors to the builder. Returns false only if the device fails. */
MSTI_EXTERN bool msti_build_from_triangle(const msti_staged_arrays *input, bool maximum,
                                          msti_csr *graph);

/* Sets `csr` to the arrays of `input` as a CSR. For edge arrays it allocates the offsets, and also
 * stores them in `*owned_offsets`, which the caller frees. Returns false if the device fails, or
 * without an error if the sources are invalid or unsorted. */
MSTI_EXTERN bool msti_view_as_csr(const msti_staged_arrays *input, msti_arrays *csr,
                                  uint32_t **owned_offsets);
