/* Finds the keys at given ranks of an array, without sorting it. */
#pragma once

#include "core/device/device.h"

/* `count` unsigned keys of 4 or 8 bytes: those at `indices`, or the first ones if that is null. */
typedef struct {
    const void *keys;
    unsigned width;
    size_t count;
    const uint32_t *indices;
} msti_key_array;

/* Sets results[i] to the key that sorting `array` would put at index ranks[i], for each i below
 * `rank_count`, which is positive. `array` is on `device`, is not empty, and is not modified. The
 * other two are on the host. */
bool msti_select_ranks(msti_device *device, msti_key_array array, const uint64_t *ranks,
                       size_t rank_count, uint64_t *results);

/* Sets *key to item `index` of `keys`, which are on `device` and have `width` bytes each. */
bool msti_download_key(msti_device *device, const void *keys, unsigned width, size_t index,
                       uint64_t *key);
