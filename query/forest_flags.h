/* Marks which of a graph's edges are in its forest. */
#pragma once

#include "mst/forest.h"

/* Returns an array on the graph's device that has a byte for each edge of the graph: 1 if it is in
 * `forest`, and otherwise 0. Returns null on failure. */
uint8_t *msti_flag_forest_edges(const msti_forest *forest);
