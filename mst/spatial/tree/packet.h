/* A packet traversal of the tree, for the host and the GPU (lanes.h). The points of one leaf, the
 * *queries*, descend together, and the lanes take the three roles that keep them busy:
 *
 * - one child each, to order a node's children by their distance from the leaf's box;
 * - one query each, to select the queries whose limit reaches a child's box;
 * - one point each of a reached leaf, to select the points within the limit of one query.
 *
 * Distances to boxes use the same rounded operations as lengths. These are monotonic, so no point
 * of a box is nearer than the box, and no margin is needed. */
#pragma once

#include "mst/spatial/tree/lanes.h"
#include "mst/spatial/tree/state.h"

/* The points of a leaf. */
typedef struct {
    uint32_t begin;
    uint32_t count;
    const double *coordinates;
} msti_leaf;

/* The unvisited children of the current node's ancestors. */
typedef struct {
    uint32_t keys[MSTI_MAX_TREE_LEVELS][MSTI_LANE_ITEMS];
    uint32_t first_children[MSTI_MAX_TREE_LEVELS];
} msti_packet_stack;

/* Its arrays are separate variables, so that the compiler can keep the rest in registers. */
typedef struct {
    const msti_tree *tree;
    uint32_t dimension; /* a constant in the specializations */
    uint32_t node;
    msti_leaf leaf;
    /* A lane array. A query needs only the points whose length is below its limit, which is 0 for
     * unused lanes. */
    double *limits;
    uint32_t limit_key; /* no child with this key or a larger one is within any limit */

    /* A lane array with the unvisited children of the current node. A key is the leading bits of a
     * child's distance, above its lane. */
    uint32_t *keys;
    uint32_t first_child;
    uint32_t depth;
    msti_packet_stack *stack;
} msti_packet;

#define MSTI_NO_KEY UINT32_MAX
#define MSTI_KEY_LENGTH_MASK (~(uint32_t)(MSTI_TREE_WIDTH - 1))

MSTI_LANE_FUNCTION uint32_t msti_length_to_key(double length) {
    return (uint32_t)(msti_double_to_bits(length) >> 31) & MSTI_KEY_LENGTH_MASK;
}

/* Returns a lower bound on the lengths with `key`. */
MSTI_LANE_FUNCTION double msti_key_to_length(uint32_t key) {
    uint32_t max_key = msti_length_to_key(INFINITY);
    return msti_bits_to_double((uint64_t)(MSTI_MIN(key, max_key) & MSTI_KEY_LENGTH_MASK) << 31);
}

MSTI_LANE_FUNCTION msti_leaf msti_get_leaf(const msti_packet *packet, uint32_t node) {
    const msti_tree *tree = packet->tree;
    uint32_t begin = tree->begins[node];
    msti_leaf leaf = {begin, tree->begins[node + 1] - begin,
                      &tree->coordinates[(size_t)begin * packet->dimension]};
    return leaf;
}

MSTI_LANE_FUNCTION const double *msti_get_column(msti_leaf leaf, uint32_t axis) {
    return leaf.coordinates + ((size_t)axis * leaf.count);
}

/* Call it after changing the limits. */
MSTI_LANE_FUNCTION void msti_update_limit_key(msti_packet *packet) {
    uint32_t complements[MSTI_LANE_ITEMS];
    for (uint32_t i = 0; i < MSTI_LANE_ITEMS; i++) {
        /* This rounds up, and keeps a limit of 0. */
        uint64_t bits = msti_double_to_bits(packet->limits[i]) + ((uint64_t)MSTI_TREE_WIDTH << 31);
        complements[i] = ~msti_length_to_key(msti_bits_to_double(bits - 1));
    }
    packet->limit_key = ~msti_find_lane_min(complements);
}

/* The caller sets the limits, and enters the root. */
MSTI_LANE_FUNCTION msti_packet msti_make_packet(const msti_tree *tree, uint32_t dimension,
                                                uint32_t node, double limits[MSTI_LANE_ITEMS],
                                                uint32_t keys[MSTI_LANE_ITEMS],
                                                msti_packet_stack *stack) {
    msti_packet packet = {.tree = tree,
                          .dimension = dimension,
                          .node = node,
                          .leaf = {},
                          .limits = limits,
                          .limit_key = 0,
                          .keys = keys,
                          .first_child = 0,
                          .depth = 0,
                          .stack = stack};
    packet.leaf = msti_get_leaf(&packet, node);
    for (uint32_t i = 0; i < MSTI_LANE_ITEMS; i++) {
        limits[i] = 0;
        keys[i] = MSTI_NO_KEY;
    }
    return packet;
}

/* Makes `node` the current node. Only its children in `children_mask` will be visited.
 * `min_lengths` has a further lower bound for each node, or is null. */
MSTI_LANE_FUNCTION void msti_enter_node(msti_packet *packet, uint32_t node, uint32_t children_mask,
                                        const double *min_lengths) {
    const msti_tree *tree = packet->tree;
    for (uint32_t i = 0; i < MSTI_LANE_ITEMS; i++)
        packet->stack->keys[packet->depth][i] = packet->keys[i];
    packet->stack->first_children[packet->depth++] = packet->first_child;
    uint32_t first = packet->first_child = tree->begins[node];
    uint32_t count = tree->begins[node + 1] - first;
    double lengths[MSTI_LANE_ITEMS] = {};
    MSTI_FOR_EACH_VECTOR(lane, count) {
        msti_vector length = msti_broadcast(0);
        for (uint32_t axis = 0; axis < packet->dimension; axis++) {
            const double *lows = &tree->lows[(size_t)axis * tree->node_stride];
            const double *highs = &tree->highs[(size_t)axis * tree->node_stride];
            msti_vector gap =
                msti_max_vector(msti_load_vector(&lows[first + lane]) - highs[packet->node],
                                lows[packet->node] - msti_load_vector(&highs[first + lane]));
            length = msti_add_squares(length, axis, msti_max_vector(gap, msti_broadcast(0)));
        }
        if (min_lengths)
            length = msti_max_vector(length, msti_load_vector(&min_lengths[first + lane]));
        msti_store_vector(&lengths[MSTI_LANE_INDEX(lane)], length);
    }
    children_mask &= msti_get_first_lanes(count);
    MSTI_FOR_ALL_LANES(lane) {
        uint32_t key = msti_length_to_key(lengths[MSTI_LANE_INDEX(lane)]) | lane;
        packet->keys[MSTI_LANE_INDEX(lane)] = children_mask >> lane & 1 ? key : MSTI_NO_KEY;
    }
}

/* Sets `*node` to the nearest unvisited child of the deepest node that has one within the limits.
 * Returns false if there is none. Lowers `*min_pruned_key` to the keys that it discards. */
MSTI_LANE_FUNCTION bool msti_get_next_node(msti_packet *packet, uint32_t *node,
                                           uint32_t *min_pruned_key) {
    for (;;) {
        uint32_t key = msti_find_lane_min(packet->keys);
        if (key < packet->limit_key) {
            MSTI_FOR_ALL_LANES(lane) {
                uint32_t *own_key = &packet->keys[MSTI_LANE_INDEX(lane)];
                *own_key = *own_key == key ? MSTI_NO_KEY : *own_key;
            }
            *node = packet->first_child + (key % MSTI_TREE_WIDTH);
            return true;
        }
        *min_pruned_key = MSTI_MIN(*min_pruned_key, key);
        if (--packet->depth == 0) return false;
        for (uint32_t i = 0; i < MSTI_LANE_ITEMS; i++)
            packet->keys[i] = packet->stack->keys[packet->depth][i];
        packet->first_child = packet->stack->first_children[packet->depth];
    }
}

/* Returns the squared distances from the box of `node` to the queries of the vector at `lane`. */
MSTI_LANE_FUNCTION msti_vector msti_measure_box(const msti_packet *packet, uint32_t node,
                                                size_t lane) {
    const msti_tree *tree = packet->tree;
    msti_vector length = msti_broadcast(0);
    for (uint32_t axis = 0; axis < packet->dimension; axis++) {
        size_t index = ((size_t)axis * tree->node_stride) + node;
        msti_vector query = msti_load_vector(msti_get_column(packet->leaf, axis) + lane);
        msti_vector nearest =
            msti_min_vector(msti_max_vector(query, msti_broadcast(tree->lows[index])),
                            msti_broadcast(tree->highs[index]));
        length = msti_add_squares(length, axis, query - nearest);
    }
    return length;
}

/* Returns the squared distances from point number `index` of `leaf` to the points of `vector_leaf`
 * in the vector at `lane`. */
MSTI_LANE_FUNCTION msti_vector msti_measure_vector(uint32_t dimension, msti_leaf vector_leaf,
                                                   uint32_t lane, msti_leaf leaf, uint32_t index) {
    msti_vector length = msti_broadcast(0);
    for (uint32_t axis = 0; axis < dimension; axis++)
        length = msti_add_squares(length, axis,
                                  msti_load_vector(msti_get_column(vector_leaf, axis) + lane) -
                                      msti_get_column(leaf, axis)[index]);
    return length;
}

/* Returns the mask of the points of `leaf` that are within the limit of `query`. `min_lengths` has
 * a further lower bound for each point, or is null. */
MSTI_LANE_FUNCTION uint32_t msti_select_near_points(const msti_packet *packet, uint32_t query,
                                                    msti_leaf leaf, const double *min_lengths) {
    msti_vector limit = msti_broadcast(MSTI_READ_LANE(packet->limits, query));
    uint32_t mask = 0;
    MSTI_FOR_EACH_VECTOR(lane, leaf.count) {
        msti_vector length =
            msti_measure_vector(packet->dimension, leaf, lane, packet->leaf, query);
        if (min_lengths)
            length = msti_max_vector(length, msti_load_vector(&min_lengths[leaf.begin + lane]));
        mask |= msti_select_less(length, limit, lane);
    }
    return mask & msti_get_first_lanes(leaf.count);
}

/* Returns the squared distance from `query` to point number `index` of `leaf`. */
MSTI_LANE_FUNCTION double msti_compute_point_length(const msti_packet *packet, uint32_t query,
                                                    msti_leaf leaf, uint32_t index) {
    double length = 0;
    for (uint32_t axis = 0; axis < packet->dimension; axis++)
        length = msti_add_square(length, msti_get_column(leaf, axis)[index] -
                                             msti_get_column(packet->leaf, axis)[query]);
    return length;
}
