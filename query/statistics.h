/* The distributions of degrees, component sizes and weights. */
#pragma once

#include "mst/forest.h"

/* Fills all of `statistics` but `size` and `query_ms`. `forest_total` is the sum of the forest's
 * weights. Without `has_all_edges`, the graph's own distributions stay empty. */
bool msti_compute_statistics(const msti_forest *forest, double forest_total, bool has_all_edges,
                             mst_statistics *statistics);
