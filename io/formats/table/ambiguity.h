/* Tables that parse as edge lists, but have another plausible reading. */
#pragma once

#include "io/formats/table/columns.h"
#include "io/formats/table/decimal.h"

enum {
    /* A row other than the first has one of the first row's vertices. */
    MSTI_MARK_REPEATED_VERTEX = MSTI_END_OF_DECIMAL_MARKS,
    MSTI_MARK_MISSING_NAME, /* an unquoted name that satisfies msti_may_be_missing_name */
};
static_assert((int)MSTI_MARK_MISSING_NAME < MSTI_MARK_COUNT);

enum { MSTI_MAX_COLUMN_NAME_BYTES = 256 };

/* What the sample suggests about a first row that is read as an edge. The rest of the file decides.
 */
typedef struct {
    uint64_t line;
    /* As pandas' default header 0,1[,2]: */
    bool is_default_names;
    bool may_be_default_names; /* unless MSTI_MARK_REPEATED_VERTEX gets set */
    /* As the names of the columns, unless that mark gets set. They are empty if it cannot be. */
    char names[2][MSTI_MAX_COLUMN_NAME_BYTES];
    bool is_multiline; /* it need not be in the first chunk then, so the doubt remains */
    /* As the counts of the vertices and rows below it; 0 where it is not an integer: */
    uint64_t vertex_count;
    uint64_t row_count;
    uint64_t other_row_count;
    bool vertex_count_matches;  /* the number or the range of the sample's ids */
    bool vertex_count_suffices; /* for the number of the sample's ids */
    bool has_dense_ids;         /* no id in the sample exceeds `vertex_count` */
} msti_first_row;

/* Examines the first row of a `sample` without a header, which is the cursor's next line. A
 * row of numbers is in doubt only if the format `is_inferred`. */
msti_first_row msti_examine_first_row(msti_reader *reader, const msti_table_sample *sample,
                                      const msti_edge_columns *columns, bool is_inferred);
/* Fails if the first rows are labeled like the columns of `header`, which is the cursor's next
 * line. The matrix reader declines such a table if it cannot infer its shape. */
bool msti_check_not_matrix(msti_reader *reader, const msti_table_sample *sample,
                           const msti_table_header *header);
/* Fails if the header, which is the first row of `sample` and the cursor's next line, is just two
 * letters such as "u v", of which at least one is also a vertex. */
bool msti_check_letter_header(msti_reader *reader, const msti_table_sample *sample);
/* After the last row, fails if `row` may be a header as well as an edge. */
bool msti_check_first_row(msti_reader *reader, const msti_first_row *row);
