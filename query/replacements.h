/* Replacement edges: for each forest edge, the first other edge that reconnects its two sides. */
#pragma once

#include "mst/forest.h"

/* Returns the number of rows that `options` may select from a forest with `edge_count` edges. */
static inline size_t msti_count_replacement_rows(const mst_replacement_options *options,
                                                 uint64_t edge_count) {
    return options->has_top ? MSTI_MIN(options->top_count, edge_count) : edge_count;
}

/* Returns the peak bytes that msti_find_replacements allocates, without its `rows`. */
uint64_t msti_estimate_replacement_bytes(const msti_forest *forest);

/* Sorts `forest`, and fills `rows`, on the graph's device, as mst_forest_fill_replacements does.
 * The graph must store all its edges. */
bool msti_find_replacements(msti_forest *forest, const mst_replacement_options *options,
                            mst_replacement *rows, uint64_t *bridge_count);
