/* The rule that selects a cluster, and the kernels that apply it to the lowest clusters. */
#pragma once

#include <float.h>

#include "core/device/primitives.h"
#include "query/condensed_tree.h"

enum {
    /* How the height of a cluster's birth compares with `selection_epsilon`. */
    MSTI_BORN_BELOW_EPSILON = 1 << 0,
    MSTI_BORN_ABOVE_EPSILON = 1 << 1,
    MSTI_HAS_MERGED_CHILD = 1 << 2,
    /* The decision. A selected cluster is in the result unless an ancestor is selected too. */
    MSTI_IS_SELECTED = 1 << 3,
    MSTI_MERGES_INTO_PARENT = 1 << 4,
};

/* A cluster, with what its decided children have contributed. */
typedef struct {
    alignas(16) double stability; /* negative if only `selection_epsilon` can select it */
    /* The total stability of the best selection below it, as a compensated sum (Knuth's TwoSum).
     * That is exact unless its terms are over 2^53 apart, so the order of the children, which
     * depends on the vertex ids, does not round it differently. */
    double child_sum;
    double child_sum_error;
    uint32_t parent;
    uint32_t flags;
} msti_cluster_candidate;

typedef struct {
    alignas(16) double best_stability; /* of the cluster, or of the best selection below it */
    uint32_t flags;
} msti_cluster_decision;

MSTI_HD void msti_add_child(msti_cluster_candidate *parent, msti_cluster_decision child) {
    double sum = parent->child_sum + child.best_stability;
    double rounded_term = sum - parent->child_sum;
    parent->child_sum_error +=
        (parent->child_sum - (sum - rounded_term)) + (child.best_stability - rounded_term);
    parent->child_sum = sum;
    parent->flags |= child.flags & MSTI_MERGES_INTO_PARENT ? MSTI_HAS_MERGED_CHILD : 0;
}

/* All children of `candidate` must have been added. */
MSTI_HD msti_cluster_decision msti_decide_cluster(const msti_cluster_candidate *candidate) {
    /* The error of an infinite sum is NaN. */
    double child_total = candidate->child_sum > DBL_MAX
                             ? candidate->child_sum
                             : candidate->child_sum + candidate->child_sum_error;
    uint32_t flags = candidate->flags;
    bool is_stable = child_total <= candidate->stability;
    bool has_merged_child = flags & MSTI_HAS_MERGED_CHILD;
    bool merges = is_stable ? flags & MSTI_BORN_BELOW_EPSILON
                            : has_merged_child && !(flags & MSTI_BORN_ABOVE_EPSILON);
    msti_cluster_decision decision = {MSTI_MAX(child_total, candidate->stability),
                                      (is_stable || has_merged_child ? MSTI_IS_SELECTED : 0U) |
                                          (merges ? MSTI_MERGES_INTO_PARENT : 0U)};
    return decision;
}

#define MSTI_UNDECIDED UINT32_MAX

typedef struct {
    alignas(8) uint32_t begin;
    uint32_t end;
} msti_child_range;

typedef struct {
    msti_condensed_tree tree;
    mst_hdbscan_options options;

    /* The clusters but the root, sorted by parent. */
    uint32_t *parents;
    uint32_t *children;

    /* By cluster. */
    msti_child_range *child_ranges; /* in `children` */
    uint32_t *rounds;               /* in which it was decided, or MSTI_UNDECIDED */
    msti_cluster_decision *decisions;
    uint32_t *candidate_indices; /* of an undecided cluster */
    uint32_t *selected_ancestors;
    uint32_t round;

    /* The clusters that the rounds leave undecided. */
    msti_cluster_candidate *candidates;
    uint32_t *candidate_clusters;
    uint32_t *selected_candidates; /* the highest selected ancestor of each, or MST_NOISE */
} msti_cluster_selection;

typedef msti_cluster_selection msti_list_child_clusters_args;

MSTI_HD void msti_list_child_clusters_item(const msti_cluster_selection *state, size_t i) {
    state->parents[i] = state->tree.clusters[i + 1].parent;
    state->children[i] = (uint32_t)i + 1;
}
MSTI_DEFINE_FOR_EACH(msti_list_child_clusters)

typedef msti_cluster_selection msti_find_child_ranges_args;

MSTI_HD void msti_find_child_ranges_item(const msti_cluster_selection *state, size_t i) {
    uint32_t parent = state->parents[i];
    if (i == 0 || state->parents[i - 1] != parent) state->child_ranges[parent].begin = (uint32_t)i;
    if (i + 2 == state->tree.cluster_count || state->parents[i + 1] != parent)
        state->child_ranges[parent].end = (uint32_t)i + 1;
}
MSTI_DEFINE_FOR_EACH(msti_find_child_ranges)

MSTI_HD bool msti_was_decided(const msti_cluster_selection *state, uint32_t cluster) {
    return msti_atomic_load_cached_u32(&state->rounds[cluster]) < state->round;
}

/* Returns cluster `index`, with the children that earlier rounds have decided. */
MSTI_HD msti_cluster_candidate msti_load_candidate(const msti_cluster_selection *state,
                                                   size_t index) {
    const mst_hdbscan_options *options = &state->options;
    msti_cluster cluster = state->tree.clusters[index];
    msti_child_range range = state->child_ranges[index];
    msti_cluster_candidate candidate = {cluster.stability, 0, 0, cluster.parent, 0};
    /* scikit-learn's size of the root leaves out the vertices that are in none of its children. */
    uint64_t size = index == 0 ? 0 : cluster.size;
    for (uint32_t i = range.begin; i < range.end; i++) {
        uint32_t child = state->children[i];
        if (index == 0) size += state->tree.clusters[child].size;
        if (msti_was_decided(state, child)) msti_add_child(&candidate, state->decisions[child]);
    }
    if (options->selects_leaves)
        candidate.stability = index > 0 && range.begin == range.end ? 1 : -1;
    else if (options->max_cluster_size > 0 && size > options->max_cluster_size)
        candidate.stability = -1;
    if (options->selection_epsilon > 0) {
        double height = 1 / state->tree.births[index];
        if (height < options->selection_epsilon) candidate.flags |= MSTI_BORN_BELOW_EPSILON;
        if (height > options->selection_epsilon) candidate.flags |= MSTI_BORN_ABOVE_EPSILON;
    }
    return candidate;
}

/* One round decides the clusters whose children are all decided, but not the root. */
typedef msti_cluster_selection msti_decide_ready_clusters_args;

MSTI_HD void msti_decide_ready_clusters_item(const msti_cluster_selection *state, size_t i) {
    enum { MAX_CHILD_COUNT = 64 }; /* so that not every round scans a long list */
    if (i == 0 || msti_was_decided(state, (uint32_t)i)) return;
    msti_child_range range = state->child_ranges[i];
    if (range.end - range.begin > MAX_CHILD_COUNT) return;
    for (uint32_t k = range.begin; k < range.end; k++)
        if (!msti_was_decided(state, state->children[k])) return;
    msti_cluster_candidate candidate = msti_load_candidate(state, i);
    state->decisions[i] = msti_decide_cluster(&candidate);
    msti_atomic_store_u32(&state->rounds[i], state->round);
}
MSTI_DEFINE_FOR_EACH(msti_decide_ready_clusters)

typedef msti_cluster_selection msti_list_undecided_args;

MSTI_HD bool msti_list_undecided_predicate(const msti_cluster_selection *state, size_t i,
                                           uint64_t *sums) {
    return state->rounds[i] == MSTI_UNDECIDED;
}

MSTI_HD void msti_list_undecided_item(const msti_cluster_selection *state, size_t i,
                                      bool is_selected, size_t output_index) {
    state->candidate_indices[i] = (uint32_t)output_index;
    if (is_selected) state->candidate_clusters[output_index] = (uint32_t)i;
}
MSTI_DEFINE_SELECT(msti_list_undecided, 1)

/* The parent of an undecided cluster is undecided too, so the candidates form a tree. */
typedef msti_cluster_selection msti_store_candidates_args;

MSTI_HD void msti_store_candidates_item(const msti_cluster_selection *state, size_t i) {
    msti_cluster_candidate candidate = msti_load_candidate(state, state->candidate_clusters[i]);
    candidate.parent = state->candidate_indices[candidate.parent];
    state->candidates[i] = candidate;
}
MSTI_DEFINE_FOR_EACH(msti_store_candidates)

/* Each cluster ascends to its first candidate, by at most one step for each round. */
typedef msti_cluster_selection msti_find_selected_ancestors_args;

MSTI_HD void msti_find_selected_ancestors_item(const msti_cluster_selection *state, size_t i) {
    uint32_t highest = MST_NOISE;
    uint32_t cluster = (uint32_t)i;
    for (; state->rounds[cluster] != MSTI_UNDECIDED; cluster = state->tree.clusters[cluster].parent)
        highest = state->decisions[cluster].flags & MSTI_IS_SELECTED ? cluster : highest;
    uint32_t candidate = state->selected_candidates[state->candidate_indices[cluster]];
    state->selected_ancestors[i] =
        candidate == MST_NOISE ? highest : state->candidate_clusters[candidate];
}
MSTI_DEFINE_FOR_EACH(msti_find_selected_ancestors)
