#pragma once

#include "mst/spatial/dense/encoding.h"

/* Copies one pseudorandom distinct point from each run of `stride` of them. */
typedef struct {
    msti_space space;
    const uint32_t *multiplicities;
    size_t stride;
    size_t sample_size;
    double *sample; /* [index][axis] */
} msti_sample_points_args;

MSTI_HD bool msti_sample_points_predicate(const msti_sample_points_args *args, size_t point,
                                          uint64_t *sums) {
    return args->multiplicities[point] > 0;
}

MSTI_HD void msti_sample_points_item(const msti_sample_points_args *args, size_t point,
                                     bool is_distinct, size_t rank) {
    size_t index = rank / args->stride;
    if (!is_distinct || index >= args->sample_size ||
        rank % args->stride != msti_hash_u64(index) % args->stride)
        return;
    size_t dimension = args->space.points.dimension;
    for (size_t axis = 0; axis < dimension; axis++)
        args->sample[index * dimension + axis] = msti_get_coordinate(&args->space, point, axis);
}
MSTI_DEFINE_SELECT(msti_sample_points, 1)

typedef msti_encoding msti_assign_centers_args;

/* Finds the nearest center. The first attempt looks only within the typical distance, so that the
 * sums for the other centers end after a few axes. */
MSTI_HD void msti_assign_centers_item(const msti_assign_centers_args *encoding, size_t point) {
    size_t dimension = encoding->space.points.dimension;
    const double limits[] = {4 * encoding->length_per_score, INFINITY};
    uint32_t nearest = MSTI_MAX_CENTER_COUNT;
    for (size_t step = 0; step < MSTI_LENGTH(limits) && nearest == MSTI_MAX_CENTER_COUNT; step++) {
        double min_length = limits[step];
        for (uint32_t center = 0; center < encoding->center_count; center++) {
            double length = 0;
            for (size_t axis = 0; axis < dimension && length < min_length; axis++)
                length = msti_add_square(
                    length, msti_get_coordinate(&encoding->space, point, axis) -
                                encoding->centers[axis * encoding->center_count + center]);
            if (length >= min_length) continue;
            min_length = length;
            nearest = center;
        }
    }
    encoding->point_centers[point] = (uint8_t)nearest;
}
MSTI_DEFINE_FOR_EACH(msti_assign_centers)
