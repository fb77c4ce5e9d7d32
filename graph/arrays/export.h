/* Maps edges of a CSR back to the caller's entries, and writes edges to the caller's arrays.
 *
 * The builder does not track input indices, so they cost nothing unless they are requested: edges
 * are matched to entries afterward. All arrays here are on the graph's device. */
#pragma once

#include "graph/arrays/import.h"

/* Sets input_indices[i] to the index of the first entry of `input` with the endpoints and weight
 * of the edge edge_indices[i]. Fails if there is no such entry. */
MSTI_EXTERN bool msti_find_input_indices(const msti_staged_arrays *input, const msti_csr *graph,
                                         const uint32_t *edge_indices, size_t count,
                                         uint64_t *input_indices);

/* Copies the entries that match the `count` distinct `edge_indices` to `output`, in input order. */
MSTI_EXTERN bool msti_extract_entries(const msti_staged_arrays *input, const msti_csr *graph,
                                      const uint32_t *edge_indices, size_t count,
                                      msti_extracted_arrays output);

/* Decodes the `count` edges at `edge_indices` into `output`. `is_weight_order` affects only
 * the speed. */
MSTI_EXTERN bool msti_fill_edge_columns(const msti_csr *graph, const uint32_t *edge_indices,
                                        size_t count, bool is_weight_order,
                                        msti_edge_columns output);
