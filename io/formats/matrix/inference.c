#include "io/formats/matrix/inference.h"

#include "io/formats/table/names.h"
#include "io/formats/table/sample.h"

enum { MAX_TITLE_LINES = 8 };

/* If `candidate` has no size, `cell_count` is the length of its first row. */
static void try_shapes(msti_matrix_search *search, msti_matrix_inference candidate,
                       uint64_t cell_count) {
    static const msti_matrix_shape shapes[] = {{0, MSTI_FULL_MATRIX, false},
                                               {0, MSTI_LOWER_TRIANGLE, false},
                                               {0, MSTI_LOWER_TRIANGLE, true},
                                               {0, MSTI_UPPER_TRIANGLE, false},
                                               {0, MSTI_UPPER_TRIANGLE, true}};
    for (size_t i = 0; i < MSTI_LENGTH(shapes); i++) {
        msti_matrix_inference shaped = candidate;
        msti_matrix_syntax *syntax = &shaped.syntax;
        syntax->shape.part = shapes[i].part;
        syntax->shape.omits_diagonal = shapes[i].omits_diagonal;
        if (!syntax->has_size) {
            syntax->has_size = shapes[i].part != MSTI_LOWER_TRIANGLE;
            syntax->shape.size =
                syntax->has_size ? cell_count + shapes[i].omits_diagonal : MSTI_MAX_ROWS;
        }
        if (syntax->shape.size > 0) msti_try_matrix_syntax(search, shaped);
    }
}

/* Returns the number of fields up to the last that is not empty. */
static size_t measure_line(msti_span line, char separator, size_t *field_count) {
    msti_field_iterator fields = msti_iterate_fields(line, separator);
    size_t width = *field_count = 0;
    for (msti_span field; msti_next_field(&fields, &field);) {
        ++*field_count;
        if (!msti_is_empty(field)) width = *field_count;
    }
    return width;
}

static void try_without_header(msti_matrix_search *search, msti_matrix_inference candidate,
                               msti_span line) {
    size_t field_count = 0;
    size_t width = measure_line(line, candidate.syntax.separator, &field_count);
    candidate.rows = line.begin;
    for (size_t label_count = 0; label_count <= MSTI_MIN(width, 1); label_count++) {
        candidate.syntax.has_row_labels = label_count;
        try_shapes(search, candidate, width - label_count);
        if (field_count > width) try_shapes(search, candidate, field_count - label_count);
    }
}

static void try_count_line(msti_matrix_search *search, msti_matrix_inference candidate,
                           msti_span line) {
    msti_matrix_syntax *syntax = &candidate.syntax;
    size_t field_count = 0;
    line = msti_trim_span(line);
    if (measure_line(line, syntax->separator, &field_count) != 1 ||
        !msti_parse_uint64(msti_get_field(line, syntax->separator, 0), &syntax->shape.size) ||
        syntax->shape.size > MSTI_MAX_ROWS)
        return;
    syntax->has_size = syntax->has_count_line = syntax->has_row_labels = true;
    try_shapes(search, candidate, 0);
    syntax->has_fixed_labels = true;
    if (syntax->separator == ' ') try_shapes(search, candidate, 0);
    syntax->has_fixed_labels = syntax->has_row_labels = false;
    try_shapes(search, candidate, 0);
}

static void try_header(msti_matrix_search *search, msti_matrix_inference candidate, msti_span line,
                       bool is_first_line, bool is_declared) {
    msti_matrix_syntax *syntax = &candidate.syntax;
    size_t field_count = 0;
    size_t width = measure_line(line, syntax->separator, &field_count);
    msti_span corner = msti_get_field(line, syntax->separator, 0);
    candidate.header = line;
    syntax->has_size = syntax->has_column_labels = syntax->has_row_labels = true;
    if (width > 1 && (is_declared || !msti_is_number(corner))) {
        syntax->has_corner = true;
        syntax->shape.size = width - 1;
        try_shapes(search, candidate, 0);
    }
    if (width < 2 || msti_is_empty(corner)) return;
    syntax->has_corner = false;
    syntax->shape.size = width;
    try_shapes(search, candidate, 0);
    /* No row label confirms this header, so a row of values must not pass for one. */
    candidate.ignores_header = msti_is_default_header(msti_iterate_fields(line, syntax->separator));
    msti_span second = msti_get_field(line, syntax->separator, 1);
    syntax->has_row_labels = false;
    if (is_first_line && (candidate.ignores_header || !msti_is_cell_value(second)))
        msti_try_matrix_syntax(search, candidate);
}

msti_matrix_inference msti_infer_matrix(msti_span text, bool is_complete,
                                        mst_header header_option) {
    msti_matrix_search search = {.end = text.end, .is_complete = is_complete};
    size_t title_count = 0;
    for (msti_span rest = text; !msti_is_empty(rest) && title_count <= MAX_TITLE_LINES;) {
        msti_span line = msti_take_line(&rest);
        if (msti_is_empty_record(line) || msti_starts_with(line, "sep=")) continue;
        /* Of several comments, only the last may be a header, as Mash writes it. */
        bool is_comment = msti_is_comment_record(line);
        if (is_comment && msti_is_ignored_line(msti_take_line(&(msti_span){rest.begin, rest.end})))
            continue;
        bool is_first_line = title_count == 0 && !is_comment;
        bool is_title = !msti_is_number(msti_trim_span(line)) && !msti_is_digit(*line.begin);
        msti_span start = {line.begin, line.end + MSTI_MIN(text.end - line.end, 1 << 10)};
        for (const char *separator = "\t;,| "; *separator; separator++) {
            if (*separator != ' ' && !msti_find_char(start, *separator)) continue;
            /* Neither the header nor a row of another table is a title. */
            if (*separator != ' ' && (msti_is_endpoint_header(line, *separator) ||
                                      msti_analyze_row(line, *separator).number_count > 1))
                is_title = false;
            msti_matrix_inference candidate = {.syntax = {.separator = *separator, .diagonal = NAN},
                                               .rows = rest.begin};
            if (is_first_line) try_count_line(&search, candidate, line);
            if (is_first_line && header_option != MST_HEADER_PRESENT)
                try_without_header(&search, candidate, line);
            if (header_option != MST_HEADER_ABSENT)
                try_header(&search, candidate, line, is_first_line,
                           header_option == MST_HEADER_PRESENT);
        }
        if (is_comment) continue;
        if (search.best_score > MSTI_MAX_TRIAL_ROWS || !is_title) break;
        title_count++;
    }
    return search.best;
}
