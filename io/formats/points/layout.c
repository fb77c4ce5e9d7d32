#include "io/formats/points/layout.h"

#include <stdlib.h>

#include "io/formats/matrix/syntax.h"
#include "io/formats/points/selection.h"
#include "io/formats/table/names.h"
#include "io/formats/table/preamble.h"

#define ID_NAMES "name node vertex point sample no"
#define CLASS_NAMES "class cluster target group"

/* What the sample's rows have in one column. */
typedef struct {
    size_t text_count;
    size_t value_count;   /* numbers and missing values, but not empty cells */
    size_t counter_count; /* cells that equal their row's index */
} column_stats;

typedef struct {
    msti_reader *reader;
    msti_table_sample sample;
    size_t data_row;
    msti_span header; /* empty if there is none */
    size_t column_count;
    msti_span *names; /* empty without a header */
    column_stats *stats;
    bool has_comma;
} point_table;

/* ---- The header ---- */

/* A row of missing values is a point, so that it gets an error. */
static bool is_text_row(const msti_table_sample *sample, size_t index) {
    const msti_sample_row *row = &sample->rows[index];
    if (row->number_count > 0) return false;
    return !msti_is_missing_cell(msti_get_cell(sample, index, row->width - (row->width > 0)));
}

/* Returns true if the numbers of the first row count upward, as pandas' default names or years do,
 * and those of the second row are unlike them. */
static bool has_numeric_names(const msti_table_sample *sample) {
    const msti_sample_row *first = &sample->rows[0];
    if (sample->row_count < 2 || first->number_count < 2) return false;
    msti_field_iterator fields = msti_iterate_fields(first->text, sample->separator);
    uint64_t previous = 0;
    size_t count = 0;
    for (msti_span field; msti_next_field(&fields, &field);) {
        uint64_t number = 0;
        if (!msti_parse_uint64(field, &number)) continue;
        if (count++ > 0 ? number != previous + 1 : number > 1 && first->text_count == 0)
            return false;
        previous = number;
    }
    if (count != first->number_count || (count == 2 && previous != 1)) return false;
    return count > 3 ||
           msti_is_real_literal(msti_get_cell(sample, 1, MSTI_MAX(first->width, 1) - 1));
}

/* Returns true if the first row is a label and then ascending integers, such as years, times or
 * wavelengths, and its label or the second row suggests a header. */
static bool has_labeled_numeric_names(const msti_table_sample *sample) {
    enum { MIN_YEAR = 1800, MAX_YEAR = 2200 };
    const msti_sample_row *first = &sample->rows[0];
    if (sample->row_count < 2 || first->width < 3) return false;
    msti_field_iterator fields = msti_iterate_fields(first->text, sample->separator);
    msti_span label;
    if (!msti_next_field(&fields, &label) || msti_is_number(label)) return false;
    uint64_t previous = 0;
    bool are_years = true;
    msti_span field;
    for (size_t i = 1; i < first->width && msti_next_field(&fields, &field); i++) {
        uint64_t number = 0;
        if (!msti_parse_uint64(field, &number) || (i > 1 && number <= previous)) return false;
        are_years &= number >= MIN_YEAR && number <= MAX_YEAR;
        previous = number;
    }
    if (are_years || msti_is_empty(label) || msti_is_id_name(label) ||
        msti_is_one_of(label, ID_NAMES " gene country region"))
        return true;
    return first->width > 3 && msti_is_real_literal(msti_get_cell(sample, 1, first->width - 1));
}

/* Returns true if row `index` names every column, so that the next row is no header below a title.
 * Between spaces, a title may have any number of fields. */
static bool is_full_header(const msti_table_sample *sample, size_t index) {
    size_t width = sample->rows[sample->row_count - 1].width;
    return sample->separator != ' ' && width > 1 && sample->rows[index].width == width;
}

static bool find_header(point_table *table) {
    const msti_table_sample *sample = &table->sample;
    mst_header setting = table->reader->options->user.header;
    if (setting == MST_HEADER_ABSENT) return true;
    /* A title may have a number, but is narrower than the header below it. */
    for (size_t i = 0; i < sample->row_count; i++) {
        const msti_sample_row *row = &sample->rows[i];
        if (is_text_row(sample, i)) {
            table->data_row = i + 1;
            if (is_full_header(sample, i)) break;
        } else if (i + 1 == sample->row_count || row->width >= row[1].width) {
            break;
        }
    }
    if (table->data_row == sample->row_count && sample->row_count > 1) table->data_row = 1;
    if (table->data_row == 0) {
        table->data_row = setting == MST_HEADER_PRESENT || msti_has_default_names(sample, 0, 1);
        if (table->data_row == 0 &&
            (has_numeric_names(sample) || has_labeled_numeric_names(sample)))
            return msti_set_line_error(&table->reader->cursor, MST_HINT_HEADER | MST_HINT_NO_HEADER,
                                       "this row may be a point, or a header of numbers");
    }
    if (table->data_row > 0) table->header = sample->rows[table->data_row - 1].text;
    return true;
}

/* R's header has no field for the row names. A title alone has any other width. */
static void assign_names(point_table *table, msti_span header) {
    char separator = table->sample.separator;
    msti_sample_row row = msti_analyze_row(header, separator);
    if (row.width > table->column_count || row.width + 1 < table->column_count) {
        table->header = (msti_span){};
        return;
    }
    table->header = header;
    msti_field_iterator fields = msti_iterate_fields(header, separator);
    size_t column = row.field_count + 1 == table->column_count;
    while (column < table->column_count && msti_next_field(&fields, &table->names[column]))
        column++;
}

static bool examine_columns(point_table *table, msti_span comment) {
    const msti_table_sample *sample = &table->sample;
    msti_error *error = table->reader->cursor.input->error;
    size_t first_row = MSTI_MIN(table->data_row, sample->row_count - 1);
    size_t width = sample->rows[first_row].width;
    if (table->data_row > 0) width = MSTI_MAX(width, sample->rows[table->data_row - 1].width);
    width = MSTI_MAX(width, msti_get_table_width(sample, first_row));
    table->column_count = MSTI_MIN(width, sample->rows[first_row].field_count);
    table->names = msti_calloc(error, table->column_count + 1, sizeof *table->names);
    table->stats = msti_calloc(error, table->column_count + 1, sizeof *table->stats);
    if (!table->names || !table->stats) return false;
    for (size_t column = 0; column < table->column_count; column++)
        table->names[column] = msti_make_span("");
    if (table->data_row > 0)
        assign_names(table, table->header);
    else if (msti_analyze_row(comment, sample->separator).text_count == table->column_count &&
             msti_index_names(comment, sample->separator, 0).counts[MSTI_NAME_COORDINATE] >= 2)
        assign_names(table, comment);
    for (size_t row = table->data_row; row < sample->row_count; row++) {
        msti_field_iterator fields = msti_iterate_fields(sample->rows[row].text, sample->separator);
        msti_span field;
        for (size_t i = 0; i < table->column_count && msti_next_field(&fields, &field); i++) {
            uint64_t number = 0;
            bool is_value = msti_is_cell_value(field);
            table->stats[i].text_count += !is_value;
            table->stats[i].value_count += is_value && !msti_is_empty(field);
            table->stats[i].counter_count +=
                msti_parse_uint64(field, &number) && number == row - table->data_row;
            table->has_comma |= is_value && msti_find_char(field, ',');
        }
    }
    return true;
}

/* ---- The columns ---- */

/* A few texts among numbers are errors in a coordinate. */
static bool is_text_column(const point_table *table, size_t column) {
    return table->stats[column].text_count > table->stats[column].value_count;
}

static bool has_id_name(const point_table *table, size_t column) {
    msti_span name = table->names[column];
    return msti_is_id_name(name) || msti_is_one_of(name, ID_NAMES);
}

static bool is_id_column(const point_table *table) {
    if (table->column_count < 2) return false;
    return is_text_column(table, 0) || has_id_name(table, 0) ||
           (!msti_is_empty(table->header) && msti_is_empty(table->names[0]));
}

static bool is_coordinate_name(msti_span name) {
    return msti_classify_name(name) == MSTI_NAME_COORDINATE;
}

/* Selects every column of numbers, unless a name says that one is no coordinate. */
static bool select_default_columns(const point_table *table, size_t *columns, size_t *dimension) {
    size_t named_count = 0;
    for (size_t column = 0; column < table->column_count; column++)
        named_count += is_coordinate_name(table->names[column]);
    for (size_t column = is_id_column(table); column < table->column_count; column++) {
        msti_span name = table->names[column];
        if (is_text_column(table, column) && !is_coordinate_name(name) && table->column_count > 1) {
            msti_add_warning(table->reader->info, MST_HINT_POINT_COLUMNS,
                             "column %zu is text, and is ignored", column + 1);
            continue;
        }
        if (named_count >= 2 ? !is_coordinate_name(name)
                             : has_id_name(table, column) || msti_is_one_of(name, CLASS_NAMES) ||
                                   msti_classify_name(name) == MSTI_NAME_LABEL)
            return msti_set_file_error(table->reader, MST_HINT_POINT_COLUMNS,
                                       "column %zu ('%.*s') may or may not be a coordinate",
                                       column + 1, MSTI_SPAN_EXCERPT(name));
        columns[(*dimension)++] = column;
    }
    if (*dimension > 0) return true;
    return msti_set_file_error(table->reader, 0, "the table has no column of numbers");
}

/* The haversine distance needs the latitude first. */
static bool order_geographic_columns(const point_table *table, size_t columns[2]) {
    msti_span first = table->names[columns[0]];
    if (msti_is_one_of(first, "x") && !table->reader->options->user.columns)
        return msti_set_file_error(table->reader, MST_HINT_POINT_COLUMNS,
                                   "x may be the longitude, but the latitude must come first");
    if (msti_are_axes_reversed(table->names[columns[1]], first)) {
        size_t longitude = columns[0];
        columns[0] = columns[1];
        columns[1] = longitude;
    }
    return true;
}

static bool select_columns(const point_table *table, msti_point_layout *layout) {
    msti_reader *reader = table->reader;
    msti_error *error = reader->cursor.input->error;
    size_t *columns = nullptr;
    bool ok = false;
    if (reader->options->user.columns) {
        msti_column_names names = {table->column_count, table->names};
        if (!msti_resolve_coordinates(reader, &names, &columns, &layout->dimension)) goto done;
    } else {
        columns = msti_calloc(error, table->column_count + 1, sizeof *columns);
        if (!columns || !select_default_columns(table, columns, &layout->dimension)) goto done;
    }
    if (reader->options->user.metric == MST_HAVERSINE && layout->dimension == 2 &&
        !order_geographic_columns(table, columns))
        goto done;
    layout->axes = msti_calloc(error, table->column_count, sizeof *layout->axes);
    if (!layout->axes) goto done;
    for (size_t column = 0; column < table->column_count; column++)
        layout->axes[column] = MSTI_NO_AXIS;
    for (size_t axis = 0; axis < layout->dimension; axis++)
        layout->axes[columns[axis]] = axis;
    layout->has_names = layout->axes[0] == MSTI_NO_AXIS && is_id_column(table) &&
                        table->stats[0].counter_count < table->sample.row_count - table->data_row;
    ok = true;
done:
    free(columns);
    return ok;
}

bool msti_infer_point_layout(msti_reader *reader, msti_point_layout *layout) {
    msti_cursor *cursor = &reader->cursor;
    point_table table = {.reader = reader};
    const msti_table_sample *sample = &table.sample;
    msti_preamble preamble;
    msti_span text;
    if (!msti_read_preamble(cursor, &preamble)) return false;
    if (!msti_peek_sample(cursor, preamble.separator, &text, &table.sample)) return false;
    if (!find_header(&table)) return false;
    bool ok = examine_columns(&table, msti_trim_span(msti_make_span(preamble.last_comment)));
    if (ok) ok = select_columns(&table, layout);
    free(table.names);
    free(table.stats);
    if (!ok) return false;
    layout->separator = sample->separator;
    layout->column_count = table.column_count;
    layout->decimal_mode =
        msti_select_cell_decimal_mode(&reader->options->user, sample->separator, table.has_comma);
    if (table.data_row > 0) {
        const char *header_end = sample->rows[table.data_row - 1].text.end;
        msti_skip_to(cursor, &text, header_end + (header_end < text.end));
    }
    return true;
}
