/* A max-heap for each query point, of its nearest neighbors so far by length (metric.h). It
 * replaces sorted_lists.h above MSTI_MAX_SORTED_NEIGHBORS. */
#pragma once

#include "mst/spatial/tree/packet.h"

typedef struct {
    double *lengths;
    uint32_t *points;
    uint32_t size; /* odd, so that no node has one child */
} msti_heaps;

MSTI_LANE_FUNCTION size_t msti_get_heap_index(msti_heaps heaps, uint32_t query, uint32_t slot) {
    return msti_get_slot_index(query, MSTI_TREE_WIDTH, slot, heaps.size);
}

/* `memory` has msti_get_heap_bytes(size) bytes. */
MSTI_LANE_FUNCTION msti_heaps msti_init_heaps(const msti_packet *packet, void *memory,
                                              uint32_t size) {
    double *lengths = (double *)memory;
    msti_heaps heaps = {lengths, (uint32_t *)(lengths + ((size_t)size * MSTI_TREE_WIDTH)), size};
    MSTI_FOR_EACH_LANE(query, msti_get_first_lanes(packet->leaf.count)) {
        for (uint32_t slot = 0; slot < size; slot++) {
            heaps.lengths[msti_get_heap_index(heaps, query, slot)] = INFINITY;
            heaps.points[msti_get_heap_index(heaps, query, slot)] = packet->leaf.begin + query;
        }
    }
    return heaps;
}

/* Replaces the farthest neighbor of `query`, and returns the new largest length. */
MSTI_LANE_FUNCTION double msti_replace_farthest(msti_heaps heaps, uint32_t query, double length,
                                                uint32_t point) {
    size_t hole = msti_get_heap_index(heaps, query, 0);
    for (uint32_t slot = 1; slot < heaps.size; slot = (2 * slot) + 1) {
        double left = heaps.lengths[msti_get_heap_index(heaps, query, slot)];
        double right = heaps.lengths[msti_get_heap_index(heaps, query, slot + 1)];
        double larger = MSTI_MAX(left, right);
        if (larger <= length) break;
        slot += !(left > right);
        size_t child = msti_get_heap_index(heaps, query, slot);
        heaps.lengths[hole] = larger;
        heaps.points[hole] = heaps.points[child];
        hole = child;
    }
    heaps.lengths[hole] = length;
    heaps.points[hole] = point;
    return heaps.lengths[msti_get_heap_index(heaps, query, 0)];
}

/* Adds the points of `leaf` in the bit masks `in_range_masks` to the heaps of `queries`, and lowers
 * their limits. */
MSTI_LANE_FUNCTION void msti_add_to_heaps(msti_packet *packet, msti_heaps heaps, msti_leaf leaf,
                                          uint32_t queries, const uint32_t *in_range_masks) {
    MSTI_FOR_EACH_LANE(query, queries) {
        double limit = packet->limits[MSTI_LANE_INDEX(query)];
        for (uint32_t mask = in_range_masks[MSTI_LANE_INDEX(query)]; mask; mask &= mask - 1) {
            uint32_t index = msti_find_first_lane(mask);
            double length = msti_compute_point_length(packet, query, leaf, index);
            if (length < limit)
                limit = msti_replace_farthest(heaps, query, length, leaf.begin + index);
        }
        packet->limits[MSTI_LANE_INDEX(query)] = limit;
    }
}

/* Pops the neighbors of `query`, which is `point`, from the farthest, and passes them to
 * msti_store_neighbor. Without neighbor lists, it stops at the core distance. */
MSTI_LANE_FUNCTION void msti_store_heap(const msti_tree_state *state, msti_heaps heaps,
                                        uint32_t query, uint32_t point) {
    size_t top = msti_get_heap_index(heaps, query, 0);
    uint32_t last_rank = state->list_length > 0 ? 0 : state->min_samples - 2;
    for (uint32_t rank = heaps.size; rank-- > last_rank;) {
        msti_store_neighbor(state, point, rank, heaps.points[top], heaps.lengths[top]);
        msti_replace_farthest(heaps, query, -1, point);
    }
}
