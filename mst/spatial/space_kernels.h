/* The kernels that validate points and map them to the space of their metric. */
#pragma once

#include <float.h>

#include "core/device/primitives.h"
#include "graph/weight.h"
#include "mst/spatial/metric.h"

typedef struct {
    msti_point_set points;
    void *packed; /* row-major, with the type of `points` */
} msti_pack_points_args;

MSTI_HD void msti_pack_points_item(const msti_pack_points_args *args, size_t row) {
    size_t dimension = args->points.dimension;
    for (size_t axis = 0; axis < dimension; axis++) {
        double value = msti_load_coordinate(&args->points, row, axis);
        if (args->points.type == MST_FLOAT32)
            ((float *)args->packed)[row * dimension + axis] = (float)value;
        else
            ((double *)args->packed)[row * dimension + axis] = value;
    }
}
MSTI_DEFINE_FOR_EACH(msti_pack_points)

typedef struct {
    double sine;
    double cosine;
} msti_angle;

/* The reduction to [-45, 45] degrees is exact, and ten terms of the Taylor series then suffice. */
MSTI_HD msti_angle msti_compute_angle(double degrees) {
    int quadrant = (int)floor(degrees / 90 + 0.5);
    double radians = msti_multiply(degrees - 90 * quadrant, MSTI_HALF_PI / 90);
    double square = msti_multiply(radians, radians);
    double sine = 1;
    double cosine = 1;
    MSTI_UNROLL
    for (int k = 18; k > 0; k -= 2) {
        sine = 1 - msti_multiply(msti_multiply(square, 1.0 / (k * (k + 1))), sine);
        cosine = 1 - msti_multiply(msti_multiply(square, 1.0 / (k * (k - 1))), cosine);
    }
    sine = msti_multiply(radians, sine);
    double sign = quadrant & 2 ? -1 : 1;
    msti_angle angle = {sign * (quadrant & 1 ? cosine : sine),
                        sign * (quadrant & 1 ? -sine : cosine)};
    return angle;
}

/* Returns the reciprocal of the norm of `row`, whose largest magnitude is `max_magnitude`. */
MSTI_HD double msti_compute_row_scale(const msti_point_set *points, size_t row,
                                      double max_magnitude) {
    double scale = 1;
    if (max_magnitude > 0x1p400) scale = 0x1p-600;
    if (max_magnitude < 0x1p-400) scale = 0x1p600;
    double length = 0;
    for (size_t axis = 0; axis < points->dimension; axis++)
        length =
            msti_add_square(length, msti_multiply(msti_load_coordinate(points, row, axis), scale));
    return scale / sqrt(length);
}

typedef enum {
    MSTI_VALID_POINT,
    MSTI_NAN_COORDINATE,
    MSTI_INFINITE_COORDINATE,
    MSTI_ZERO_NORM,
    MSTI_INVALID_LATITUDE,
    MSTI_INVALID_LONGITUDE,
} msti_point_status;

/* Both members are minimums, and start with all bits set. */
typedef struct {
    uint64_t first_error;           /* the row, above 8 bits of msti_point_status */
    uint64_t complemented_exponent; /* of the biased exponent of the largest magnitude */
} msti_point_summary;

typedef struct {
    msti_point_set points;
    mst_metric metric;
    msti_point_summary *summary;
    double *row_scales;   /* the output for MST_COSINE */
    double *unit_vectors; /* the output for MST_HAVERSINE */
} msti_map_points_args;

MSTI_HD msti_point_status msti_map_to_sphere(const msti_map_points_args *args, size_t row) {
    double latitude_degrees = msti_load_coordinate(&args->points, row, 0);
    double longitude_degrees = msti_load_coordinate(&args->points, row, 1);
    if (fabs(latitude_degrees) > 90) return MSTI_INVALID_LATITUDE;
    if (fabs(longitude_degrees) > 360) return MSTI_INVALID_LONGITUDE;
    msti_angle latitude = msti_compute_angle(latitude_degrees);
    msti_angle longitude = msti_compute_angle(longitude_degrees);
    args->unit_vectors[3 * row] = msti_multiply(latitude.cosine, longitude.cosine);
    args->unit_vectors[3 * row + 1] = msti_multiply(latitude.cosine, longitude.sine);
    args->unit_vectors[3 * row + 2] = latitude.sine;
    return MSTI_VALID_POINT;
}

MSTI_HD msti_point_status msti_map_point(const msti_map_points_args *args, size_t row) {
    uint64_t max_bits = 0; /* NaNs have the largest bits */
    for (size_t axis = 0; axis < args->points.dimension; axis++) {
        uint64_t bits = msti_double_to_bits(fabs(msti_load_coordinate(&args->points, row, axis)));
        max_bits = MSTI_MAX(max_bits, bits);
    }
    double max_magnitude = msti_bits_to_double(max_bits);
    if (msti_is_nan(max_bits)) return MSTI_NAN_COORDINATE;
    if (max_magnitude > DBL_MAX) return MSTI_INFINITE_COORDINATE;
    if (args->metric == MST_HAVERSINE) return msti_map_to_sphere(args, row);
    if (args->metric == MST_COSINE) {
        if (max_magnitude < DBL_MIN) return MSTI_ZERO_NORM;
        args->row_scales[row] = msti_compute_row_scale(&args->points, row, max_magnitude);
    } else if (~(max_bits >> 52) < msti_atomic_load_u64(&args->summary->complemented_exponent)) {
        msti_atomic_min_u64(&args->summary->complemented_exponent, ~(max_bits >> 52));
    }
    return MSTI_VALID_POINT;
}

/* A reduction only for its grid-stride loop, in which few threads find a new exponent at once. */
MSTI_HD void msti_map_points_item(const msti_map_points_args *args, size_t row,
                                  uint64_t *invalid_count) {
    msti_point_status status = msti_map_point(args, row);
    if (status == MSTI_VALID_POINT) return;
    /* A thread's rows ascend. */
    if ((*invalid_count)++ == 0)
        msti_atomic_min_u64(&args->summary->first_error, row << 8 | status);
}
MSTI_DEFINE_REDUCE(msti_map_points, 1)
