#include "io/formats/matrix/rows.h"

#include "io/parse/text.h"

/* Flags for the kinds of cells that have occurred off the diagonal. */
enum { LOWER_NONZERO = 1, LOWER_ZERO = 2, UPPER_NONZERO = 4, UPPER_ZERO = 8 };

typedef struct {
    msti_matrix_rows rows;
    msti_error *error;
    uint64_t *row_count; /* the largest that a chunk has completed */
    unsigned *cell_kinds;
} matrix_job;

typedef struct {
    const matrix_job *job;
    msti_chunk *chunk;
    msti_cell cell;
    bool is_mid_row;
    msti_label_run labels;
    uint64_t checksums[2];
    unsigned cell_kinds;
} row_parser;

/* ---- Positions ---- */

static size_t count_cells(msti_field_iterator fields) {
    size_t count = 0;
    if (msti_find_char(fields.rest, '"')) {
        while (msti_next_field(&fields, &(msti_span){}))
            count++;
        return count;
    }
    const char *text = fields.rest.begin;
    size_t length = msti_get_span_length(fields.rest);
    uint32_t start_count = length > 0 && !msti_is_whitespace(text[0]);
    for (size_t i = 1; i < length; i++) { /* without branches, so that it is vectorized */
        char previous = text[i - 1];
        start_count += (uint8_t)(((previous == ' ') | (previous == '\t') | (previous == '\r')) &
                                 (text[i] != ' ') & (text[i] != '\t') & (text[i] != '\r'));
    }
    return start_count;
}

/* A record is a row or, where rows wrap, a label or a cell. */
static msti_position measure_chunk(const msti_chunk *chunk) {
    const matrix_job *job = chunk->layout->format_state;
    const msti_matrix_syntax *syntax = &job->rows.syntax;
    msti_position step = {};
    for (msti_span rest = chunk->text; !msti_is_empty(rest);) {
        msti_span line = {rest.begin, msti_find_char(rest, '\n')};
        rest.begin = line.end + 1;
        if (msti_is_ignored_line(line)) continue;
        if (!msti_may_wrap_rows(syntax)) {
            step.record++;
            continue;
        }
        msti_field_iterator fields = msti_iterate_fields(line, ' ');
        if (msti_starts_with_label(syntax, line)) {
            msti_take_label(syntax, &fields);
            step.record++;
        }
        step.record += count_cells(fields);
    }
    return step;
}

static void locate_chunk(row_parser *parser) {
    const msti_matrix_syntax *syntax = &parser->job->rows.syntax;
    msti_matrix_shape shape = syntax->shape;
    uint64_t record = parser->chunk->position.record;
    if (!msti_may_wrap_rows(syntax)) {
        parser->cell.row = record + msti_get_first_written_row(syntax);
        return;
    }
    uint64_t label_count = syntax->has_row_labels;
    uint64_t row =
        MSTI_PARTITION_POINT(uint64_t, i, 0, shape.size,
                             msti_get_row_offset(shape, i + 1) + (i + 1) * label_count <= record);
    uint64_t index = record - msti_get_row_offset(shape, row) - row * label_count;
    parser->is_mid_row = index > 0 && row < shape.size;
    parser->cell = (msti_cell){row, msti_get_first_column(shape, row) + index - label_count};
}

/* ---- Cells ---- */

static bool parse_label(row_parser *parser, msti_field_iterator *fields) {
    const msti_matrix_rows *rows = &parser->job->rows;
    char buffer[MSTI_NAME_BUFFER_BYTES];
    if (rows->syntax.has_fixed_labels && !msti_starts_with_label(&rows->syntax, fields->rest))
        return msti_set_chunk_error(parser->chunk, 0, "the row does not start with a label");
    msti_span label =
        msti_decode_name(msti_take_label(&rows->syntax, fields), fields->separator, buffer);
    const char *problem = msti_validate_name(label);
    if (problem) return msti_set_chunk_error(parser->chunk, 0, "the row's label %s", problem);
    if (!rows->column_labels) {
        if (parser->labels.count == 0) parser->labels.first_row = parser->cell.row;
        return msti_append_label(parser->job->error, &parser->labels, label);
    }
    msti_span expected = msti_get_name(rows->column_labels, rows->sink->ranks[parser->cell.row]);
    uint64_t number = 0;
    if (rows->syntax.has_row_numbers
            ? msti_parse_uint64(label, &number) && number - parser->cell.row <= 1
            : msti_match_labels(label, expected))
        return true;
    return msti_set_chunk_error(parser->chunk, 0,
                                "row %" PRIu64 " is labeled '%.*s', but that column '%.*s'; the "
                                "rows and columns must be in the same order",
                                parser->cell.row + 1, MSTI_SPAN_EXCERPT(label),
                                MSTI_SPAN_EXCERPT(expected));
}

/* Adds the entries of one row. It is a copy of what that needs, which can stay in registers. */
typedef struct {
    uint64_t row;
    uint64_t row_id;
    const uint32_t *ranks;
    size_t rank_count;
    bool needs_checksums;
    bool omits_upper_entries;
    uint64_t lower_checksum;
    uint64_t upper_checksum;
    mst_edge *next_entry;
    uint64_t max_id;
    uint64_t omitted_count;
    unsigned cell_kinds;
} row_writer;

MSTI_HD row_writer open_row_writer(const row_parser *parser) {
    const msti_matrix_sink *sink = parser->job->rows.sink;
    const msti_edge_batch *batch = &parser->chunk->batch;
    uint64_t row = parser->cell.row;
    uint64_t row_id = row < sink->rank_count ? sink->ranks[row] : row;
    return (row_writer){.row = row,
                        .row_id = row_id,
                        .ranks = sink->ranks,
                        .rank_count = sink->rank_count,
                        .needs_checksums = sink->has_late_labels && sink->part == MSTI_FULL_MATRIX,
                        .omits_upper_entries = sink->omits_upper_entries,
                        .next_entry = batch->entries + batch->count,
                        .max_id = MSTI_MAX(batch->max_id, row_id)};
}

MSTI_HD void close_row_writer(row_parser *parser, const row_writer *writer) {
    msti_chunk *chunk = parser->chunk;
    chunk->batch.count = (size_t)(writer->next_entry - chunk->batch.entries);
    chunk->batch.max_id = writer->max_id;
    chunk->stats.entry_count += writer->omitted_count;
    parser->checksums[0] += writer->lower_checksum;
    parser->checksums[1] += writer->upper_checksum;
    parser->cell_kinds |= writer->cell_kinds;
}

MSTI_HD double get_real_value(msti_weight_bits weight, bool is_real) {
    return is_real ? msti_bits_to_double(weight) : (double)(int64_t)weight;
}

MSTI_HD void write_entry(row_writer *writer, uint64_t column, msti_weight_bits weight,
                         bool is_real) {
    bool is_upper = column > writer->row;
    writer->cell_kinds |= (unsigned)(is_upper ? UPPER_NONZERO : LOWER_NONZERO)
                          << msti_is_zero_weight(weight, is_real);
    if (writer->needs_checksums) {
        uint64_t pair = is_upper ? writer->row << 32 | column : column << 32 | writer->row;
        double value = get_real_value(weight, is_real) + 0.0; /* -0 equals 0 */
        uint64_t hash = msti_hash_u64(msti_hash_u64(pair) + msti_double_to_bits(value));
        writer->upper_checksum += is_upper ? hash : 0;
        writer->lower_checksum += is_upper ? 0 : hash;
    }
    if (writer->omits_upper_entries && is_upper) {
        writer->omitted_count++;
        return;
    }
    uint64_t id = column < writer->rank_count ? writer->ranks[column] : column;
    writer->max_id = MSTI_MAX(writer->max_id, id);
    *writer->next_entry++ = (mst_edge){writer->row_id, id, {.bits = weight}};
}

/* The fast path: consumes the cells before `end_column` while they are plain numbers that need no
 * check, and are followed by a separator. */
MSTI_HD void scan_typed_cells(row_parser *parser, msti_field_iterator *fields, uint64_t end_column,
                              bool is_real) {
    const msti_line_syntax syntax = {.is_real = parser->chunk->layout->is_real};
    msti_zero_rule zero_rule = parser->job->rows.zero_rule;
    row_writer writer = open_row_writer(parser);
    const char *text = fields->rest.begin;
    char separator = fields->separator;
    uint64_t column = parser->cell.column;
    for (; column < end_column; column++) {
        msti_weight_bits weight = 0;
        const char *start = msti_skip_spaces(text);
        const char *end = is_real ? msti_scan_real(start, &syntax, &weight, &(msti_weight_form){})
                                  : msti_scan_integer(start, &weight);
        if (MSTI_UNLIKELY(!end || (*end != separator && (separator != ' ' || *end != '\t')))) break;
        bool is_zero = msti_is_zero_weight(weight, is_real);
        if ((is_zero && zero_rule == MSTI_ZERO_IS_AMBIGUOUS) ||
            (weight >> 63 && parser->job->rows.rejects_minus_one))
            break;
        if (!is_zero || zero_rule == MSTI_ZERO_IS_EDGE)
            write_entry(&writer, column, weight, is_real);
        text = end + 1;
    }
    close_row_writer(parser, &writer);
    fields->rest.begin = text;
    parser->cell.column = column;
}

/* Stops at the diagonal. */
MSTI_CLONE_FOR_AVX2 static void scan_cells(row_parser *parser, msti_field_iterator *fields,
                                           uint64_t end_column) {
    if (parser->cell.column <= parser->cell.row)
        end_column = MSTI_MIN(end_column, parser->cell.row);
    if (!parser->chunk->batch.is_real)
        scan_typed_cells(parser, fields, end_column, false);
    else if (parser->job->rows.decimal_mode <= MSTI_DECIMAL_POINT)
        scan_typed_cells(parser, fields, end_column, true);
}

static bool check_diagonal(const row_parser *parser, double value) {
    double expected = parser->job->rows.syntax.diagonal;
    if (isnan(expected) || value == expected ||
        parser->chunk->layout->weight_rule >= MSTI_UNIT_WEIGHTS)
        return true;
    return msti_set_chunk_error(
        parser->chunk, 0,
        "the first rows have %g on the diagonal and this one has %g, so its "
        "position is unclear; give the rows and columns the same labels",
        expected, value);
}

/* The slow path, for the parser's current cell. */
static bool parse_cell(row_parser *parser, msti_span field) {
    const msti_matrix_rows *rows = &parser->job->rows;
    msti_chunk *chunk = parser->chunk;
    msti_weight_bits weight = 0;
    if (msti_is_missing_cell(field)) return true;
    if (!msti_parse_localized_weight(chunk, rows->decimal_mode, field, &weight)) return false;
    double value = get_real_value(weight, chunk->batch.is_real);
    if (parser->cell.row == parser->cell.column) return check_diagonal(parser, value);
    if (value == 0 && rows->zero_rule == MSTI_ZERO_IS_NO_EDGE) return true;
    if (value == -1 && rows->rejects_minus_one)
        return msti_set_chunk_error(
            chunk, MST_HINT_FORMAT_DISTANCE,
            "-1 may be a distance, or mark an undefined one, for which NA must be written");
    if (value == 0 && rows->zero_rule == MSTI_ZERO_IS_AMBIGUOUS)
        return msti_set_chunk_error(chunk, MST_HINT_FORMAT_DISTANCE | MST_HINT_FORMAT_ADJACENCY,
                                    "the 0 in column %" PRIu64
                                    " of this matrix may be a distance, or mean no edge",
                                    parser->cell.column + 1);
    row_writer writer = open_row_writer(parser);
    write_entry(&writer, parser->cell.column, weight, chunk->batch.is_real);
    close_row_writer(parser, &writer);
    return true;
}

static bool set_length_error(const row_parser *parser, const char *comparison) {
    msti_matrix_shape shape = parser->job->rows.syntax.shape;
    return msti_set_chunk_error(
        parser->chunk, 0,
        "row %" PRIu64 " of the matrix has %s than the %" PRIu64 " values that it needs",
        parser->cell.row + 1, comparison, msti_get_row_length(shape, parser->cell.row));
}

/* Parses the cells of one line, and finishes the row if they complete it. */
static bool parse_cells(row_parser *parser, msti_field_iterator fields) {
    const msti_matrix_rows *rows = &parser->job->rows;
    uint64_t end_column = msti_get_end_column(rows->syntax.shape, parser->cell.row);
    for (msti_span field;; parser->cell.column++) {
        if (!fields.is_done) scan_cells(parser, &fields, end_column);
        if (parser->cell.column == end_column || !msti_next_field(&fields, &field)) break;
        if (!parse_cell(parser, field)) return false;
    }
    parser->is_mid_row = parser->cell.column < end_column;
    if (parser->is_mid_row && !msti_may_wrap_rows(&rows->syntax))
        return set_length_error(parser, "fewer");
    for (msti_span field; msti_next_field(&fields, &field);)
        if (!msti_is_empty(field) || fields.separator == ' ')
            return set_length_error(parser, "more");
    parser->cell.row += !parser->is_mid_row;
    return true;
}

static bool parse_line(row_parser *parser, msti_span line) {
    const msti_matrix_syntax *syntax = &parser->job->rows.syntax;
    msti_field_iterator fields = msti_iterate_fields(line, syntax->separator);
    if (parser->is_mid_row) {
        if (msti_starts_with_label(syntax, line)) return set_length_error(parser, "fewer");
        return parse_cells(parser, fields);
    }
    uint64_t row = parser->cell.row;
    if (row >= syntax->shape.size ||
        (!syntax->has_row_labels && msti_get_row_length(syntax->shape, row) == 0))
        return msti_set_chunk_error(parser->chunk, 0,
                                    "this line follows the last of the matrix's %" PRIu64 " rows",
                                    syntax->shape.size);
    parser->cell.column = msti_get_first_column(syntax->shape, row);
    if (syntax->has_row_labels && !parse_label(parser, &fields)) return false;
    return parse_cells(parser, fields);
}

static bool parse_chunk(msti_chunk *chunk) {
    const matrix_job *job = chunk->layout->format_state;
    msti_matrix_sink *sink = job->rows.sink;
    row_parser parser = {.job = job, .chunk = chunk};
    locate_chunk(&parser);
    bool ok = true;
    for (msti_span rest = chunk->text; ok && !msti_is_empty(rest); chunk->stats.line_count++) {
        msti_span line = {rest.begin, msti_find_char(rest, '\n')};
        rest.begin = line.end + 1;
        if (!msti_is_ignored_line(line)) ok = parse_line(&parser, line);
    }
    pthread_mutex_lock(&sink->labels.lock);
    sink->checksums[0] += parser.checksums[0];
    sink->checksums[1] += parser.checksums[1];
    *job->cell_kinds |= parser.cell_kinds;
    *job->row_count = MSTI_MAX(*job->row_count, parser.cell.row);
    pthread_mutex_unlock(&sink->labels.lock);
    return msti_add_label_run(job->error, &sink->labels, &parser.labels) ? ok : false;
}

/* Some programs fill the unused triangle with zeros, which as distances would replace the other. */
static bool check_zero_triangle(msti_reader *reader, unsigned cell_kinds) {
    bool is_upper_zero = (cell_kinds | LOWER_ZERO) == (LOWER_ZERO | LOWER_NONZERO | UPPER_ZERO);
    bool is_lower_zero = (cell_kinds | UPPER_ZERO) == (UPPER_ZERO | UPPER_NONZERO | LOWER_ZERO);
    if (reader->options->user.format || (!is_upper_zero && !is_lower_zero)) return true;
    return msti_set_file_error(
        reader, MST_HINT_FORMAT_DISTANCE | MST_HINT_FORMAT_ADJACENCY,
        "every value %s the diagonal is 0, which may be a distance, or fill an unused triangle",
        is_upper_zero ? "above" : "below");
}

bool msti_parse_matrix_rows(msti_reader *reader, const msti_matrix_rows *rows,
                            uint64_t *vertex_count) {
    const msti_matrix_syntax *syntax = &rows->syntax;
    uint64_t row_count = 0;
    unsigned cell_kinds = 0;
    matrix_job job = {*rows, reader->cursor.input->error, &row_count, &cell_kinds};
    msti_layout *layout = &reader->layout;
    layout->measure_chunk = measure_chunk;
    layout->parse_chunk = parse_chunk;
    layout->has_whole_lines = true;
    layout->format_state = &job;
    bool ok = msti_parse_text(reader);
    layout->format_state = nullptr;
    if (!ok || !msti_check_decimal_marks(reader, rows->decimal_mode)) return false;
    *vertex_count = syntax->has_size ? syntax->shape.size : row_count;
    if (msti_has_all_rows(syntax, row_count)) return check_zero_triangle(reader, cell_kinds);
    return msti_set_file_error(reader, 0,
                               "the matrix needs %" PRIu64 " rows, but has only %" PRIu64
                               "; it is not square, or may be truncated",
                               syntax->shape.size, row_count);
}
