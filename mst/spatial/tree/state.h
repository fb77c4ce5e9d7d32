/* The state of the tree search, and the work on one point that its kernels share.
 *
 * Each point lists its nearest neighbors once, and has a *bound*: no unlisted edge to another
 * component is lighter. Most rounds then need no traversal for it. The lightest listed edge is its
 * candidate, and it searches the tree only if its bound does not exceed its component's minimum. */
#pragma once

#include "mst/spatial/tree/tree.h"

/* The label of a node whose points are in several components. */
#define MSTI_MIXED_COMPONENTS UINT32_MAX

/* Up to these numbers of neighbors, they are found with sorted lists, and they are listed. */
enum { MSTI_MAX_SORTED_NEIGHBORS = 15, MSTI_MAX_LISTED_NEIGHBORS = 33 };

typedef struct {
    msti_tree tree;
    msti_round round;
    uint32_t min_samples;
    uint32_t neighbor_count; /* to find for each point; odd, and at least `min_samples` */
    uint32_t list_length;    /* all but the farthest of those, or 0 */

    /* For each point. Lists ascend by length, and are indexed by msti_get_slot_index. */
    uint32_t *neighbors;
    double *neighbor_lengths; /* without the core lengths */
    double *cores;            /* null if `min_samples` is 1 */
    double *bounds;
    bool *is_exact; /* the candidate is the point's lightest edge to another component */

    /* For each node. */
    double *min_cores;
    uint32_t *labels; /* the component of all its points */

    uint32_t *query_masks; /* for each leaf, its points that must search the tree */
    uint32_t *queries;     /* the leaves with any such point */
    uint64_t *counter;     /* of the queries, or of a probe's work */
} msti_tree_state;

/* Lays out `slot_count` slots for each of `item_count` items, so that the accesses of a warp
 * coalesce, and those of a host thread share cache lines. */
MSTI_HD size_t msti_get_slot_index(size_t item, size_t item_count, size_t slot, size_t slot_count) {
#ifdef __CUDA_ARCH__
    return slot * item_count + item;
#else
    return (item * slot_count) + slot;
#endif
}

/* Records the neighbor of `point` that has `rank` nearer ones. */
MSTI_HD void msti_store_neighbor(const msti_tree_state *state, uint32_t point, uint32_t rank,
                                 uint32_t neighbor, double length) {
    if (rank < state->list_length) {
        size_t index =
            msti_get_slot_index(point, state->tree.point_count, rank, state->list_length);
        state->neighbors[index] = neighbor;
        state->neighbor_lengths[index] = length;
    }
    if (rank + 2 == state->min_samples) state->cores[point] = length;
    /* Without a list, only the core length bounds the edges. */
    bool is_listed = state->neighbor_count <= MSTI_MAX_LISTED_NEIGHBORS;
    uint32_t bound_rank = is_listed ? state->list_length : state->min_samples - 2;
    if (rank == bound_rank) state->bounds[point] = length;
}

/* Returns the size of the heaps of one leaf's queries. */
MSTI_HD size_t msti_get_heap_bytes(size_t heap_size) {
    return heap_size * MSTI_TREE_WIDTH * (sizeof(double) + sizeof(uint32_t));
}

/* Lengths are compared by their bits here, which is faster on the host. */
typedef struct {
    uint64_t length_bits; /* of infinity if there is no edge */
    uint32_t target;
    uint32_t target_id;
} msti_candidate;

/* Returns at least the bits of msti_get_tie_limit. 2^15 units in the last digit exceed its relative
 * part, and also its margin once the length is 2^42 times that. */
MSTI_HD uint64_t msti_get_tie_limit_bits(const msti_metric *metric, uint64_t length_bits) {
    uint64_t min_bits = msti_double_to_bits(metric->tie_margin) + ((uint64_t)43 << 52);
    return MSTI_MAX(length_bits + (1 << 15), min_bits);
}

/* Replaces `candidate` by the edge to `target` if that is earlier in the edge order. Both edges
 * start at the same point, so the smaller target wins a tie. Only the rare case is a branch. */
MSTI_HD void msti_update_candidate(const msti_tree_state *state, msti_candidate *candidate,
                                   uint64_t length_bits, uint32_t target) {
    const msti_metric *metric = &state->round.metric;
    uint32_t target_id = state->tree.ids[target];
    uint64_t old_bits = candidate->length_bits;
    bool has_smaller_id = target_id < candidate->target_id;
    bool is_earlier = length_bits < old_bits + has_smaller_id;
    uint64_t smaller = MSTI_MIN(length_bits, old_bits);
    uint64_t larger = MSTI_MAX(length_bits, old_bits);
    /* Equal lengths wrap around. */
    if (MSTI_UNLIKELY(larger - smaller - 1 < msti_get_tie_limit_bits(metric, smaller) - smaller) &&
        msti_has_equal_weight(metric, msti_bits_to_double(smaller), msti_bits_to_double(larger)))
        is_earlier = has_smaller_id;
    uint64_t mask = 0 - (uint64_t)is_earlier;
    candidate->length_bits ^= (old_bits ^ length_bits) & mask;
    candidate->target ^= (candidate->target ^ target) & (uint32_t)mask;
    candidate->target_id ^= (candidate->target_id ^ target_id) & (uint32_t)mask;
}

/* Returns the bits of the larger of `length_bits` and the core length of `point`. */
MSTI_HD uint64_t msti_apply_core(const msti_tree_state *state, uint64_t length_bits, size_t point) {
    uint64_t core_bits = state->cores ? msti_double_to_bits(state->cores[point]) : 0;
    return MSTI_MAX(length_bits, core_bits);
}

/* Returns the length from which an edge cannot be the lightest that leaves `component`. */
MSTI_HD double msti_get_component_limit(const msti_round *round, uint32_t component) {
    uint64_t min_bits = msti_atomic_load_u64(&round->min_lengths[component]);
    return msti_get_tie_limit(&round->metric, msti_bits_to_double(min_bits));
}
