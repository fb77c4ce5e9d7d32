/* The kernels of path.h. */
#pragma once

#include "core/device/primitives.h"
#include "query/path_cover.h"

/* The CSR rows of the two vertex ids of a query. */
typedef struct {
    msti_ranked_edge path;  /* for path_cover.h; u = v if either has no row */
    uint64_t first_invalid; /* as for msti_resolve_id */
} msti_path_endpoints;

typedef struct {
    msti_vertex_index index;
    mst_pair pair;
    msti_path_endpoints *endpoints;
} msti_resolve_endpoints_args;

MSTI_HD void msti_resolve_endpoints_item(const msti_resolve_endpoints_args *args, size_t i) {
    uint64_t *first_invalid = &args->endpoints->first_invalid;
    uint32_t u = msti_resolve_id(&args->index, args->pair.u, 0, first_invalid);
    uint32_t v = msti_resolve_id(&args->index, args->pair.v, 1, first_invalid);
    bool has_rows = u != MSTI_NO_VERTEX && v != MSTI_NO_VERTEX;
    msti_ranked_edge path = {has_rows ? u : 0, has_rows ? v : 0, 0};
    args->endpoints->path = path;
}
MSTI_DEFINE_FOR_EACH(msti_resolve_endpoints)

/* Selects the forest edges that msti_cover_forest_edges found on the path. */
typedef struct {
    const uint32_t *edge_indices;
    const uint32_t *min_ranks;
    uint32_t *covered_edges;
} msti_list_covered_edges_args;

MSTI_HD bool msti_list_covered_edges_predicate(const msti_list_covered_edges_args *args, size_t i,
                                               uint64_t *sums) {
    return args->min_ranks[args->edge_indices[i]] != MSTI_UNCOVERED;
}

MSTI_HD void msti_list_covered_edges_item(const msti_list_covered_edges_args *args, size_t i,
                                          bool is_selected, size_t output_index) {
    if (is_selected) args->covered_edges[output_index] = args->edge_indices[i];
}
MSTI_DEFINE_SELECT(msti_list_covered_edges, 1)
