/* Sorting, merging and top-k for the rest of the library: unsigned ascending keys on either device,
 * with scratch from `device`. Each algorithm's own header has it with all its options. */
#pragma once

#include "sort/items.h"

/* Sorts `items` stably in place, with scratch of about the same size. Sorted input costs one read
 * pass. */
MSTI_EXTERN bool msti_radix_sort(msti_device *device, msti_items items);

/* Merges the sorted `first` and `second` into `output`. Among equal keys, `first` comes first. */
MSTI_EXTERN bool msti_merge_items(msti_device *device, msti_items first, msti_items second,
                                  msti_items output);

/* The total order of indices by (keys[index] ^ flip, index). */
typedef struct {
    const void *keys;
    unsigned key_width;
    uint64_t flip_mask; /* 0, or all the bits of a key for descending keys */
} msti_index_order;

/* Sorts `count` distinct `indices` by `order`. */
MSTI_EXTERN bool msti_sort_indices(msti_device *device, msti_index_order order, uint32_t *indices,
                                   size_t count);

/* Writes the `k` greatest of `count` `indices` by `order` to `top`, greatest first. Null `indices`
 * means 0..count-1. `k` must not exceed `count`. */
MSTI_EXTERN bool msti_select_top_indices(msti_device *device, msti_index_order order,
                                         const uint32_t *indices, size_t count, size_t k,
                                         uint32_t *top);
