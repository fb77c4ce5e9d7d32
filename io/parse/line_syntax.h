/* Describes the lines that the fast path accepts. */
#pragma once

#include "core/portable.h"

enum { MSTI_PARSED_FIELDS = 3 };

/* How a weight is written. The first line with each form but the integer may set a mark. */
typedef enum {
    MSTI_FORM_REAL,      /* any other real; the next two occur only if `may_group_digits` */
    MSTI_FORM_DECIMAL,   /* with a mark that cannot be a thousands separator */
    MSTI_FORM_AMBIGUOUS, /* such as 1.234 */
    MSTI_FORM_INTEGER,
} msti_weight_form;

/* How the numeric ids in a column of a table are written. */
typedef enum { MSTI_PLAIN_ID, MSTI_POINT_ZERO_ID, MSTI_REAL_ID } msti_id_spelling;

/* Where a table has its ids and its weight. With all zero, a line is "U V [WEIGHT]". */
typedef struct {
    /* The unused columns before each id or weight, in line order, and those after the last. */
    size_t skipped_counts[MSTI_PARSED_FIELDS];
    size_t trailing_count;
    unsigned ids_after_weight; /* 0 to 2 */
    unsigned u_position;       /* among the two ids: 0 or 1 */
} msti_column_order;

typedef struct {
    char tag; /* the letter that starts a line, or 0 */
    char separator;
    char other_separator;
    bool has_weight;
    bool is_real;           /* the header declares real weights */
    bool has_decimal_comma; /* in weights, instead of a point */
    bool may_group_digits;  /* a point or a comma may be a thousands separator */
    bool is_table;          /* fields may be quoted, and an id with a leading zero is declined */
    uint8_t id_spellings[MSTI_PARSED_FIELDS]; /* an msti_id_spelling for each id, in line order */
    uint64_t min_id;
    uint64_t max_id;
    msti_column_order columns;
} msti_line_syntax;
