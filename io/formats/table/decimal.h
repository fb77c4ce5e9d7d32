/* Decimal marks. A comma is decimal between semicolons or tabs. A number such as 1,234 or 1.234 may
 * have a thousands separator instead, so the other values of the file must decide. */
#pragma once

#include "io/parse/fields.h"

enum {
    MSTI_MARK_AMBIGUOUS_COMMA = MSTI_FIRST_FORMAT_MARK,
    MSTI_MARK_AMBIGUOUS_POINT,
    MSTI_MARK_DECIMAL_COMMA,
    MSTI_MARK_DECIMAL_POINT,
    MSTI_END_OF_DECIMAL_MARKS,
};

typedef enum {
    MSTI_DECIMAL_PLAIN,        /* a point, and no thousands separator */
    MSTI_DECIMAL_POINT,        /* chosen by the user; commas group thousands */
    MSTI_DECIMAL_COMMA,        /* chosen by the user; points group thousands */
    MSTI_DECIMAL_PREFER_POINT, /* either; 1.234 is ambiguous only if a comma occurs */
    MSTI_DECIMAL_EITHER,
} msti_decimal_mode;

/* Returns true if `field` consists of digits with points or commas between them, after any sign. */
bool msti_is_localized_number(msti_span field);
/* Returns true if `field` is a number whose digits `separator` groups in threes. */
bool msti_has_thousands_separator(msti_span field, char separator);
/* Like msti_parse_weight, with the decimal mark of `mode`. */
bool msti_parse_localized_weight(msti_chunk *chunk, msti_decimal_mode mode, msti_span field,
                                 msti_weight_bits *weight);
/* After the last row, fails if an ambiguous value has not been resolved by the others. */
bool msti_check_decimal_marks(msti_reader *reader, msti_decimal_mode mode);
