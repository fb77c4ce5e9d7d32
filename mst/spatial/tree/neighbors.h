/* The traversal that finds the nearest neighbors of the points of one leaf. A neighbor that does
 * not exist is the point itself, with an infinite length. */
#pragma once

#include "mst/spatial/tree/heaps.h"
#include "mst/spatial/tree/sorted_lists.h"

/* Fills the lane array `in_range_masks` with the mask of the points of `leaf` that are within the
 * limit of each of `queries`. Returns the queries that have any. */
MSTI_LANE_FUNCTION uint32_t msti_select_neighbors(const msti_packet *packet, msti_leaf leaf,
                                                  uint32_t queries, uint32_t *in_range_masks) {
    if (leaf.begin == packet->leaf.begin) {
        MSTI_FOR_ALL_LANES(query) {
            uint32_t others = msti_get_first_lanes(leaf.count) & ~(1U << query);
            in_range_masks[MSTI_LANE_INDEX(query)] = queries >> query & 1 ? others : 0;
        }
        return queries;
    }
    for (uint32_t i = 0; i < MSTI_LANE_ITEMS; i++)
        in_range_masks[i] = 0;
    uint32_t updated_queries = 0;
    for (; queries; queries &= queries - 1) {
        uint32_t query = msti_find_first_lane(queries);
        uint32_t mask = msti_select_near_points(packet, query, leaf, nullptr);
        msti_write_lane(in_range_masks, query, mask);
        updated_queries |= (uint32_t)(mask != 0) << query;
    }
    return updated_queries;
}

/* `list_size` is state->neighbor_count for sorted lists, or 0 for heaps in `heap_memory`. Returns
 * its work: the number of times that it measured up to 32 distances. If that exceeds `max_work`, it
 * stops early, and its results are invalid. */
MSTI_LANE_FUNCTION uint32_t msti_find_neighbors(const msti_tree_state *state, uint32_t dimension,
                                                uint32_t query_leaf, uint32_t list_size,
                                                void *heap_memory, uint32_t max_work) {
    double limits[MSTI_LANE_ITEMS];
    uint32_t keys[MSTI_LANE_ITEMS];
    msti_packet_stack stack;
    msti_packet packet =
        msti_make_packet(&state->tree, dimension, query_leaf, limits, keys, &stack);
    uint32_t all_queries = msti_get_first_lanes(packet.leaf.count);
    MSTI_FOR_ALL_LANES(query) {
        packet.limits[MSTI_LANE_INDEX(query)] = query < packet.leaf.count ? INFINITY : 0;
    }
    msti_update_limit_key(&packet);
    msti_sorted_lists lists;
    msti_heaps heaps = {};
    if (list_size > 0)
        msti_init_sorted_lists(&packet, &lists, list_size);
    else
        heaps = msti_init_heaps(&packet, heap_memory, state->neighbor_count);

    uint32_t work = 0;
    uint32_t min_pruned_key = 0;
    uint32_t node = state->tree.root;
    do {
        uint32_t queries = 0;
        MSTI_FOR_EACH_VECTOR(lane, packet.leaf.count) {
            queries |=
                msti_select_less(msti_measure_box(&packet, node, lane),
                                 msti_load_vector(&packet.limits[MSTI_LANE_INDEX(lane)]), lane);
        }
        work++;
        if (!queries) continue;
        if (node >= state->tree.leaf_count) {
            msti_enter_node(&packet, node, UINT32_MAX, nullptr);
            continue;
        }
        work += msti_count_set_bits(queries);
        msti_leaf leaf = msti_get_leaf(&packet, node);
        uint32_t in_range_masks[MSTI_LANE_ITEMS];
        queries = msti_select_neighbors(&packet, leaf, queries, in_range_masks);
        if (!queries) continue;
        if (list_size > 0)
            msti_add_to_sorted_lists(&packet, &lists, list_size, leaf, in_range_masks);
        else
            msti_add_to_heaps(&packet, heaps, leaf, queries, in_range_masks);
        msti_update_limit_key(&packet);
    } while (work <= max_work && msti_get_next_node(&packet, &node, &min_pruned_key));

    const msti_tree_state output = *state; /* so that no store aliases it */
    MSTI_FOR_EACH_LANE(query, all_queries) {
        if (list_size > 0)
            msti_store_sorted_list(&output, &lists, list_size, query, packet.leaf.begin + query);
        else
            msti_store_heap(&output, heaps, query, packet.leaf.begin + query);
    }
    return work;
}
