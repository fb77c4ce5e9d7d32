/* The operations of a round that read the neighbor lists. */
#pragma once

#include "mst/spatial/dense/neighbors.h"

typedef struct {
    msti_round round;
    msti_duplicates duplicates;
    msti_neighbors neighbors;
    /* For each component: the ids of its lightest candidate (msti_pack_edge), and whether an
     * unlisted edge may be lighter. */
    uint64_t *min_edges;
    uint32_t *is_uncertified;
} msti_dense_round;

MSTI_HD uint64_t msti_pack_edge(uint32_t id, uint32_t other_id) {
    return (uint64_t)MSTI_MIN(id, other_id) << 32 | MSTI_MAX(id, other_id);
}

MSTI_HD double msti_get_min_length(const msti_round *round, uint32_t component) {
    return msti_bits_to_double(msti_atomic_load_u64(&round->min_lengths[component]));
}

/* Returns the length of the edge between two points at the squared distance `length`. */
MSTI_HD double msti_apply_core_lengths(const msti_neighbors *neighbors, uint32_t point,
                                       uint32_t other, double length) {
    double core_length = MSTI_MAX(neighbors->core_lengths[point], neighbors->core_lengths[other]);
    return MSTI_MAX(length, core_length);
}

MSTI_HD bool msti_is_first_round(const msti_round *round) {
    return round->component_count == round->point_count;
}

MSTI_HD bool msti_is_representative(const msti_dense_round *dense, size_t point) {
    return dense->duplicates.multiplicities[point] > 0;
}

typedef msti_dense_round msti_find_listed_edges_args;

MSTI_HD void msti_find_listed_edges_item(const msti_dense_round *dense, size_t point) {
    const msti_round *round = &dense->round;
    uint32_t component = round->components[point];
    size_t list_length = msti_is_representative(dense, point) ? dense->neighbors.list_length : 0;
    msti_neighbor nearest = {INFINITY, MSTI_NO_POINT};
    for (size_t i = 0; i < list_length; i++) {
        msti_neighbor entry = dense->neighbors.lists[point * list_length + i];
        if (msti_compare_weights(&round->metric, entry.length, nearest.length) > 0) break;
        if (round->components[entry.point] == component) continue;
        entry.length =
            msti_apply_core_lengths(&dense->neighbors, (uint32_t)point, entry.point, entry.length);
        if (msti_is_nearer(&round->metric, round->ids, entry, nearest)) nearest = entry;
    }
    round->targets[point] = nearest.point;
    round->lengths[point] = nearest.length;
    dense->min_edges[point] = UINT64_MAX;
    dense->is_uncertified[point] = false;
    msti_update_min_length(round, component, nearest.length);
}
MSTI_DEFINE_FOR_EACH(msti_find_listed_edges)

typedef msti_dense_round msti_order_listed_edges_args;

MSTI_HD void msti_order_listed_edges_item(const msti_dense_round *dense, size_t point) {
    const msti_round *round = &dense->round;
    uint32_t component = round->components[point];
    if (round->targets[point] == MSTI_NO_POINT ||
        msti_compare_weights(&round->metric, round->lengths[point],
                             msti_get_min_length(round, component)) > 0)
        return;
    msti_atomic_min_u64(&dense->min_edges[component],
                        msti_pack_edge(msti_get_point_id(round->ids, (uint32_t)point),
                                       msti_get_point_id(round->ids, round->targets[point])));
}
MSTI_DEFINE_FOR_EACH(msti_order_listed_edges)

/* Returns whether an unlisted edge of `point` may precede its component's lightest listed one. */
MSTI_HD bool msti_may_have_lighter_edge(const msti_dense_round *dense, size_t point) {
    const msti_round *round = &dense->round;
    if (!msti_is_representative(dense, point)) return false;
    uint32_t component = round->components[point];
    msti_neighbor_bound bound = dense->neighbors.bounds[point];
    int sign =
        msti_compare_weights(&round->metric, bound.length, msti_get_min_length(round, component));
    if (sign != 0) return sign < 0;
    return msti_pack_edge(msti_get_point_id(round->ids, (uint32_t)point), bound.id) <
           dense->min_edges[component];
}

typedef msti_dense_round msti_certify_components_args;

MSTI_HD void msti_certify_components_item(const msti_dense_round *dense, size_t point) {
    if (msti_may_have_lighter_edge(dense, point))
        msti_atomic_store_u32(&dense->is_uncertified[dense->round.components[point]], true);
}
MSTI_DEFINE_FOR_EACH(msti_certify_components)

/* The sums of msti_count_certified. */
enum { MSTI_CERTIFIED_COUNT, MSTI_UNRESOLVED_GROUP_COUNT, MSTI_CERTIFICATION_SUM_COUNT };

typedef msti_dense_round msti_count_certified_args;

MSTI_HD void msti_count_certified_item(const msti_dense_round *dense, size_t point,
                                       uint64_t *sums) {
    if (dense->round.components[point] != point) return;
    sums[MSTI_CERTIFIED_COUNT] += !dense->is_uncertified[point];
    /* msti_attach_duplicates must know the lightest edge if that may have the core length. */
    sums[MSTI_UNRESOLVED_GROUP_COUNT] +=
        msti_is_first_round(&dense->round) && dense->is_uncertified[point] &&
        dense->duplicates.multiplicities[point] > 1 && dense->duplicates.distinct_count > 1 &&
        msti_compare_weights(&dense->round.metric, dense->neighbors.bounds[point].length,
                             dense->neighbors.core_lengths[point]) <= 0;
}
MSTI_DEFINE_REDUCE(msti_count_certified, MSTI_CERTIFICATION_SUM_COUNT)

typedef struct {
    msti_round round;
    const uint32_t *is_uncertified; /* null if a scan has searched those components */
    uint32_t skipped_component;
} msti_skip_components_args;

MSTI_HD void msti_skip_components_item(const msti_skip_components_args *args, size_t component) {
    if (args->is_uncertified ? args->is_uncertified[component]
                             : component == args->skipped_component)
        args->round.min_lengths[component] = MSTI_INFINITE_LENGTH_BITS;
}
MSTI_DEFINE_FOR_EACH(msti_skip_components)

/* For the first round. Each edge of a duplicate follows the same edge of its representative, so the
 * duplicate is a leaf of the tree. Its edge has the core length, and goes to the smallest id at
 * that weight: the representative, or else the target of the representative's lightest edge. */
typedef msti_dense_round msti_attach_duplicates_args;

MSTI_HD void msti_attach_duplicates_item(const msti_dense_round *dense, size_t point) {
    const msti_round *round = &dense->round;
    if (msti_is_representative(dense, point)) return;
    uint32_t representative = dense->duplicates.representatives[point];
    msti_neighbor nearest = {dense->neighbors.core_lengths[representative], representative};
    msti_neighbor other = {round->lengths[representative], round->targets[representative]};
    if (msti_is_nearer(&round->metric, round->ids, other, nearest)) nearest = other;
    round->targets[point] = nearest.point;
    round->lengths[point] = nearest.length;
    msti_update_min_length(round, (uint32_t)point, nearest.length);
}
MSTI_DEFINE_FOR_EACH(msti_attach_duplicates)
