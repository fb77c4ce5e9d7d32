/* A table with a vertex and its coordinates in each row. Without a header, the columns are the
 * vertex, x and y. A header may name them x and y, or lon and lat, in any order and among others.
 */
#pragma once

#include "graph/positions.h"
#include "io/parse/cursor.h"

/* As msti_read_coordinates. It skips the rows of other vertices, and those without coordinates. */
bool msti_read_coordinate_table(msti_cursor *cursor, const mst_names *names,
                                msti_positions *positions);
