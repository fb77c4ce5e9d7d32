#include "io/parse/record.h"

#include "graph/names.h"
#include "io/parse/fields.h"
#include "io/parse/host_parser.h"

static bool starts_field(const char *record, const char *quote, char separator) {
    if (separator == ' ') return quote == record || msti_is_whitespace(quote[-1]);
    while (quote > record && quote[-1] != separator && msti_is_whitespace(quote[-1]))
        quote--;
    return quote == record || quote[-1] == separator;
}

const char *msti_find_record_end(msti_span text, char separator, bool *is_multiline) {
    const char *newline = msti_find_char(text, '\n');
    const char *quote = newline ? msti_find_char((msti_span){text.begin, newline}, '"') : nullptr;
    if (!quote || msti_is_comment_record((msti_span){text.begin, newline})) return newline;
    while (quote) {
        const char *next = starts_field(text.begin, quote, separator)
                               ? msti_skip_quoted((msti_span){quote, text.end})
                               : quote + 1;
        if (!next) return nullptr;
        if (next > newline) {
            *is_multiline = true;
            newline = msti_find_char((msti_span){next, text.end}, '\n');
            if (!newline) return nullptr;
        }
        quote = msti_find_char((msti_span){next, newline}, '"');
    }
    return newline;
}

const char *msti_find_incomplete_record(msti_span text, char separator) {
    const msti_host_parser *parser = msti_get_host_parser();
    for (const char *quote; (quote = parser->find_irregular_quote(text, separator)) < text.end;) {
        const char *newline = memrchr(text.begin, '\n', (size_t)(quote - text.begin));
        if (newline) text.begin = newline + 1;
        bool is_multiline = false;
        const char *end = msti_find_record_end(text, separator, &is_multiline);
        if (!end) return text.begin;
        text.begin = end + 1;
    }
    return text.end;
}

/* The localized forms of #N/A have no final punctuation, unlike #REF! or #NAME?. */
bool msti_is_spreadsheet_error(msti_span field) {
    return msti_get_span_length(field) > 2 && *field.begin == '#' && !msti_find_char(field, ' ') &&
           (field.end[-1] == '!' || field.end[-1] == '?' ||
            msti_is_one_of(field, "#N/A #N/B #N/D #NV"));
}

bool msti_is_comment_record(msti_span record) {
    record = msti_trim_span(record);
    if (msti_is_empty(record) || (*record.begin != '#' && *record.begin != '%')) return false;
    msti_span field = {record.begin, record.begin};
    while (field.end < record.end && !strchr(",;|\t", *field.end))
        field.end++;
    if (field.end < record.end && msti_is_spreadsheet_error(msti_trim_span(field))) return false;
    /* Before a space, an error must be in capitals and precede a value, unlike "#Note! 2 rows". */
    field = msti_next_token(&record);
    if (!msti_is_spreadsheet_error(field) || (field.end[-2] >= 'a' && field.end[-2] <= 'z'))
        return true;
    field = msti_next_token(&record);
    return !msti_is_number(field) && !msti_is_spreadsheet_error(field);
}

bool msti_is_empty_record(msti_span record) {
    for (const char *next = record.begin; next < record.end; next++)
        if (!msti_is_whitespace(*next) && *next != ',' && *next != ';' && *next != '|' &&
            *next != '"')
            return false;
    return true;
}

msti_span msti_get_field(msti_span record, char separator, size_t column) {
    msti_field_iterator fields = msti_iterate_fields(record, separator);
    msti_span field = {record.end, record.end};
    for (size_t i = 0; i <= column; i++)
        if (!msti_next_field(&fields, &field)) return (msti_span){record.end, record.end};
    return field;
}

msti_span msti_get_raw_field(msti_span record, char separator, size_t column) {
    msti_field_iterator fields = msti_iterate_fields(record, separator);
    msti_span field;
    for (size_t i = 0; i <= column; i++)
        if (!msti_next_field(&fields, &field)) return (msti_span){record.end, record.end};
    return fields.raw_field;
}

msti_span msti_decode_name(msti_span raw_field, char separator,
                           char buffer[MSTI_NAME_BUFFER_BYTES]) {
    msti_span name = raw_field;
    if (msti_is_empty(name)) return name;
    const char *quoted_end = *name.begin == '"' ? msti_skip_quoted(name) : nullptr;
    bool is_quoted = quoted_end && quoted_end == name.end;
    if (is_quoted) name = (msti_span){name.begin + 1, name.end - 1};
    if ((separator == ',' || separator == ';') && !msti_is_empty(name) && *name.begin == '\'' &&
        msti_is_formula(name))
        name.begin++;
    if (!is_quoted || !msti_find_char(name, '"')) return name;
    size_t length = 0;
    for (; name.begin < name.end && length < MSTI_NAME_BUFFER_BYTES;
         name.begin += 1 + (*name.begin == '"'))
        buffer[length++] = *name.begin;
    return (msti_span){buffer, buffer + length};
}
