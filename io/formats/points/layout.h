/* Infers the header, the name column and the coordinates of a table of points. */
#pragma once

#include "io/formats/table/decimal.h"

#define MSTI_NO_AXIS SIZE_MAX

typedef struct {
    char separator;
    msti_decimal_mode decimal_mode;
    size_t column_count; /* a row may have more, if they are empty */
    size_t *axes;        /* of each column, or MSTI_NO_AXIS */
    size_t dimension;
    bool has_names; /* in the first column */
} msti_point_layout;

/* Consumes the lines above the first point. The caller frees `layout->axes`, even on failure. */
bool msti_infer_point_layout(msti_reader *reader, msti_point_layout *layout);
