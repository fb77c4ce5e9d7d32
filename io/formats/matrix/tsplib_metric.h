/* The complete graph of a TSPLIB instance with coordinates, by the formulas of TSPLIB 95. */
#pragma once

#include "io/parse/reader.h"

typedef struct msti_tsplib_metric msti_tsplib_metric;

/* Returns null if `name` is no supported EDGE_WEIGHT_TYPE with coordinates. */
const msti_tsplib_metric *msti_find_tsplib_metric(msti_span name);
/* Returns 2 or 3. */
size_t msti_get_tsplib_dimension(const msti_tsplib_metric *metric);

/* Passes an entry for each pair of the row-major double `points` to the sink of `reader`, whose
 * vertices are declared. Geographic points are first converted to longitude and latitude. */
bool msti_generate_tsplib_entries(msti_reader *reader, const msti_tsplib_metric *metric,
                                  double *points);
