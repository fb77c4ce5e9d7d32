/* The distance formulas, which give the same bits on the host and on the GPU.
 *
 * Every metric maps the points to a Euclidean space (msti_get_coordinate). The *length* of an edge
 * is the squared distance there, and its weight is a nondecreasing function of the length. Searches
 * compare lengths, and compute weights only for lengths so close that the weights may be equal.
 *
 * Only correctly rounded operations occur: no fused multiply-add and no library trigonometry. The
 * host's compiler runs with -ffp-contract=off. */
#pragma once

#include <math.h>

#include "graph/points.h"

#ifdef __CUDACC__
#define MSTI_HD_NOINLINE [[maybe_unused]] static __noinline__ __host__ __device__
#else
#define MSTI_HD_NOINLINE [[maybe_unused, gnu::noinline]] static
#endif

/* Converts lengths to weights. */
typedef struct {
    mst_metric kind;
    double inverse_scale; /* of msti_space.scale */
    double tie_margin;    /* covers the lengths that give the same subnormal weight */
} msti_metric;

/* Points in the Euclidean space of their metric. No coordinate there exceeds 2^471 in magnitude, so
 * sums of lengths do not overflow a double. */
typedef struct {
    msti_point_set points; /* for MST_HAVERSINE, the unit vectors */
    double scale;          /* a power of two */
    /* For MST_COSINE, the reciprocal of each row's norm, which replaces `scale`. Otherwise null. */
    const double *row_scales;
    msti_metric metric;
} msti_space;

/* A product that is never fused with an addition. */
MSTI_HD double msti_multiply(double left, double right) {
#ifdef __CUDA_ARCH__
    return __dmul_rn(left, right);
#else
    return left * right;
#endif
}

MSTI_HD double msti_get_coordinate(const msti_space *space, size_t row, size_t axis) {
    return msti_multiply(msti_load_coordinate(&space->points, row, axis),
                         space->row_scales ? space->row_scales[row] : space->scale);
}

/* Adds one axis to a length. A length starts at 0, and takes the axes in ascending order. */
MSTI_HD double msti_add_square(double length, double difference) {
    return length + msti_multiply(difference, difference);
}

/* Apart from underflow, the relative error is below (dimension + 3) * 2^-53. */
MSTI_HD double msti_compute_length(const msti_space *space, size_t row, size_t other_row) {
    double length = 0;
    for (size_t axis = 0; axis < space->points.dimension; axis++)
        length = msti_add_square(length, msti_get_coordinate(space, row, axis) -
                                             msti_get_coordinate(space, other_row, axis));
    return length;
}

#define MSTI_HALF_PI 1.5707963267948966
#define MSTI_EARTH_RADIUS_KM 6371.0088 /* the IUGG's mean radius */

/* The Taylor series of the arcsine, for `sine` in [0, 1/2]. Its terms are positive, so the rounded
 * result is nondecreasing too. */
MSTI_HD double msti_sum_arcsine_series(double sine) {
    double square = msti_multiply(sine, sine);
    double sum = 1;
    MSTI_UNROLL
    for (int k = 49; k > 0; k -= 2)
        sum = 1 + msti_multiply(msti_multiply(square, (double)(k * k) / ((k + 1) * (k + 2))), sum);
    return msti_multiply(sine, sum);
}

/* Nondecreasing. A `sine` above 1 counts as 1. */
MSTI_HD double msti_compute_arcsine(double sine) {
    double lower_part = msti_sum_arcsine_series(MSTI_MIN(sine, 0.5));
    if (sine <= 0.5) return lower_part;
    double half_sine = sqrt(msti_multiply(1 - MSTI_MIN(sine, 1), 0.5));
    double angle = MSTI_HALF_PI - msti_multiply(2, msti_sum_arcsine_series(half_sine));
    return MSTI_MAX(angle, lower_part);
}

MSTI_HD double msti_compute_weight(const msti_metric *metric, double length) {
    if (metric->kind == MST_COSINE) return msti_multiply(length, 0.5);
    double distance = msti_multiply(sqrt(length), metric->inverse_scale);
    if (metric->kind == MST_EUCLIDEAN) return distance;
    return msti_multiply(2 * MSTI_EARTH_RADIUS_KM,
                         msti_compute_arcsine(msti_multiply(distance, 0.5)));
}

/* Returns a limit above `length`. Every length from that limit on has a greater weight. */
MSTI_HD double msti_get_tie_limit(const msti_metric *metric, double length) {
    return msti_multiply(length, 1 + 0x1p-40) + metric->tie_margin;
}

/* Rarely called, so it stays out of the searches' loops. */
MSTI_HD_NOINLINE bool msti_compare_rounded_weights(msti_metric metric, double left, double right) {
    return msti_compute_weight(&metric, left) == msti_compute_weight(&metric, right);
}

/* Returns true if the length `larger`, which is at least `smaller`, gives the same weight. */
MSTI_HD bool msti_has_equal_weight(const msti_metric *metric, double smaller, double larger) {
    if (larger >= msti_get_tie_limit(metric, smaller)) return false;
    return larger == smaller || msti_compare_rounded_weights(*metric, smaller, larger);
}

/* Returns the sign of the difference between the weights of the lengths `left` and `right`. */
MSTI_HD int msti_compare_weights(const msti_metric *metric, double left, double right) {
    if (msti_has_equal_weight(metric, MSTI_MIN(left, right), MSTI_MAX(left, right))) return 0;
    return left < right ? -1 : 1;
}
