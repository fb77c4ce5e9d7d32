/* The kernels that turn a dendrogram into a condensed tree. */
#pragma once

#include <float.h>

#include "query/bins.h"
#include "query/condensed_tree.h"
#include "query/linkage.h"
#include "query/prefetch.h"

/* One pass of pointer jumping, which counts the items that do not yet point to a root. A root
 * points to itself. The limit on jumps keeps a long path from serializing the pass. */
typedef struct {
    uint32_t *pointers;
} msti_jump_to_roots_args;

MSTI_HD void msti_jump_to_roots_item(const msti_jump_to_roots_args *args, size_t i,
                                     uint64_t *sums) {
    enum { MAX_JUMP_COUNT = 16 };
    uint32_t ancestor = msti_atomic_load_cached_u32(&args->pointers[i]);
    uint32_t previous = (uint32_t)i;
    int jump_count = 0;
    for (; jump_count < MAX_JUMP_COUNT && ancestor != previous; jump_count++) {
        previous = ancestor;
        ancestor = msti_atomic_load_cached_u32(&args->pointers[ancestor]);
    }
    if (jump_count > 1) msti_atomic_store_u32(&args->pointers[i], ancestor);
    sums[0] += ancestor != previous;
}
MSTI_DEFINE_REDUCE(msti_jump_to_roots, 1)

typedef struct {
    msti_condensed_tree tree;
    uint32_t min_size;

    /* By node of the dendrogram. */
    msti_dendrogram_node *nodes;
    double *heights;
    uint32_t
        *event_nodes; /* pointers toward the highest node of the lowest event that contains it */

    /* By event. */
    uint32_t *child_counts; /* at most 2 */
    uint32_t *top_events;   /* pointers toward the highest event of its cluster */

    uint64_t *stabilities; /* by cluster, in fixed point */
} msti_condensation;

/* Fills the heights, and counts the negative ones. */
typedef struct {
    msti_csr graph;
    const uint32_t *edge_indices;
    uint32_t edge_count;
    double *heights;
} msti_gather_heights_args;

MSTI_HD void msti_gather_heights_item(const msti_gather_heights_args *args, size_t node,
                                      uint64_t *sums) {
    size_t later_node = msti_get_prefetch_index(node, args->edge_count + 1);
    double height = __builtin_huge_val();
    if (node > 0) {
        msti_prefetch_word(args->graph.keys, msti_get_key_width(args->graph.encoding),
                           args->edge_indices[args->edge_count - later_node]);
        height = msti_get_height(&args->graph, args->edge_indices[args->edge_count - node]);
    }
    args->heights[node] = height;
    sums[0] += height < 0;
}
MSTI_DEFINE_REDUCE(msti_gather_heights, 1)

/* A node belongs to the event of its parent if it is small, or has the same height. */
typedef msti_condensation msti_link_nodes_args;

MSTI_HD void msti_link_nodes_item(const msti_condensation *state, size_t i) {
    msti_dendrogram_node node = state->nodes[i];
    bool is_absorbed =
        (node.size < state->min_size) | (state->heights[i] == state->heights[node.parent]);
    state->event_nodes[i] = is_absorbed ? node.parent : (uint32_t)i;
}
MSTI_DEFINE_FOR_EACH(msti_link_nodes)

/* Each event's parent is a node until msti_link_events. */
typedef msti_condensation msti_list_events_args;

MSTI_HD bool msti_list_events_predicate(const msti_condensation *state, size_t i, uint64_t *sums) {
    return state->event_nodes[i] == i;
}

MSTI_HD void msti_list_events_item(const msti_condensation *state, size_t i, bool is_selected,
                                   size_t output_index) {
    if (!is_selected) return;
    double height = state->heights[i];
    msti_event event = {height > 0 ? MSTI_MIN(1 / height, DBL_MAX) : __builtin_huge_val(),
                        state->nodes[i].parent, state->nodes[i].size};
    state->tree.events[output_index] = event;
    state->tree.node_events[i] = (uint32_t)output_index;
}
MSTI_DEFINE_SELECT(msti_list_events, 1)

/* Copies to each item of `labels` the label of its root. */
typedef struct {
    const uint32_t *roots;
    uint32_t *labels;
} msti_inherit_labels_args;

MSTI_HD void msti_inherit_labels_item(const msti_inherit_labels_args *args, size_t i) {
    if (args->roots[i] != i) args->labels[i] = args->labels[args->roots[i]];
}
MSTI_DEFINE_FOR_EACH(msti_inherit_labels)

typedef msti_condensation msti_link_events_args;

MSTI_HD void msti_link_events_item(const msti_condensation *state, size_t i) {
    if (i == 0) return;
    uint32_t parent = state->tree.node_events[state->tree.events[i].parent];
    state->tree.events[i].parent = parent;
    uint32_t *child_count = &state->child_counts[parent];
    if (msti_atomic_cas_u32(child_count, 0, 1) == 1) msti_atomic_store_u32(child_count, 2);
}
MSTI_DEFINE_FOR_EACH(msti_link_events)

/* Each cluster's parent is an event until msti_finish_clusters. */
typedef msti_condensation msti_list_clusters_args;

MSTI_HD bool msti_list_clusters_predicate(const msti_condensation *state, size_t i,
                                          uint64_t *sums) {
    return i == 0 || state->child_counts[state->tree.events[i].parent] > 1;
}

MSTI_HD void msti_list_clusters_item(const msti_condensation *state, size_t i, bool is_selected,
                                     size_t output_index) {
    msti_event event = state->tree.events[i];
    state->top_events[i] = is_selected ? (uint32_t)i : event.parent;
    if (!is_selected) return;
    msti_cluster cluster = {0, event.parent, event.size};
    state->tree.clusters[output_index] = cluster;
    state->tree.births[output_index] = state->tree.events[event.parent].density;
    state->tree.event_clusters[i] = (uint32_t)output_index;
}
MSTI_DEFINE_SELECT(msti_list_clusters, 1)

typedef msti_condensation msti_store_deaths_args;

MSTI_HD void msti_store_deaths_item(const msti_condensation *state, size_t i) {
    if (state->child_counts[i] != 1)
        state->tree.deaths[state->tree.event_clusters[i]] = state->tree.events[i].density;
}
MSTI_DEFINE_FOR_EACH(msti_store_deaths)

/* A stability is a sum of sizes times density intervals. It is summed in fixed point, so that the
 * order of the terms does not matter. Each cluster has its own scale, at which the sum is below
 * 2^63. */
typedef struct {
    double interval_unit; /* a power of two above half of the cluster's interval, or infinity */
    double size_factor;   /* a power of two */
} msti_stability_scale;

MSTI_HD msti_stability_scale msti_get_stability_scale(const msti_condensed_tree *tree,
                                                      uint32_t cluster) {
    double interval = MSTI_MAX(tree->deaths[cluster] - tree->births[cluster], DBL_MIN);
    msti_stability_scale scale = {
        msti_bits_to_double(msti_double_to_bits(interval) >> 52 << 52),
        (double)((int64_t)1 << (62 - msti_get_bit_length(tree->clusters[cluster].size)))};
    return scale;
}

typedef msti_condensation msti_sum_stabilities_args;

MSTI_HD void msti_sum_stabilities_item(const msti_condensation *state, size_t i, uint64_t *sums) {
    msti_event event = state->tree.events[i];
    uint32_t cluster = state->tree.event_clusters[i];
    size_t later = msti_get_prefetch_index(i, state->tree.event_count);
    msti_prefetch(&state->tree.events[state->tree.events[later].parent]);
    msti_prefetch(&state->stabilities[state->tree.event_clusters[later]]);
    msti_stability_scale scale = msti_get_stability_scale(&state->tree, cluster);
    if (scale.interval_unit > DBL_MAX) return;
    double interval = event.density - state->tree.events[event.parent].density;
    double term = interval / scale.interval_unit * event.size * scale.size_factor;
    msti_add_to_bin(state->stabilities, sums, cluster, (uint64_t)term);
}
MSTI_DEFINE_REDUCE(msti_sum_stabilities, MSTI_PRIVATE_BIN_COUNT)

typedef msti_condensation msti_finish_clusters_args;

MSTI_HD void msti_finish_clusters_item(const msti_condensation *state, size_t i) {
    msti_cluster *cluster = &state->tree.clusters[i];
    msti_stability_scale scale = msti_get_stability_scale(&state->tree, (uint32_t)i);
    cluster->stability =
        scale.interval_unit > DBL_MAX
            ? scale.interval_unit
            : (double)state->stabilities[i] / scale.size_factor * scale.interval_unit;
    cluster->parent = state->tree.event_clusters[cluster->parent];
}
MSTI_DEFINE_FOR_EACH(msti_finish_clusters)
