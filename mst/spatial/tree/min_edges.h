/* The traversal that finds, for some points of one leaf, the lightest edge to another component. It
 * skips the subtrees in a query's own component, and the edges that are heavier than the lightest
 * one known for that component. */
#pragma once

#include "mst/spatial/tree/packet.h"

/* Lane arrays, for the queries in `mask`. The others have zeros. */
typedef struct {
    uint32_t mask;
    uint32_t shared_component; /* of all queries, or MSTI_MIXED_COMPONENTS */
    uint32_t components[MSTI_LANE_ITEMS];
    double bounds[MSTI_LANE_ITEMS]; /* before the traversal; at least the core length */
    /* The candidates. */
    double lengths[MSTI_LANE_ITEMS];
    uint32_t targets[MSTI_LANE_ITEMS];
    uint32_t target_ids[MSTI_LANE_ITEMS];
    /* The smallest distance to a leaf or a pruned node. */
    double min_box_lengths[MSTI_LANE_ITEMS];
} msti_queries;

MSTI_LANE_FUNCTION void msti_load_queries(const msti_tree_state *state, msti_packet *packet,
                                          uint32_t mask, msti_queries *queries) {
    const msti_round *round = &state->round;
    memset(queries, 0, sizeof *queries);
    queries->mask = mask;
    MSTI_FOR_EACH_LANE(query, mask) {
        uint32_t point = packet->leaf.begin + query;
        uint32_t own = MSTI_LANE_INDEX(query);
        uint32_t target = queries->targets[own] = round->targets[point];
        queries->target_ids[own] = target == MSTI_NO_POINT ? target : state->tree.ids[target];
        queries->lengths[own] = round->lengths[point];
        queries->components[own] = round->components[point];
        queries->bounds[own] = state->bounds[point];
        queries->min_box_lengths[own] = INFINITY;
        packet->limits[own] = msti_get_component_limit(round, queries->components[own]);
    }
    msti_update_limit_key(packet);
    uint32_t component = MSTI_READ_LANE(queries->components, msti_find_first_lane(mask));
    uint32_t others = 0;
    MSTI_FOR_ALL_LANES(lane) {
        others |= msti_select_lane(queries->components[MSTI_LANE_INDEX(lane)] != component, lane);
    }
    queries->shared_component = others & mask ? MSTI_MIXED_COMPONENTS : component;
}

/* Returns the mask of the 32 `labels` that differ from `component`. */
MSTI_LANE_FUNCTION uint32_t msti_select_other_labels(const uint32_t *labels, uint32_t component) {
    uint32_t mask = 0;
    MSTI_FOR_ALL_LANES(lane) {
        mask |= msti_select_lane(labels[lane] != component, lane);
    }
    return mask;
}

/* Returns the queries in `mask` whose item of `lengths` is heavier than their candidate. None is
 * shorter. */
MSTI_LANE_FUNCTION uint32_t msti_select_heavier(const msti_metric *metric,
                                                const msti_queries *queries, const double *lengths,
                                                uint32_t mask) {
    bool is_heavier[MSTI_LANE_ITEMS] = {};
    MSTI_FOR_EACH_LANE(query, mask) {
        uint32_t own = MSTI_LANE_INDEX(query);
        is_heavier[own] = !msti_has_equal_weight(metric, queries->lengths[own], lengths[own]);
    }
    uint32_t heavier = 0;
    MSTI_FOR_ALL_LANES(lane) {
        heavier |= msti_select_lane(is_heavier[MSTI_LANE_INDEX(lane)], lane);
    }
    return heavier;
}

/* Returns the mask of the queries for which `node` may have a better edge. Where weights tie, as
 * among duplicates, the node's smallest id decides. */
MSTI_LANE_FUNCTION uint32_t msti_select_queries(const msti_tree_state *state,
                                                const msti_packet *packet, msti_queries *queries,
                                                uint32_t node) {
    msti_vector min_core = msti_broadcast(state->cores ? state->min_cores[node] : 0);
    uint32_t label = state->labels[node];
    uint32_t min_id = state->tree.min_ids[node];
    uint32_t in_other_component = 0;
    uint32_t has_larger_id = 0;
    MSTI_FOR_ALL_LANES(lane) {
        in_other_component |=
            msti_select_lane(queries->components[MSTI_LANE_INDEX(lane)] != label, lane);
        has_larger_id |=
            msti_select_lane(queries->target_ids[MSTI_LANE_INDEX(lane)] > min_id, lane);
    }
    uint32_t within_limit = 0;
    uint32_t is_shorter = 0;
    double box_lengths[MSTI_LANE_ITEMS];
    MSTI_FOR_EACH_VECTOR(lane, packet->leaf.count) {
        size_t own = MSTI_LANE_INDEX(lane);
        msti_vector length = msti_max_vector(msti_measure_box(packet, node, lane), min_core);
        length = msti_max_vector(length, msti_load_vector(&queries->bounds[own]));
        within_limit |= msti_select_less(length, msti_load_vector(&packet->limits[own]), lane);
        is_shorter |= msti_select_less(length, msti_load_vector(&queries->lengths[own]), lane);
        msti_store_vector(&box_lengths[own], length);
    }
    uint32_t mask = in_other_component & within_limit & (is_shorter | has_larger_id);
    uint32_t ties = mask & ~is_shorter;
    if (ties) mask &= ~msti_select_heavier(&state->round.metric, queries, box_lengths, ties);
    if (mask && node >= state->tree.leaf_count) return mask;
    MSTI_FOR_EACH_VECTOR(lane, packet->leaf.count) {
        double *min_lengths = &queries->min_box_lengths[MSTI_LANE_INDEX(lane)];
        msti_store_vector(min_lengths,
                          msti_min_vector(msti_load_vector(min_lengths),
                                          msti_load_vector(&box_lengths[MSTI_LANE_INDEX(lane)])));
    }
    return mask;
}

/* Updates the candidates of the queries in `mask` with the points of the leaf `node`. */
MSTI_LANE_FUNCTION void msti_improve_candidates(const msti_tree_state *state, msti_packet *packet,
                                                msti_queries *queries, uint32_t node,
                                                uint32_t mask) {
    const msti_round *round = &state->round;
    msti_leaf leaf = msti_get_leaf(packet, node);
    uint32_t in_range_masks[MSTI_LANE_ITEMS];
    uint32_t updated_queries = 0;
    for (; mask; mask &= mask - 1) {
        uint32_t query = msti_find_first_lane(mask);
        uint32_t points = msti_select_near_points(packet, query, leaf, state->cores) &
                          msti_select_other_labels(&round->components[leaf.begin],
                                                   MSTI_READ_LANE(queries->components, query));
        msti_write_lane(in_range_masks, query, points);
        updated_queries |= (uint32_t)(points != 0) << query;
    }
    if (!updated_queries) return;
    MSTI_FOR_EACH_LANE(query, updated_queries) {
        uint32_t own = MSTI_LANE_INDEX(query);
        msti_candidate candidate = {msti_double_to_bits(queries->lengths[own]),
                                    queries->targets[own], queries->target_ids[own]};
        for (uint32_t points = in_range_masks[own]; points; points &= points - 1) {
            uint32_t index = msti_find_first_lane(points);
            uint64_t bits =
                msti_double_to_bits(msti_compute_point_length(packet, query, leaf, index));
            bits = msti_apply_core(state, bits, packet->leaf.begin + query);
            msti_update_candidate(state, &candidate,
                                  msti_apply_core(state, bits, leaf.begin + index),
                                  leaf.begin + index);
        }
        queries->lengths[own] = msti_bits_to_double(candidate.length_bits);
        queries->targets[own] = candidate.target;
        queries->target_ids[own] = candidate.target_id;
        msti_update_min_length(round, queries->components[own], queries->lengths[own]);
    }
    MSTI_FOR_EACH_LANE(query, queries->mask) {
        packet->limits[MSTI_LANE_INDEX(query)] =
            msti_get_component_limit(round, queries->components[MSTI_LANE_INDEX(query)]);
    }
    msti_update_limit_key(packet);
}

/* Every edge that is not the candidate is at least as heavy, or was beyond the limit. */
MSTI_LANE_FUNCTION void msti_store_candidates(const msti_tree_state *state,
                                              const msti_packet *packet,
                                              const msti_queries *queries, double min_pruned) {
    MSTI_FOR_EACH_LANE(query, queries->mask) {
        uint32_t point = packet->leaf.begin + query;
        uint32_t own = MSTI_LANE_INDEX(query);
        double length = queries->lengths[own];
        double bound = MSTI_MIN(min_pruned, queries->min_box_lengths[own]);
        bound = MSTI_MAX(MSTI_MAX(bound, packet->limits[own]), queries->bounds[own]);
        state->round.targets[point] = queries->targets[own];
        state->round.lengths[point] = length;
        state->is_exact[point] = queries->targets[own] != MSTI_NO_POINT &&
                                 msti_get_tie_limit(&state->round.metric, length) <= bound;
        state->bounds[point] = MSTI_MIN(bound, length);
    }
}

MSTI_LANE_FUNCTION void msti_find_min_edges(const msti_tree_state *state, uint32_t dimension,
                                            uint32_t leaf) {
    const msti_tree *tree = &state->tree;
    double limits[MSTI_LANE_ITEMS];
    uint32_t keys[MSTI_LANE_ITEMS];
    msti_packet_stack stack;
    msti_queries queries;
    msti_packet packet = msti_make_packet(tree, dimension, leaf, limits, keys, &stack);
    msti_load_queries(state, &packet, state->query_masks[leaf], &queries);
    uint32_t min_pruned_key = MSTI_NO_KEY;
    uint32_t node = tree->root;
    do {
        uint32_t mask = msti_select_queries(state, &packet, &queries, node);
        if (!mask) continue;
        if (node < tree->leaf_count) {
            msti_improve_candidates(state, &packet, &queries, node, mask);
            continue;
        }
        uint32_t children = UINT32_MAX;
        if (queries.shared_component != MSTI_MIXED_COMPONENTS)
            children = msti_select_other_labels(&state->labels[tree->begins[node]],
                                                queries.shared_component);
        msti_enter_node(&packet, node, children, state->min_cores);
    } while (packet.depth > 0 && msti_get_next_node(&packet, &node, &min_pruned_key));
    msti_store_candidates(state, &packet, &queries, msti_key_to_length(min_pruned_key));
}
