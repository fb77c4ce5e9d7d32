#include "io/formats/matrix/syntax.h"

#include <ctype.h>

#include "io/formats/table/sample.h"

enum { FIXED_LABEL_BYTES = 10 };

bool msti_has_all_rows(const msti_matrix_syntax *syntax, uint64_t row_count) {
    msti_matrix_shape shape = syntax->shape;
    if (!syntax->has_size || row_count == shape.size) return true;
    bool needs_last_label = syntax->has_row_labels && !syntax->has_column_labels;
    return row_count + 1 == shape.size && msti_get_row_length(shape, row_count) == 0 &&
           !needs_last_label;
}

bool msti_is_missing_cell(msti_span field) {
    if (msti_is_empty(field)) return true;
    if (msti_is_digit(*field.begin)) return false;
    return msti_is_missing_value(field) || msti_is_one_of(field, "-NaN #N/A <NA> - ?");
}

bool msti_is_cell_value(msti_span field) {
    return msti_is_localized_number(field) || msti_is_number(field) || msti_is_missing_cell(field);
}

double msti_get_cell_value(msti_span field) {
    char digits[64];
    size_t length = MSTI_MIN(msti_get_span_length(field), sizeof digits);
    for (size_t i = 0; i < length; i++)
        digits[i] = (char)(field.begin[i] == ',' ? '.' : field.begin[i]);
    double value = NAN;
    return msti_parse_double((msti_span){digits, digits + length}, &value) ? value : NAN;
}

msti_span msti_take_line(msti_span *text) {
    const char *newline = msti_find_char(*text, '\n');
    msti_span line = {text->begin, newline ? newline : text->end};
    text->begin = line.end + (newline != nullptr);
    return line;
}

bool msti_is_ignored_line(msti_span line) {
    return msti_is_empty_record(line) || msti_is_comment_record(line);
}

msti_span msti_take_label(const msti_matrix_syntax *syntax, msti_field_iterator *fields) {
    msti_span label = fields->rest;
    if (syntax->has_fixed_labels) {
        label.end = label.begin + MSTI_MIN(msti_get_span_length(label), FIXED_LABEL_BYTES);
        fields->rest.begin = label.end;
        return msti_trim_span(label);
    }
    msti_span field;
    if (!msti_next_field(fields, &field)) return (msti_span){label.begin, label.begin};
    label = fields->raw_field;
    if (!msti_may_wrap_rows(syntax) || msti_is_cell_value(field)) return label;
    /* A PHYLIP label may have several words. */
    for (msti_field_iterator next = *fields;
         msti_next_field(&next, &field) && !msti_is_cell_value(field); *fields = next)
        label.end = next.raw_field.end;
    return label;
}

bool msti_starts_with_label(const msti_matrix_syntax *syntax, msti_span line) {
    if (!syntax->has_row_labels) return false;
    if (syntax->has_fixed_labels) return !msti_is_whitespace(*line.begin);
    return !msti_is_cell_value(msti_get_field(line, ' ', 0));
}

bool msti_is_default_header(msti_field_iterator header) {
    uint64_t count = 0;
    uint64_t first_number = 0;
    for (msti_span name; msti_next_field(&header, &name) && !msti_is_empty(name); count++) {
        uint64_t number = 0;
        name.begin += msti_starts_with_any(name, "VX");
        if (!msti_parse_uint64(name, &number)) return false;
        if (count == 0) first_number = number;
        if (first_number > 1 || number != first_number + count) return false;
    }
    return count > 1;
}

/* R's make.names puts an X before a label that does not start with a letter, and replaces
 * punctuation by points. */
bool msti_match_labels(msti_span row_label, msti_span column_label) {
    size_t length = msti_get_span_length(row_label);
    if (length > 0 && msti_get_span_length(column_label) == length + 1 &&
        *column_label.begin == 'X' && !isalpha((unsigned char)*row_label.begin))
        column_label.begin++;
    if (msti_get_span_length(column_label) != length) return false;
    for (size_t i = 0; i < length; i++) {
        unsigned char character = (unsigned char)row_label.begin[i];
        bool is_replaced = column_label.begin[i] == '.' && character < 0x80 && !isalnum(character);
        if (!is_replaced && row_label.begin[i] != column_label.begin[i]) return false;
    }
    return true;
}

msti_decimal_mode msti_select_cell_decimal_mode(const mst_read_options *options, char separator,
                                                bool has_comma) {
    if (options->decimal_mark)
        return options->decimal_mark == ',' ? MSTI_DECIMAL_COMMA : MSTI_DECIMAL_POINT;
    if (separator == ';') return MSTI_DECIMAL_EITHER;
    return msti_is_whitespace(separator) && has_comma ? MSTI_DECIMAL_PREFER_POINT
                                                      : MSTI_DECIMAL_PLAIN;
}
