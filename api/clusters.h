/* The tables that give each vertex a cluster label. */
#pragma once

#include "api/table.h"

/* Returns a table with the vertices' ids, and uninitialized `labels` and, if `has_probabilities`,
 * `probabilities`. Requires msti_check_vertex_count. On failure it sets the context's error, and
 * returns null or an incomplete table for msti_finish_table. */
mst_table *msti_create_label_table(const mst_graph *graph, bool has_probabilities);

/* Sets the cluster count, the sizes and the noise count of `table`, whose labels are filled. */
void msti_summarize_labels(mst_table *table, uint64_t cluster_count);
