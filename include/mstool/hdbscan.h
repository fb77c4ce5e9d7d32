/* Density-based clusters of a forest. The tables and locations are those of query.h. */
#ifndef MSTOOL_HDBSCAN_H
#define MSTOOL_HDBSCAN_H

#include "query.h"

MST_BEGIN_DECLARATIONS

/* The label of a vertex in no cluster. As an int32_t it is -1, and a table writes it so. */
#define MST_NOISE UINT32_MAX

/* The members have the meanings of scikit-learn's parameters. */
typedef struct {
    size_t size;
    uint64_t min_cluster_size; /* at least 2; 0 for 5 */
    uint64_t max_cluster_size; /* 0 for no limit; it does not apply to `selects_leaves` */
    double selection_epsilon;  /* clusters that split below this height are merged */
    bool selects_leaves;       /* the leaves of the condensed tree, instead of excess of mass */
    bool allow_single_cluster;
} mst_hdbscan_options;

/* HDBSCAN's clusters, with the weights of the forest as the heights of its merges. For points,
 * solve with `min_samples`. Merges of equal height count as one, and separate components merge at
 * an infinite height, so the clusters do not depend on the vertex ids. They are numbered from 0 in
 * the order of their smallest vertices. The result is the same on both devices.
 *
 * A maximum forest and negative weights are rejected, and so are the graphs that
 * mst_forest_clusters rejects. The table has `labels` and `probabilities`. */
mst_status mst_forest_hdbscan(mst_forest *forest, const mst_hdbscan_options *options,
                              mst_table **table);
/* `labels` and `probabilities` have an item for each vertex, by ascending id, and are both at
 * `location`. `cluster_count` is on the host, and may be NULL. */
mst_status mst_forest_fill_hdbscan(mst_forest *forest, const mst_hdbscan_options *options,
                                   uint32_t *labels, double *probabilities, uint64_t *cluster_count,
                                   const mst_location *location);

MST_END_DECLARATIONS
#endif
