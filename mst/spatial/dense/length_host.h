/* Exact lengths from one packed row to several others, on the host. */
#pragma once

#include "mst/spatial/dense/length.h"

/* Sets the `length` of each of `count` `neighbors` to msti_compute_length from `row`. */
void msti_measure_neighbors(const msti_space *space, size_t row, msti_neighbor *neighbors,
                            size_t count);
