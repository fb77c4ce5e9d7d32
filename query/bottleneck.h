/* Bottleneck (minimax) queries: the last edge, in edge order, on the forest path between two
 * vertices. */
#pragma once

#include "query/merge_tree.h"

/* Builds `tree` if necessary, and fills `results` for the `pair_count` pairs of ids in `pairs`.
 * Both arrays are on the graph's device. Fails, naming the first such id, if one is not a vertex.
 */
bool msti_find_bottlenecks(msti_forest *forest, msti_merge_tree *tree, const mst_pair *pairs,
                           size_t pair_count, mst_bottleneck *results);
