#include "sort/scratch.h"

void *msti_alloc_scratch(msti_sorter *sorter, size_t bytes) {
    size_t padding =
        -((uintptr_t)sorter->scratch + sorter->used_scratch_bytes) % MSTI_SCRATCH_ALIGNMENT;
    size_t offset = sorter->used_scratch_bytes + padding;
    if (sorter->scratch && offset + bytes <= sorter->scratch_bytes) {
        sorter->used_scratch_bytes = offset + bytes;
        return sorter->scratch + offset;
    }
    void *allocation = msti_alloc(sorter->device, bytes, 1);
    if (allocation) sorter->owned_allocations[sorter->owned_allocation_count++] = allocation;
    return allocation;
}

bool msti_alloc_scratch_items(msti_sorter *sorter, msti_items *items) {
    size_t value_bytes = items->count * items->value_width;
    items->keys = msti_alloc_scratch(sorter, items->count * items->key_width);
    items->values = items->value_width ? msti_alloc_scratch(sorter, value_bytes) : nullptr;
    return items->keys && (items->values || !items->value_width);
}

void msti_release_scratch(msti_sorter *sorter) {
    while (sorter->owned_allocation_count > 0)
        msti_free(sorter->device, sorter->owned_allocations[--sorter->owned_allocation_count]);
    sorter->used_scratch_bytes = 0;
    sorter->deferred_count = nullptr;
}
