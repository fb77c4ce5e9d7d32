/* HDBSCAN's labels and probabilities. */
#pragma once

#include "query/merge_tree.h"

typedef struct {
    uint32_t *labels; /* this and the next are on the graph's device, by ascending id */
    double *probabilities;
    uint64_t cluster_count;
} msti_hdbscan_result;

/* Builds `merge_tree` if necessary, and fills `result` as mst_forest_fill_hdbscan does. The graph
 * has at least one vertex and passes msti_check_vertex_count, and options->min_cluster_size is at
 * least 2. `host` shares the error of the graph's device. */
bool msti_run_hdbscan(msti_forest *forest, msti_merge_tree *merge_tree,
                      const mst_hdbscan_options *options, msti_device *host,
                      msti_hdbscan_result *result);
