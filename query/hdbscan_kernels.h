/* The kernels that label the vertices, once the clusters are selected. */
#pragma once

#include "core/device/primitives.h"
#include "query/condensed_tree.h"
#include "query/prefetch.h"

/* The result for the vertices whose lowest event is a given one. */
typedef struct {
    alignas(16) double probability;
    uint32_t cluster; /* of the tree; the tree's cluster count for noise */
} msti_membership;

typedef struct {
    msti_condensed_tree tree;
    const msti_merge_node *merge_nodes;
    uint32_t edge_count;
    /* If the root is selected, the vertices that leave it below this density are noise. Without a
     * threshold, those that leave it before its death are. */
    bool has_root_threshold;
    double root_threshold;

    uint32_t *selected_ancestors; /* by cluster; MST_NOISE if there is none */
    msti_membership *memberships; /* by event */
    /* By cluster, with one more item for noise. */
    uint32_t *first_vertices;
    uint32_t *cluster_labels;

    size_t vertex_count;
    uint32_t *vertex_events;
    uint32_t *labels; /* as in msti_membership, until msti_apply_cluster_labels */
    double *probabilities;
} msti_cluster_assignment;

typedef msti_cluster_assignment msti_assign_events_args;

MSTI_HD void msti_assign_events_item(const msti_cluster_assignment *state, size_t event) {
    const msti_condensed_tree *tree = &state->tree;
    uint32_t cluster = state->selected_ancestors[tree->event_clusters[event]];
    double density = tree->events[event].density;
    double death = tree->deaths[cluster == MST_NOISE ? 0 : cluster];
    double min_density = state->has_root_threshold ? state->root_threshold : death;
    bool is_noise = (cluster == MST_NOISE) | ((cluster == 0) & (density < min_density));
    msti_membership noise = {0, (uint32_t)tree->cluster_count};
    msti_membership member = {density >= death ? 1 : density / death, cluster};
    state->memberships[event] = is_noise ? noise : member;
}
MSTI_DEFINE_FOR_EACH(msti_assign_events)

/* The rank of an isolated vertex is beyond all edges, which selects node 0. */
typedef msti_cluster_assignment msti_find_vertex_events_args;

MSTI_HD void msti_find_vertex_events_item(const msti_cluster_assignment *state, size_t vertex) {
    uint32_t rank = msti_get_half_edge(state->merge_nodes[vertex]) / 2;
    state->vertex_events[vertex] =
        state->tree.node_events[state->edge_count - MSTI_MIN(rank, state->edge_count)];
}
MSTI_DEFINE_FOR_EACH(msti_find_vertex_events)

typedef msti_cluster_assignment msti_assign_vertices_args;

MSTI_HD void msti_assign_vertices_item(const msti_cluster_assignment *state, size_t vertex) {
    msti_prefetch(&state->memberships[state->vertex_events[msti_get_prefetch_index(
        vertex, state->vertex_count)]]);
    msti_membership membership = state->memberships[state->vertex_events[vertex]];
    uint32_t *first_vertex = &state->first_vertices[membership.cluster];
    state->labels[vertex] = membership.cluster;
    state->probabilities[vertex] = membership.probability;
    if (vertex < msti_atomic_load_cached_u32(first_vertex))
        msti_atomic_min_u32(first_vertex, (uint32_t)vertex);
}
MSTI_DEFINE_FOR_EACH(msti_assign_vertices)

typedef msti_cluster_assignment msti_number_clusters_args;

MSTI_HD bool msti_number_clusters_predicate(const msti_cluster_assignment *state, size_t vertex,
                                            uint64_t *sums) {
    uint32_t cluster = state->labels[vertex];
    return (cluster != state->tree.cluster_count) & (state->first_vertices[cluster] == vertex);
}

MSTI_HD void msti_number_clusters_item(const msti_cluster_assignment *state, size_t vertex,
                                       bool is_selected, size_t output_index) {
    if (is_selected) state->cluster_labels[state->labels[vertex]] = (uint32_t)output_index;
}
MSTI_DEFINE_SELECT(msti_number_clusters, 1)

typedef msti_cluster_assignment msti_apply_cluster_labels_args;

MSTI_HD void msti_apply_cluster_labels_item(const msti_cluster_assignment *state, size_t vertex) {
    state->labels[vertex] = state->cluster_labels[state->labels[vertex]];
}
MSTI_DEFINE_FOR_EACH(msti_apply_cluster_labels)
