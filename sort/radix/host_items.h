/* Item access and inner loops of the host's radix sort. All are inlined with constant widths. */
#pragma once

#include "sort/items.h"
#include "sort/radix/host_digits.h"

enum { GROUP_SIZE = 4, CACHE_LINE_BYTES = 64 };

/* Keys and values are either split into two arrays, as the caller has them, or interleaved, so that
 * a scatter touches one cache line for each item instead of two. */
typedef struct {
    char *keys;
    char *values;
    unsigned key_width;
    unsigned value_width;
    bool is_interleaved;
} item_view;

typedef struct {
    uint64_t key;
    uint64_t value;
} key_value;

MSTI_HD item_view make_split_view(unsigned key_width, unsigned value_width, msti_items items) {
    return (item_view){items.keys, items.values, key_width, value_width, false};
}

MSTI_HD item_view make_interleaved_view(unsigned key_width, unsigned value_width, char *buffer) {
    return (item_view){buffer, buffer + key_width, key_width, value_width, true};
}

MSTI_HD char *get_key_address(item_view view, size_t index) {
    return view.keys + index * (view.key_width + (view.is_interleaved ? view.value_width : 0));
}

MSTI_HD char *get_value_address(item_view view, size_t index) {
    return view.values + index * (view.value_width + (view.is_interleaved ? view.key_width : 0));
}

MSTI_HD item_view advance_view(item_view view, size_t offset) {
    return (item_view){get_key_address(view, offset),
                       view.value_width ? get_value_address(view, offset) : nullptr, view.key_width,
                       view.value_width, view.is_interleaved};
}

MSTI_HD uint64_t load_unaligned(const char *address, unsigned width) {
    uint32_t word32 = 0;
    uint64_t word64 = 0;
    memcpy(width == 4 ? (void *)&word32 : &word64, address, width);
    return width == 4 ? word32 : word64;
}

MSTI_HD void store_unaligned(char *address, unsigned width, uint64_t word64) {
    uint32_t word32 = (uint32_t)word64;
    memcpy(address, width == 4 ? (void *)&word32 : &word64, width);
}

MSTI_HD uint64_t load_key(item_view view, size_t index) {
    return load_unaligned(get_key_address(view, index), view.key_width);
}

MSTI_HD key_value load_item(item_view view, size_t index) {
    return (key_value){
        load_key(view, index),
        view.value_width ? load_unaligned(get_value_address(view, index), view.value_width) : 0};
}

MSTI_HD void store_item(item_view view, size_t index, key_value item) {
    store_unaligned(get_key_address(view, index), view.key_width, item.key);
    if (view.value_width)
        store_unaligned(get_value_address(view, index), view.value_width, item.value);
}

MSTI_HD void copy_view(size_t count, item_view input, item_view output) {
    for (size_t i = 0; i < count; i++)
        store_item(output, i, load_item(input, i));
}

/* For use inside a task, which must not use the thread pool. */
static inline void copy_items_serially(msti_items input, msti_items output) {
    msti_device serial_device = msti_make_host_device(nullptr, nullptr);
    msti_copy_items(&serial_device, output, input);
}

/* The loop vectorizes only in the keys' own type. */
#define DEFINE_COMPUTE_KEY_RANGE(name, type)                                                       \
    MSTI_HD key_range name(const type *keys, size_t count) {                                       \
        type min_key = keys[0];                                                                    \
        type max_key = keys[0];                                                                    \
        type has_inversion = 0;                                                                    \
        for (size_t i = 1; i < count; i++) {                                                       \
            min_key = MSTI_MIN(min_key, keys[i]);                                                  \
            max_key = MSTI_MAX(max_key, keys[i]);                                                  \
            has_inversion |= keys[i - 1] > keys[i];                                                \
        }                                                                                          \
        return (key_range){min_key, max_key, !has_inversion};                                      \
    }
DEFINE_COMPUTE_KEY_RANGE(compute_key_range_u32, uint32_t)
DEFINE_COMPUTE_KEY_RANGE(compute_key_range_u64, uint64_t)

MSTI_HD key_range compute_key_range(msti_items items) {
    if (items.key_width == 4) return compute_key_range_u32(items.keys, items.count);
    return compute_key_range_u64(items.keys, items.count);
}

/* Calls `function(begin, size, ...)` for groups that cover 0..count-1. With speculative store
 * bypass disabled (the Spectre v4 mitigation), no load passes a store whose address is unknown. So
 * `function` issues all the loads of a group before its stores. */
#define FOR_EACH_GROUP(count, function, ...)                                                       \
    do {                                                                                           \
        size_t group_begin = 0;                                                                    \
        for (; group_begin + GROUP_SIZE <= (count); group_begin += GROUP_SIZE)                     \
            function(group_begin, GROUP_SIZE, __VA_ARGS__);                                        \
        for (; group_begin < (count); group_begin++)                                               \
            function(group_begin, 1, __VA_ARGS__);                                                 \
    } while (false)

/* Counts the digit of the group's item j in the histogram at histograms + j * stride. */
MSTI_HD void count_group(size_t begin, size_t size, item_view input, digit_extractor extractor,
                         uint32_t *histograms, size_t stride) {
    uint32_t *counters[GROUP_SIZE];
    for (size_t j = 0; j < size; j++)
        counters[j] =
            histograms + j * stride + extract_digit(extractor, load_key(input, begin + j));
    for (size_t j = 0; j < size; j++)
        ++*counters[j];
}
