/* Digit extraction for the host's radix sort: the monotonic map from a key to its bucket. */
#pragma once

#include "core/bits.h"
#include "core/portable.h"

typedef struct {
    uint64_t min_key;
    uint64_t max_key;
    bool is_sorted;
} key_range;

/* A linear digit is a bit field of key - origin. A logarithmic digit is a minifloat of the signed
 * distance from `origin`, so its buckets are narrow near the origin. */
typedef struct {
    uint64_t origin;
    unsigned shift; /* logarithmic: the number of mantissa bits */
    uint32_t mask;
    bool is_logarithmic;
    uint32_t origin_digit; /* logarithmic: the digit of `origin` */
} digit_extractor;

/* Returns the exponent and top `mantissa_bits` of `distance` as a double, counted from 0. The
 * conversion is faster than finding the highest set bit. */
MSTI_HD size_t encode_minifloat(uint64_t distance, unsigned mantissa_bits) {
    enum { DOUBLE_MANTISSA_BITS = 52, EXPONENT_BIAS = 1023 };
    union {
        double value;
        uint64_t bits;
    } biased = {(double)(int64_t)(MSTI_MIN(distance, INT64_MAX / 2) + (1U << mantissa_bits))};
    return (biased.bits >> (DOUBLE_MANTISSA_BITS - mantissa_bits)) -
           ((size_t)(EXPONENT_BIAS + mantissa_bits) << mantissa_bits);
}

MSTI_HD size_t extract_digit(digit_extractor extractor, uint64_t key) {
    uint64_t distance = key - extractor.origin;
    if (!extractor.is_logarithmic) return distance >> extractor.shift & extractor.mask;
    uint64_t sign_mask = -(uint64_t)(key < extractor.origin);
    return extractor.origin_digit +
           (encode_minifloat(distance ^ sign_mask, extractor.shift) ^ sign_mask);
}

/* Returns the linear digit of the top `digit_bits` of `range`. */
static inline digit_extractor make_linear_extractor(key_range range, unsigned digit_bits) {
    unsigned key_bits = msti_get_bit_length(range.max_key - range.min_key);
    unsigned shift = key_bits > digit_bits ? key_bits - digit_bits : 0;
    return (digit_extractor){.origin = range.min_key, .shift = shift, .mask = UINT32_MAX};
}

/* Returns the finest logarithmic digit with at most 2^digit_bits values, which must be 130 or more.
 */
static inline digit_extractor make_logarithmic_extractor(key_range range, uint64_t origin,
                                                         unsigned digit_bits) {
    digit_extractor extractor = {.origin = origin, .shift = digit_bits, .is_logarithmic = true};
    do {
        extractor.shift--;
        if (origin > range.min_key)
            extractor.origin_digit =
                (uint32_t)encode_minifloat(origin - 1 - range.min_key, extractor.shift) + 1;
    } while (extract_digit(extractor, range.max_key) >> digit_bits);
    return extractor;
}

/* Returns a linear digit, unless that puts most of the sorted `sample` in one bucket. Then it
 * returns a logarithmic digit with its origin in the densest eighth of the sample. */
static inline digit_extractor choose_extractor(key_range range, unsigned digit_bits,
                                               const uint64_t *sample, size_t sample_size) {
    enum { MIN_LOGARITHMIC_BITS = 9 };
    digit_extractor linear = make_linear_extractor(range, digit_bits);
    size_t half = sample_size / 2;
    bool is_skewed = false;
    for (size_t i = 0; i < half; i++)
        is_skewed |= extract_digit(linear, sample[i]) == extract_digit(linear, sample[i + half]);
    if (!is_skewed || linear.shift == 0) return linear;
    size_t window = sample_size / 8;
    size_t densest = 0;
    for (size_t i = 1; i + window < sample_size; i++)
        if (sample[i + window] - sample[i] < sample[densest + window] - sample[densest])
            densest = i;
    return make_logarithmic_extractor(range, sample[densest + window / 2],
                                      MSTI_MAX(digit_bits, MIN_LOGARITHMIC_BITS));
}
