#include "sort/items.h"

bool msti_alloc_items(msti_device *device, msti_items *items) {
    items->keys = msti_alloc(device, items->count, items->key_width);
    items->values =
        items->value_width ? msti_alloc(device, items->count, items->value_width) : nullptr;
    return items->keys && (items->values || !items->value_width);
}

void msti_free_items(msti_device *device, msti_items *items) {
    msti_free(device, items->keys);
    msti_free(device, items->values);
    items->keys = nullptr;
    items->values = nullptr;
}

void msti_copy_items(msti_device *device, msti_items destination, msti_items source) {
    if (destination.keys != source.keys)
        msti_copy(device, destination.keys, source.keys, source.count * source.key_width);
    if (source.value_width && destination.values != source.values)
        msti_copy(device, destination.values, source.values, source.count * source.value_width);
}
