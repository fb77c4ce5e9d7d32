/* Edge weights, and their encoding as unsigned keys with the same order. */
#pragma once

#include "core/bits.h"

/* The bits of an int64_t or of a double. All weights of a graph have the same type, and `is_real`
 * is true if it is double. */
typedef uint64_t msti_weight_bits;

#define MSTI_SIGN64 ((uint64_t)1 << 63)
#define MSTI_SIGN32 ((uint32_t)1 << 31)

MSTI_HD double msti_bits_to_double(msti_weight_bits weight) {
    double value;
    memcpy(&value, &weight, sizeof value);
    return value;
}

MSTI_HD msti_weight_bits msti_double_to_bits(double value) {
    msti_weight_bits weight;
    memcpy(&weight, &value, sizeof weight);
    return weight;
}

/* Also returns true for -0.0. */
MSTI_HD bool msti_is_zero_weight(msti_weight_bits weight, bool is_real) {
    return (is_real ? weight << 1 : weight) == 0;
}

MSTI_HD bool msti_is_nan(msti_weight_bits weight) {
    return __builtin_isnan(msti_bits_to_double(weight));
}

MSTI_HD msti_weight_bits msti_integer_to_real(msti_weight_bits integer) {
    return msti_double_to_bits((double)(int64_t)integer);
}

/* The conversion is exact, for integer and real weights alike. */
static inline long double msti_weight_to_long_double(msti_weight_bits weight, bool is_real) {
    return is_real ? (long double)msti_bits_to_double(weight) : (long double)(int64_t)weight;
}

/* Returns true if a double represents the signed `integer` exactly. */
MSTI_HD bool msti_is_exact_as_real(msti_weight_bits integer) {
    uint64_t magnitude = integer >> 63 ? 0 - integer : integer;
    return magnitude == 0 ||
           msti_get_bit_length(magnitude) - msti_count_trailing_zeros(magnitude) <= 53;
}

/* Returns true if an int32_t, or a float if `is_real`, represents `weight` exactly. */
MSTI_HD bool msti_fits_32_bits(msti_weight_bits weight, bool is_real) {
    if (is_real) return (double)(float)msti_bits_to_double(weight) == msti_bits_to_double(weight);
    return (int64_t)weight == (int32_t)weight;
}

/* The mapping of a graph's weights to keys. The solver always prefers the smaller key. */
typedef struct {
    bool is_real;
    bool maximum;   /* keys are complemented, which gives the maximum forest */
    bool is_32_bit; /* every weight satisfies msti_fits_32_bits, and keys have 32 bits */
} msti_key_encoding;

/* Returns the size of a key in bytes. */
MSTI_HD unsigned msti_get_key_width(msti_key_encoding encoding) {
    return encoding.is_32_bit ? 4 : 8;
}

/* Returns the mask whose XOR with a key gives a key that ascends with the weight. */
MSTI_HD uint64_t msti_get_key_flip_mask(msti_key_encoding encoding) {
    if (!encoding.maximum) return 0;
    return encoding.is_32_bit ? UINT32_MAX : UINT64_MAX;
}

/* Floating-point numbers are in sign-magnitude form. Negating the bits of the negative ones orders
 * them, and gives -0.0 the key of +0.0. */
MSTI_HD uint64_t msti_encode_key(msti_weight_bits weight, msti_key_encoding encoding) {
    uint64_t key = encoding.is_real && weight >> 63 ? 0 - weight : weight ^ MSTI_SIGN64;
    if (encoding.is_32_bit) {
        uint32_t bits = (uint32_t)weight;
        float value = (float)msti_bits_to_double(weight);
        if (encoding.is_real) memcpy(&bits, &value, sizeof bits);
        key = encoding.is_real && bits >> 31 ? 0 - bits : bits ^ MSTI_SIGN32;
    }
    return key ^ msti_get_key_flip_mask(encoding);
}

MSTI_HD msti_weight_bits msti_decode_key(uint64_t key, msti_key_encoding encoding) {
    key ^= msti_get_key_flip_mask(encoding);
    if (!encoding.is_32_bit) return encoding.is_real && !(key >> 63) ? 0 - key : key ^ MSTI_SIGN64;
    uint32_t bits =
        encoding.is_real && !(key >> 31) ? 0 - (uint32_t)key : (uint32_t)key ^ MSTI_SIGN32;
    float value;
    memcpy(&value, &bits, sizeof value);
    return encoding.is_real ? msti_double_to_bits(value) : (msti_weight_bits)(int64_t)(int32_t)bits;
}
