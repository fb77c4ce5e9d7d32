/* Arrays of items. An item is a key of 4 or 8 bytes with a value of 0, 4 or 8 bytes. */
#pragma once

#include "core/bits.h"
#include "core/device/device.h"

typedef struct {
    void *keys;
    void *values; /* unused if value_width is 0 */
    size_t count;
    unsigned key_width;
    unsigned value_width;
} msti_items;

/* Allocates the arrays of `items` for its count and widths. Free them even if this fails. */
MSTI_EXTERN bool msti_alloc_items(msti_device *device, msti_items *items);
MSTI_EXTERN void msti_free_items(msti_device *device, msti_items *items);

/* Copies `source` to `destination`, and skips an array that both share. */
MSTI_EXTERN void msti_copy_items(msti_device *device, msti_items destination, msti_items source);

/* Returns a view of `count` items from index `begin`. */
MSTI_HD msti_items msti_slice_items(msti_items items, size_t begin, size_t count) {
    items.keys = (char *)items.keys + begin * items.key_width;
    if (items.value_width) items.values = (char *)items.values + begin * items.value_width;
    items.count = count;
    return items;
}

/* Like msti_slice_items, but clamps `begin` and `max_count` to the bounds of `items`. */
MSTI_HD msti_items msti_slice_clamped(msti_items items, size_t begin, size_t max_count) {
    begin = MSTI_MIN(begin, items.count);
    return msti_slice_items(items, begin, MSTI_MIN(max_count, items.count - begin));
}

/* Returns 0 if `width` is 0. */
MSTI_HD uint64_t msti_load_item_value(const void *values, unsigned width, size_t index) {
    return width ? msti_get_word(values, width, index) : 0;
}

/* Calls `function(key_width, value_width, ...)` with the widths of `items` as constants, which
 * specializes an inlined function or a template for each pair of widths. */
#define MSTI_DISPATCH_WIDTHS(items, function, ...)                                                 \
    ((items).key_width == 4 ? MSTI_DISPATCH_VALUE_WIDTH(items, function, 4, __VA_ARGS__)           \
                            : MSTI_DISPATCH_VALUE_WIDTH(items, function, 8, __VA_ARGS__))
#define MSTI_DISPATCH_VALUE_WIDTH(items, function, key_width, ...)                                 \
    ((items).value_width == 0   ? function(key_width, 0, __VA_ARGS__)                              \
     : (items).value_width == 4 ? function(key_width, 4, __VA_ARGS__)                              \
                                : function(key_width, 8, __VA_ARGS__))

#ifdef __CUDACC__
#include <type_traits>

template <unsigned width>
using msti_word = std::conditional_t<width == 8, uint64_t, uint32_t>;
#endif
