#include "io/parse/fields.h"

#include <locale.h>
#include <stdlib.h>

enum { MAX_NUMBER_BYTES = 1200 }; /* more than the exact decimal expansion of any double */

static msti_span strip_sign(msti_span token) {
    token.begin += msti_starts_with_any(token, "+-");
    return token;
}

static bool is_integer_literal(msti_span token) {
    token = strip_sign(token);
    for (const char *next = token.begin; next < token.end; next++)
        if (!msti_is_digit(*next)) return false;
    return !msti_is_empty(token);
}

bool msti_parse_uint64(msti_span token, uint64_t *value) {
    token.begin += !msti_is_empty(token) && *token.begin == '+';
    *value = 0;
    for (const char *next = token.begin; next < token.end; next++)
        if (!msti_is_digit(*next) || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *next - '0', value))
            return false;
    return !msti_is_empty(token);
}

bool msti_parse_double(msti_span token, double *value) {
    if (msti_scan_double(token.begin, token.end, value) == token.end && isfinite(*value))
        return true;

    /* Rare syntax: a plus sign, hexadecimal, a D exponent, and the ends of the range. */
    char text[MAX_NUMBER_BYTES];
    size_t length = msti_get_span_length(token);
    if (length == 0 || length >= sizeof text || (unsigned char)*token.begin <= ' ') return false;
    memcpy(text, token.begin, length);
    text[length] = '\0';
    char *fortran_exponent = strpbrk(text, "xX") ? nullptr : strpbrk(text, "dD");
    if (fortran_exponent) *fortran_exponent = 'e';
    char *end = nullptr;
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
    *value = strtod_l(text, &end, c_locale);
    freelocale(c_locale);
    return end == text + length;
}

bool msti_is_number(msti_span token) {
    double value = 0;
    return msti_parse_double(token, &value);
}

bool msti_is_real_literal(msti_span token) {
    return !is_integer_literal(token) && msti_is_number(token);
}

/* Spreadsheets save a number of 12 or more digits as they display it: 1.23457E+11. */
static bool is_rounded_by_spreadsheet(msti_span token, double value) {
    return value >= 1e11 && msti_find_char(token, 'E') &&
           msti_get_span_length(token) < sizeof "1.2345678E+11";
}

bool msti_parse_id(msti_chunk *chunk, msti_span token, uint64_t min_id, uint64_t max_id,
                   uint64_t *id) {
    bool is_parsed = msti_parse_uint64(token, id);
    if (!is_parsed && !is_integer_literal(token)) {
        /* NumPy and pandas write the ids of a weighted table as reals. */
        double value = 0;
        if (!msti_parse_double(token, &value))
            return msti_set_chunk_error(chunk, 0,
                                        "vertex '%.*s' is not a number; number the vertices",
                                        MSTI_SPAN_EXCERPT(token));
        if (!(value >= 0 && value < 0x1p53) || value != trunc(value))
            return msti_set_chunk_error(chunk, 0, "vertex %.*s is not an integer from 0 to 2^53",
                                        MSTI_SPAN_EXCERPT(token));
        if (is_rounded_by_spreadsheet(token, value))
            return msti_set_chunk_error(chunk, 0,
                                        "vertex %.*s has lost digits; save the ids as text",
                                        MSTI_SPAN_EXCERPT(token));
        *id = (uint64_t)value;
        is_parsed = true;
    }
    if (is_parsed && *id >= min_id && *id <= max_id) return true;
    return msti_set_chunk_error(chunk, 0, "vertex %.*s is outside %" PRIu64 "..%" PRIu64,
                                MSTI_SPAN_EXCERPT(token), min_id, max_id);
}

static void convert_batch_to_real(msti_edge_batch *batch) {
    for (size_t i = 0; !batch->is_real && i < batch->count; i++)
        batch->entries[i].weight.bits = msti_integer_to_real(batch->entries[i].weight.bits);
    batch->is_real = true;
}

static bool parse_integer_weight(msti_chunk *chunk, msti_span token, msti_weight_bits *weight) {
    bool is_negative = *token.begin == '-';
    if (!msti_parse_uint64(strip_sign(token), weight) ||
        *weight > (uint64_t)INT64_MAX + is_negative)
        return msti_set_chunk_error(chunk, 0, "weight %.*s does not fit in a signed 64-bit integer",
                                    MSTI_SPAN_EXCERPT(token));
    if (*weight == MSTI_SIGN64 && chunk->layout->weight_rule == MSTI_MAGNITUDES)
        return msti_set_chunk_error(chunk, 0,
                                    "the magnitude of %.*s does not fit in a signed 64-bit integer",
                                    MSTI_SPAN_EXCERPT(token));
    if (is_negative) *weight = 0 - *weight;
    if (!msti_is_exact_as_real(*weight)) msti_set_mark(chunk, MSTI_MARK_INEXACT_INTEGER);
    if (chunk->batch.is_real) *weight = msti_integer_to_real(*weight);
    return true;
}

bool msti_parse_weight(msti_chunk *chunk, msti_span token, msti_weight_bits *weight) {
    const msti_layout *layout = chunk->layout;
    bool is_ignored = layout->weight_rule >= MSTI_UNIT_WEIGHTS;
    if (!is_ignored && !layout->is_real && is_integer_literal(token))
        return parse_integer_weight(chunk, token, weight);
    double value = 0;
    bool is_number = msti_parse_double(token, &value);
    if (is_ignored) {
        *weight = !is_number || value != 0;
        if (chunk->batch.is_real) *weight = msti_integer_to_real(*weight);
        return true;
    }
    if (!is_number || isnan(value))
        return msti_set_chunk_error(chunk, MST_HINT_UNWEIGHTED, "weight '%.*s' is not a number",
                                    MSTI_SPAN_EXCERPT(token));
    if (isinf(value) && !msti_starts_with(strip_sign(token), "inf"))
        return msti_set_chunk_error(chunk, 0, "weight %.*s is too large for a double",
                                    MSTI_SPAN_EXCERPT(token));
    if (!layout->is_real) msti_set_mark(chunk, MSTI_MARK_REAL_WEIGHT);
    convert_batch_to_real(&chunk->batch);
    *weight = msti_double_to_bits(value);
    return true;
}

/* Id 0 is only marked, because the file may turn out to be numbered from 0. */
static bool parse_declared_id(msti_chunk *chunk, msti_span token, uint64_t max_id, uint64_t *id) {
    double value = 0;
    if (chunk->layout->is_bipartite || !msti_starts_with_any(token, "0+") ||
        !msti_parse_double(token, &value) || value != 0)
        return msti_parse_id(chunk, token, 1, max_id, id);
    msti_set_mark(chunk, MSTI_MARK_ZERO_ID);
    *id = 0;
    return true;
}

bool msti_parse_entry(msti_chunk *chunk, msti_span fields) {
    const msti_layout *layout = chunk->layout;
    msti_span u = msti_next_token(&fields);
    msti_span v = msti_next_token(&fields);
    if (msti_is_empty(v)) return msti_set_chunk_error(chunk, 0, "an entry needs two vertices");
    mst_edge entry = {.weight.bits = chunk->batch.is_real ? msti_double_to_bits(1) : 1};
    if (!parse_declared_id(chunk, u, layout->row_count, &entry.u)) return false;
    if (!parse_declared_id(chunk, v, layout->column_count, &entry.v)) return false;
    if (layout->is_weighted) {
        msti_span weight = msti_next_token(&fields);
        if (!msti_is_empty(weight)) {
            if (!msti_parse_weight(chunk, weight, &entry.weight.bits)) return false;
        } else if (!layout->is_weight_optional) {
            return msti_set_chunk_error(chunk, 0, "the entry has no weight");
        }
    }
    if (!msti_is_empty(msti_next_token(&fields))) msti_set_mark(chunk, MSTI_MARK_EXTRA_FIELD);
    if (layout->is_bipartite) entry.v += layout->row_count;
    msti_add_entry(chunk, entry);
    return true;
}
