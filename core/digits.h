/* Converts decimal digits a block at a time: with AVX2 if the translation unit defines
 * MSTI_USE_AVX2, and otherwise in a 64-bit word (SWAR), also on the GPU. The functions may read 16
 * bytes past the digits. */
#pragma once

#include "core/bits.h"

enum { MSTI_MAX_EXACT_DIGITS = 19 }; /* any number of this length fits in 64 bits */

#ifdef MSTI_USE_AVX2
#include <immintrin.h>

enum { MSTI_BLOCK_DIGITS = 16 };

/* Returns the number of leading digits at `text`, up to MSTI_BLOCK_DIGITS, and sets their `value`.
 */
MSTI_HD size_t msti_scan_digit_block(const char *text, uint64_t *value) {
    static const int8_t right_alignment[] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
                                             -1, -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,
                                             6,  7,  8,  9,  10, 11, 12, 13, 14, 15};
    __m128i digits = _mm_xor_si128(_mm_loadu_si128((const __m128i *)text), _mm_set1_epi8('0'));
    uint64_t non_digits = (unsigned)_mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(0x76)));
    size_t count = msti_count_trailing_zeros(non_digits | 1 << MSTI_BLOCK_DIGITS);
    digits = _mm_shuffle_epi8(digits, _mm_loadu_si128((const __m128i *)(right_alignment + count)));
    digits = _mm_maddubs_epi16(digits, _mm_set1_epi16(1 << 8 | 10));
    digits = _mm_madd_epi16(digits, _mm_set1_epi32(1 << 16 | 100));
    digits = _mm_madd_epi16(_mm_packs_epi32(digits, digits), _mm_set1_epi32(1 << 16 | 10000));
    uint64_t halves = (uint64_t)_mm_cvtsi128_si64(digits);
    *value = (halves & UINT32_MAX) * 100000000 + (halves >> 32);
    return count;
}
#else
enum { MSTI_BLOCK_DIGITS = 8 };

MSTI_HD size_t msti_scan_digit_block(const char *text, uint64_t *value) {
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    uint64_t digits = bytes ^ 0x3030303030303030U;
    uint64_t non_digits = ((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U;
    unsigned count = non_digits ? msti_count_trailing_zeros(non_digits) / 8 : 8;
    digits = count ? digits << (64 - 8 * count) : 0;
    digits = (digits * (10 * 256 + 1)) >> 8 & 0x00ff00ff00ff00ffU;
    digits = (digits * (100 * 65536 + 1)) >> 16 & 0x0000ffff0000ffffU;
    *value = (digits * (((uint64_t)10000 << 32) + 1)) >> 32;
    return count;
}
#endif

MSTI_HD bool msti_is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* Appends the digits at `text` to `value`, modulo 2^64, and returns their end. */
MSTI_HD const char *msti_append_digits(const char *text, uint64_t *value) {
    static const uint64_t scales[] = {1,
                                      10,
                                      100,
                                      1000,
                                      10000,
                                      100000,
                                      1000000,
                                      10000000,
                                      100000000,
                                      1000000000,
                                      10000000000,
                                      100000000000,
                                      1000000000000,
                                      10000000000000,
                                      100000000000000,
                                      1000000000000000,
                                      10000000000000000};
#ifdef MSTI_USE_AVX2
    /* A vector is slower for the one digit of scientific notation and the few after a block. */
    if (msti_is_digit(text[1]) && msti_is_digit(text[0])) {
        uint64_t block;
        size_t count = msti_scan_digit_block(text, &block);
        *value = *value * scales[count] + block;
        text += count;
    }
    for (; msti_is_digit(*text); text++)
        *value = *value * 10 + (unsigned)(*text - '0');
#else
    size_t count;
    do {
        uint64_t block;
        count = msti_scan_digit_block(text, &block);
        *value = *value * scales[count] + block;
        text += count;
    } while (count == MSTI_BLOCK_DIGITS && msti_is_digit(*text));
#endif
    return text;
}

/* Returns the end of 1 to MSTI_MAX_EXACT_DIGITS digits at `text`, and otherwise null. */
MSTI_HD const char *msti_scan_uint64(const char *text, uint64_t *value) {
    size_t count = msti_scan_digit_block(text, value);
    if (!MSTI_UNLIKELY(count - 1 >= MSTI_BLOCK_DIGITS - 1)) return text + count;
    if (count == 0) return nullptr;
    const char *end = text + count;
    if (msti_is_digit(*end)) end = msti_append_digits(end, value);
    return end - text <= MSTI_MAX_EXACT_DIGITS ? end : nullptr;
}
