/* TSPLIB 95: the complete graph of an instance, from its coordinates or its explicit matrix. */
#include <ctype.h>

#include "io/formats/format.h"
#include "io/formats/matrix/array.h"
#include "io/formats/matrix/sink.h"
#include "io/formats/matrix/tsplib_metric.h"
#include "io/parse/text.h"
#include "io/parse/tokens.h"

#define HEADER_KEYS "NAME TYPE COMMENT DIMENSION CAPACITY EDGE_WEIGHT_TYPE EDGE_WEIGHT_FORMAT"

/* Distances then fit in 53 bits. */
static const double max_coordinate = 1e15;

typedef struct {
    uint64_t dimension;
    const msti_tsplib_metric *metric;
    bool is_explicit;
    bool has_shape;
    msti_matrix_shape shape; /* without its size */
} instance_header;

/* ---- Explicit weights ---- */

static bool parse_weight_chunk(msti_chunk *chunk) {
    const msti_matrix_shape shape = *(const msti_matrix_shape *)chunk->layout->format_state;
    uint64_t cell_count = chunk->layout->declared_count;
    uint64_t index = chunk->position.record;
    msti_cell cell = msti_locate_cell(shape, index);
    msti_tokenizer tokenizer = msti_make_tokenizer(chunk);
    for (msti_token_kind kind; (kind = msti_find_token(&tokenizer)) != MSTI_CHUNK_END;) {
        if (kind != MSTI_TOKEN) {
            chunk->stats.line_count++;
            continue;
        }
        bool is_keyword = isupper((unsigned char)*tokenizer.next);
        if (index <= cell_count && is_keyword != (index == cell_count))
            return msti_set_chunk_error(chunk, 0,
                                        "the matrix has %s than the %" PRIu64
                                        " weights that its dimension and format imply",
                                        is_keyword ? "fewer" : "more", cell_count);
        if (index++ >= cell_count) { /* the other sections */
            msti_consume_token(&tokenizer);
            continue;
        }
        mst_edge entry = {.u = cell.row + 1, .v = cell.column + 1};
        if (!msti_consume_weight(&tokenizer, chunk, &entry.weight.bits)) return false;
        if (entry.u == entry.v)
            chunk->stats.entry_count++;
        else
            msti_add_entry(chunk, entry);
        msti_advance_cell(shape, &cell);
    }
    return true;
}

static bool read_weights(msti_reader *reader, msti_matrix_shape shape) {
    msti_layout *layout = &reader->layout;
    msti_declare_graph(reader, shape.size, msti_count_cells(shape), 0);
    layout->measure_chunk = msti_measure_tokens;
    layout->parse_chunk = parse_weight_chunk;
    layout->format_state = &shape;
    bool ok = msti_parse_text(reader);
    layout->format_state = nullptr;
    return ok;
}

/* ---- Coordinates ---- */

/* Parses the line "ID X Y [Z]" of vertex number `index`, from 0. */
static bool parse_city(msti_reader *reader, msti_span line, uint64_t index, size_t dimension,
                       double *point) {
    msti_vertex_set *vertices = &reader->info->vertices;
    msti_span rest = line;
    uint64_t id = 0;
    bool is_valid = msti_parse_uint64(msti_next_token(&rest), &id);
    for (size_t axis = 0; is_valid && axis < dimension; axis++)
        is_valid = msti_parse_double(msti_next_token(&rest), &point[axis]) &&
                   fabs(point[axis]) <= max_coordinate;
    if (!is_valid || !msti_is_empty(msti_trim_span(rest)))
        return msti_set_line_error(
            &reader->cursor, 0,
            "expected a vertex and %zu coordinates of at most 1e15, found '%.*s'", dimension,
            MSTI_SPAN_EXCERPT(line));
    if (index == 0) vertices->first_id = id != 0;
    if (id == vertices->first_id + index) return true;
    return msti_set_line_error(&reader->cursor, 0, "expected vertex %" PRIu64 ", found %" PRIu64,
                               vertices->first_id + index, id);
}

static bool read_coordinates(msti_reader *reader, const instance_header *header) {
    msti_cursor *cursor = &reader->cursor;
    msti_point_set *points = &reader->info->vertex_data.points;
    size_t dimension = msti_get_tsplib_dimension(header->metric);
    *points = (msti_point_set){nullptr, MST_FLOAT64, 0, dimension, dimension, 1, false};
    reader->info->vertices = (msti_vertex_set){.is_declared = true, .count = header->dimension};
    double *data = nullptr;
    size_t capacity = 0;
    for (msti_span line;; msti_skip_line(cursor), points->count++) {
        if (!msti_peek_line(cursor, "", &line)) return false;
        if (msti_is_empty(line) || isalpha((unsigned char)*line.begin)) break;
        data = msti_grow_array(cursor->input->error, data, &capacity, points->count + 1,
                               dimension * sizeof *data);
        if (!data) return false;
        points->data = data;
        if (!parse_city(reader, line, points->count, dimension, data + points->count * dimension))
            return false;
    }
    if (points->count != header->dimension)
        return msti_set_file_error(
            reader, 0, "the dimension is %" PRIu64 ", but %zu vertices have coordinates",
            header->dimension, points->count);
    return msti_generate_tsplib_entries(reader, header->metric, data);
}

/* ---- Header ---- */

/* Removes "KEY :" from `line`, and returns the key. */
static msti_span take_key(msti_span *line) {
    msti_span key = {line->begin, line->begin};
    while (key.end < line->end && *key.end != ':' && !msti_is_whitespace(*key.end))
        key.end++;
    *line = msti_trim_span((msti_span){key.end, line->end});
    line->begin += msti_starts_with(*line, ":");
    return key;
}

/* A triangle by columns is the opposite one by rows. */
static bool parse_shape(msti_span name, msti_matrix_shape *shape) {
    if (msti_is_one_of(name, "UPPER_ROW LOWER_COL UPPER_DIAG_ROW LOWER_DIAG_COL"))
        shape->part = MSTI_UPPER_TRIANGLE;
    else if (msti_is_one_of(name, "LOWER_ROW UPPER_COL LOWER_DIAG_ROW UPPER_DIAG_COL"))
        shape->part = MSTI_LOWER_TRIANGLE;
    else
        shape->part = MSTI_FULL_MATRIX;
    shape->omits_diagonal = msti_is_one_of(name, "UPPER_ROW LOWER_COL LOWER_ROW UPPER_COL");
    return shape->part != MSTI_FULL_MATRIX || msti_is_one_of(name, "FULL_MATRIX");
}

static bool parse_header_line(msti_cursor *cursor, msti_span key, msti_span value,
                              instance_header *header) {
    if (msti_is_one_of(key, "DIMENSION") &&
        (!msti_parse_uint64(value, &header->dimension) || header->dimension >= MSTI_MAX_ROWS))
        return msti_set_line_error(cursor, 0, "the dimension must be an integer below %" PRIu32,
                                   MSTI_MAX_ROWS);
    if (msti_is_one_of(key, "TYPE") && msti_is_one_of(value, "TOUR SOP HCP"))
        return msti_set_line_error(cursor, 0, "a TSPLIB file of type %.*s has no distance matrix",
                                   MSTI_SPAN_EXCERPT(value));
    if (msti_is_one_of(key, "EDGE_DATA_FORMAT"))
        return msti_set_line_error(cursor, 0, "only complete TSPLIB graphs are supported");
    if (msti_is_one_of(key, "EDGE_WEIGHT_FORMAT"))
        header->has_shape = parse_shape(value, &header->shape);
    if (!msti_is_one_of(key, "EDGE_WEIGHT_TYPE")) return true;
    header->metric = msti_find_tsplib_metric(value);
    header->is_explicit = msti_is_one_of(value, "EXPLICIT");
    if (header->metric || header->is_explicit) return true;
    return msti_set_line_error(cursor, 0, "the edge weight type '%.*s' is not supported",
                               MSTI_SPAN_EXCERPT(value));
}

/* Consumes the lines up to the data of the section that has the weights. */
static bool read_header(msti_reader *reader, instance_header *header) {
    msti_cursor *cursor = &reader->cursor;
    for (bool is_done = false; !is_done; msti_skip_line(cursor)) {
        msti_span line;
        if (!msti_peek_line(cursor, "", &line)) return false;
        if (msti_is_empty(line))
            return msti_set_file_error(
                reader, 0,
                "the file needs an EDGE_WEIGHT_TYPE, and then a "
                "NODE_COORD_SECTION or an EDGE_WEIGHT_SECTION for that type");
        msti_span key = take_key(&line);
        if (!parse_header_line(cursor, key, msti_next_token(&line), header)) return false;
        is_done = header->is_explicit ? msti_is_one_of(key, "EDGE_WEIGHT_SECTION")
                                      : header->metric && msti_is_one_of(key, "NODE_COORD_SECTION");
    }
    if (header->dimension == 0)
        return msti_set_file_error(reader, 0, "the header needs a positive DIMENSION");
    if (header->is_explicit && !header->has_shape)
        return msti_set_file_error(
            reader, 0, "explicit weights need an EDGE_WEIGHT_FORMAT such as FULL_MATRIX");
    header->shape.size = header->dimension;
    return true;
}

static bool read_tsplib(msti_reader *reader) {
    instance_header header = {};
    if (!read_header(reader, &header)) return false;
    msti_matrix_sink sink = {};
    reader->layout.is_weighted = true;
    msti_open_matrix_sink(&sink, reader);
    bool ok =
        header.is_explicit ? read_weights(reader, header.shape) : read_coordinates(reader, &header);
    return msti_close_matrix_sink(&sink, ok);
}

/* A table's title may be "Name: ...", so a later line must give the dimension. */
static msti_match probe_tsplib(const msti_probe *probe, bool is_named) {
    enum { MAX_HEADER_LINES = 40 };
    msti_span rest = {probe->first_line.begin, probe->text.end};
    for (size_t i = 0; i < MAX_HEADER_LINES; i++) {
        msti_span line = msti_next_line(&rest, "#%");
        bool has_colon = msti_find_char(line, ':');
        msti_span key = take_key(&line);
        if (i == 0 && (!has_colon || !msti_is_one_of(key, HEADER_KEYS))) break;
        if (msti_is_one_of(key, "DIMENSION")) return MSTI_MATCH_SIGNATURE;
    }
    return MSTI_MATCH_NONE;
}

const msti_format msti_tsplib_format = {
    .name = "tsplib", .probe = probe_tsplib, .read = read_tsplib};
