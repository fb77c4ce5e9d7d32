/* Number formatting for the writers. Each function prints at `cursor` and returns the end of the
 * text. It may overwrite the 20 bytes after that. */
#pragma once

#include "core/bits.h"
#include "core/float_text.h"
#include "graph/weight.h"

/* Branch-free SWAR conversion of a value below 10^8: splits it into groups of four, two and one
 * digits within one word. Each multiply and shift divides every group by 100 or by 10. */
static inline char *msti_print_8_digits(char *cursor, uint64_t value) {
    uint64_t quads = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = (quads * 5243 >> 19) & 0x0000007f0000007fU;
    uint64_t pairs = hundreds | (quads - hundreds * 100) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000fU;
    uint64_t digits = tens | (pairs - tens * 10) << 8;
    unsigned leading_zero_count = msti_count_trailing_zeros(digits | (uint64_t)1 << 56) / 8;
    digits = (digits | 0x3030303030303030U) >> 8 * leading_zero_count;
    memcpy(cursor, &digits, sizeof digits);
    return cursor + 8 - leading_zero_count;
}

static inline char *msti_print_uint64(char *cursor, uint64_t value) {
    enum { MAX_DIGITS = 20 };
    if (value < 100000000) return msti_print_8_digits(cursor, value);
    char digits[2 * MAX_DIGITS];
    char *first_digit = digits + MAX_DIGITS;
    do {
        *--first_digit = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    memcpy(cursor, first_digit, MAX_DIGITS); /* a constant size compiles to plain moves */
    return cursor + (digits + MAX_DIGITS - first_digit);
}

static inline char *msti_print_weight(char *cursor, msti_weight_bits weight, bool is_real) {
    if (is_real) return msti_format_double(cursor, msti_bits_to_double(weight));
    bool is_negative = weight >> 63;
    if (is_negative) *cursor++ = '-';
    return msti_print_uint64(cursor, is_negative ? 0 - weight : weight);
}

static inline char *msti_print_endpoints(char *cursor, uint64_t u, uint64_t v, char separator) {
    cursor = msti_print_uint64(cursor, u);
    *cursor++ = separator;
    return msti_print_uint64(cursor, v);
}

/* Prints the line "u v weight", with its newline. */
static inline char *msti_print_edge_line(char *cursor, mst_edge edge, bool is_real,
                                         char separator) {
    cursor = msti_print_endpoints(cursor, edge.u, edge.v, separator);
    *cursor++ = separator;
    cursor = msti_print_weight(cursor, edge.weight.bits, is_real);
    *cursor++ = '\n';
    return cursor;
}
