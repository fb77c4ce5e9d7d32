#include "io/formats/table/header.h"

#include "io/formats/table/decimal.h"

msti_span msti_get_column_name(const msti_table_header *header, size_t column) {
    if (!header->has_names || column < header->first_column) return msti_make_span("");
    return msti_get_field(header->text, header->separator, column - header->first_column);
}

static void set_names(msti_table_header *header, msti_span text, char separator) {
    header->has_names = true;
    header->text = text;
    header->separator = separator;
    header->names = msti_index_names(text, separator, header->first_column);
}

/* Returns the header that row number `index` would be. It has names only if they fit the data,
 * apart from empty fields at the end. */
static msti_table_header make_header(const msti_table_sample *sample, size_t index) {
    const msti_sample_row *row = &sample->rows[index];
    size_t field_count = row[index + 1 < sample->row_count].field_count;
    size_t width = MSTI_MIN(msti_get_table_width(sample, index + 1), field_count);
    msti_table_header header = {.data_row = index + 1, .field_count = field_count};
    if (row->width < 2 || row->width > field_count) return header;
    if (row->field_count >= width) {
        set_names(&header, row->text, sample->separator);
    } else if (row->field_count + 1 == field_count && row->number_count == 0) {
        header.first_column = 1;
        set_names(&header, row->text, sample->separator);
        /* Unquoted words are more likely a title than R's column names. */
        msti_span text = msti_trim_span(row->text);
        if (!msti_has_endpoint_names(&header.names) && !msti_starts_with(text, "\"") &&
            !msti_starts_with(text, "V1") && (row->width < 3 || msti_find_char(text, ' ')))
            return (msti_table_header){.data_row = index + 1, .field_count = field_count};
    }
    return header;
}

/* Returns the index of the first row that is data whatever is above it, or `row_count`. A title
 * may have numbers too, but rarely as many fields as the next row. */
static size_t find_first_data_row(const msti_table_sample *sample) {
    size_t min_width = MSTI_MIN(sample->rows[sample->row_count - 1].width, 3);
    size_t index = 0;
    for (; index < sample->row_count; index++) {
        const msti_sample_row *row = &sample->rows[index];
        bool is_last = index + 1 == sample->row_count;
        bool fits_next = is_last || row->field_count == row[1].field_count;
        if (row->number_count >= 2 && (fits_next || row->text_count == 0)) break;
        if (row->number_count == 1 && row->width >= MSTI_MAX(min_width, 2) && fits_next &&
            (is_last || row[1].number_count > 0))
            break;
    }
    return index;
}

static bool is_numeric_cell(msti_span cell) {
    return msti_is_number(cell) || msti_is_localized_number(cell) ||
           msti_is_spreadsheet_error(cell);
}

/* The first two columns may be endpoints, where one name makes all ids names. In another column, a
 * minority of text is an error of those rows. */
static bool is_numeric_column(const msti_table_sample *sample, size_t first_row, size_t column) {
    size_t number_count = 0;
    size_t text_count = 0;
    for (size_t row = first_row; row < sample->row_count; row++) {
        msti_span cell = msti_get_cell(sample, row, column);
        if (is_numeric_cell(cell))
            number_count++;
        else if (!msti_is_empty(cell) && !msti_is_missing_value(cell))
            text_count++;
    }
    return number_count > 0 && (column < 2 ? text_count == 0 : number_count >= text_count);
}

/* Returns true if `header` has text, or the empty name of an index, above a numeric column. */
static bool is_above_numbers(const msti_table_sample *sample, const msti_table_header *header) {
    enum { MAX_EXAMINED_COLUMNS = 64 };
    for (size_t column = 0; column < MSTI_MIN(header->field_count, MAX_EXAMINED_COLUMNS);
         column++) {
        msti_span name = msti_get_column_name(header, column);
        bool is_text = msti_is_empty(name) ? column == 0
                                           : !is_numeric_cell(name) && !msti_is_missing_value(name);
        if (is_text && is_numeric_column(sample, header->data_row, column)) return true;
    }
    return header->field_count > MAX_EXAMINED_COLUMNS;
}

/* Returns true if a row above row number `index` has a value in each of `field_count` fields. */
static bool has_full_row_above(const msti_table_sample *sample, size_t index, size_t field_count) {
    for (size_t i = 0; i < index; i++)
        if (sample->rows[i].number_count + sample->rows[i].text_count == field_count) return true;
    return false;
}

/* Vertices may be named u and v, so a row with known names can be an edge. */
static bool may_be_edge(const msti_table_sample *sample, const msti_table_header *header) {
    size_t index = header->data_row - 1;
    return (sample->rows[index].number_count > 0 ||
            has_full_row_above(sample, index, header->field_count)) &&
           header->data_row < sample->row_count && !is_above_numbers(sample, header);
}

static bool find_known_header(const msti_table_sample *sample, size_t data_row, mst_header setting,
                              msti_table_header *header) {
    bool is_found = false;
    for (size_t i = 0; i <= data_row && i < sample->row_count; i++) {
        const msti_sample_row *row = &sample->rows[i];
        if (row->text_count < 2) continue;
        if (!msti_is_endpoint_header(row->text, sample->separator)) continue;
        msti_table_header candidate = make_header(sample, i);
        if (candidate.has_names) {
            if (setting != MST_HEADER_PRESENT && may_be_edge(sample, &candidate)) continue;
            *header = candidate;
            return true;
        }
        /* Unless this is a title, the rows below it have the wrong number of fields. */
        if (is_found || sample->separator == ' ') continue;
        is_found = true;
        *header = (msti_table_header){.data_row = i + 1, .field_count = row->field_count};
        set_names(header, row->text, sample->separator);
    }
    return is_found;
}

/* Returns true for text such as "4 km", or digits of another script. */
static bool may_be_corrupt_number(msti_span cell) {
    for (const char *next = cell.begin; next < cell.end; next++)
        if (msti_is_digit(*next) || (unsigned char)*next >= 0x80) return true;
    return false;
}

static bool find_text_header(const msti_table_sample *sample, size_t data_row,
                             msti_table_header *header) {
    bool has_default_names = msti_has_default_names(sample, 0, 1);
    if (has_default_names)
        data_row = 1; /* pandas', with its index column */
    else if (data_row == 0 || data_row == sample->row_count ||
             sample->rows[data_row - 1].number_count > 0)
        return false;
    *header = make_header(sample, data_row - 1);
    if (!header->has_names || has_full_row_above(sample, data_row - 1, header->field_count))
        return false;
    if (has_default_names) return true;
    if ((header->field_count == 2 || may_be_corrupt_number(msti_get_column_name(header, 2))) &&
        (msti_occurs_below(sample, data_row - 1, 0) || msti_occurs_below(sample, data_row - 1, 1)))
        return false;
    return header->first_column > 0 || is_above_numbers(sample, header);
}

/* Returns true if each name is one word, and no spaces separate them. */
static bool has_delimited_words(const msti_table_header *header) {
    msti_field_iterator fields = msti_iterate_fields(header->text, header->separator);
    for (msti_span name; msti_next_field(&fields, &name);)
        if (msti_find_char(name, ' ')) return false;
    return header->separator != ' ';
}

/* A remark can have as many words as there are columns, so it needs known names. */
static bool is_comment_header(const msti_table_header *header) {
    const size_t *counts = header->names.counts;
    const size_t *columns = header->names.columns;
    if (has_delimited_words(header) || counts[MSTI_NAME_COORDINATE] >= 2) return true;
    if (counts[MSTI_NAME_TIMESTAMP] && columns[MSTI_NAME_TIMESTAMP] + 1 == header->field_count)
        return true;
    bool has_weight =
        counts[MSTI_NAME_WEIGHT] || counts[MSTI_NAME_LENGTH] || counts[MSTI_NAME_COST];
    bool are_adjacent = columns[MSTI_NAME_SOURCE] + 1 == columns[MSTI_NAME_TARGET] ||
                        columns[MSTI_NAME_TARGET] + 1 == columns[MSTI_NAME_SOURCE];
    return msti_has_endpoint_names(&header->names) && (are_adjacent || has_weight); /* not u -> v */
}

static void find_comment_header(const msti_table_sample *sample, msti_span comment,
                                msti_table_header *header) {
    const char *colon = msti_find_char(comment, ':'); /* as in "Columns: u v w" */
    if (colon) comment.begin = colon + 1;
    /* NumPy writes its header as given, whatever the separator of the data. */
    const char separators[] = {sample->separator, ',', '\t', ' '};
    for (size_t i = 0; i < sizeof separators; i++) {
        msti_sample_row row = msti_analyze_row(comment, separators[i]);
        if (row.text_count < 2 || row.number_count > 0 ||
            (row.field_count != header->field_count &&
             row.field_count != msti_get_table_width(sample, 0)))
            continue;
        msti_table_header candidate = *header;
        set_names(&candidate, comment, separators[i]);
        if (!is_comment_header(&candidate)) continue;
        *header = candidate;
        return;
    }
}

msti_table_header msti_find_header(const msti_table_sample *sample, msti_span comment,
                                   mst_header setting) {
    msti_table_header none = {.field_count = sample->rows[0].field_count};
    if (setting == MST_HEADER_ABSENT) return none;
    size_t data_row = find_first_data_row(sample);
    msti_table_header header;
    if (find_known_header(sample, data_row, setting, &header)) return header;
    if (find_text_header(sample, data_row, &header)) return header;
    if (setting == MST_HEADER_PRESENT) return make_header(sample, 0);
    find_comment_header(sample, comment, &none);
    return none;
}
