/* Statistics, paths and replacement edges. The tables and locations are those of query.h. */
#ifndef MSTOOL_ANALYTICS_H
#define MSTOOL_ANALYTICS_H

#include "query.h"

MST_BEGIN_DECLARATIONS

typedef enum {
    MST_QUANTILE_MIN,
    MST_QUANTILE_25,
    MST_QUANTILE_MEDIAN,
    MST_QUANTILE_75,
    MST_QUANTILE_90,
    MST_QUANTILE_99,
    MST_QUANTILE_MAX,
    MST_QUANTILE_COUNT
} mst_quantile;

/* The quantile at p percent is the smallest value that is >= at least p percent of all values, as
 * with NumPy's method "inverted_cdf". It is therefore one of the values. If `count` is 0, so are
 * the other members. */
typedef struct {
    uint64_t count;
    double mean;
    mst_weight quantiles[MST_QUANTILE_COUNT]; /* weights in the graph's type; else integers */
} mst_distribution;

/* A degree is the number of distinct neighbors. For points, which do not store the edges of their
 * complete graph, `graph_degrees` and `graph_weights` are empty. */
typedef struct {
    size_t size; /* set by the caller */
    mst_distribution graph_degrees;
    mst_distribution forest_degrees;
    mst_distribution component_sizes; /* of the forest, in vertices */
    mst_distribution graph_weights;
    mst_distribution forest_weights;
    uint64_t isolated_vertices;
    uint64_t forest_leaves; /* the number of vertices with one forest edge */
    double query_ms;
} mst_statistics;

/* Fills `statistics`, which is on the host. A graph that was solved in batches is rejected. */
mst_status mst_forest_statistics(const mst_forest *forest, mst_statistics *statistics);

/* The forest path between two ids, with a row for each edge, in order from pair.u to pair.v. In
 * each of mst_table_info.path_edges, `u` is the endpoint that comes first. The table is empty if
 * there is no path, and from a vertex to itself. */
mst_status mst_forest_path(const mst_forest *forest, mst_pair pair, mst_table **table);

/* A forest edge, and the first other edge in the edge order that reconnects its two sides. */
struct mst_replacement {
    mst_edge edge;
    mst_edge replacement; /* zeros for a bridge */
    /* The replacement's weight minus the edge's, rounded once; 0 if they are equal, and for a
     * bridge. In a maximum forest it is not positive. A written table has every digit of an
     * integer. */
    double increase;
    bool is_bridge;
};

typedef struct {
    size_t size;
    /* Omits the bridges, and keeps at most `top_count` edges: those with the largest absolute
     * increase, in descending order. Of equal ones, the last in the edge order comes first. */
    bool has_top;
    uint64_t top_count;
} mst_replacement_options;

/* The replacement of each forest edge, in the edge order. This needs every edge of the graph, so it
 * rejects points, and a graph that was solved in batches. It also rejects a Steiner tree. */
mst_status mst_forest_replacements(mst_forest *forest, const mst_replacement_options *options,
                                   mst_table **table);
/* `replacements` has an item for each forest edge or, with `has_top`, `top_count` items if that is
 * fewer. With `has_top`, the items beyond the number of non-bridges are zeros.
 * `bridge_count` is on the host, and may be NULL. */
mst_status mst_forest_fill_replacements(mst_forest *forest, const mst_replacement_options *options,
                                        mst_replacement *replacements, uint64_t *bridge_count,
                                        const mst_location *location);

MST_END_DECLARATIONS
#endif
