/* Matrix Market: coordinate files, and arrays in column-major order, in which 0 is no edge unless
 * the options say that they are distances. */
#include "core/search.h"
#include "io/formats/format.h"
#include "io/formats/matrix/array.h"
#include "io/formats/matrix/sink.h"
#include "io/formats/matrix/syntax.h"
#include "io/parse/text.h"
#include "io/stream/container.h"

typedef struct {
    bool has_banner;
    bool is_array;
    bool allows_missing_values; /* NaN is no edge */
    bool is_distance;           /* 0 is an edge, and the diagonal is ignored */
    enum { FULL, LOWER_TRIANGLE, STRICT_LOWER_TRIANGLE } stored_part;
} matrix_header;

/* ---- Data ---- */

static bool parse_coordinate_line(msti_chunk *chunk, msti_span line) {
    line = msti_trim_span(line);
    return msti_starts_with_any(line, "%#") || msti_parse_entry(chunk, line);
}

static uint64_t get_first_row(const matrix_header *header, uint64_t column) {
    if (header->stored_part == FULL) return 0;
    return column + (header->stored_part == STRICT_LOWER_TRIANGLE);
}

/* Returns the number of values that are stored before `column`. */
static __uint128_t get_column_offset(const matrix_header *header, uint64_t row_count,
                                     __uint128_t column) {
    uint64_t first_length = row_count - get_first_row(header, 0);
    return column * first_length - (header->stored_part == FULL ? 0 : column * (column - 1) / 2);
}

static bool skip_missing_value(msti_tokenizer *tokenizer) {
    msti_tokenizer after = *tokenizer;
    if (msti_is_digit(*after.next) || !msti_is_missing_cell(msti_consume_token(&after)))
        return false;
    *tokenizer = after;
    return true;
}

static bool parse_array_chunk(msti_chunk *chunk) {
    const msti_layout *layout = chunk->layout;
    const matrix_header *header = layout->format_state;
    uint64_t row_count = layout->row_count;
    uint64_t index = chunk->position.record;
    uint64_t column = MSTI_PARTITION_POINT(uint64_t, i, 0, layout->column_count,
                                           get_column_offset(header, row_count, i + 1) <= index);
    uint64_t row = get_first_row(header, column) + index -
                   (uint64_t)get_column_offset(header, row_count, column);
    uint64_t first_column_id = 1 + (layout->is_bipartite ? row_count : 0);
    msti_tokenizer tokenizer = msti_make_tokenizer(chunk);
    for (msti_token_kind kind; (kind = msti_find_token(&tokenizer)) != MSTI_CHUNK_END;) {
        if (kind != MSTI_TOKEN) {
            chunk->stats.line_count++;
            continue;
        }
        msti_weight_bits weight = 0;
        bool is_missing = header->allows_missing_values && skip_missing_value(&tokenizer);
        if (!is_missing && !msti_consume_weight(&tokenizer, chunk, &weight)) return false;
        is_missing |=
            header->is_distance ? row == column : msti_is_zero_weight(weight, chunk->batch.is_real);
        /* Excess values are only counted, for the error message. */
        if (index++ >= layout->declared_count || is_missing)
            chunk->stats.entry_count++;
        else
            msti_add_entry(chunk, (mst_edge){row + 1, column + first_column_id, {.bits = weight}});
        if (++row == row_count) row = get_first_row(header, ++column);
    }
    return true;
}

/* ---- Header ---- */

/* Removes "%%MatrixMarket" from the front of `line`, and returns true if it was a banner. */
static bool strip_banner_prefix(msti_span *line) {
    if (!msti_starts_with(*line, "%")) return false;
    while (msti_starts_with(*line, "%"))
        line->begin++;
    if (!msti_is_one_of(msti_next_token(line), "MatrixMarket")) return false;
    msti_span rest = *line;
    return msti_is_one_of(msti_next_token(&rest), "matrix vector");
}

static msti_match probe_matrix_market(const msti_probe *probe, bool is_named) {
    msti_span comments = {probe->text.begin, probe->first_line.begin};
    for (msti_span line; !msti_is_empty(line = msti_next_line(&comments, "#"));)
        if (strip_banner_prefix(&line)) return MSTI_MATCH_SIGNATURE;
    /* Without a banner, rows of two fields are an edge list. */
    bool has_size_line = msti_starts_with_any(probe->first_line, "0123456789") &&
                         msti_count_tokens(probe->first_line) != 2;
    return is_named && has_size_line ? MSTI_MATCH_EXTENSION : MSTI_MATCH_NONE;
}

/* SuiteSparse's Name/Name.mtx. */
static bool is_main_member(const msti_probe *probe) {
    msti_span name = msti_get_base_name(probe->path);
    if (name.begin == probe->path.begin || !msti_ends_with(name, ".mtx")) return false;
    msti_span directory = msti_get_base_name((msti_span){probe->path.begin, name.begin - 1});
    return msti_equals_ignoring_case(directory, (msti_span){name.begin, name.end - strlen(".mtx")});
}

static bool parse_banner(msti_reader *reader, msti_span line, matrix_header *header) {
    msti_layout *layout = &reader->layout;
    msti_span rest = line;
    if (!strip_banner_prefix(&rest)) return true;
    if (!msti_starts_with(line, "%%"))
        msti_add_warning(reader->info, 0, "the banner has one %% instead of two");
    msti_span object = msti_next_token(&rest);
    msti_span storage = msti_next_token(&rest);
    msti_span field = msti_next_token(&rest);
    msti_span symmetry = msti_next_token(&rest);
    layout->is_real = msti_is_one_of(field, "real double float");
    layout->is_weighted = layout->is_real || msti_is_one_of(field, "integer unsigned-integer");
    layout->is_skew_symmetric = msti_is_one_of(symmetry, "skew-symmetric");
    *header = (matrix_header){.has_banner = true, .is_array = msti_is_one_of(storage, "array")};
    if (msti_is_one_of(symmetry, "symmetric")) header->stored_part = LOWER_TRIANGLE;
    if (layout->is_skew_symmetric) header->stored_part = STRICT_LOWER_TRIANGLE;

    const char *problem = nullptr;
    if (!msti_is_one_of(object, "matrix"))
        problem = "only a matrix is a graph";
    else if (!header->is_array && !msti_is_one_of(storage, "coordinate"))
        problem = "the format must be coordinate or array";
    else if (msti_is_one_of(field, "complex") || msti_is_one_of(symmetry, "hermitian"))
        problem = "complex weights have no order; save their magnitudes as a real matrix";
    else if (!layout->is_weighted && (header->is_array || !msti_is_one_of(field, "pattern")))
        problem = "the field must be real, integer or, for coordinates, pattern";
    else if (header->stored_part == FULL && !msti_is_one_of(symmetry, "general"))
        problem = "the symmetry must be general, symmetric or skew-symmetric";
    else
        return true;
    return msti_set_line_error(&reader->cursor, 0, "'%.*s': %s",
                               (int)MSTI_MIN(msti_get_span_length(line), 127), line.begin, problem);
}

static bool parse_size_line(msti_reader *reader, msti_span line, const matrix_header *header) {
    msti_cursor *cursor = &reader->cursor;
    const mst_read_options *options = &reader->options->user;
    enum { ROWS, COLUMNS, ENTRIES };
    uint64_t size[3] = {};
    size_t field_count = header->is_array ? 2 : 3;
    msti_span rest = line;
    bool is_valid = msti_count_tokens(line) == field_count;
    for (size_t i = 0; is_valid && i < field_count; i++)
        is_valid = msti_parse_uint64(msti_next_token(&rest), &size[i]) && size[i] <= INT64_MAX;
    bool needs_bipartite = size[ROWS] != size[COLUMNS] && !options->bipartite;
    if (!header->has_banner && (!is_valid || needs_bipartite))
        return msti_set_line_error(cursor,
                                   MST_HINT_FORMAT_EDGELIST | (is_valid ? MST_HINT_BIPARTITE : 0),
                                   "there is no %%%%MatrixMarket banner and no square size line");
    if (!is_valid)
        return msti_set_line_error(cursor, header->is_array ? 0 : MST_HINT_FORMAT_EDGELIST,
                                   "expected the size line 'ROWS COLUMNS%s', found '%.*s'",
                                   header->is_array ? "" : " ENTRIES", MSTI_SPAN_EXCERPT(line));
    if (options->bipartite && header->stored_part != FULL)
        return msti_set_line_error(
            cursor, 0, "bipartite numbering needs a general matrix, not a symmetric one");
    if (needs_bipartite)
        return msti_set_line_error(cursor, MST_HINT_BIPARTITE,
                                   "the matrix is %" PRIu64 " x %" PRIu64 ", not square",
                                   size[ROWS], size[COLUMNS]);
    __uint128_t entry_count =
        header->is_array ? get_column_offset(header, size[ROWS], size[COLUMNS]) : size[ENTRIES];
    if (entry_count > INT64_MAX)
        return msti_set_line_error(cursor, 0, "the array has over 2^63 entries");
    msti_declare_graph(reader, size[ROWS] + (options->bipartite ? size[COLUMNS] : 0),
                       (uint64_t)entry_count, 0);
    reader->layout.row_count = size[ROWS];
    reader->layout.column_count = size[COLUMNS];
    reader->layout.is_bipartite = options->bipartite;
    return true;
}

static bool read_array(msti_reader *reader, matrix_header *header) {
    msti_layout *layout = &reader->layout;
    header->allows_missing_values = msti_has_zero_rule(&reader->options->user);
    header->is_distance = msti_is_distance_format(&reader->options->user);
    if (header->is_distance && layout->is_bipartite)
        return msti_set_file_error(reader, 0, "a distance matrix cannot be bipartite");
    layout->measure_chunk = msti_measure_tokens;
    layout->parse_chunk = parse_array_chunk;
    layout->format_state = header;
    msti_matrix_sink sink = {};
    if (reader->info->vertices.count < MSTI_MAX_ROWS) msti_open_matrix_sink(&sink, reader);
    return msti_close_matrix_sink(&sink, msti_parse_text(reader));
}

static bool read_matrix_market(msti_reader *reader) {
    msti_cursor *cursor = &reader->cursor;
    msti_layout *layout = &reader->layout;
    matrix_header header = {};
    msti_span line;
    for (;; msti_skip_line(cursor)) {
        if (!msti_peek_line(cursor, header.has_banner ? "%#" : "#", &line)) return false;
        if (!msti_starts_with(line, "%")) break;
        if (!parse_banner(reader, line, &header)) return false;
    }
    if (!parse_size_line(reader, line, &header)) return false;
    msti_skip_line(cursor);
    if (header.is_array) return read_array(reader, &header);
    if (msti_has_zero_rule(&reader->options->user))
        return msti_set_file_error(reader, 0,
                                   "only an array is a distance or adjacency matrix; in a "
                                   "coordinate file, the stored entries are the edges");
    if (!msti_peek_line(cursor, "%#", &line)) return false;
    if (!header.has_banner) {
        msti_add_warning(reader->info, 0,
                         "there is no %%%%MatrixMarket banner; the first line is read as the size");
        layout->is_weighted = layout->syntax.has_weight = msti_count_tokens(line) > 2;
    }
    layout->has_fast_path = !layout->is_bipartite;
    layout->parse_line = parse_coordinate_line;
    return msti_parse_text(reader);
}

const msti_format msti_matrix_market_format = {.name = "mtx",
                                               .extensions = "mtx",
                                               .capabilities = MSTI_HAS_BIPARTITE | MSTI_HAS_MATRIX,
                                               .probe = probe_matrix_market,
                                               .is_main_member = is_main_member,
                                               .read = read_matrix_market};
