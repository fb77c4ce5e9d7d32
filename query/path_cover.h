/* Finds, for each edge of a forest, the first of many forest paths that contains it. */
#pragma once

#include "query/merge_tree.h"

#define MSTI_UNCOVERED UINT32_MAX

/* The peak memory of msti_cover_forest_edges. */
enum { MSTI_COVER_BYTES_PER_ROW = 45 };

/* Each of the `path_count` `paths` is the forest path between its rows `u` and `v`, and is empty if
 * they are not connected. For each edge index e in `forest`, sets min_ranks[e] to the smallest rank
 * of a path that contains the edge, or to MSTI_UNCOVERED. Both arrays are on the graph's device.
 *
 * It takes O(n + path_count log n) expected work, and O(log n) passes, for any shape of forest. It
 * is fastest if both lists have the locality of the vertices. `stage` is for msti_report_step. */
bool msti_cover_forest_edges(const msti_forest *forest, const msti_ranked_edge *paths,
                             size_t path_count, const char *stage, uint32_t *min_ranks);
