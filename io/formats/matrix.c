/* Distance and adjacency matrices as text: square or triangular, with or without labels, and
 * PHYLIP. The first rows determine the syntax (io/formats/matrix/), and every row must conform. */
#include "io/formats/format.h"
#include "io/formats/matrix/inference.h"
#include "io/formats/matrix/rows.h"
#include "io/formats/table/names.h"
#include "io/formats/table/preamble.h"

enum { SAMPLE_BYTES = 1 << 16, MIN_SAMPLE_LINES = 6 };

/* Rows are long, so the sample grows until it has a few. */
static bool infer_syntax(msti_reader *reader, msti_span *text, msti_matrix_inference *matrix) {
    for (size_t size = SAMPLE_BYTES;; size *= 2) {
        if (!msti_peek_input(reader->cursor.input, size, text)) return false;
        bool is_complete = msti_get_span_length(*text) < size;
        if (!is_complete) text->end = text->begin + size;
        msti_span rest = *text;
        for (size_t i = 0; i < MIN_SAMPLE_LINES; i++)
            msti_next_line(&rest, "#%");
        if (is_complete || !msti_is_empty(rest) || size >= 2 * (size_t)MSTI_MAX_LINE_BYTES) {
            *matrix = msti_infer_matrix(*text, is_complete, reader->options->user.header);
            return true;
        }
    }
}

static bool select_zero_rule(msti_reader *reader, const msti_matrix_inference *matrix,
                             msti_matrix_rows *rows) {
    const mst_read_options *options = &reader->options->user;
    if (matrix->kind == MSTI_NO_MATRIX)
        return msti_set_file_error(reader, MST_HINT_FORMAT_EDGELIST | MST_HINT_POINTS,
                                   "the first rows are not those of a square or triangular matrix "
                                   "of numbers, with the same labels on its rows and columns");
    rows->rejects_minus_one =
        !options->format && (matrix->syntax.has_count_line || matrix->first_diagonal_value == -1);
    if (msti_is_adjacency_format(options))
        rows->zero_rule = MSTI_ZERO_IS_NO_EDGE;
    else if (options->format || matrix->kind == MSTI_DISTANCE_MATRIX)
        rows->zero_rule = MSTI_ZERO_IS_EDGE;
    else if (matrix->kind == MSTI_LABELED_MATRIX)
        rows->zero_rule = MSTI_ZERO_IS_AMBIGUOUS;
    else
        return msti_set_line_error(
            &reader->cursor,
            MST_HINT_FORMAT_DISTANCE | MST_HINT_FORMAT_ADJACENCY | MST_HINT_COLUMNS,
            "this table is a %s matrix, in which 0 may be a distance, or mean no edge",
            matrix->syntax.shape.part == MSTI_FULL_MATRIX ? "square" : "triangular");
    return true;
}

/* A pivot table's last row and column have sums. `text` is the sample that gave `matrix`. */
static bool check_no_totals(msti_reader *reader, const msti_matrix_inference *matrix,
                            msti_span text) {
    const msti_matrix_syntax *syntax = &matrix->syntax;
    uint64_t last_column = syntax->shape.size - 1;
    msti_span label =
        msti_get_field(matrix->header, syntax->separator, last_column + syntax->has_corner);
    if (!msti_is_total_label(label)) return true;
    text.begin = matrix->rows;
    msti_field_iterator fields =
        msti_iterate_fields(msti_next_line(&text, "#%"), syntax->separator);
    if (syntax->has_row_labels) msti_take_label(syntax, &fields);
    double sum = 0;
    double value = NAN;
    msti_span field;
    for (uint64_t column = 0; column <= last_column && msti_next_field(&fields, &field); column++) {
        sum += isnan(value) ? 0 : value;
        value = msti_get_cell_value(field);
    }
    const double rounding_tolerance = 0.01;
    if (!(fabs(value - sum) <= rounding_tolerance * fabs(sum))) return true;
    return msti_set_file_error(reader, 0,
                               "the last column, '%.*s', has the sum of the others; delete the "
                               "totals from the matrix",
                               MSTI_SPAN_EXCERPT(label));
}

/* Returns true if field i of `line` is |i - origin| for each of its `size` fields. */
static bool has_index_differences(msti_span line, char separator, uint64_t size, uint64_t origin) {
    msti_field_iterator fields = msti_iterate_fields(line, separator);
    msti_span field;
    for (uint64_t i = 0; i < size; i++)
        if (!msti_next_field(&fields, &field) ||
            msti_get_cell_value(field) != fabs((double)i - (double)origin))
            return false;
    return true;
}

/* Labels that count from 1, with 0 in the corner, pass for a vertex. Unless the vertices are evenly
 * spaced on a line, a long row rarely has these values. */
static bool check_no_counting_labels(msti_reader *reader, const msti_matrix_inference *matrix,
                                     msti_span text) {
    enum { MIN_SIGNIFICANT_SIZE = 7 };
    const msti_matrix_syntax *syntax = &matrix->syntax;
    uint64_t size = syntax->shape.size;
    text.begin = matrix->rows;
    if (reader->options->user.header != MST_HEADER_AUTO || syntax->has_count_line ||
        syntax->has_row_labels || syntax->shape.part != MSTI_FULL_MATRIX ||
        size < MIN_SIGNIFICANT_SIZE ||
        !has_index_differences(msti_next_line(&text, "#%"), syntax->separator, size, 0) ||
        has_index_differences(msti_next_line(&text, "#%"), syntax->separator, size, 1))
        return true;
    return msti_set_file_error(reader, MST_HINT_HEADER | MST_HINT_NO_HEADER,
                               "the first row counts from 0, so it may be labels or values");
}

/* The header is the cursor's next line. */
static bool read_header(msti_reader *reader, const msti_matrix_inference *matrix,
                        msti_matrix_sink *sink) {
    msti_error *error = reader->cursor.input->error;
    msti_field_iterator fields = msti_iterate_fields(matrix->header, matrix->syntax.separator);
    msti_span field;
    if (matrix->syntax.has_corner) msti_next_field(&fields, &field);
    char buffer[MSTI_NAME_BUFFER_BYTES];
    msti_label_run run = {};
    bool ok = true;
    while (ok && run.count < matrix->syntax.shape.size && msti_next_field(&fields, &field)) {
        msti_span label = msti_decode_name(fields.raw_field, fields.separator, buffer);
        const char *problem = msti_validate_name(label);
        if (problem)
            ok = msti_set_line_error(&reader->cursor, 0, "the label of column %zu %s",
                                     run.count + 1, problem);
        else
            ok = msti_append_label(error, &run, label);
    }
    if (!msti_add_label_run(error, &sink->labels, &run) || !ok) return false;
    return msti_rank_matrix_labels(sink, reader);
}

static bool read_matrix(msti_reader *reader) {
    const mst_read_options *options = &reader->options->user;
    msti_span text;
    msti_matrix_inference matrix;
    msti_matrix_sink sink = {.labels = {.lock = PTHREAD_MUTEX_INITIALIZER}};
    msti_matrix_rows rows = {.sink = &sink};
    if (!infer_syntax(reader, &text, &matrix)) return false;
    if (matrix.syntax.has_column_labels ? !check_no_totals(reader, &matrix, text)
                                        : !check_no_counting_labels(reader, &matrix, text))
        return false;
    if (!select_zero_rule(reader, &matrix, &rows)) return false;
    rows.syntax = matrix.syntax;
    rows.decimal_mode =
        msti_select_cell_decimal_mode(options, matrix.syntax.separator, matrix.has_comma_value);
    sink.part = matrix.syntax.shape.part;
    if (matrix.syntax.has_column_labels && !matrix.ignores_header) {
        msti_skip_to(&reader->cursor, &text, matrix.header.begin);
        if (!read_header(reader, &matrix, &sink)) return msti_close_matrix_sink(&sink, false);
        rows.column_labels = reader->info->vertex_data.names;
    } else if (reader->info->vertex_data.names) { /* from the first pass */
        rows.column_labels = reader->info->vertex_data.names;
        rows.syntax.has_size = true;
        rows.syntax.shape.size = sink.rank_count = rows.column_labels->strings.count;
        sink.ranks = *reader->retry_ranks;
        *reader->retry_ranks = nullptr;
    } else {
        rows.syntax.has_column_labels = false;
        sink.has_late_labels = matrix.syntax.has_row_labels;
    }
    msti_skip_to(&reader->cursor, &text, matrix.rows);

    msti_vertex_set *vertices = &reader->info->vertices;
    *vertices = (msti_vertex_set){.is_declared = true,
                                  .count = rows.syntax.has_size ? rows.syntax.shape.size : 0};
    reader->layout.is_weighted = true;
    reader->layout.is_real = reader->layout.syntax.is_real = matrix.has_real_value;
    msti_open_matrix_sink(&sink, reader);
    bool ok = msti_parse_matrix_rows(reader, &rows, &vertices->count);
    /* No header declares integers, so a real among them deserves no warning. */
    if (ok && reader->stats.marks[MSTI_MARK_REAL_WEIGHT]) reader->info->warning_count--;
    return msti_close_matrix_sink(&sink, ok);
}

static msti_match probe_matrix(const msti_probe *probe, bool is_named) {
    const mst_read_options *options = probe->options;
    if (is_named || options->columns || options->bipartite) return MSTI_MATCH_NONE;
    msti_matrix_kind kind =
        msti_infer_matrix(probe->text, probe->is_complete, options->header).kind;
    return kind >= MSTI_AMBIGUOUS_MATRIX ? MSTI_MATCH_STRUCTURE : MSTI_MATCH_NONE;
}

static msti_match probe_adjacency(const msti_probe *probe, bool is_named) {
    return MSTI_MATCH_NONE;
}

const msti_format msti_distance_format = {.name = "distance",
                                          .capabilities = MSTI_HAS_TABLE_SYNTAX,
                                          .probe = probe_matrix,
                                          .read = read_matrix};

const msti_format msti_adjacency_format = {.name = "adjacency",
                                           .capabilities = MSTI_HAS_TABLE_SYNTAX,
                                           .probe = probe_adjacency,
                                           .read = read_matrix};
