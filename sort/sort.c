#include "sort/sort.h"

#include "sort/merge/merge.h"
#include "sort/radix/radix.h"
#include "sort/top_k/top_k.h"

bool msti_radix_sort(msti_device *device, msti_items items) {
    msti_sorter sorter = {.device = device};
    bool ok = msti_sort_by_radix(&sorter, items, items);
    msti_release_scratch(&sorter);
    return ok;
}

bool msti_merge_items(msti_device *device, msti_items first, msti_items second, msti_items output) {
    msti_sorter sorter = {.device = device};
    bool ok = msti_merge_sorted_items(&sorter, first, second, output);
    msti_release_scratch(&sorter);
    return ok;
}

bool msti_sort_indices(msti_device *device, msti_index_order order, uint32_t *indices,
                       size_t count) {
    msti_sorter sorter = {.device = device, .order.flip_mask = order.flip_mask};
    msti_items items = {nullptr, indices, count, order.key_width, sizeof *indices};
    items.keys = msti_alloc_scratch(&sorter, count * order.key_width);
    if (!items.keys) return false;
    bool ok = msti_gather_and_sort(&sorter, order.keys, items, false);
    msti_release_scratch(&sorter);
    return ok;
}

bool msti_select_top_indices(msti_device *device, msti_index_order order, const uint32_t *indices,
                             size_t count, size_t k, uint32_t *top) {
    msti_sorter sorter = {.device = device, .order.flip_mask = order.flip_mask};
    msti_items output = {nullptr, top, k, order.key_width, sizeof *top};
    bool ok = msti_select_top_k(&sorter, (msti_top_k_input){order.keys, indices, count}, output);
    msti_release_scratch(&sorter);
    return ok;
}
