/* Finds the header of a delimited table. In order of precedence, it is:
 *
 * 1. the first row above the data that names both endpoints; earlier rows are titles;
 * 2. the row of text directly above a numeric column, unless it or an earlier row could be an edge;
 * 3. the first row, if the user says that there is a header;
 * 4. the last comment, if it names the columns. */
#pragma once

#include "io/formats/table/names.h"
#include "io/formats/table/sample.h"

typedef struct {
    size_t data_row;    /* the index in the sample of the first row below the header */
    size_t field_count; /* of every data row */
    bool has_names;     /* if false, the members below are zero */
    msti_span text;
    char separator;
    size_t first_column; /* 1 if the header is R's, which has no field for the row names */
    msti_name_index names;
} msti_table_header;

/* `sample` must have a row. `comment` is the text of the last comment above it, and may be empty.
 */
msti_table_header msti_find_header(const msti_table_sample *sample, msti_span comment,
                                   mst_header setting);
/* Returns the name of `column`, which is empty if it has none. */
msti_span msti_get_column_name(const msti_table_header *header, size_t column);
