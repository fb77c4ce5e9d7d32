#include "io/formats/table/decimal.h"

enum { MAX_NUMBER_BYTES = 400 };

bool msti_is_localized_number(msti_span field) {
    field.begin += msti_starts_with_any(field, "+-");
    for (const char *next = field.begin; next < field.end; next++)
        if (!msti_is_digit(*next) &&
            (next == field.begin || !msti_is_digit(next[-1]) || (*next != '.' && *next != ',')))
            return false;
    return !msti_is_empty(field) && msti_is_digit(field.end[-1]);
}

bool msti_has_thousands_separator(msti_span field, char separator) {
    if (!msti_is_localized_number(field)) return false;
    field.begin += msti_starts_with_any(field, "+-");
    const char *decimal_mark = msti_find_char(field, separator == ',' ? '.' : ',');
    if (decimal_mark && msti_find_char((msti_span){decimal_mark, field.end}, separator))
        return false;
    size_t length = (size_t)((decimal_mark ? decimal_mark : field.end) - field.begin);
    for (size_t i = 0; i < length; i++)
        if ((field.begin[i] == separator) != ((length - i) % 4 == 0)) return false;
    return length > 4 && *field.begin != '0';
}

bool msti_parse_localized_weight(msti_chunk *chunk, msti_decimal_mode mode, msti_span field,
                                 msti_weight_bits *weight) {
    bool has_comma = msti_find_char(field, ',');
    bool has_point = msti_find_char(field, '.');
    if ((!has_comma && (!has_point || mode <= MSTI_DECIMAL_POINT)) ||
        msti_get_span_length(field) > MAX_NUMBER_BYTES)
        return msti_parse_weight(chunk, field, weight);

    char separator = (char)(mode == MSTI_DECIMAL_POINT   ? ','
                            : mode == MSTI_DECIMAL_COMMA ? '.'
                                                         : 0);
    char buffer[MAX_NUMBER_BYTES];
    size_t length = 0;
    for (const char *next = field.begin; next < field.end; next++)
        if (!separator || *next != separator) buffer[length++] = (char)(*next == ',' ? '.' : *next);
    msti_span number = {buffer, buffer + length};
    if (chunk->layout->weight_rule >= MSTI_UNIT_WEIGHTS)
        return msti_parse_weight(chunk, number, weight);
    bool is_valid =
        mode != MSTI_DECIMAL_PLAIN && msti_is_number(number) &&
        (length == msti_get_span_length(field) || msti_has_thousands_separator(field, separator));
    if (!is_valid && !msti_is_localized_number(field) && !msti_is_number(field))
        return msti_parse_weight(chunk, field, weight);
    if (!is_valid)
        return msti_set_chunk_error(chunk, MST_HINT_DECIMAL_MARK,
                                    "the number '%.*s' has an unexpected point or comma",
                                    MSTI_SPAN_EXCERPT(field));
    if (!separator && msti_has_thousands_separator(field, has_comma ? ',' : '.'))
        msti_set_mark(chunk, has_comma ? MSTI_MARK_AMBIGUOUS_COMMA : MSTI_MARK_AMBIGUOUS_POINT);
    else if (!separator)
        msti_set_mark(chunk, has_comma ? MSTI_MARK_DECIMAL_COMMA : MSTI_MARK_DECIMAL_POINT);
    return msti_parse_weight(chunk, number, weight);
}

bool msti_check_decimal_marks(msti_reader *reader, msti_decimal_mode mode) {
    const uint64_t *marks = reader->stats.marks;
    bool has_comma = marks[MSTI_MARK_DECIMAL_COMMA];
    bool has_point = marks[MSTI_MARK_DECIMAL_POINT];
    uint64_t comma_line = has_comma && !has_point ? 0 : marks[MSTI_MARK_AMBIGUOUS_COMMA];
    bool is_point_decimal = !has_comma && (has_point || mode == MSTI_DECIMAL_PREFER_POINT);
    uint64_t point_line = is_point_decimal ? 0 : marks[MSTI_MARK_AMBIGUOUS_POINT];
    if (!comma_line && !point_line) return true;
    return msti_set_error_with_hints(
        reader->cursor.error, MST_BAD_INPUT, MST_HINT_DECIMAL_MARK,
        comma_line ? comma_line : point_line,
        "the %s in this number may be a decimal mark or a thousands separator",
        comma_line ? "comma" : "point");
}
