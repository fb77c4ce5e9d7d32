#include "io/formats/table/ambiguity.h"

#include "graph/names.h"

/* From this many rows, an edge rarely matches their count by chance, so the vertex count need not
 * be exact, and each edge may be listed in both directions. */
enum { MIN_SIGNIFICANT_ROWS = 16 };

/* Returns the value of a cell, or NaN. */
static double get_value(const msti_table_sample *sample, size_t row, size_t column) {
    double value = 0;
    return msti_parse_double(msti_get_cell(sample, row, column), &value) ? value : NAN;
}

/* Writes the distinct ids of the rows below the first to `ids`, and returns their number. */
static size_t collect_ids(const msti_table_sample *sample, const msti_edge_columns *columns,
                          double ids[2 * MSTI_MAX_SAMPLE_ROWS]) {
    size_t count = 0;
    for (size_t row = 1; row < sample->row_count; row++) {
        for (size_t role = MSTI_ROLE_U; role <= MSTI_ROLE_V; role++) {
            ids[count] = get_value(sample, row, columns->indices[role]);
            size_t index = 0;
            while (index < count && ids[index] != ids[count])
                index++;
            count += index == count;
        }
    }
    return count;
}

/* Returns true if the first row is the only one with a year in `column`. */
static bool starts_with_only_year(const msti_table_sample *sample, size_t column) {
    enum { MIN_YEAR = 1900, MAX_YEAR = 2100 };
    for (size_t row = 0; row < sample->row_count; row++) {
        uint64_t year = 0;
        bool is_year = msti_parse_uint64(msti_get_cell(sample, row, column), &year) &&
                       year >= MIN_YEAR && year <= MAX_YEAR;
        if (is_year != (row == 0)) return false;
    }
    return true;
}

/* Returns true if the first row has names as endpoints, and nothing else shows that it is an edge.
 */
static bool may_be_column_names(const msti_table_sample *sample, const msti_edge_columns *columns) {
    const msti_sample_row *first = &sample->rows[0];
    msti_span u = msti_get_cell(sample, 0, columns->indices[MSTI_ROLE_U]);
    msti_span v = msti_get_cell(sample, 0, columns->indices[MSTI_ROLE_V]);
    if (msti_is_number(u) || msti_is_number(v)) return false;
    if (first->number_count == 0) return true;
    if (sample->row_count == 1) return false;
    /* pandas names the last column of a stacked matrix 0. */
    if (msti_is_endpoint_header(first->text, sample->separator) || msti_starts_with(u, "level_"))
        return true;
    if (starts_with_only_year(sample, columns->indices[MSTI_ROLE_WEIGHT])) return true;
    for (size_t row = 1; row < sample->row_count; row++)
        if (sample->rows[row].text_count >= first->text_count - 1) return false;
    return true; /* a title above numbers */
}

/* Copies the endpoints of the first row to `row->names`, unless one cannot be a column's name. */
static void copy_first_names(const msti_table_sample *sample, const msti_edge_columns *columns,
                             msti_first_row *row) {
    char buffer[MSTI_NAME_BUFFER_BYTES];
    for (size_t role = MSTI_ROLE_U; role <= MSTI_ROLE_V; role++) {
        msti_span name = msti_decode_name(
            msti_get_raw_field(sample->rows[0].text, sample->separator, columns->indices[role]),
            sample->separator, buffer);
        if (msti_get_span_length(name) >= MSTI_MAX_COLUMN_NAME_BYTES || msti_validate_name(name)) {
            row->names[0][0] = '\0';
            return;
        }
        memcpy(row->names[role], name.begin, msti_get_span_length(name));
    }
}

msti_first_row msti_examine_first_row(msti_reader *reader, const msti_table_sample *sample,
                                      const msti_edge_columns *columns, bool is_inferred) {
    msti_first_row row = {.line = reader->cursor.line_count + 1,
                          .is_multiline = msti_find_char(sample->rows[0].text, '\n')};
    if (reader->has_names && may_be_column_names(sample, columns))
        copy_first_names(sample, columns, &row);
    if (!is_inferred) return row;
    double ids[2 * MSTI_MAX_SAMPLE_ROWS];
    size_t id_count = collect_ids(sample, columns, ids);
    double max_id = 0;
    bool has_zero = false;
    bool repeats_vertex = false;
    for (size_t i = 0; i < id_count; i++) {
        max_id = fmax(max_id, ids[i]);
        has_zero |= ids[i] == 0;
        repeats_vertex |= ids[i] == (double)columns->indices[MSTI_ROLE_U] ||
                          ids[i] == (double)columns->indices[MSTI_ROLE_V];
    }

    size_t width = sample->rows[0].width;
    if (id_count > 0 && msti_has_default_names(sample, 0, 0)) {
        /* No edge is 0,1,2,3, or has integer ids above those that pandas wrote as floats. */
        if (width > 3 || msti_is_real_literal(msti_get_cell(sample, 1, 0)))
            row.is_default_names = true;
        else if (!repeats_vertex)
            row.may_be_default_names = true;
        else if (width == 3 &&
                 (sample->separator == ',' || msti_find_char(sample->rows[0].text, '\t')))
            msti_add_warning(reader->info, MST_HINT_HEADER,
                             "line %" PRIu64 " is read as an edge, but may be pandas' header",
                             row.line);
    }

    if (row.may_be_default_names) copy_first_names(sample, columns, &row);

    if (!msti_parse_uint64(msti_get_cell(sample, 0, 0), &row.vertex_count) ||
        !msti_parse_uint64(msti_get_cell(sample, 0, 1), &row.row_count))
        return row;
    /* The size line of a Matrix Market file without a banner has the row count last. */
    uint64_t third = 0;
    if (row.vertex_count == row.row_count && msti_parse_uint64(msti_get_cell(sample, 0, 2), &third))
        row.other_row_count = third;
    row.vertex_count_matches =
        row.vertex_count == id_count || (double)row.vertex_count == max_id + has_zero;
    row.vertex_count_suffices = row.vertex_count >= id_count;
    row.has_dense_ids = max_id <= (double)row.vertex_count;
    return row;
}

static bool matches_counts(const msti_reader *reader, const msti_first_row *row,
                           uint64_t declared_count) {
    uint64_t row_count = reader->stats.entry_count - 1;
    if (reader->has_names) { /* the counts themselves have become names */
        size_t name_count = msti_get_name_store(reader->info->interner).name_count;
        return declared_count > 1 && declared_count == row_count &&
               row->vertex_count + 1 + (row->vertex_count != row->row_count) >= name_count &&
               (declared_count >= MIN_SIGNIFICANT_ROWS || row->vertex_count < name_count);
    }
    if (declared_count < MIN_SIGNIFICANT_ROWS)
        return declared_count > 1 && declared_count == row_count && row->vertex_count_matches;
    return (declared_count == row_count ||
            (row_count % 2 == 0 && declared_count == row_count / 2)) &&
           row->vertex_count_suffices &&
           (row->has_dense_ids || reader->stats.max_id > 2 * row_count);
}

static bool reject_ambiguous_row(msti_reader *reader, uint64_t line, const char *alternative) {
    return msti_set_error_with_hints(reader->cursor.error, MST_BAD_INPUT,
                                     MST_HINT_HEADER | MST_HINT_NO_HEADER, line,
                                     "this row may be an edge, or %s", alternative);
}

bool msti_check_not_matrix(msti_reader *reader, const msti_table_sample *sample,
                           const msti_table_header *header) {
    enum { CHECKED_ROWS = 2 };
    if (header->data_row + CHECKED_ROWS > sample->row_count) return true;
    for (size_t i = 0; i < CHECKED_ROWS; i++) {
        size_t row = header->data_row + i;
        msti_span label = msti_get_cell(sample, row, 0);
        if (sample->rows[row].text_count != 1 || msti_is_number(label) || msti_is_empty(label) ||
            msti_compare_names(label, msti_get_column_name(header, i + 1)) != 0)
            return true;
    }
    return msti_set_line_error(&reader->cursor, MST_HINT_COLUMNS,
                               "the rows are labeled like the columns, as in a matrix, but %s",
                               msti_find_char(header->text, '\n')
                                   ? "a label contains a line break; delete it"
                                   : "they do not form a square or a triangle of numbers");
}

bool msti_check_letter_header(msti_reader *reader, const msti_table_sample *sample) {
    const msti_sample_row *rows = sample->rows;
    if (sample->row_count < 2 || rows[0].width != 2 || rows[0].field_count != rows[1].field_count)
        return true;
    for (size_t column = 0; column < 2; column++)
        if (msti_get_span_length(msti_get_cell(sample, 0, column)) != 1) return true;
    if (!msti_occurs_below(sample, 0, 0) && !msti_occurs_below(sample, 0, 1)) return true;
    return reject_ambiguous_row(reader, reader->cursor.line_count + 1, "the names of the columns");
}

bool msti_check_first_row(msti_reader *reader, const msti_first_row *row) {
    const char *alternative = nullptr;
    if (row->is_default_names ||
        (row->may_be_default_names && !reader->stats.marks[MSTI_MARK_REPEATED_VERTEX]))
        alternative = "pandas' default header";
    else if (*row->names[0] && !reader->stats.marks[MSTI_MARK_REPEATED_VERTEX])
        alternative = "the names of the columns, since its vertices occur in no other row";
    else if (matches_counts(reader, row, row->row_count) ||
             matches_counts(reader, row, row->other_row_count))
        alternative = "the counts of the vertices and edges below it";
    else
        return true;
    return reject_ambiguous_row(reader, row->line, alternative);
}
