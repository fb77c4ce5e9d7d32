/* Flat single-linkage clusters: the components that remain when the forest's last edges, in edge
 * order, are removed. */
#pragma once

#include "mst/forest.h"

/* Cuts `forest` at the threshold in `options` if there is one, and otherwise at the count. Fills
 * `labels`, on the graph's device, for all vertices by ascending id. Clusters are numbered from 0
 * in the order of their smallest vertices. Requires msti_check_vertex_count. Fails if no cut gives
 * that count. */
bool msti_find_clusters(const msti_forest *forest, const mst_cluster_options *options,
                        uint32_t *labels, uint64_t *cluster_count);

/* Labels the components in the same way, but only the vertices that have a row, by row. */
bool msti_find_components(const msti_forest *forest, uint32_t *labels);

/* Sets each of the `cluster_count` `sizes` to the number of `labels` with its index. A label may
 * also be MST_NOISE. Both arrays are on `device`. */
bool msti_count_cluster_sizes(msti_device *device, const uint32_t *labels, size_t vertex_count,
                              size_t cluster_count, uint64_t *sizes);
