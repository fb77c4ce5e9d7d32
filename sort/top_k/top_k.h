/* Deterministic top-k on either device, in the total order by (key, index). */
#pragma once

#include "sort/scratch.h"
#include "sort/top_k/input.h"

/* Writes the output.count greatest items of `input` to `output`, greatest first. The values of
 * `output` are the indices, and either of its arrays may be null. */
MSTI_EXTERN bool msti_select_top_k(msti_sorter *sorter, msti_top_k_input input, msti_items output);

/* Returns the scratch for selecting from `input_count` keys on either device. It reads only the
 * count and widths of `output`. */
MSTI_EXTERN size_t msti_get_top_k_scratch_bytes(size_t input_count, msti_items output);

/* The values of `items` are distinct indices into `keys`. Gathers their keys into `items`, and
 * sorts it by (key, index). Set `are_indices_sorted` if the indices are known to be ascending. */
MSTI_EXTERN bool msti_gather_and_sort(msti_sorter *sorter, const void *keys, msti_items items,
                                      bool are_indices_sorted);
