/* Monotonic maps from keys to *codes* of fewer bits, which fit in a candidate.
 *
 * The low bit of a code is a sticky bit, as in floating-point rounding. An even code stands for
 * exactly one key, so only a tie between odd codes needs the original keys. */
#pragma once

#include "core/bits.h"

enum { MSTI_MAX_SPLITTER_BITS = 6, MSTI_MAX_SPLITTERS = 1 << MSTI_MAX_SPLITTER_BITS };

/* The map is linear, (key - min_key) >> shift, unless it has `splitters`: 2^splitter_bits
 * sampled keys in ascending order. Then a code is the index of the nearest splitter, followed by
 * the signed distance to it as a floating-point number. That is slower, but it separates keys at
 * every scale, whatever their outliers and clusters. */
typedef struct {
    uint64_t min_key;
    unsigned shift;
    unsigned splitter_bits;
    const uint64_t *splitters;
} msti_quantizer;

/* The linear codes of keys outside the quantizer's range are this one and the maximum. */
enum { MSTI_UNDERFLOW_CODE = 1 };

MSTI_HD bool msti_is_inexact(uint32_t code) {
    return code & 1;
}

MSTI_HD uint32_t msti_quantize_linearly(uint64_t key, msti_quantizer quantizer, unsigned bits) {
    uint32_t max_code = UINT32_MAX >> (32 - bits);
    uint64_t offset = key - quantizer.min_key;
    uint64_t quotient = offset >> quantizer.shift;
    uint64_t remainder = offset & (((uint64_t)1 << quantizer.shift) - 1);
    if (key < quantizer.min_key) return MSTI_UNDERFLOW_CODE;
    if (quotient >= max_code / 2) return max_code;
    return 2 * ((uint32_t)quotient + 1) + (remainder != 0);
}

/* Returns `distance` in `bits` bits: a 6-bit exponent, a fraction, and the sticky bit. */
MSTI_HD uint32_t msti_encode_distance(uint64_t distance, unsigned bits) {
    if (distance == 0) return 0;
    distance = MSTI_MIN(distance, (uint64_t)INT64_MAX);
    unsigned exponent = msti_get_bit_length(distance);
    unsigned fraction_bits = bits - 7;
    uint64_t fraction = distance << (64 - exponent) << 1;
    return (exponent << fraction_bits | (uint32_t)(fraction >> (64 - fraction_bits))) << 1 |
           (fraction << fraction_bits != 0);
}

/* Returns the code of `key`, which has `bits` bits, from 15 to 32. */
MSTI_HD uint32_t msti_quantize_key(uint64_t key, msti_quantizer quantizer, unsigned bits) {
    const uint64_t *splitters = quantizer.splitters;
    if (!splitters) return msti_quantize_linearly(key, quantizer, bits);
    unsigned index = 0;
    for (unsigned step = 1U << quantizer.splitter_bits >> 1; step > 0; step /= 2) {
        uint64_t midpoint = splitters[index + step - 1] / 2 + splitters[index + step] / 2;
        index += step & -(unsigned)(key > midpoint);
    }
    uint64_t sign_mask = -(uint64_t)(key < splitters[index]);
    unsigned distance_bits = bits - quantizer.splitter_bits - 1;
    uint32_t magnitude =
        msti_encode_distance(((key - splitters[index]) ^ sign_mask) - sign_mask, distance_bits);
    return ((2 * index + 1) << distance_bits) + (uint32_t)((magnitude ^ sign_mask) - sign_mask);
}
