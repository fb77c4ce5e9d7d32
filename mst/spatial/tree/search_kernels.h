/* The kernels of the tree search that need no traversal. */
#pragma once

#include "core/device/primitives.h"
#include "mst/spatial/tree/state.h"

/* Returns the previous value. */
MSTI_HD uint32_t msti_atomic_or_u32(uint32_t *address, uint32_t bits) {
#ifdef __CUDA_ARCH__
    return atomicOr(address, bits);
#else
    return __atomic_fetch_or(address, bits, __ATOMIC_RELAXED);
#endif
}

typedef msti_tree_state msti_refresh_candidates_args;
typedef msti_tree_state msti_find_queries_args;

/* Makes the lightest listed edge to another component the candidate of `point`, and returns its
 * length. */
MSTI_HD double msti_scan_neighbors(const msti_tree_state *state, size_t point, uint32_t component) {
    const msti_round *round = &state->round;
    size_t first = msti_get_slot_index(point, round->point_count, 0, state->list_length);
    size_t stride = msti_get_slot_index(0, round->point_count, 1, state->list_length);
    uint32_t slots = 0;
    for (uint32_t slot = 0; slot < state->list_length; slot++)
        slots |= (uint32_t)(round->components[state->neighbors[first + slot * stride]] != component)
                 << slot;
    msti_candidate candidate = {MSTI_INFINITE_LENGTH_BITS, MSTI_NO_POINT, MSTI_NO_POINT};
    uint64_t core_bits = msti_apply_core(state, 0, point);
    for (; slots; slots &= slots - 1) {
        size_t index = first + msti_count_trailing_zeros(slots) * stride;
        uint64_t bits = msti_double_to_bits(state->neighbor_lengths[index]);
        /* With core lengths, the end would be too unpredictable to repay the test. */
        if (!state->cores && bits >= msti_get_tie_limit_bits(&round->metric, candidate.length_bits))
            break;
        uint32_t neighbor = state->neighbors[index];
        msti_update_candidate(state, &candidate,
                              msti_apply_core(state, MSTI_MAX(bits, core_bits), neighbor),
                              neighbor);
    }
    double length = msti_bits_to_double(candidate.length_bits);
    round->targets[point] = candidate.target;
    round->lengths[point] = length;
    state->is_exact[point] = msti_get_tie_limit(&round->metric, length) < state->bounds[point];
    return length;
}

MSTI_HD void msti_refresh_candidates_item(const msti_tree_state *state, size_t point) {
    const msti_round *round = &state->round;
    bool is_first_round = round->component_count == round->point_count;
    uint32_t target = is_first_round ? (uint32_t)point : round->targets[point];
    if (target == MSTI_NO_POINT) return;
    uint32_t component = round->components[point];
    bool is_skipped = component == round->largest_component;
    if (is_skipped && !is_first_round) return;
    double length = round->components[target] == component
                        ? msti_scan_neighbors(state, point, component)
                        : round->lengths[point];
    if (!is_skipped) msti_update_min_length(round, component, length);
}
MSTI_DEFINE_FOR_EACH_SPECIALIZED(msti_refresh_candidates, args.cores == nullptr)

/* query_masks and the counter start with zeros. */
MSTI_HD void msti_find_queries_item(const msti_tree_state *state, size_t point) {
    const msti_round *round = &state->round;
    uint32_t component = round->components[point];
    double limit =
        msti_get_tie_limit(&round->metric, msti_bits_to_double(round->min_lengths[component]));
    bool must_search = (component != round->largest_component) & (state->bounds[point] < limit) &
                       !state->is_exact[point];
    if (!must_search) return;
    uint32_t leaf = state->tree.leaves[point];
    uint32_t lane_bit = 1U << (point - state->tree.begins[leaf]);
    if (msti_atomic_or_u32(&state->query_masks[leaf], lane_bit) == 0)
        state->queries[msti_atomic_add_u64(state->counter, 1)] = leaf;
}
MSTI_DEFINE_FOR_EACH(msti_find_queries)

/* These two compute one level from the level below, or from the points. */
typedef struct {
    msti_tree_state state;
    uint32_t first_node;
} msti_label_nodes_args;
typedef msti_label_nodes_args msti_find_min_cores_args;

MSTI_HD void msti_label_nodes_item(const msti_label_nodes_args *args, size_t i) {
    size_t node = args->first_node + i;
    const msti_tree_state *state = &args->state;
    const uint32_t *labels =
        node < state->tree.leaf_count ? state->round.components : state->labels;
    uint32_t begin = state->tree.begins[node];
    uint32_t label = labels[begin];
    /* A node that was within one component still is. */
    uint32_t end =
        state->labels[node] == MSTI_MIXED_COMPONENTS ? state->tree.begins[node + 1] : begin;
    uint32_t difference = 0;
    for (uint32_t child = begin; child < end; child++)
        difference |= labels[child] ^ label;
    state->labels[node] = difference ? MSTI_MIXED_COMPONENTS : label;
}
MSTI_DEFINE_FOR_EACH(msti_label_nodes)

MSTI_HD void msti_find_min_cores_item(const msti_find_min_cores_args *args, size_t i) {
    const msti_tree_state *state = &args->state;
    size_t node = args->first_node + i;
    const double *cores = node < state->tree.leaf_count ? state->cores : state->min_cores;
    double min_core = INFINITY;
    for (uint32_t child = state->tree.begins[node]; child < state->tree.begins[node + 1]; child++)
        min_core = MSTI_MIN(min_core, cores[child]);
    state->min_cores[node] = min_core;
}
MSTI_DEFINE_FOR_EACH(msti_find_min_cores)
