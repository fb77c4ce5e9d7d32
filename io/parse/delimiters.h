/* Finds the separators, line ends and quotes of delimited text as bit masks, 64 bytes at a time,
 * after simdjson (Langdale and Lemire, 2019). Bit i of a mask stands for byte i of a block. It uses
 * AVX2 if MSTI_USE_AVX2 is defined, and otherwise 64-bit words, also on the GPU. */
#pragma once

#include "core/digits.h"

enum { MSTI_BLOCK_BYTES = 64 };

#ifdef MSTI_USE_AVX2
/* Returns the mask of the bytes of `block` that equal `character`. */
MSTI_HD uint64_t msti_match_bytes(const char *block, char character) {
    __m256i pattern = _mm256_set1_epi8(character);
    __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)block), pattern);
    __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)block + 1), pattern);
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

/* Returns the first `delimiter` or control character from `text`. */
MSTI_HD const char *msti_find_field_end(const char *text, char delimiter) {
    for (;; text += sizeof(__m256i)) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)text);
        __m256i controls =
            _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, _mm256_set1_epi8(' ' - 1)), bytes);
        uint32_t ends = (uint32_t)_mm256_movemask_epi8(
            controls | _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(delimiter)));
        if (ends) return text + msti_count_trailing_zeros(ends);
    }
}
#else
MSTI_HD uint64_t msti_match_bytes(const char *block, char character) {
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7fU;
    uint64_t mask = 0;
    MSTI_UNROLL
    for (unsigned i = 0; i < MSTI_BLOCK_BYTES; i += 8) {
        uint64_t word;
        memcpy(&word, block + i, sizeof word);
        word ^= 0x0101010101010101U * (unsigned char)character;
        uint64_t zero_bytes = ~(((word & low_bits) + low_bits) | word | low_bits);
        mask |= (zero_bytes * 0x0002040810204081U) >> 56 << i;
    }
    return mask;
}

/* A borrow may flag a byte after the first match, but none before it. */
MSTI_HD const char *msti_find_field_end(const char *text, char delimiter) {
    const uint64_t ones = 0x0101010101010101U;
    for (;; text += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, text, sizeof word);
        uint64_t difference = word ^ ones * (unsigned char)delimiter;
        uint64_t ends =
            (((word - ones * ' ') & ~word) | ((difference - ones) & ~difference)) & ones << 7;
        if (ends) return text + msti_count_trailing_zeros(ends) / 8;
    }
}
#endif

typedef struct {
    uint64_t newlines;
    uint64_t delimiters; /* newlines, and separators outside quotes */
    uint64_t quoted;     /* from an opening quote up to its closing quote */
    uint64_t boundaries; /* delimiters and quotes */
    /* Quoted newlines, and opening quotes inside a field. The masks are invalid from the first. */
    uint64_t irregular;
} msti_delimiter_masks;

/* Returns the state before a block that starts a field. */
MSTI_HD msti_delimiter_masks msti_make_initial_masks() {
    msti_delimiter_masks masks = {};
    masks.delimiters = masks.boundaries = UINT64_MAX;
    return masks;
}

/* Returns the masks of `block`, given the `previous` block's. The `separator` ' ' stands for any
 * whitespace. A doubled quote counts as a closing and an opening one. */
MSTI_HD msti_delimiter_masks msti_find_delimiters(const char *block, char separator,
                                                  msti_delimiter_masks previous) {
    msti_delimiter_masks masks = {};
    masks.newlines = msti_match_bytes(block, '\n');
    uint64_t separators = msti_match_bytes(block, separator);
    if (separator == ' ')
        separators |= msti_match_bytes(block, '\t') | msti_match_bytes(block, '\r');
    uint64_t quotes = msti_match_bytes(block, '"');
    masks.boundaries = masks.delimiters = masks.newlines | separators;
    if (!(quotes | previous.quoted >> 63)) return masks;
    masks.quoted = quotes ^ previous.quoted >> 63;
    MSTI_UNROLL
    for (unsigned step = 0; step < 6; step++) /* a prefix XOR */
        masks.quoted ^= masks.quoted << (1 << step);
    masks.delimiters = masks.newlines | (separators & ~masks.quoted);
    masks.boundaries |= quotes;
    uint64_t inner_quotes = quotes & ~(masks.boundaries << 1 | previous.boundaries >> 63);
    masks.irregular = (masks.newlines | inner_quotes) & masks.quoted;
    return masks;
}

/* Returns the delimiter that ends `count` fields from `text`, where `count` is at least 1. Returns
 * null if the line has fewer, or has an irregular quote among them. */
MSTI_HD const char *msti_skip_fields(const char *text, size_t count, char separator) {
    for (msti_delimiter_masks masks = msti_make_initial_masks();; text += MSTI_BLOCK_BYTES) {
        uint64_t carry = masks.delimiters >> 63;
        masks = msti_find_delimiters(text, separator, masks);
        uint64_t field_ends = masks.delimiters;
        if (separator == ' ') field_ends &= ~(field_ends << 1 | carry);
        field_ends &=
            (masks.newlines ^ (masks.newlines - 1)) & ~masks.irregular & (masks.irregular - 1);
        unsigned field_count = msti_count_set_bits(field_ends);
        if (field_count >= count) {
            /* Trailing columns are the usual case, and end at the last delimiter. */
            if (field_count == count) return text + msti_get_bit_length(field_ends) - 1;
            while (--count)
                field_ends &= field_ends - 1;
            return text + msti_count_trailing_zeros(field_ends);
        }
        if (masks.newlines | masks.irregular) return nullptr;
        count -= field_count;
    }
}
