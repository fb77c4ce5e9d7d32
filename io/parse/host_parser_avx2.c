/* The host parser for AVX2. Lines of short integers, which most large files consist of, are split
 * and converted in one vector each. */
#ifdef __x86_64__
#include <immintrin.h>

#define MSTI_USE_AVX2
#ifdef __clang__
#pragma clang attribute push([[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]], apply_to = function)
#else
#pragma GCC target("avx2,bmi,bmi2,lzcnt,popcnt")
#endif

#include "io/parse/host_loops.h"

enum {
    SHORT_DIGITS = 8,
    RETRY_BYTES = 1024, /* parsed by the general loop after a line that is not short */
};

static inline __m256i broadcast_field(const char *field_end) {
    return _mm256_broadcastq_epi64(_mm_loadu_si64(field_end - SHORT_DIGITS));
}

/* Converts the digits that end each 64-bit lane of `text`. */
static inline __m256i convert_lanes(__m256i text) {
    const __m256i reversal = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8));
    __m256i digits = _mm256_shuffle_epi8(text, reversal) ^ _mm256_set1_epi8('0');
    __m256i non_digits = _mm256_cmpgt_epi8(digits, _mm256_set1_epi8(9));
    digits &= ~non_digits & (non_digits - 1); /* the bytes below the lowest non-digit */
    digits = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(10 << 8 | 1));
    digits = _mm256_madd_epi16(digits, _mm256_set1_epi32(100 << 16 | 1));
    return _mm256_madd_epi16(digits | _mm256_srli_epi64(digits, 16),
                             _mm256_set1_epi64x(10000 << 16 | 1));
}

/* Like run_fast_path, for lines of unsigned integers of up to SHORT_DIGITS with single separators.
 * It reads SHORT_DIGITS bytes before `text`. The zero padding after the chunk ends the loop. */
MSTI_HD const char *run_short_lines(msti_chunk *chunk, const char *text, msti_line_syntax syntax,
                                    bool has_weight) {
    long long min_id = (long long)MSTI_MIN(syntax.min_id, INT32_MAX);
    long long max_id = (long long)MSTI_MIN(syntax.max_id, INT32_MAX);
    const __m256i lower_bounds = {min_id, min_id, 0, 0};
    const __m256i upper_bounds = {max_id, max_id, INT32_MAX, INT32_MAX};
    __m256i maxima = {};
    mst_edge *first = chunk->batch.entries + chunk->batch.count;
    mst_edge *next = first;
    for (;; next++) {
        const char *line = text;
        if (syntax.tag) {
            if (line[0] != syntax.tag || line[1] != syntax.separator) break;
            line += 2;
        }
        __m256i bytes = _mm256_loadu_si256((const __m256i *)line) ^ _mm256_set1_epi8('0');
        uint32_t ends = _mm256_movemask_epi8(_mm256_adds_epu8(bytes, _mm256_set1_epi8(0x76)));
        size_t u_end = _tzcnt_u32(ends);
        size_t v_end = _tzcnt_u32(_blsr_u32(ends));
        size_t last_end = has_weight ? _tzcnt_u32(_blsr_u32(_blsr_u32(ends))) : v_end;
        size_t weight_length = has_weight ? last_end - v_end - 1 : 1;
        if (((u_end - 1) | (v_end - u_end - 2) | (weight_length - 1)) >= SHORT_DIGITS) break;
        char separator = line[u_end];
        if (MSTI_UNLIKELY(separator != syntax.separator) && separator != syntax.other_separator)
            break;
        if (has_weight && line[v_end] != separator) break;
        const char *newline = line + last_end;
        if (MSTI_UNLIKELY(*newline != '\n') && (*newline != '\r' || *++newline != '\n')) break;
        if (syntax.is_table && (MSTI_UNLIKELY(line[0] == '0' && u_end > 1) ||
                                MSTI_UNLIKELY(line[u_end + 1] == '0' && v_end > u_end + 2)))
            break;

        __m256i weight = has_weight ? broadcast_field(line + last_end)
                                    : _mm256_set1_epi64x((long long)'1' << 56);
        __m256i ids =
            _mm256_blend_epi32(broadcast_field(line + u_end), broadcast_field(line + v_end), 0x0c);
        __m256i values = convert_lanes(_mm256_blend_epi32(ids, weight, 0xf0));
        if (_mm256_movemask_epi8(_mm256_cmpgt_epi32(lower_bounds, values) |
                                 _mm256_cmpgt_epi32(values, upper_bounds)))
            break;
        maxima = _mm256_max_epi32(maxima, values);
        memcpy(next, &values, sizeof *next);
        text = newline + 1;
    }
    add_lines(chunk, (size_t)(next - first), (uint64_t)MSTI_MAX(maxima[0], maxima[1]));
    return text;
}

[[gnu::noinline]] static const char *parse_short_lines(msti_chunk *chunk, const char *text) {
    msti_line_syntax syntax = chunk->layout->syntax;
    return syntax.has_weight ? run_short_lines(chunk, text, syntax, true)
                             : run_short_lines(chunk, text, syntax, false);
}

static const char *parse_lines(msti_chunk *chunk, const char *text, const char *end) {
    if (chunk->batch.is_real || !has_plain_columns(&chunk->layout->syntax))
        return parse_fast_lines(chunk, text, end);
    for (const char *stop = text; text >= stop && text < end;) {
        if (text - chunk->text.begin >= SHORT_DIGITS) text = parse_short_lines(chunk, text);
        stop = text + MSTI_MIN(end - text, RETRY_BYTES);
        text = parse_fast_lines(chunk, text, stop);
    }
    return text;
}

const msti_host_parser msti_avx2_parser = {parse_lines, parse_named_lines, find_irregular_quote};

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
