#include "io/formats/table/vertex_rows.h"

#include "graph/names.h"
#include "io/formats/table/preamble.h"
#include "io/parse/fields.h"

enum { MIN_PEEK_BYTES = 1 << 16 };

bool msti_parse_vertex(const mst_names *names, msti_span text, uint64_t *id) {
    if (names) return msti_find_name(names, text, id);
    if (msti_parse_uint64(text, id)) return true;
    double value = 0;
    if (!msti_find_char(text, '.') || !msti_parse_double(text, &value) ||
        !(value >= 0 && value < 0x1p53) || value != trunc(value))
        return false;
    *id = (uint64_t)value;
    return true;
}

static bool parse_vertex_field(const mst_names *names, msti_span record, char separator,
                               size_t column, uint64_t *id) {
    char buffer[MSTI_NAME_BUFFER_BYTES];
    msti_span field = msti_get_raw_field(record, separator, column);
    return msti_parse_vertex(names, msti_decode_name(field, separator, buffer), id);
}

/* Names may contain separators, so a list whose first row is a whole name has one column. A
 * newline as the separator splits nothing. */
static bool has_one_column(const mst_names *names, const msti_table_sample *sample) {
    uint64_t id = 0;
    for (size_t row = 0; names && row < MSTI_MIN(sample->row_count, 2); row++)
        if (parse_vertex_field(names, sample->rows[row].text, '\n', 0, &id)) return true;
    return false;
}

static bool is_header(const mst_names *names, msti_span record, char separator) {
    msti_sample_row row = msti_analyze_row(record, separator);
    uint64_t id = 0;
    if (row.number_count > 0 || parse_vertex_field(names, record, separator, 0, &id)) return false;
    return !names || row.field_count > 1 ||
           msti_is_one_of(msti_get_field(record, separator, 0), MSTI_VERTEX_COLUMN_NAMES);
}

/* Sets `record` to the next one, which is null at the end of the input. */
static bool peek_record(msti_cursor *cursor, char separator, msti_span *text, msti_span *record) {
    for (size_t size = 1; size <= 2 * (size_t)MSTI_MAX_LINE_BYTES;
         size = MSTI_MAX(2 * msti_get_span_length(*text), MIN_PEEK_BYTES)) {
        if (!msti_peek_input(cursor->input, size, text)) return false;
        bool is_multiline = false;
        *record = (msti_span){};
        if (msti_is_empty(*text)) return true;
        *record = (msti_span){text->begin, msti_find_record_end(*text, separator, &is_multiline)};
        if (record->end) return true;
        record->end = text->end;
        if (msti_get_span_length(*text) < size) return true;
    }
    return msti_set_line_error(cursor, 0, MSTI_LONG_LINE_MESSAGE);
}

static bool visit_record(msti_cursor *cursor, const msti_vertex_row_visitor *visitor,
                         msti_span record, char separator, size_t vertex_column) {
    uint64_t id = 0;
    if (msti_is_empty_record(record) || msti_is_comment_record(record)) return true;
    if (parse_vertex_field(visitor->names, record, separator, vertex_column, &id))
        return visitor->visit_row(visitor->state, cursor, id, record, separator);
    if (visitor->names && visitor->skips_unknown_names) return true;
    msti_span field = msti_get_field(record, separator, vertex_column);
    return msti_set_line_error(cursor, 0, "vertex '%.*s' %s", MSTI_SPAN_EXCERPT(field),
                               msti_describe_unknown_vertex(visitor->names));
}

bool msti_visit_vertex_rows(msti_cursor *cursor, const msti_vertex_row_visitor *visitor) {
    msti_preamble preamble;
    msti_table_sample sample;
    msti_span text;
    if (!msti_read_preamble(cursor, &preamble)) return false;
    if (!msti_peek_sample(cursor, preamble.separator, &text, &sample)) return false;
    char separator = (char)(has_one_column(visitor->names, &sample) ? '\n' : sample.separator);
    msti_span record = sample.rows[0].text;
    bool has_header = is_header(visitor->names, record, separator);
    size_t vertex_column = 0;
    if (visitor->visit_header &&
        !visitor->visit_header(visitor->state, cursor, has_header ? record : msti_make_span(""),
                               separator, &vertex_column))
        return false;
    if (has_header) msti_skip_to(cursor, &text, record.end + (record.end < text.end));
    while (peek_record(cursor, separator, &text, &record)) {
        if (!record.end) return true;
        if (!visit_record(cursor, visitor, record, separator, vertex_column)) return false;
        msti_skip_to(cursor, &text, record.end + (record.end < text.end));
    }
    return false;
}
