/* The GPU back end of the radix sort. Call it only where MSTI_HAVE_CUDA is true. */
#pragma once

#include "sort/scratch.h"

MSTI_EXTERN bool msti_sort_by_radix_on_gpu(msti_sorter *sorter, msti_items input,
                                           msti_items output);

/* Returns the scratch that the sort needs besides a second copy of `items`. */
MSTI_EXTERN size_t msti_get_radix_metadata_bytes(msti_items items);

/* Returns the number of items that one thread block sorts, for the widths of `items`. */
MSTI_EXTERN size_t msti_get_radix_tile_size(msti_items items);

/* Sorts each tile of `input` independently into `output`. It needs no scratch. */
MSTI_EXTERN void msti_sort_tiles_on_gpu(msti_sorter *sorter, msti_items input, msti_items output);
