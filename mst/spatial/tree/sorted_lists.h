/* The nearest neighbors so far of each query, in ascending order, in lane arrays. For few
 * neighbors: an insertion visits every rank, but has no branch, and serves a vector of queries at
 * once. */
#pragma once

#include "mst/spatial/tree/packet.h"

enum { MSTI_LIST_VECTOR_COUNT = MSTI_LANE_ITEMS / MSTI_VECTOR_LANES };

typedef struct {
    msti_vector lengths[MSTI_LIST_VECTOR_COUNT][MSTI_MAX_SORTED_NEIGHBORS];
    msti_point_vector points[MSTI_LIST_VECTOR_COUNT][MSTI_MAX_SORTED_NEIGHBORS];
} msti_sorted_lists;

/* Here and below, `size` is the number of neighbors. The GPU needs a constant. */
MSTI_LANE_FUNCTION void msti_init_sorted_lists(const msti_packet *packet, msti_sorted_lists *lists,
                                               uint32_t size) {
    MSTI_FOR_EACH_VECTOR(lane, packet->leaf.count) {
        size_t vector = MSTI_LANE_INDEX(lane) / MSTI_VECTOR_LANES;
        MSTI_UNROLL_ON_GPU
        for (uint32_t rank = 0; rank < size; rank++) {
            lists->lengths[vector][rank] = msti_broadcast(INFINITY);
            lists->points[vector][rank] = msti_number_lanes(packet->leaf.begin + lane);
        }
    }
}

/* Adds the points of `leaf` in `in_range_masks` to the lists, and lowers the limits. A point that
 * is near one query is offered to its whole vector. */
MSTI_LANE_FUNCTION void msti_add_to_sorted_lists(msti_packet *packet, msti_sorted_lists *lists,
                                                 uint32_t size, msti_leaf leaf,
                                                 const uint32_t *in_range_masks) {
    MSTI_FOR_EACH_VECTOR(lane, packet->leaf.count) {
        size_t vector = MSTI_LANE_INDEX(lane) / MSTI_VECTOR_LANES;
        msti_point_vector queries = msti_number_lanes(packet->leaf.begin + lane);
        uint32_t mask = 0;
        for (size_t i = 0; i < MSTI_VECTOR_LANES; i++)
            mask |= in_range_masks[MSTI_LANE_INDEX(lane) + i];
        for (; mask; mask &= mask - 1) {
            uint32_t index = msti_find_first_lane(mask);
            msti_point_vector point = msti_broadcast_point(leaf.begin + index);
            msti_vector length =
                msti_measure_vector(packet->dimension, packet->leaf, lane, leaf, index);
            length = msti_exclude_equal_points(length, point, queries);
            MSTI_UNROLL_ON_GPU
            for (uint32_t rank = 0; rank < size; rank++)
                msti_order_neighbors(&lists->lengths[vector][rank], &lists->points[vector][rank],
                                     &length, &point);
        }
        double *limits = &packet->limits[MSTI_LANE_INDEX(lane)];
        msti_store_vector(
            limits, msti_min_vector(msti_load_vector(limits), lists->lengths[vector][size - 1]));
    }
}

MSTI_LANE_FUNCTION void msti_store_sorted_list(const msti_tree_state *state,
                                               const msti_sorted_lists *lists, uint32_t size,
                                               uint32_t query, uint32_t point) {
    size_t vector = MSTI_LANE_INDEX(query) / MSTI_VECTOR_LANES;
    MSTI_UNROLL_ON_GPU
    for (uint32_t rank = 0; rank < size; rank++)
        msti_store_neighbor(state, point, rank,
                            (uint32_t)MSTI_GET_ELEMENT(lists->points[vector][rank], query),
                            MSTI_GET_ELEMENT(lists->lengths[vector][rank], query));
}
