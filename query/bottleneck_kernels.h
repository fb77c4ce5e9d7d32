#pragma once

#include "core/device/primitives.h"
#include "query/merge_tree.h"

typedef struct {
    msti_vertex_index index;
    const msti_merge_node *nodes;
    const uint32_t *edge_indices;
    const mst_pair *pairs;
    mst_bottleneck *results;
    uint64_t *first_invalid; /* the smallest id index (2 * pair index, plus 1 for v) of a bad id */
} msti_query_pairs_args;

/* Returns the node whose merge edge first connected `u` and `v`, or MSTI_ROOT_NODE if none did.
 * Merge edges increase towards a root, so the side with the earlier one ascends until they meet. */
MSTI_HD msti_merge_node msti_find_connecting_node(const msti_merge_node *nodes, uint32_t u,
                                                  uint32_t v) {
    msti_merge_node earlier = MSTI_ROOT_NODE;
    while (u != v) {
        earlier = MSTI_MIN(nodes[u], nodes[v]);
        if (earlier == MSTI_ROOT_NODE) break;
        u = nodes[u] == earlier ? v : u;
        v = msti_get_parent(earlier);
    }
    return earlier;
}

MSTI_HD void msti_query_pairs_item(const msti_query_pairs_args *args, size_t i) {
    mst_pair pair = args->pairs[i];
    uint32_t u = msti_resolve_id(&args->index, pair.u, 2 * i, args->first_invalid);
    uint32_t v = msti_resolve_id(&args->index, pair.v, 2 * i + 1, args->first_invalid);
    msti_merge_node node = u == MSTI_NO_VERTEX || v == MSTI_NO_VERTEX
                               ? MSTI_ROOT_NODE
                               : msti_find_connecting_node(args->nodes, u, v);
    mst_bottleneck *result = &args->results[i];
    memset(result, 0, sizeof *result);
    result->pair = pair;
    result->has_edge = node != MSTI_ROOT_NODE;
    result->connected = result->has_edge || pair.u == pair.v;
    if (result->has_edge)
        result->edge =
            msti_decode_edge(&args->index.graph, args->edge_indices[msti_get_half_edge(node) / 2]);
}
MSTI_DEFINE_FOR_EACH(msti_query_pairs)
