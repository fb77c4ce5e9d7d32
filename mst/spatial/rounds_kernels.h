/* The kernels of a round that follow the search. Each has an item for each point. */
#pragma once

#include "core/device/primitives.h"
#include "graph/build/pack.h"
#include "graph/union_find.h"
#include "mst/spatial/search.h"

typedef struct {
    msti_round round;
    uint32_t *parents;   /* the union-find */
    uint64_t *min_pairs; /* for each component, the endpoints' ids of its lightest edge */
    /* Every point but 0 stops being a root once, and stores the edge at its index less 1. */
    uint64_t *edge_pairs;
    double *edge_weights; /* lengths, until the last round has ended */
} msti_round_state;

typedef msti_round_state msti_init_components_args;
typedef msti_round_state msti_break_weight_ties_args;
typedef msti_round_state msti_merge_components_args;
typedef msti_round_state msti_relabel_points_args;
typedef msti_round_state msti_count_components_args;
typedef msti_round_state msti_convert_lengths_args;

MSTI_HD void msti_reset_min_edge(const msti_round_state *state, size_t component) {
    state->round.min_lengths[component] = MSTI_INFINITE_LENGTH_BITS;
    state->min_pairs[component] = UINT64_MAX;
}

MSTI_HD void msti_init_components_item(const msti_round_state *state, size_t point) {
    state->round.components[point] = state->parents[point] = (uint32_t)point;
    msti_reset_min_edge(state, point);
}
MSTI_DEFINE_FOR_EACH(msti_init_components)

/* Returns true if the candidate of `point` has the smallest weight in its component. */
MSTI_HD bool msti_has_min_weight(const msti_round *round, size_t point) {
    if (round->targets[point] == MSTI_NO_POINT) return false;
    uint64_t min_bits = round->min_lengths[round->components[point]];
    if (min_bits == MSTI_INFINITE_LENGTH_BITS) return false;
    return msti_has_equal_weight(&round->metric, msti_bits_to_double(min_bits),
                                 round->lengths[point]);
}

MSTI_HD uint64_t msti_get_candidate_pair(const msti_round *round, size_t point) {
    uint32_t id = msti_get_point_id(round->ids, (uint32_t)point);
    uint32_t target_id = msti_get_point_id(round->ids, round->targets[point]);
    return msti_pack_pair(MSTI_MIN(id, target_id), MSTI_MAX(id, target_id));
}

MSTI_HD void msti_break_weight_ties_item(const msti_round_state *state, size_t point) {
    if (!msti_has_min_weight(&state->round, point)) return;
    uint64_t pair = msti_get_candidate_pair(&state->round, point);
    uint64_t *min_pair = &state->min_pairs[state->round.components[point]];
    if (pair < msti_atomic_load_cached_u64(min_pair)) msti_atomic_min_u64(min_pair, pair);
}
MSTI_DEFINE_FOR_EACH(msti_break_weight_ties)

/* The selected edges form a forest, so a union fails only for the second copy of an edge that both
 * its components selected. */
MSTI_HD void msti_merge_components_item(const msti_round_state *state, size_t point) {
    const msti_round *round = &state->round;
    if (!msti_has_min_weight(round, point)) return;
    uint64_t pair = msti_get_candidate_pair(round, point);
    uint32_t u = round->components[point];
    if (pair != state->min_pairs[u]) return;
    uint32_t v = round->components[round->targets[point]];
    uint32_t child = 0;
    do {
        u = msti_find_root(state->parents, u);
        v = msti_find_root(state->parents, v);
        if (u == v) return;
        child = MSTI_MAX(u, v);
    } while (msti_atomic_cas_u32(&state->parents[child], child, MSTI_MIN(u, v)) != child);
    state->edge_pairs[child - 1] = pair;
    state->edge_weights[child - 1] = round->lengths[point];
}
MSTI_DEFINE_FOR_EACH(msti_merge_components)

MSTI_HD void msti_relabel_points_item(const msti_round_state *state, size_t point) {
    uint32_t root = msti_find_root(state->parents, state->round.components[point]);
    state->round.components[point] = root;
    if (root == point) msti_reset_min_edge(state, point);
}
MSTI_DEFINE_FOR_EACH(msti_relabel_points)

MSTI_HD void msti_count_components_item(const msti_round_state *state, size_t point,
                                        uint64_t *count) {
    *count += state->round.components[point] == point;
}
MSTI_DEFINE_REDUCE(msti_count_components, 1)

typedef struct {
    const uint32_t *components;
    uint32_t point_count;
    uint32_t *sample;
} msti_sample_components_args;

MSTI_HD void msti_sample_components_item(const msti_sample_components_args *args, size_t i) {
    args->sample[i] = args->components[msti_hash_u64(i) % args->point_count];
}
MSTI_DEFINE_FOR_EACH(msti_sample_components)

/* Has an item for each edge. */
MSTI_HD void msti_convert_lengths_item(const msti_round_state *state, size_t edge,
                                       uint64_t *infinite_count) {
    double weight = msti_compute_weight(&state->round.metric, state->edge_weights[edge]);
    state->edge_weights[edge] = weight;
    *infinite_count += weight == INFINITY;
}
MSTI_DEFINE_REDUCE(msti_convert_lengths, 1)
