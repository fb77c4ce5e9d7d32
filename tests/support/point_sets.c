#include "tests/support/point_sets.h"

#include <float.h>
#include <math.h>

#include "core/bits.h"
#include "tests/support/check.h"

typedef struct {
    point_shape shape;
    bool is_float32;
    uint64_t side; /* of a lattice with about as many sites as there are points */
    uint64_t seed;
} point_spec;

/* Returns a number in [-1, 1). */
static double convert_to_unit(uint64_t bits) {
    return ldexp((double)(bits >> 11), -52) - 1;
}

/* `row_bits` is the same for all coordinates of a point. */
static double generate_coordinate(const point_spec *spec, uint64_t row_bits, size_t axis) {
    double uniform = convert_to_unit(get_random_bits());
    uint64_t group = row_bits % 7;
    double center = convert_to_unit(msti_hash_u64(spec->seed + (axis * 8) + group));
    double site = (double)get_random_below(spec->side) + 1;
    switch (spec->shape) {
    case CLUSTERED_POINTS:
        return center + ldexp(uniform, -5 - (int)(3 * group));
    case LATTICE_POINTS:
        return site;
    case DECIMAL_LATTICE:
        return site * 0.1;
    case DUPLICATE_POINTS:
        return row_bits % 16 == 0 ? uniform : center;
    case IDENTICAL_POINTS:
        return 0.3;
    case COLLINEAR_POINTS:
        return (double)((row_bits % 4096) + 1) * (double)(axis + 1) / 128;
    case FAR_OFFSET_POINTS:
        return (group % 2 ? 80 : -50) + ldexp(uniform, spec->is_float32 ? -10 : -39);
    case EXPONENTIAL_POINTS:
        return ldexp(uniform, -(int)get_random_below(spec->is_float32 ? 100 : 900));
    case TINY_POINTS:
        return uniform * (spec->is_float32 ? 1e-30 : 1e-200);
    case SUBNORMAL_POINTS:
        return site * (spec->is_float32 ? FLT_TRUE_MIN : DBL_TRUE_MIN);
    case HUGE_POINTS:
        return uniform * (spec->is_float32 ? 1e38 : 1e300);
    default:
        return uniform * 90;
    }
}

msti_point_set generate_points(point_shape shape, size_t count, size_t dimension, mst_type type,
                               mst_metric metric) {
    if (metric == MST_COSINE && shape == SUBNORMAL_POINTS) shape = TINY_POINTS;
    point_spec spec = {shape, type == MST_FLOAT32,
                       (uint64_t)pow((double)count, 1.0 / (double)dimension) + 1,
                       get_random_bits()};
    void *data = alloc_or_fail((count * dimension) + 1, spec.is_float32 ? 4 : 8);
    for (size_t row = 0; row < count; row++) {
        uint64_t row_bits = get_random_bits();
        for (size_t axis = 0; axis < dimension; axis++) {
            double value = generate_coordinate(&spec, row_bits, axis);
            if (metric == MST_HAVERSINE) value = axis == 0 ? fmod(value, 90) : fmod(4 * value, 360);
            if (spec.is_float32)
                ((float *)data)[(row * dimension) + axis] = (float)value;
            else
                ((double *)data)[(row * dimension) + axis] = value;
        }
    }
    return (msti_point_set){data, type, count, dimension, dimension, 1, false};
}
