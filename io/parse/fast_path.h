/* The fast path, which parses nearly every line of a large file: an optional tag, two ids, an
 * optional weight and, in a table, any unused columns. The host and the GPU share these functions.
 * A line that they decline goes to its format's slow path, which parses it or reports the error.
 *
 * Each scanner returns the end of what it consumed from `text`, or null to decline. The line must
 * end in a newline, after which MSTI_BLOCK_BYTES must be readable. */
#pragma once

#include "core/decimal.h"
#include "graph/entry.h"
#include "io/parse/delimiters.h"
#include "io/parse/line_syntax.h"

/* Declines an integer that a double might round, since a later weight may be a real. */
MSTI_HD const char *msti_scan_integer(const char *text, msti_weight_bits *weight) {
    if (!MSTI_UNLIKELY(*text == '-')) {
        text = msti_scan_uint64(text, weight);
        return MSTI_UNLIKELY(*weight >> 53) ? nullptr : text;
    }
    if (!(text = msti_scan_uint64(text + 1, weight)) || *weight >> 53) return nullptr;
    *weight = 0 - *weight;
    return text;
}

/* Declines what may be a rounded integer. */
MSTI_HD const char *msti_scan_real(const char *text, const msti_line_syntax *syntax,
                                   msti_weight_bits *weight, msti_weight_form *form) {
    enum { MAX_LOCALIZED_BYTES = 64 };
    char decimal_mark = syntax->has_decimal_comma ? ',' : '.';
    const char *integer_end;
    const char *end = msti_scan_decimal(text, decimal_mark, weight, &integer_end);
    if (!end || (!syntax->is_real && (*weight & ~MSTI_SIGN64) >= msti_double_to_bits(0x1p53)))
        return nullptr;
    *form = end == integer_end ? MSTI_FORM_INTEGER : MSTI_FORM_REAL;
    if (!syntax->may_group_digits || *integer_end != decimal_mark) return end;
    text += *text == '-';
    bool is_ambiguous = end - integer_end == 4 && text < integer_end && integer_end - text <= 3 &&
                        *text != '0' && msti_is_digit(end[-3]) && msti_is_digit(end[-2]);
    *form = is_ambiguous ? MSTI_FORM_AMBIGUOUS : MSTI_FORM_DECIMAL;
    return end - text <= MAX_LOCALIZED_BYTES ? end : nullptr;
}

/* NumPy and pandas write the ids of a weighted table as reals. */
MSTI_HD const char *msti_scan_real_id(const char *text, uint64_t *id) {
    uint64_t bits;
    const char *integer_end;
    const char *end = msti_scan_decimal(text, '.', &bits, &integer_end);
    if (!end) return nullptr;
    double value = msti_bits_to_double(bits);
    /* A spreadsheet may have rounded a large id to a short form such as 1.2345678E+11. */
    if (bits >= msti_double_to_bits(end - text < 14 ? 1e11 : 0x1p53)) return nullptr;
    *id = (uint64_t)(int64_t)value;
    return (double)(int64_t)value == value ? end : nullptr;
}

/* In a table, an id in another `spelling` than that of its column may be a name. */
MSTI_HD const char *msti_scan_id(const char *text, const msti_line_syntax *syntax,
                                 unsigned spelling, uint64_t *id) {
    if (syntax->is_table && MSTI_UNLIKELY(*text == '0') && msti_is_digit(text[1])) return nullptr;
    const char *end = msti_scan_uint64(text, id);
    if (!end || !MSTI_UNLIKELY(spelling != MSTI_PLAIN_ID || *end == '.')) return end;
    if (*end != '.') return nullptr;
    if (spelling == MSTI_POINT_ZERO_ID) return end[1] == '0' && !(*id >> 53) ? end + 2 : nullptr;
    if (syntax->may_group_digits || (syntax->is_table && spelling == MSTI_PLAIN_ID)) return nullptr;
    return msti_scan_real_id(text, id);
}

/* A name in the text of a line. */
typedef struct {
    const char *begin;
    const char *end;
} msti_name_text;

/* Declines a name that needs trimming or decoding, or that could make its row a comment or empty.
 * It does not validate UTF-8. */
MSTI_HD const char *msti_scan_name(const char *text, const msti_line_syntax *syntax, bool is_quoted,
                                   msti_name_text *name) {
    const uint64_t declined_starts = (uint64_t)1 << '#' | (uint64_t)1 << '%' | (uint64_t)1 << '\'' |
                                     (uint64_t)1 << ',' | (uint64_t)1 << ';' | (uint64_t)1 << ' ';
    unsigned char first = (unsigned char)*text;
    if (first == '|' || (first < 64 && (declined_starts >> first & 1))) return nullptr;
    const char *end = msti_find_field_end(text, (char)(is_quoted ? '"' : syntax->separator));
    name->begin = text;
    name->end = end;
    return (size_t)(end - text - 1) >= MST_MAX_NAME_BYTES || end[-1] == ' ' ? nullptr : end;
}

MSTI_HD const char *msti_skip_spaces(const char *text) {
    while (MSTI_UNLIKELY(*text == ' '))
        text++;
    return text;
}

MSTI_HD const char *msti_scan_separator(const char *text, const msti_line_syntax *syntax) {
    if (MSTI_UNLIKELY(*text != syntax->separator) && *text != syntax->other_separator)
        return nullptr;
    return msti_skip_spaces(text + 1);
}

/* Sets `entry`. If `as_real`, its weight is a real, and the `form` of a weight in the line is set.
 * If `names` is not null, it receives the endpoints U and V in place of `entry`. Stops at the
 * newline. */
MSTI_HD const char *msti_scan_line(const char *text, const msti_line_syntax *syntax, bool as_real,
                                   mst_edge *entry, msti_weight_form *form, msti_name_text *names) {
    const msti_column_order *order = &syntax->columns;
    text = msti_skip_spaces(text);
    if (syntax->tag && (*text != syntax->tag || !(text = msti_scan_separator(text + 1, syntax))))
        return nullptr;
    /* An unused first column could hide the start of a comment. */
    if (order->skipped_counts[0] &&
        (*text == '#' || *text == '%' || *text == '\t' || *text == '\r'))
        return nullptr;
    uint64_t first_id = 0;
    uint64_t second_id = 0;
    entry->weight.bits = as_real ? msti_double_to_bits(1) : 1;
    MSTI_UNROLL
    for (unsigned i = 0; i < MSTI_PARSED_FIELDS; i++) {
        if (i == 2 && !syntax->has_weight) break;
        if (i > 0 && !(text = msti_scan_separator(text, syntax))) return nullptr;
        if (order->skipped_counts[i]) {
            text = msti_skip_fields(text, order->skipped_counts[i], syntax->separator);
            if (!text || !(text = msti_scan_separator(text, syntax))) return nullptr;
        }
        bool is_quoted = syntax->is_table && *text == '"';
        if (is_quoted) text++;
        if (i + order->ids_after_weight != 2 && names) {
            names[order->u_position] = names[!order->u_position];
            text = msti_scan_name(text, syntax, is_quoted, &names[!order->u_position]);
        } else if (i + order->ids_after_weight != 2) {
            first_id = second_id;
            text = msti_scan_id(text, syntax, syntax->id_spellings[i], &second_id);
        } else {
            text = as_real ? msti_scan_real(text, syntax, &entry->weight.bits, form)
                           : msti_scan_integer(text, &entry->weight.bits);
        }
        if (!text || (is_quoted && *text++ != '"')) return nullptr;
    }
    if (!names && MSTI_UNLIKELY(MSTI_MIN(first_id, second_id) < syntax->min_id ||
                                MSTI_MAX(first_id, second_id) > syntax->max_id))
        return nullptr;
    entry->u = order->u_position ? second_id : first_id;
    entry->v = order->u_position ? first_id : second_id;
    if (order->trailing_count) {
        if (!(text = msti_scan_separator(text, syntax))) return nullptr;
        if (!(text = msti_skip_fields(text, order->trailing_count, syntax->separator)))
            return nullptr;
    }
    for (; MSTI_UNLIKELY(*text != '\n'); text++)
        if (*text != ' ' && *text != '\r') return nullptr;
    return text;
}
