/* The first rows of a delimited table, from which its separator, header and columns are inferred.
 */
#pragma once

#include "io/parse/record.h"

enum { MSTI_MAX_SAMPLE_ROWS = 100 };

/* A record that is neither empty nor a comment. */
typedef struct {
    msti_span text;
    size_t field_count;
    size_t width;             /* the fields up to the last that is not empty */
    size_t number_count;      /* fields that are numbers in some locale, or spreadsheet errors */
    size_t text_count;        /* the other fields that are not empty */
    bool starts_with_numbers; /* the first two fields are */
    bool ends_with_number;    /* the last that is not empty is one */
    /* Unquoted text contains a character that is more likely to be the separator. */
    bool has_other_separator;
    bool has_stray_quote;
} msti_sample_row;

typedef struct {
    char separator;
    bool is_complete; /* the table has no other rows */
    size_t row_count;
    msti_sample_row rows[MSTI_MAX_SAMPLE_ROWS];
} msti_table_sample;

/* Splits `text`, which is the whole table if `is_complete`. A `separator` of 0 is inferred. */
void msti_sample_table(msti_span text, bool is_complete, char separator, msti_table_sample *sample);
msti_sample_row msti_analyze_row(msti_span text, char separator);

static inline msti_span msti_get_cell(const msti_table_sample *sample, size_t row, size_t column) {
    return msti_get_field(sample->rows[row].text, sample->separator, column);
}

/* Returns true if `field` stands for a missing value in R, pandas or SQL. */
static inline bool msti_is_missing_value(msti_span field) {
    return msti_is_one_of(field, "NA N/A NaN NULL None \\N");
}

/* Returns true if the cell in `row` and `column` also occurs in a later row. */
bool msti_occurs_below(const msti_table_sample *sample, size_t row, size_t column);
/* Returns the largest `width` of the rows from index `first_row`. */
size_t msti_get_table_width(const msti_table_sample *sample, size_t first_row);
/* Returns true if the fields of `row` from `first_column` are 0, 1, 2 and so on, which are pandas'
 * default column names. */
bool msti_has_default_names(const msti_table_sample *sample, size_t row, size_t first_column);
