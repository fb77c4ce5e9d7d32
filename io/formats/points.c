/* Tables with a point in each row, and optionally its name in the first column. */
#include <stdlib.h>

#include "io/formats/format.h"
#include "io/formats/labels.h"
#include "io/formats/matrix/syntax.h"
#include "io/formats/points/layout.h"
#include "io/formats/table/names.h"
#include "io/formats/table/sample.h"
#include "io/parse/text.h"

enum { MARK_UNNAMED_POINT = MSTI_END_OF_DECIMAL_MARKS };
static_assert((int)MARK_UNNAMED_POINT < MSTI_MARK_COUNT);

typedef struct {
    msti_point_layout layout;
    msti_error *error;
    msti_labels names;
    pthread_rwlock_t lock; /* threads share it to write their rows, and own it to grow the array */
    double *coordinates;
    size_t row_capacity;
} point_job;

/* Removes the next record from `rest`, which is a part of `chunk`. */
static inline msti_span take_record(const msti_chunk *chunk, msti_span *rest, bool *is_multiline) {
    msti_span record = {rest->begin, nullptr};
    record.end = chunk->has_quotes
                     ? msti_find_record_end(*rest, chunk->layout->record_separator, is_multiline)
                     : msti_find_char(*rest, '\n');
    rest->begin = record.end + 1;
    return record;
}

static inline bool is_point_record(msti_span record) {
    return msti_is_digit(*record.begin) || !msti_is_ignored_line(record);
}

static msti_position measure_chunk(const msti_chunk *chunk) {
    msti_position step = {};
    for (msti_span rest = chunk->text; !msti_is_empty(rest);)
        step.record += is_point_record(take_record(chunk, &rest, &(bool){}));
    return step;
}

/* The fast path: consumes a plain number and its separator. */
static inline bool scan_coordinate(msti_field_iterator *fields, msti_weight_bits *value) {
    const char *end = msti_scan_decimal(msti_skip_spaces(fields->rest.begin), '.', value,
                                        &(const char *){nullptr});
    if (MSTI_UNLIKELY(!end || fields->is_done)) return false;
    fields->is_done = end == fields->rest.end;
    if (*end != fields->separator && !fields->is_done &&
        !(fields->separator == ' ' && *end == '\t'))
        return false;
    fields->rest.begin = end + !fields->is_done;
    return true;
}

static bool parse_coordinate(msti_chunk *chunk, msti_decimal_mode mode, size_t column,
                             msti_span field, msti_weight_bits *value) {
    if (!msti_is_missing_cell(field) && msti_is_cell_value(field)) {
        if (!msti_parse_localized_weight(chunk, mode, field, value)) return false;
        if (isfinite(msti_bits_to_double(*value))) return true;
    }
    return msti_set_chunk_error(chunk, msti_is_cell_value(field) ? 0 : MST_HINT_POINT_COLUMNS,
                                "the coordinate '%.*s' in column %zu is not a finite number",
                                MSTI_SPAN_EXCERPT(field), column + 1);
}

static bool parse_name(point_job *job, msti_chunk *chunk, msti_span raw_field,
                       msti_label_run *names) {
    char buffer[MSTI_NAME_BUFFER_BYTES];
    msti_span name = msti_decode_name(raw_field, job->layout.separator, buffer);
    if (msti_is_empty(name)) {
        msti_set_mark(chunk, MARK_UNNAMED_POINT);
        return true;
    }
    const char *problem = msti_validate_name(name);
    if (problem) return msti_set_chunk_error(chunk, 0, "the point's name %s", problem);
    return msti_append_label(job->error, names, name);
}

static bool parse_point(point_job *job, msti_chunk *chunk, msti_span record, msti_label_run *names,
                        msti_weight_bits *point) {
    const msti_point_layout *layout = &job->layout;
    msti_field_iterator fields = msti_iterate_fields(record, layout->separator);
    bool has_plain_reals = layout->decimal_mode <= MSTI_DECIMAL_POINT;
    msti_span field;
    for (size_t column = 0; column < layout->column_count; column++) {
        size_t axis = layout->axes[column];
        msti_weight_bits value = 0;
        if (axis == MSTI_NO_AXIS || !has_plain_reals || !scan_coordinate(&fields, &value)) {
            if (!msti_next_field(&fields, &field))
                return msti_set_chunk_error(chunk, 0,
                                            "the row has %zu field%s, but the first has %zu",
                                            column, column == 1 ? "" : "s", layout->column_count);
            if (column == 0 && layout->has_names &&
                !parse_name(job, chunk, fields.raw_field, names))
                return false;
            if (axis == MSTI_NO_AXIS) continue;
            if (!parse_coordinate(chunk, layout->decimal_mode, column, field, &value)) return false;
        }
        point[axis] = value;
    }
    while (msti_next_field(&fields, &field))
        if (!msti_is_empty(field))
            return msti_set_chunk_error(chunk, 0,
                                        "the row has more than the %zu fields of the first",
                                        layout->column_count);
    if (fields.has_stray_quote)
        return msti_set_chunk_error(chunk, 0, "a quoted field is not closed");
    return true;
}

/* In a first column of names, # need not start a comment. */
static bool check_comment(const point_job *job, msti_chunk *chunk, msti_span record) {
    const msti_point_layout *layout = &job->layout;
    msti_sample_row row = msti_analyze_row(record, layout->separator);
    if (!layout->has_names || row.width != layout->column_count ||
        row.number_count < layout->dimension)
        return true;
    return msti_set_chunk_error(chunk, 0,
                                "this may be a comment or a point; delete it, or quote its name");
}

static bool store_points(point_job *job, uint64_t first_row, const void *points, size_t count) {
    size_t dimension = job->layout.dimension;
    pthread_rwlock_rdlock(&job->lock);
    if (first_row + count > job->row_capacity) {
        pthread_rwlock_unlock(&job->lock);
        pthread_rwlock_wrlock(&job->lock);
        double *coordinates = msti_grow_array(job->error, job->coordinates, &job->row_capacity,
                                              first_row + count, dimension * sizeof(double));
        if (coordinates) job->coordinates = coordinates;
    }
    bool ok = first_row + count <= job->row_capacity;
    if (ok)
        memcpy(job->coordinates + first_row * dimension, points,
               count * dimension * sizeof(double));
    pthread_rwlock_unlock(&job->lock);
    return ok;
}

/* The chunk has no entries, so their buffer takes the coordinates. It has 12 bytes for each byte of
 * text, and a row is started only if it has a byte for each coordinate. */
static bool parse_chunk(msti_chunk *chunk) {
    point_job *job = *(point_job *const *)chunk->layout->format_state;
    size_t dimension = job->layout.dimension;
    msti_weight_bits *points = (msti_weight_bits *)chunk->batch.entries;
    msti_label_run names = {.first_row = chunk->position.record};
    size_t count = 0;
    bool ok = true;
    for (msti_span rest = chunk->text; ok && !msti_is_empty(rest); chunk->stats.line_count++) {
        bool is_multiline = false;
        msti_span record = take_record(chunk, &rest, &is_multiline);
        if (!is_point_record(record)) {
            ok = check_comment(job, chunk, record);
            continue;
        }
        if (msti_get_span_length(record) < dimension)
            ok =
                msti_set_chunk_error(chunk, 0, "the row has fewer than the %zu fields of the first",
                                     job->layout.column_count);
        else
            ok = parse_point(job, chunk, record, &names, points + count++ * dimension);
        if (is_multiline) chunk->stats.line_count += msti_count_newlines(record);
    }
    chunk->stats.entry_count = count;
    if (!msti_add_label_run(job->error, &job->names, &names) || !ok) return false;
    return count == 0 || store_points(job, chunk->position.record, points, count);
}

/* A spreadsheet's row of column sums would pass for a point. */
static bool check_total_row(msti_reader *reader, const point_job *job) {
    const msti_vertex_data *data = &reader->info->vertex_data;
    size_t count = reader->stats.entry_count;
    if (count < 3 || !job->coordinates) return true;
    msti_span name = msti_get_name(data->names, data->point_ids[count - 1]);
    if (!msti_is_total_label(name)) return true;
    double sum = 0;
    for (size_t row = 0; row + 1 < count; row++)
        sum += job->coordinates[row * job->layout.dimension];
    if (fabs(job->coordinates[(count - 1) * job->layout.dimension] - sum) > 1e-3 * fabs(sum))
        return true;
    return msti_set_file_error(reader, 0,
                               "the last row, '%.*s', is the sum of the others; delete it, or "
                               "rename it if it is a point",
                               MSTI_SPAN_EXCERPT(name));
}

/* A column such as a city or a class need not identify the points, which are then numbered. */
static bool assign_names(msti_reader *reader, point_job *job) {
    msti_labels *names = &job->names;
    msti_vertex_data *data = &reader->info->vertex_data;
    uint64_t unnamed_line = reader->stats.marks[MARK_UNNAMED_POINT];
    if (unnamed_line) {
        msti_add_warning(reader->info, 0,
                         "line %" PRIu64 " has no name, so the points are numbered from 0",
                         unnamed_line);
        return true;
    }
    if (!msti_rank_labels(reader, names, &data->point_ids)) return false;
    if (!check_total_row(reader, job)) return false;
    msti_span name;
    if (!msti_find_repeated_label(reader, names, data->point_ids, &name)) return true;
    msti_add_warning(reader->info, 0,
                     "the name '%.*s' is repeated, so the points are numbered from 0",
                     MSTI_SPAN_EXCERPT(name));
    msti_free_vertex_data(data);
    return true;
}

static bool parse_points(msti_reader *reader, point_job *job) {
    const msti_sink *output = reader->sink;
    msti_sink sink = {
        .pool = output->pool, .state = output->state, .report_progress = output->report_progress};
    reader->sink = &sink;
    reader->layout = (msti_layout){.measure_chunk = measure_chunk,
                                   .parse_chunk = parse_chunk,
                                   .format_state = (const void *)&job,
                                   .has_whole_lines = true,
                                   .record_separator = job->layout.separator,
                                   .syntax = {.is_real = true},
                                   .is_real = true};
    bool ok = msti_parse_text(reader);
    reader->sink = output;
    reader->layout.format_state = nullptr;
    return ok ? msti_check_decimal_marks(reader, job->layout.decimal_mode) : false;
}

static bool read_points(msti_reader *reader) {
    point_job job = {.error = reader->cursor.input->error,
                     .names = {.lock = PTHREAD_MUTEX_INITIALIZER},
                     .lock = PTHREAD_RWLOCK_INITIALIZER};
    bool ok = msti_infer_point_layout(reader, &job.layout);
    if (ok) ok = parse_points(reader, &job);
    if (ok && job.layout.has_names) ok = assign_names(reader, &job);
    size_t dimension = job.layout.dimension;
    reader->info->vertex_data.points = (msti_point_set){
        job.coordinates, MST_FLOAT64, reader->stats.entry_count, dimension, dimension, 1, false};
    reader->info->is_point_set = true;
    msti_free_labels(&job.names);
    free(job.layout.axes);
    return ok;
}

/* Only the options tell a table of points from an edge list. */
static msti_match probe_points(const msti_probe *probe, bool is_named) {
    if (!probe->options->points || msti_find_char(probe->first_line, '\0')) return MSTI_MATCH_NONE;
    return MSTI_MATCH_EXTENSION;
}

const msti_format msti_points_format = {.name = "points",
                                        .capabilities = MSTI_HAS_COLUMNS | MSTI_HAS_POINTS,
                                        .probe = probe_points,
                                        .read = read_points};
