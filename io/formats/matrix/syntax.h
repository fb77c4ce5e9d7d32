/* How a matrix is written as text, and the parts of its lines. */
#pragma once

#include "graph/build/dense/shape.h"
#include "io/formats/table/decimal.h"
#include "io/parse/record.h"

typedef struct {
    /* Without `has_size`, it is a lower triangle that ends with the file. */
    msti_matrix_shape shape;
    bool has_size;
    char separator;
    bool has_count_line;    /* PHYLIP's */
    bool has_column_labels; /* in a header */
    bool has_corner;        /* the header has a field above the row labels */
    bool has_row_labels;
    bool has_row_numbers;  /* the row labels are the default index of pandas or R */
    bool has_fixed_labels; /* of 10 bytes, as in strict PHYLIP */
    /* If the syntax was inferred from the diagonal, all of that must equal this. Otherwise NaN. */
    double diagonal;
} msti_matrix_syntax;

/* Returns true if a row may continue on the next line. */
static inline bool msti_may_wrap_rows(const msti_matrix_syntax *syntax) {
    return syntax->has_count_line && syntax->separator == ' ';
}

/* A row without a label and without cells has no line. */
static inline uint64_t msti_get_first_written_row(const msti_matrix_syntax *syntax) {
    return !syntax->has_row_labels && syntax->shape.part == MSTI_LOWER_TRIANGLE &&
           syntax->shape.omits_diagonal;
}

/* Returns true if a matrix that ends after `row_count` rows is complete. */
bool msti_has_all_rows(const msti_matrix_syntax *syntax, uint64_t row_count);

/* Returns true for an empty cell, NA and the like, which are no edge. */
bool msti_is_missing_cell(msti_span field);
/* Returns true for a number in some locale, or a missing value. */
bool msti_is_cell_value(msti_span field);
/* Returns the value of `field` with any decimal mark, or NaN. */
double msti_get_cell_value(msti_span field);
/* Removes the next line from `text`, and returns it without its newline. */
msti_span msti_take_line(msti_span *text);
/* Returns true for a blank line or a comment. */
bool msti_is_ignored_line(msti_span line);

/* Removes the label from the start of a line's `fields`, and returns it with any quotes. */
msti_span msti_take_label(const msti_matrix_syntax *syntax, msti_field_iterator *fields);
/* Where rows wrap, returns true if `line` cannot be a continuation. */
bool msti_starts_with_label(const msti_matrix_syntax *syntax, msti_span line);
/* Returns true for R's V1, V2 or X1, X2, and for numbers from 0 or 1. */
bool msti_is_default_header(msti_field_iterator header);
/* Returns true if the labels are equal, or if R would convert `row_label` to `column_label`. */
bool msti_match_labels(msti_span row_label, msti_span column_label);

/* `has_comma` is true if a number in the first rows has one. */
msti_decimal_mode msti_select_cell_decimal_mode(const mst_read_options *options, char separator,
                                                bool has_comma);
