/* Stable merge and merge sort on either device. */
#pragma once

#include "sort/scratch.h"

/* Merges the sorted `first` and `second` into `output`, which must overlap neither. Among equal
 * keys, `first` comes first. */
MSTI_EXTERN bool msti_merge_sorted_items(msti_sorter *sorter, msti_items first, msti_items second,
                                         msti_items output);

/* Each array of `output` must be the same array of `input`, or not overlap it. */
MSTI_EXTERN bool msti_sort_by_merging(msti_sorter *sorter, msti_items input, msti_items output);

/* These return the scratch for a merge, and for either a merge sort or a radix sort, on either
 * device. They read only the count and widths of `output`. */
MSTI_EXTERN size_t msti_get_merge_scratch_bytes(msti_items output);
MSTI_EXTERN size_t msti_get_sort_scratch_bytes(msti_items output);
