/* Parses the rows of a matrix as text, on all threads. */
#pragma once

#include "io/formats/matrix/sink.h"
#include "io/formats/matrix/syntax.h"

typedef enum { MSTI_ZERO_IS_EDGE, MSTI_ZERO_IS_NO_EDGE, MSTI_ZERO_IS_AMBIGUOUS } msti_zero_rule;

typedef struct {
    msti_matrix_syntax syntax;
    msti_zero_rule zero_rule;
    bool rejects_minus_one; /* which PHYLIP writes for a distance that it cannot compute */
    msti_decimal_mode decimal_mode;
    /* The header's labels, which those of the rows must match. If null, these go to `sink`. */
    const mst_names *column_labels;
    msti_matrix_sink *sink;
} msti_matrix_rows;

/* Parses the rest of the input into the open sink, and sets `vertex_count`. */
bool msti_parse_matrix_rows(msti_reader *reader, const msti_matrix_rows *rows,
                            uint64_t *vertex_count);
