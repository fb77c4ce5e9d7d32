/* The state of one sort, merge or top-k: its device, key order and scratch memory. On the GPU, the
 * algorithms that take a sorter only enqueue their work. */
#pragma once

#include "sort/items.h"
#include "sort/key_order.h"

enum { MSTI_SCRATCH_ALIGNMENT = 256, MSTI_MAX_OWNED_ALLOCATIONS = 16 };

typedef struct {
    msti_device *device;
    msti_key_order order;
    char *scratch; /* the caller's buffer, or null */
    size_t scratch_bytes;
    size_t used_scratch_bytes;
    void *owned_allocations[MSTI_MAX_OWNED_ALLOCATIONS];
    unsigned owned_allocation_count;
    /* If not null, an item count in GPU memory that an earlier kernel writes. A radix sort then
     * sorts only that many items, and the host need not wait for the count. */
    const uint64_t *deferred_count;
} msti_sorter;

/* Allocates `bytes` from the caller's buffer or, if that is too small, from the device. */
MSTI_EXTERN void *msti_alloc_scratch(msti_sorter *sorter, size_t bytes);
/* Allocates scratch arrays for the count and widths of `items`. */
MSTI_EXTERN bool msti_alloc_scratch_items(msti_sorter *sorter, msti_items *items);
/* Frees all scratch. Call it after every operation, successful or not. */
MSTI_EXTERN void msti_release_scratch(msti_sorter *sorter);

/* These two return how much of the caller's buffer an allocation can use, including alignment. */
MSTI_HD size_t msti_pad_scratch_bytes(size_t bytes) {
    return bytes + MSTI_SCRATCH_ALIGNMENT;
}

MSTI_HD size_t msti_get_item_scratch_bytes(msti_items items) {
    return msti_pad_scratch_bytes(items.count * items.key_width) +
           msti_pad_scratch_bytes(items.count * items.value_width);
}

MSTI_HD size_t msti_get_item_count(msti_items items, const uint64_t *deferred_count) {
    return deferred_count ? *deferred_count : items.count;
}
