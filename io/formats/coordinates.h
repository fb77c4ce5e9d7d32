/* Vertex coordinates: a table, a DIMACS .co file, or a Matrix Market array with a row for each
 * vertex, alone or in a SuiteSparse archive. */
#pragma once

#include "graph/positions.h"

/* Sets `is_geographic`, and the points of those `positions->vertices` that the file has. The points
 * must be NaN before. */
bool msti_read_coordinates(const char *path, const msti_csr *graph, msti_pool *pool,
                           msti_positions *positions, msti_error *error);
