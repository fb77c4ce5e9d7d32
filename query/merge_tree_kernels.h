/* The kernels that build a merge tree. During a round, a node's parent is first the neighbor at its
 * merge edge, and then the node of the next level that contains it. */
#pragma once

#include "core/device/primitives.h"
#include "query/merge_tree.h"
#include "query/prefetch.h"

typedef struct {
    msti_vertex_index index;
    msti_merge_node *nodes;
    msti_ranked_edge *first_edges; /* of the next level's nodes */
    uint32_t begin;                /* the level's nodes are [begin, end) */
    uint32_t end;
    /* Level 0 has null `edges`, and reads the graph at the ascending `edge_indices`. */
    uint32_t *edge_indices;
    uint32_t *ranks;
    msti_ranked_edge *edges;
    size_t edge_count;
    msti_ranked_edge *next_edges;
} msti_contraction_round;

MSTI_HD msti_ranked_edge msti_get_ranked_edge(const msti_contraction_round *round, size_t i) {
    if (round->edges) return round->edges[i];
    const msti_vertex_index *index = &round->index;
    uint32_t edge_index = round->edge_indices[i];
    msti_ranked_edge edge = {msti_get_row_vertex(index, index->graph.sources[edge_index]),
                             msti_get_row_vertex(index, index->graph.targets[edge_index]),
                             round->ranks[i]};
    return edge;
}

/* Prefetches the nodes of an edge that follows edge `i`. */
MSTI_HD void msti_prefetch_endpoints(const msti_contraction_round *round, size_t i) {
    msti_ranked_edge edge =
        msti_get_ranked_edge(round, msti_get_prefetch_index(i, round->edge_count));
    msti_prefetch(&round->nodes[edge.u]);
    msti_prefetch(&round->nodes[edge.v]);
}

typedef struct {
    const uint32_t *sorted_edge_indices;
    uint32_t *edge_indices;
    uint32_t *ranks;
} msti_rank_edges_args;

MSTI_HD void msti_rank_edges_item(const msti_rank_edges_args *args, size_t rank) {
    args->edge_indices[rank] = args->sorted_edge_indices[rank];
    args->ranks[rank] = (uint32_t)rank;
}
MSTI_DEFINE_FOR_EACH(msti_rank_edges)

/* The test keeps the edges of a high-degree node from serializing on it. */
MSTI_HD void msti_update_merge_edge(msti_merge_node *node, msti_merge_node candidate) {
    if (candidate < msti_atomic_load_cached_u64(node)) msti_atomic_min_u64(node, candidate);
}

typedef msti_contraction_round msti_find_merge_edges_args;

MSTI_HD void msti_find_merge_edges_item(const msti_contraction_round *round, size_t i) {
    msti_prefetch_endpoints(round, i);
    msti_ranked_edge edge = msti_get_ranked_edge(round, i);
    msti_update_merge_edge(&round->nodes[edge.u], msti_make_merge_node(2 * edge.rank, edge.v));
    msti_update_merge_edge(&round->nodes[edge.v], msti_make_merge_node(2 * edge.rank + 1, edge.u));
}
MSTI_DEFINE_FOR_EACH(msti_find_merge_edges)

/* Prefetches the parent of a node that follows node `i` of the `count` in `level`. */
MSTI_HD void msti_prefetch_parent(const msti_merge_node *nodes, const msti_merge_node *level,
                                  size_t i, size_t count) {
#ifndef __CUDA_ARCH__
    msti_merge_node node = msti_atomic_load_cached_u64(&level[msti_get_prefetch_index(i, count)]);
    msti_prefetch(&nodes[node == MSTI_ROOT_NODE ? 0 : msti_get_parent(node)]);
#endif
}

/* Each component has one pair of nodes with the same merge edge. This selects the first of each
 * pair, and makes both point to a new node. */
typedef msti_contraction_round msti_create_parents_args;

MSTI_HD bool msti_create_parents_predicate(const msti_contraction_round *round, size_t i,
                                           uint64_t *sums) {
    msti_merge_node node = msti_atomic_load_cached_u64(&round->nodes[round->begin + i]);
    uint32_t half_edge = msti_get_half_edge(node);
    size_t neighbor = half_edge % 2 ? round->begin + i : msti_get_parent(node);
    uint32_t neighbor_half_edge =
        msti_get_half_edge(msti_atomic_load_cached_u64(&round->nodes[neighbor]));
    return (neighbor_half_edge ^ half_edge) == 1;
}

MSTI_HD void msti_create_parents_item(const msti_contraction_round *round, size_t i,
                                      bool is_selected, size_t output_index) {
    msti_prefetch_parent(round->nodes, round->nodes + round->begin, i, round->end - round->begin);
    if (!is_selected) return;
    uint32_t u = round->begin + (uint32_t)i;
    uint32_t half_edge = msti_get_half_edge(round->nodes[u]);
    msti_ranked_edge edge = {u, msti_get_parent(round->nodes[u]), half_edge / 2};
    uint32_t parent = round->end + (uint32_t)output_index;
    msti_atomic_store_u64(&round->nodes[edge.u], msti_make_merge_node(half_edge, parent));
    msti_atomic_store_u64(&round->nodes[edge.v], msti_make_merge_node(half_edge + 1, parent));
    round->first_edges[output_index] = edge;
    round->nodes[parent] = MSTI_ROOT_NODE;
}
MSTI_DEFINE_SELECT(msti_create_parents, 1)

/* One pass of pointer jumping, which counts the nodes that have not reached the next level. The
 * limit on jumps keeps a long path from serializing it. */
enum { MSTI_MAX_JUMP_COUNT = 8 };
typedef msti_contraction_round msti_jump_to_parents_args;

MSTI_HD void msti_jump_to_parents_item(const msti_contraction_round *round, size_t i,
                                       uint64_t *sums) {
    msti_prefetch_parent(round->nodes, round->nodes + round->begin, i, round->end - round->begin);
    msti_merge_node *address = &round->nodes[round->begin + i];
    msti_merge_node node = msti_atomic_load_cached_u64(address);
    uint32_t parent = msti_get_parent(node);
    if (parent >= round->end) return;
    for (int jump = 0; jump < MSTI_MAX_JUMP_COUNT && parent < round->end; jump++)
        parent = msti_get_parent(msti_atomic_load_cached_u64(&round->nodes[parent]));
    msti_atomic_store_u64(address, msti_make_merge_node(msti_get_half_edge(node), parent));
    sums[0] += parent < round->end;
}
MSTI_DEFINE_REDUCE(msti_jump_to_parents, 1)

/* Selects the edges between different components, for the next level. */
typedef msti_contraction_round msti_contract_level_args;

MSTI_HD bool msti_contract_level_predicate(const msti_contraction_round *round, size_t i,
                                           uint64_t *sums) {
    msti_ranked_edge edge = msti_get_ranked_edge(round, i);
    return msti_get_parent(round->nodes[edge.u]) != msti_get_parent(round->nodes[edge.v]);
}

MSTI_HD void msti_contract_level_item(const msti_contraction_round *round, size_t i,
                                      bool is_selected, size_t output_index) {
    msti_prefetch_endpoints(round, i);
    if (!is_selected) return;
    msti_ranked_edge edge = msti_get_ranked_edge(round, i);
    edge.u = msti_get_parent(round->nodes[edge.u]);
    edge.v = msti_get_parent(round->nodes[edge.v]);
    round->next_edges[output_index] = edge;
}
MSTI_DEFINE_SELECT(msti_contract_level, 1)

/* Moves each node of a level up to its first ancestor with a later merge edge. */
typedef struct {
    const msti_merge_node *nodes;
    msti_merge_node *level;
    size_t level_size;
} msti_climb_hierarchy_args;

MSTI_HD void msti_climb_hierarchy_item(const msti_climb_hierarchy_args *args, size_t i) {
    msti_prefetch_parent(args->nodes, args->level, i, args->level_size);
    msti_merge_node node = args->level[i];
    if (node == MSTI_ROOT_NODE) return;
    uint32_t parent = msti_get_parent(node);
    while (args->nodes[parent] < node)
        parent = msti_get_parent(args->nodes[parent]);
    msti_atomic_store_u64(&args->level[i], msti_make_merge_node(msti_get_half_edge(node), parent));
}
MSTI_DEFINE_FOR_EACH(msti_climb_hierarchy)
