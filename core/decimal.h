/* Converts decimal text to the nearest double, on the host and the GPU, by the method of Eisel and
 * Lemire (Lemire, "Number Parsing at a Gigabyte per Second", 2021): multiply the significand by the
 * leading bits of a power of ten, and round the product unless its error could change the result.
 */
#pragma once

#include "core/digits.h"
#include "core/powers_of_ten.h"

/* The value significand * 10^exponent. */
typedef struct {
    uint64_t significand;
    int64_t exponent;
    bool is_truncated; /* further digits follow the significand's MSTI_MAX_EXACT_DIGITS */
} msti_decimal;

/* Sets `bits` to those of the double nearest to `decimal`. Returns false if that is subnormal or
 * infinite, or if `decimal` is too close to the midpoint of two doubles. */
MSTI_HD bool msti_round_decimal(msti_decimal decimal, uint64_t *bits) {
    *bits = 0;
    if (MSTI_UNLIKELY(decimal.significand == 0)) return true;
    if (MSTI_UNLIKELY(decimal.exponent < MSTI_MIN_POWER || decimal.exponent > MSTI_MAX_POWER))
        return false;
    const msti_power_table *table = msti_get_power_table();
    size_t index = (size_t)(decimal.exponent - MSTI_MIN_POWER);
    unsigned leading_zeros = 64 - msti_get_bit_length(decimal.significand);
    __uint128_t normalized = decimal.significand << leading_zeros;
    __uint128_t product =
        normalized * table->powers[index].high + (normalized * table->powers[index].low >> 64);
    uint64_t high = (uint64_t)(product >> 64);
    unsigned extra_bits = 10 + (unsigned)(high >> 63); /* below the 53 of a double */
    uint64_t half = (uint64_t)1 << (extra_bits - 1);

    /* The exact product is greater by less than 2, and by less than 2^leading_zeros units of `high`
     * more if digits were truncated. */
    uint64_t midpoint_distance = half - (high & (2 * half - 1));
    if (MSTI_UNLIKELY(decimal.is_truncated)
            ? midpoint_distance <= ((uint64_t)1 << leading_zeros) + 1
            : MSTI_UNLIKELY(midpoint_distance <= 1) && (uint64_t)product + 1 <= 1)
        return false;

    int64_t power_exponent = decimal.exponent * 217706 >> 16; /* floor(log2(10^exponent)) */
    int64_t biased_exponent = power_exponent + 1 + extra_bits - leading_zeros + 52 + 1023;
    /* The implicit bit adds 1 to the exponent, and so does a carry from rounding. */
    *bits = ((uint64_t)(biased_exponent - 1) << 52) + (((high >> (extra_bits - 1)) + 1) >> 1);
    return biased_exponent > 0 && *bits < (uint64_t)0x7ff << 52;
}

/* Replaces the significand by the leading significant digits from `text` to `end`. */
MSTI_HD void msti_truncate_significand(const char *text, const char *end, msti_decimal *decimal) {
    decimal->significand = 0;
    for (; text < end; text++) {
        if (!msti_is_digit(*text)) continue;
        if (decimal->significand < 1000000000000000000) {
            decimal->significand = decimal->significand * 10 + (unsigned)(*text - '0');
        } else {
            decimal->exponent++;
            decimal->is_truncated = true;
        }
    }
}

/* Parses [-]DIGITS[.DIGITS][E[+-]DIGITS] at `text` into the `bits` of a double, where "." is
 * `decimal_mark` and E is one of "eEdD". Sets `integer_end` to the end of the first DIGITS. Returns
 * the number's end, or null if the syntax differs or msti_round_decimal fails. It may read 16 bytes
 * past the number. */
MSTI_HD const char *msti_scan_decimal(const char *text, char decimal_mark, uint64_t *bits,
                                      const char **integer_end) {
    bool is_negative = *text == '-';
    const char *digits = text + is_negative;
    msti_decimal decimal = {};
    *integer_end = text = msti_append_digits(digits, &decimal.significand);
    if (*text == decimal_mark) {
        text = msti_append_digits(text + 1, &decimal.significand);
        decimal.exponent = *integer_end + 1 - text;
    }
    int64_t digit_count = *integer_end - digits - decimal.exponent;
    if (MSTI_UNLIKELY(digit_count == 0)) return nullptr;
    if (MSTI_UNLIKELY(digit_count > MSTI_MAX_EXACT_DIGITS))
        msti_truncate_significand(digits, text, &decimal);
    if ((*text | 0x21) == 'e') {
        bool is_exponent_negative = text[1] == '-';
        digits = text += 1 + (is_exponent_negative | (text[1] == '+'));
        int64_t exponent = 0;
        for (; msti_is_digit(*text); text++) {
            if (MSTI_UNLIKELY(exponent > MSTI_MAX_POWER)) return nullptr;
            exponent = exponent * 10 + (*text - '0');
        }
        if (MSTI_UNLIKELY(text == digits)) return nullptr;
        decimal.exponent += is_exponent_negative ? -exponent : exponent;
    }
    if (!msti_round_decimal(decimal, bits)) return nullptr;
    *bits |= (uint64_t)is_negative << 63;
    return text;
}
