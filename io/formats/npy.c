/* NumPy's .npy files: a point in each row or, if the options say so, a square or condensed matrix.
 */
#include <math.h>
#include <stdlib.h>

#include "io/formats/blocks.h"
#include "io/formats/format.h"
#include "io/formats/matrix/sink.h"
#include "io/formats/npy/array.h"
#include "io/formats/points/selection.h"

/* ---- Matrices ---- */

typedef struct {
    msti_npy_array array;
    msti_matrix_shape shape;
    msti_input *input;
    bool is_zero_an_edge;
    bool needs_magnitudes;
    size_t read_ticket;
} matrix_job;

static bool read_block(matrix_job *job, msti_chunk *chunk, uint64_t begin, size_t count,
                       char *bytes) {
    size_t width = job->array.width;
    if (job->input->is_seekable)
        return msti_read_at(job->input, bytes, count * width, job->array.offset + begin * width);
    msti_wait_for_ticket(&job->read_ticket, chunk->ticket);
    ssize_t length =
        msti_has_error(job->input->error) ? -1 : msti_read_bytes(job->input, bytes, count * width);
    msti_advance_ticket(&job->read_ticket);
    if (length < 0) return false;
    if ((size_t)length == count * width) return true;
    return msti_set_input_error(&chunk->error, 0, MSTI_TRUNCATED_ARRAY_MESSAGE);
}

static void fill_block(void *state, msti_chunk *chunk, uint64_t begin, uint64_t end) {
    matrix_job *job = state;
    const msti_npy_array array = job->array;
    const msti_matrix_shape shape = job->shape;
    /* The values are read into the end of the entries, which never overtake them. */
    size_t count = end - begin;
    char *bytes = (char *)(chunk->batch.entries + count) - count * array.width;
    if (!read_block(job, chunk, begin, count, bytes)) return;
    msti_cell cell = msti_locate_cell(shape, begin);
    bool is_real = array.kind == 'f';
    for (size_t i = 0; i < count; i++, msti_advance_cell(shape, &cell)) {
        msti_weight_bits weight = msti_load_npy_value(array, bytes + i * array.width);
        if (cell.row == cell.column || (is_real && msti_is_nan(weight)) ||
            (!job->is_zero_an_edge && msti_is_zero_weight(weight, is_real))) {
            chunk->stats.entry_count++;
        } else if (!is_real && weight >> 63 &&
                   (array.kind == 'u' || (job->needs_magnitudes && weight == MSTI_SIGN64))) {
            msti_set_input_error(&chunk->error, 0,
                                 "the weight between the vertices %" PRIu64 " and %" PRIu64
                                 " does not fit in a signed 64-bit integer",
                                 cell.row, cell.column);
            return;
        } else {
            msti_add_entry(chunk, (mst_edge){cell.row, cell.column, {.bits = weight}});
        }
    }
}

static bool find_shape(msti_reader *reader, msti_npy_array array, msti_matrix_shape *shape) {
    *shape = (msti_matrix_shape){.size = array.row_count};
    if (array.is_vector) {
        uint64_t size = (uint64_t)sqrt(2 * (double)array.row_count) + 1;
        *shape = (msti_matrix_shape){size, MSTI_UPPER_TRIANGLE, true};
        if (msti_count_cells(*shape) == array.row_count) return true;
        return msti_set_file_error(
            reader, 0, "a condensed matrix has n(n - 1)/2 values, but this array has %" PRIu64,
            array.row_count);
    }
    if (array.row_count == array.column_count) return true;
    return msti_set_file_error(reader, MST_HINT_POINTS,
                               "the matrix is %" PRIu64 " x %" PRIu64 ", not square",
                               array.row_count, array.column_count);
}

/* The transpose is the same graph, so Fortran order needs no handling. */
static bool read_matrix(msti_reader *reader, msti_npy_array array) {
    const mst_read_options *options = &reader->options->user;
    matrix_job job = {.array = array,
                      .input = reader->cursor.input,
                      .is_zero_an_edge = msti_is_distance_format(options),
                      .needs_magnitudes = options->magnitudes};
    if (options->columns)
        return msti_set_file_error(reader, 0, "a column selection does not apply to a matrix");
    if (!find_shape(reader, array, &job.shape)) return false;
    reader->info->vertices = (msti_vertex_set){.is_declared = true, .count = job.shape.size};
    reader->layout.is_weighted = true;
    reader->layout.is_real = array.kind == 'f';
    msti_matrix_sink sink = {};
    msti_open_matrix_sink(&sink, reader);
    bool ok = msti_generate_entries(reader, msti_count_cells(job.shape), fill_block, &job);
    return msti_close_matrix_sink(&sink, ok);
}

/* ---- Points ---- */

/* Fails for an array whose first rows are symmetric, as distances and correlations are, and for a
 * vector. */
static bool check_not_matrix(msti_reader *reader, msti_npy_array array) {
    enum { MAX_CHECKED_ROWS = 8, MAX_CHECKED_BYTES = 8 << 20 };
    size_t row_bytes = array.column_count * array.width;
    if (!array.is_vector) {
        if (array.row_count != array.column_count || array.row_count < 2) return true;
        size_t size =
            MSTI_MIN(MSTI_MIN(array.row_count, MAX_CHECKED_ROWS), MAX_CHECKED_BYTES / row_bytes);
        msti_span rows;
        if (!msti_peek_input(reader->cursor.input, size * row_bytes, &rows)) return false;
        if (msti_get_span_length(rows) < size * row_bytes) return true;
        for (size_t i = 0; i < size; i++) {
            for (size_t j = 0; j < i; j++) {
                double lower =
                    msti_load_npy_real(array, rows.begin + i * row_bytes + j * array.width);
                double upper =
                    msti_load_npy_real(array, rows.begin + j * row_bytes + i * array.width);
                if (islessgreater(lower, upper) && !(fabs(lower - upper) <= 1e-5 * fabs(lower)))
                    return true;
            }
        }
    }
    return msti_set_file_error(
        reader, MST_HINT_FORMAT_DISTANCE | MST_HINT_FORMAT_ADJACENCY | MST_HINT_POINTS,
        "this array may be points, or a %s matrix", array.is_vector ? "condensed" : "square");
}

/* Copies the selected columns of the `raw` values to `points`, whose type and counts are set. */
static bool convert_points(msti_error *error, msti_npy_array array, const char *raw,
                           const size_t *columns, msti_point_set *points) {
    void *data = msti_calloc(error, points->count * points->dimension + 1,
                             msti_get_coordinate_width(points));
    if (!data) return false;
    size_t index = 0;
    for (size_t row = 0; row < points->count; row++) {
        for (size_t axis = 0; axis < points->dimension; axis++, index++) {
            size_t column = columns ? columns[axis] : axis;
            size_t source = array.is_fortran_order ? column * array.row_count + row
                                                   : row * array.column_count + column;
            double value = msti_load_npy_real(array, raw + source * array.width);
            if (points->type == MST_FLOAT32)
                ((float *)data)[index] = (float)value;
            else
                ((double *)data)[index] = value;
        }
    }
    points->data = data;
    points->row_stride = points->dimension;
    points->column_stride = 1;
    return true;
}

static bool read_points(msti_reader *reader, msti_npy_array array) {
    const mst_read_options *options = &reader->options->user;
    if (!options->points && !check_not_matrix(reader, array)) return false;
    if (array.column_count == 0)
        return msti_set_file_error(reader, 0, "the points have no coordinates");
    msti_point_set *points = &reader->info->vertex_data.points;
    *points = (msti_point_set){
        .type = array.kind == 'f' && array.width <= sizeof(float) ? MST_FLOAT32 : MST_FLOAT64,
        .count = array.row_count,
        .dimension = array.column_count,
        .row_stride = array.is_fortran_order ? 1 : array.column_count,
        .column_stride = array.is_fortran_order ? array.row_count : 1};
    char *raw = msti_read_npy_values(reader, array);
    if (!raw) return false;
    reader->info->is_point_set = true;
    if (array.kind == 'f' && array.width >= sizeof(float) && !array.is_swapped &&
        !options->columns) {
        points->data = raw;
        return true;
    }
    size_t *columns = nullptr;
    bool ok = true;
    if (options->columns)
        ok = msti_resolve_coordinates(reader, &(msti_column_names){.count = array.column_count},
                                      &columns, &points->dimension);
    if (ok) ok = convert_points(reader->cursor.input->error, array, raw, columns, points);
    free(columns);
    free(raw);
    return ok;
}

static bool read_npy(msti_reader *reader) {
    msti_npy_array array;
    if (!msti_read_npy_header(reader, &array)) return false;
    return msti_has_zero_rule(&reader->options->user) ? read_matrix(reader, array)
                                                      : read_points(reader, array);
}

static msti_match probe_npy(const msti_probe *probe, bool is_named) {
    return msti_starts_with(probe->text, MSTI_NPY_MAGIC) ? MSTI_MATCH_SIGNATURE : MSTI_MATCH_NONE;
}

const msti_format msti_npy_format = {.name = "npy",
                                     .capabilities = MSTI_HAS_COLUMN_SELECTION | MSTI_HAS_POINTS |
                                                     MSTI_HAS_MATRIX,
                                     .is_binary = true,
                                     .probe = probe_npy,
                                     .read = read_npy};
