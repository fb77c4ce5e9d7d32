#pragma once

#include "core/device/primitives.h"
#include "mst/spatial/search.h"

typedef struct {
    msti_space space;
    const uint32_t *ids;
    uint32_t *table; /* with linear probing; it contains one point of each group */
    size_t table_mask;
    /* For each point in `table`: its group's minimum of id << 32 | point, and its size. */
    uint64_t *min_members;
    uint64_t *group_sizes;
    uint32_t *representatives; /* at first the group's point in `table` */
    uint32_t *multiplicities;
} msti_group_points_args;

MSTI_HD uint64_t msti_hash_point(const msti_space *space, size_t point) {
    uint64_t hash = 0;
    for (size_t axis = 0; axis < space->points.dimension; axis++) {
        /* Adding 0 turns -0 into +0. */
        uint64_t bits = msti_double_to_bits(msti_get_coordinate(space, point, axis) + 0.0);
        hash = ((hash << 32 | hash >> 32) ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
    }
    return msti_hash_u64(hash);
}

MSTI_HD bool msti_are_points_equal(const msti_space *space, size_t point, size_t other) {
    for (size_t axis = 0; axis < space->points.dimension; axis++)
        if (msti_get_coordinate(space, point, axis) != msti_get_coordinate(space, other, axis))
            return false;
    return true;
}

MSTI_HD void msti_group_points_item(const msti_group_points_args *args, size_t i) {
    uint32_t point = (uint32_t)i;
    uint32_t group = MSTI_NO_POINT;
    for (size_t probe = msti_hash_point(&args->space, point);; probe++) {
        uint32_t *bucket = &args->table[probe & args->table_mask];
        group = msti_atomic_load_u32(bucket);
        if (group == MSTI_NO_POINT) group = msti_atomic_cas_u32(bucket, MSTI_NO_POINT, point);
        if (group == MSTI_NO_POINT) group = point;
        if (group == point || msti_are_points_equal(&args->space, point, group)) break;
    }
    args->representatives[point] = group;
    msti_atomic_min_u64(&args->min_members[group],
                        (uint64_t)msti_get_point_id(args->ids, point) << 32 | point);
    msti_atomic_add_u64(&args->group_sizes[group], 1);
}
MSTI_DEFINE_FOR_EACH(msti_group_points)

typedef msti_group_points_args msti_choose_representatives_args;

MSTI_HD void msti_choose_representatives_item(const msti_choose_representatives_args *args,
                                              size_t point, uint64_t *distinct_count) {
    uint32_t group = args->representatives[point];
    uint32_t representative = (uint32_t)args->min_members[group];
    args->representatives[point] = representative;
    args->multiplicities[point] = representative == point ? (uint32_t)args->group_sizes[group] : 0;
    *distinct_count += representative == point;
}
MSTI_DEFINE_REDUCE(msti_choose_representatives, 1)
