/* Clusters, linkage and bottlenecks of a forest. */
#ifndef MSTOOL_QUERY_H
#define MSTOOL_QUERY_H

#include "write.h"

MST_BEGIN_DECLARATIONS

/* A query result with a row for each vertex, merge or pair. Free it before its graph. On failure, a
 * function that creates one sets *table to NULL. A query runs on the graph's device or, if the GPU
 * lacks the memory and the result is for the host, on the CPU with a warning. */
typedef struct mst_table mst_table;

/* A row of SciPy's linkage matrix. Of n vertices, the one with the i-th smallest id is cluster i,
 * and row i creates cluster n + i. */
typedef struct {
    double left;
    double right;
    double height;
    double size;
} mst_merge;

typedef struct {
    uint64_t u;
    uint64_t v;
} mst_pair;

typedef struct {
    mst_pair pair;
    mst_edge edge;
    bool connected;
    bool has_edge; /* false if there is no path, and from a vertex to itself */
} mst_bottleneck;

typedef struct mst_replacement mst_replacement; /* see analytics.h */

/* The arrays are valid until the table is freed. Those of other queries are NULL. */
typedef struct {
    uint64_t rows;
    uint64_t clusters;
    const uint32_t *labels; /* of the vertices, by ascending id */
    const uint64_t *ids;    /* of those vertices; NULL if consecutive from the graph's first_id */
    const mst_merge *merges;
    const mst_bottleneck *bottlenecks;
    double query_ms;
    /* The height at which a linkage merges separate components; 0 if it has no such merge. */
    double disconnected_height;
    const uint64_t *cluster_sizes; /* by label */
    const double *probabilities;   /* of HDBSCAN: the strength of each vertex's membership */
    uint64_t noise_count;          /* of HDBSCAN: the number of vertices in no cluster */
    const mst_edge *path_edges;
    const mst_replacement *replacements;
    uint64_t bridge_count; /* with `replacements`: in the whole forest */
} mst_table_info;

/* With neither a count nor a threshold, the clusters are the components. */
typedef struct {
    size_t size;
    uint64_t count; /* cut the last edges in the edge order, to leave this many clusters */
    /* Or keep the edges of weight <= `threshold`; in a maximum forest, >= `threshold`. */
    bool has_threshold;
    bool real_threshold; /* its type may differ from the graph's; the comparison is exact */
    mst_weight threshold;
} mst_cluster_options;

/* Single-linkage clusters, numbered from 0 in the order of their smallest vertices. This and the
 * linkage reject a graph that declares over 2^24 vertices that occur in no entry, if those are most
 * of its vertices. */
mst_status mst_forest_clusters(const mst_forest *forest, const mst_cluster_options *options,
                               mst_table **table);
/* The single-linkage dendrogram, in which separate components merge at `disconnected_height`. A
 * maximum forest and negative weights are rejected. */
mst_status mst_forest_linkage(mst_forest *forest, mst_table **table);

/* For each pair of ids, finds the last edge in the edge order on the forest path between them, in
 * O(log n) time. The first call of this or of the linkage builds an index of up to 28 bytes for
 * each vertex, which the forest keeps. */
mst_status mst_forest_bottlenecks(mst_forest *forest, const mst_pair *pairs, size_t count,
                                  mst_table **table);
/* The same for the rows of an edge list. */
mst_status mst_forest_bottlenecks_of_file(mst_forest *forest, const char *path, mst_table **table);

const mst_table_info *mst_table_describe(const mst_table *table);
/* Like mst_forest_write, but the formats are tsv (the default), csv and json. */
mst_status mst_table_write(const mst_table *table, const char *path,
                           const mst_write_options *options);
void mst_table_free(mst_table *table);

/* The memory space of the caller's arrays. NULL selects the host. */
typedef struct {
    size_t size;
    bool on_gpu; /* as in mst_arrays. The graph must then be on the GPU too. */
    void *stream;
} mst_location;

/* The same queries with the caller's arrays in place of a table. For arrays on the GPU, no array
 * passes through the host. After a failure, the contents of an output are unspecified. */

/* `ids` and `labels` have an item for each vertex, by ascending id. */
mst_status mst_graph_fill_ids(const mst_graph *graph, uint64_t *ids, const mst_location *location);
/* `cluster_count` is on the host, and may be NULL. */
mst_status mst_forest_fill_labels(const mst_forest *forest, const mst_cluster_options *options,
                                  uint32_t *labels, uint64_t *cluster_count,
                                  const mst_location *location);
/* `merges` has one row fewer than the graph has vertices. `disconnected_height` is on the host, and
 * may be NULL. */
mst_status mst_forest_fill_linkage(mst_forest *forest, mst_merge *merges,
                                   double *disconnected_height, const mst_location *location);
/* `pairs` and `results` have `count` items each, and are both at `location`. */
mst_status mst_forest_fill_bottlenecks(mst_forest *forest, const mst_pair *pairs, size_t count,
                                       mst_bottleneck *results, const mst_location *location);

MST_END_DECLARATIONS
#endif
