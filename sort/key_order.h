/* A bijection from signed, floating-point or descending keys to unsigned ascending keys (CUB's
 * "twiddling"). Floats follow IEEE 754's total order, so equal keys have identical bits. */
#pragma once

#include "core/bits.h"
#include "core/portable.h"

/* Zero-initialized, it is the identity. */
typedef struct {
    uint64_t flip_mask;          /* inverted in every key */
    uint64_t negative_flip_mask; /* also inverted if the sign bit is set; excludes the sign bit */
} msti_key_order;

MSTI_HD uint64_t msti_encode_sort_key(msti_key_order order, unsigned width, uint64_t key) {
    if (width == 8)
        return key ^ order.flip_mask ^ ((uint64_t)((int64_t)key >> 63) & order.negative_flip_mask);
    uint32_t sign_mask = (uint32_t)((int32_t)key >> 31);
    return (uint32_t)key ^ (uint32_t)order.flip_mask ^
           (sign_mask & (uint32_t)order.negative_flip_mask);
}

MSTI_HD uint64_t msti_decode_sort_key(msti_key_order order, unsigned width, uint64_t encoded_key) {
    msti_key_order negative_only = {0, order.negative_flip_mask};
    return msti_encode_sort_key(negative_only, width, encoded_key ^ order.flip_mask);
}

/* Returns keys[index], encoded. */
MSTI_HD uint64_t msti_load_sort_key(msti_key_order order, const void *keys, unsigned width,
                                    size_t index) {
    return msti_encode_sort_key(order, width, msti_get_word(keys, width, index));
}
