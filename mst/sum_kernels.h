/* Exact summation in a fixed-point superaccumulator. A weight is split into 32-bit limbs, and each
 * limb is added to its own 64-bit sum. Carries are propagated only at the end, so the result does
 * not depend on the order of the additions. */
#pragma once

#include "core/bits.h"
#include "core/device/primitives.h"
#include "graph/weight.h"

enum {
    MSTI_LIMB_COUNT = 68
}; /* doubles span 2,098 bits, and a sum of 2^31 of them needs 31 more */
enum {
    MSTI_SUM_PLUS_INFINITY = MSTI_LIMB_COUNT, /* these two sums count infinite weights */
    MSTI_SUM_MINUS_INFINITY,
    MSTI_REAL_SUM_COUNT,
};

typedef struct {
    const uint32_t *edge_indices; /* null for all edges */
    const void *keys;
    msti_key_encoding encoding;
} msti_sum_integers_args;

typedef msti_sum_integers_args msti_sum_reals_args;

MSTI_HD msti_weight_bits msti_load_summand(const msti_sum_integers_args *args, size_t i) {
    unsigned key_width = msti_get_key_width(args->encoding);
    size_t edge = args->edge_indices ? args->edge_indices[i] : i;
    return msti_decode_key(msti_get_word(args->keys, key_width, edge), args->encoding);
}

MSTI_HD void msti_sum_integers_item(const msti_sum_integers_args *args, size_t i, uint64_t *sums) {
    msti_weight_bits weight = msti_load_summand(args, i);
    sums[0] += (uint32_t)weight;
    sums[1] += (uint64_t)((int64_t)weight >> 32);
}
MSTI_DEFINE_REDUCE(msti_sum_integers, 2)

/* The unit of limb 0 is 2^-1074, the smallest positive double. */
MSTI_HD void msti_sum_reals_item(const msti_sum_reals_args *args, size_t i, uint64_t *sums) {
    msti_weight_bits weight = msti_load_summand(args, i);
    bool is_negative = weight >> 63;
    unsigned exponent = weight >> 52 & 0x7ff;
    if (exponent == 0x7ff) {
        sums[MSTI_SUM_PLUS_INFINITY + is_negative]++;
        return;
    }
    uint64_t significand = weight << 12 >> 12 | (uint64_t)(exponent > 0) << 52;
    unsigned lowest_bit = exponent - (exponent > 0);
    uint64_t high_bits = significand >> (32 - lowest_bit % 32);
    uint64_t limbs[3] = {(uint32_t)(significand << lowest_bit % 32), (uint32_t)high_bits,
                         high_bits >> 32};
    for (unsigned k = 0; k < 3; k++)
        sums[lowest_bit / 32 + k] += is_negative ? 0 - limbs[k] : limbs[k];
}
MSTI_DEFINE_REDUCE(msti_sum_reals, MSTI_REAL_SUM_COUNT)
