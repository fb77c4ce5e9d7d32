/* Stable radix sort on either device. */
#pragma once

#include "sort/scratch.h"

/* Each array of `output` must be the same array of `input`, or not overlap it. */
MSTI_EXTERN bool msti_sort_by_radix(msti_sorter *sorter, msti_items input, msti_items output);

/* Returns the scratch that msti_sort_by_radix needs for the count and widths of `items`. */
MSTI_EXTERN size_t msti_get_radix_scratch_bytes(msti_items items);
