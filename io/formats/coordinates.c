#include "io/formats/coordinates.h"

#include <stdlib.h>

#include "io/formats/table/coordinate_table.h"
#include "io/parse/chunker.h"
#include "io/parse/tokens.h"
#include "io/stream/container.h"

enum { MICRODEGREES_PER_DEGREE = 1000000, DETECTION_BYTES = 1 << 16 };

typedef struct {
    uint64_t point; /* 0 in an array, where the position in the file determines it */
    double value;
} coordinate;

typedef struct {
    msti_pool *pool;
    const msti_csr *graph;
    msti_positions *positions;
    uint64_t first_id; /* the vertex id of point 1 */
    bool is_table;
    bool is_visited;
    bool is_array;
    uint64_t point_count;
    uint64_t declared_count; /* of lines, or of an array's values */
    uint64_t value_count;
    msti_cursor cursor;
    msti_error parse_error;
    msti_chunker chunker;
    size_t commit_ticket;
} coordinates_job;

static uint64_t get_entry_count(const coordinates_job *job) {
    return job->is_array ? job->value_count : job->value_count / 2;
}

static bool parse_value(msti_chunk *chunk, msti_span token, double *value) {
    if (msti_parse_double(token, value) && isfinite(*value)) return true;
    return msti_set_chunk_error(chunk, 0, "coordinate '%.*s' is not a finite number",
                                MSTI_SPAN_EXCERPT(token));
}

/* These two fill `values` until the chunk ends or has an error, and return their number. */

static size_t parse_vertex_lines(const coordinates_job *job, msti_chunk *chunk,
                                 coordinate *values) {
    size_t count = 0;
    for (msti_span rest = chunk->text; !msti_is_empty(rest); chunk->stats.line_count++) {
        msti_span line = {rest.begin, msti_find_char(rest, '\n')};
        rest.begin = line.end + 1;
        msti_span tag = msti_next_token(&line);
        int letter = msti_is_empty(tag) ? 'c' : *tag.begin | ' '; /* in lowercase */
        if (letter == 'c') continue;
        msti_span id = msti_next_token(&line);
        msti_span x = msti_next_token(&line);
        msti_span y = msti_next_token(&line);
        if (letter != 'v' || msti_is_empty(y)) {
            msti_set_chunk_error(chunk, 0, "a line must read 'v ID X Y'");
            break;
        }
        if (!msti_parse_id(chunk, id, 1, job->point_count, &values[count].point)) break;
        values[count + 1].point = values[count].point;
        if (!parse_value(chunk, x, &values[count].value)) break;
        if (!parse_value(chunk, y, &values[count + 1].value)) break;
        count += 2;
    }
    return count;
}

static size_t parse_array_values(msti_chunk *chunk, coordinate *values) {
    size_t count = 0;
    msti_tokenizer tokenizer = msti_make_tokenizer(chunk);
    for (msti_token_kind kind; (kind = msti_find_token(&tokenizer)) != MSTI_CHUNK_END;) {
        if (kind != MSTI_TOKEN)
            chunk->stats.line_count++;
        else if (!parse_value(chunk, msti_consume_token(&tokenizer), &values[count++].value))
            break;
    }
    return count;
}

static bool commit_values(coordinates_job *job, const msti_chunk *chunk, const coordinate *values,
                          size_t count) {
    if (msti_has_error(&chunk->error))
        return msti_set_input_error(&job->parse_error, job->cursor.line_count + chunk->error.line,
                                    "%s", chunk->error.message);
    job->cursor.line_count += chunk->stats.line_count;
    for (size_t i = 0; i < count; i++) {
        if (get_entry_count(job) == job->declared_count)
            return msti_set_input_error(&job->parse_error, 0,
                                        "the header declares %" PRIu64
                                        " entries, but the file has more",
                                        job->declared_count);
        uint64_t index = job->value_count++;
        uint64_t axis = job->is_array ? index / job->point_count : index % 2;
        uint64_t point = job->is_array ? index % job->point_count + 1 : values[i].point;
        msti_positions *positions = job->positions;
        size_t vertex = msti_find_listed_id(&positions->vertices, point - 1 + job->first_id);
        if (vertex == positions->vertices.count) continue;
        double value = job->is_array ? values[i].value : values[i].value / MICRODEGREES_PER_DEGREE;
        if (axis == 0) positions->points[vertex].x = value;
        if (axis == 1) positions->points[vertex].y = value;
    }
    return true;
}

static void run_parser_thread(void *state, size_t index, unsigned worker) {
    coordinates_job *job = state;
    msti_error *error = job->cursor.input->error;
    msti_chunk_buffer buffer = {
        .fixed = msti_realloc(error, nullptr, job->chunker.chunk_bytes + MSTI_CHUNK_PADDING, 1)};
    for (msti_chunk chunk = {}; buffer.fixed && msti_next_chunk(&job->chunker, &buffer, &chunk);
         chunk = (msti_chunk){}) {
        coordinate *values =
            msti_realloc(error, nullptr, msti_get_span_length(chunk.text) / 2 + 1, sizeof *values);
        size_t count = 0;
        if (values)
            count = job->is_array ? parse_array_values(&chunk, values)
                                  : parse_vertex_lines(job, &chunk, values);
        msti_wait_for_ticket(&job->commit_ticket, chunk.ticket);
        bool ok = commit_values(job, &chunk, values, count);
        msti_advance_ticket(&job->commit_ticket);
        if (!ok) msti_stop_chunker(&job->chunker);
        free(values);
    }
    free(buffer.fixed);
    free(buffer.overflow);
}

/* Removes the space-separated `keywords` from the front of `line`, if it starts with them. */
static bool strip_keywords(msti_span *line, const char *keywords) {
    msti_span rest = *line;
    for (msti_span expected = msti_make_span(keywords); !msti_is_empty(expected);)
        if (!msti_equals_ignoring_case(msti_next_token(&rest), msti_next_token(&expected)))
            return false;
    *line = rest;
    return true;
}

static bool read_header(coordinates_job *job) {
    msti_cursor *cursor = &job->cursor;
    msti_span line;
    if (!msti_peek_line(cursor, "cC", &line)) return false;
    job->is_array = strip_keywords(&line, "%%MatrixMarket matrix array");
    if (job->is_array) {
        uint64_t axis_count = 0;
        if (!msti_peek_line(cursor, "%", &line)) return false;
        if (!msti_parse_uint64(msti_next_token(&line), &job->point_count) ||
            !msti_parse_uint64(msti_next_token(&line), &axis_count) || axis_count < 2 ||
            __builtin_mul_overflow(job->point_count, axis_count, &job->declared_count))
            return msti_set_line_error(
                cursor, 0, "the array needs a row for each vertex, and 2 or more columns");
    } else if (strip_keywords(&line, "p aux sp co") &&
               msti_parse_uint64(msti_next_token(&line), &job->point_count)) {
        job->declared_count = job->point_count;
    } else {
        return msti_set_input_error(cursor->error, 0,
                                    "coordinates must be a table, a DIMACS .co file ('p aux sp co "
                                    "N') or a Matrix Market array");
    }
    if (job->graph->names)
        return msti_set_input_error(cursor->error, 0,
                                    "these coordinates are by number, but the vertices have names; "
                                    "use a table with a name in each row");
    msti_skip_line(cursor);
    return true;
}

/* A line that starts with c may be a DIMACS comment or a row, so nothing is consumed. */
static bool detect_table(coordinates_job *job) {
    msti_span text;
    if (!msti_peek_input(job->cursor.input, DETECTION_BYTES, &text)) return false;
    msti_span first_line = msti_next_line(&(msti_span){text.begin, text.end}, "");
    msti_span line = msti_next_line(&text, "cC");
    bool is_dimacs = strip_keywords(&line, "p aux") || strip_keywords(&line, "p sp") ||
                     (msti_is_empty(line) && strip_keywords(&first_line, "c"));
    job->is_table =
        !is_dimacs && !msti_is_empty(first_line) && !msti_starts_with(first_line, "%%MatrixMarket");
    return true;
}

static void visit_member(void *state, const msti_member *member) {
    coordinates_job *job = state;
    msti_input *input = member->input;
    job->is_visited = true;
    job->cursor = (msti_cursor){.input = input, .error = &job->parse_error};
    if (!detect_table(job)) return;
    if (job->is_table) {
        msti_read_coordinate_table(&job->cursor, job->graph->names, job->positions);
        return;
    }
    if (!read_header(job)) return;
    job->positions->is_geographic = !job->is_array;
    size_t chunk_bytes = input->is_seekable ? MSTI_FILE_CHUNK_BYTES : MSTI_STREAM_CHUNK_BYTES;
    job->chunker = (msti_chunker){.input = input,
                                  .file = member->file,
                                  .chunk_bytes = chunk_bytes,
                                  .splits_lines = job->is_array,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
    size_t thread_count =
        MSTI_MIN(input->estimated_size / chunk_bytes + 1, msti_pool_get_size(job->pool));
    msti_pool_run(job->pool, thread_count, run_parser_thread, job);
}

/* The first match in an archive is read. */
static bool accepts_path(void *state, msti_span path) {
    return !((coordinates_job *)state)->is_visited &&
           (msti_ends_with(path, "_coord.mtx") || msti_has_input_extension(path, "co csv tsv"));
}

bool msti_read_coordinates(const char *path, const msti_csr *graph, msti_pool *pool,
                           msti_positions *positions, msti_error *error) {
    msti_vertex_set vertices = graph->vertices;
    coordinates_job job = {
        .pool = pool, .graph = graph, .positions = positions, .first_id = vertices.first_id};
    if (!vertices.is_declared) job.first_id = msti_find_listed_id(&positions->vertices, 0) != 0;
    msti_visitor visitor = {.accepts_path = accepts_path, .visit = visit_member, .state = &job};
    if (!msti_visit_members(path, &visitor, error)) return false;
    if (!job.is_visited)
        return msti_set_input_error(
            error, 0, "the archive contains no coordinates (*_coord.mtx, *.co, *.csv or *.tsv)");
    if (msti_has_error(&job.parse_error))
        return msti_set_error_code(error, msti_get_error_code(&job.parse_error), "%s",
                                   job.parse_error.message);
    if (get_entry_count(&job) != job.declared_count)
        return msti_set_input_error(
            error, 0, "the header declares %" PRIu64 " entries, but the file has %" PRIu64,
            job.declared_count, get_entry_count(&job));
    if (job.is_table || !vertices.is_declared || job.point_count == vertices.count) return true;
    return msti_set_input_error(
        error, 0, "these are the coordinates of %" PRIu64 " vertices, but the graph has %" PRIu64,
        job.point_count, vertices.count);
}
