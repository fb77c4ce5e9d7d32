/* Lets one source run on the 32 lanes of a warp, or on one thread of the host with its vector unit.
 *
 * A *lane array* has an item for each lane: a register on the GPU, and a real array on the host.
 * Control flow outside the loops below must be the same for all lanes. On the host, the includer
 * defines MSTI_VECTOR_BYTES. */
#pragma once

#include "core/bits.h"

#ifdef __CUDACC__
#include "core/device/gpu.cuh"

#define MSTI_LANE_FUNCTION MSTI_DEVICE

#define MSTI_UNROLL_ON_GPU _Pragma("unroll")

enum { MSTI_LANE_ITEMS = 1, MSTI_VECTOR_LANES = 1 };
/* The index of the current lane's item in a lane array. */
#define MSTI_LANE_INDEX(lane) 0

/* Runs its body for each lane in `mask`. */
#define MSTI_FOR_EACH_LANE(lane, mask) if (unsigned lane = get_lane_index(); (mask) >> lane & 1)
#define MSTI_FOR_ALL_LANES(lane) if ([[maybe_unused]] unsigned lane = get_lane_index(); true)
/* Runs its body for vectors that cover at least the first `count` lanes, and at most all. `lane` is
 * the first lane of each. */
#define MSTI_FOR_EACH_VECTOR(lane, count) MSTI_FOR_ALL_LANES(lane)

typedef double msti_vector;
typedef uint32_t msti_point_vector;

#define MSTI_GET_ELEMENT(vector, lane) (vector)

MSTI_DEVICE msti_vector msti_broadcast(double value) {
    return value;
}

/* `address` is that of the first lane's item. */
MSTI_DEVICE msti_vector msti_load_vector(const double *address) {
    return *address;
}

MSTI_DEVICE void msti_store_vector(double *address, msti_vector value) {
    *address = value;
}

/* As msti_add_square. `sum` is 0 on the first axis. */
MSTI_DEVICE msti_vector msti_add_squares(msti_vector sum, uint32_t axis, msti_vector difference) {
    double square = __dmul_rn(difference, difference);
    return axis == 0 ? square : sum + square;
}

MSTI_DEVICE msti_point_vector msti_broadcast_point(uint32_t point) {
    return point;
}

/* Returns consecutive numbers, from `first` in the vector's first lane. */
MSTI_DEVICE msti_point_vector msti_number_lanes(uint32_t first) {
    return first;
}

/* Returns `length`, with infinity in the lanes where `left` equals `right`. A vector of one lane is
 * never offered its own point. */
MSTI_DEVICE msti_vector msti_exclude_equal_points(msti_vector length, msti_point_vector left,
                                                  msti_point_vector right) {
    return length;
}

/* Swaps the two neighbors in the lanes where the second is nearer. */
MSTI_DEVICE void msti_order_neighbors(msti_vector *near_length, msti_point_vector *near_point,
                                      msti_vector *far_length, msti_point_vector *far_point) {
    msti_vector length = *near_length;
    msti_point_vector point = *near_point;
    bool swaps = *far_length < length;
    *near_length = swaps ? *far_length : length;
    *near_point = swaps ? *far_point : point;
    *far_length = swaps ? length : *far_length;
    *far_point = swaps ? point : *far_point;
}

MSTI_DEVICE msti_vector msti_max_vector(msti_vector left, msti_vector right) {
    return left > right ? left : right;
}

MSTI_DEVICE msti_vector msti_min_vector(msti_vector left, msti_vector right) {
    return left < right ? left : right;
}

/* Returns the mask of the vector's lanes in which `left` is less than `right`. */
MSTI_DEVICE uint32_t msti_select_less(msti_vector left, msti_vector right, unsigned lane) {
    return __ballot_sync(ALL_LANES, left < right);
}

/* Within MSTI_FOR_ALL_LANES: returns a mask with the bit of `lane` if `condition` holds. The union
 * of the results is the mask of all such lanes. */
MSTI_DEVICE uint32_t msti_select_lane(bool condition, unsigned lane) {
    return __ballot_sync(ALL_LANES, condition);
}

/* `mask` must not be 0. */
MSTI_DEVICE uint32_t msti_find_first_lane(uint32_t mask) {
    return __ffs(mask) - 1;
}

/* Returns the item of `lane` to all lanes. */
#define MSTI_READ_LANE(array, lane) __shfl_sync(ALL_LANES, (array)[0], lane)

MSTI_DEVICE void msti_write_lane(uint32_t *array, unsigned lane, uint32_t value) {
    if (lane == get_lane_index()) array[0] = value;
}

MSTI_DEVICE uint32_t msti_find_lane_min(const uint32_t *array) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(ALL_LANES, array[0]);
#else
    return ~warp_max(~array[0]);
#endif
}

#else
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define MSTI_LANE_FUNCTION MSTI_HD
#define MSTI_UNROLL_ON_GPU

enum { MSTI_LANE_ITEMS = 32, MSTI_VECTOR_LANES = MSTI_VECTOR_BYTES / sizeof(double) };
#define MSTI_LANE_INDEX(lane) (lane)

#define MSTI_FOR_EACH_LANE(lane, mask)                                                             \
    for (uint32_t lane##_mask = (mask), lane = 0;                                                  \
         lane##_mask && (lane = msti_count_trailing_zeros(lane##_mask), true);                     \
         lane##_mask &= lane##_mask - 1)
#define MSTI_FOR_ALL_LANES(lane) for (uint32_t lane = 0; lane < MSTI_LANE_ITEMS; lane++)
#define MSTI_FOR_EACH_VECTOR(lane, count)                                                          \
    for (size_t lane = 0; lane < (count); lane += MSTI_VECTOR_LANES)

typedef double msti_vector [[gnu::vector_size(MSTI_VECTOR_BYTES)]];
typedef long long msti_point_vector [[gnu::vector_size(MSTI_VECTOR_BYTES)]];

#define MSTI_GET_ELEMENT(vector, lane) ((vector)[(lane) % MSTI_VECTOR_LANES])

MSTI_HD msti_vector msti_broadcast(double value) {
    return value - (msti_vector){};
}

MSTI_HD msti_vector msti_load_vector(const double *address) {
    msti_vector value;
    memcpy(&value, address, sizeof value);
    return value;
}

MSTI_HD void msti_store_vector(double *address, msti_vector value) {
    memcpy(address, &value, sizeof value);
}

MSTI_HD msti_vector msti_add_squares(msti_vector sum, uint32_t axis, msti_vector difference) {
    msti_vector square = difference * difference;
    return __builtin_constant_p(axis) && axis == 0 ? square : sum + square;
}

#if MSTI_VECTOR_BYTES == 64
#define msti_max_vector _mm512_max_pd
#define msti_min_vector _mm512_min_pd
#define msti_select_less(left, right, lane)                                                        \
    ((uint32_t)_mm512_cmp_pd_mask(left, right, _CMP_LT_OQ) << (lane))
#elif MSTI_VECTOR_BYTES == 32
#define msti_max_vector _mm256_max_pd
#define msti_min_vector _mm256_min_pd
#define msti_select_less(left, right, lane)                                                        \
    ((uint32_t)_mm256_movemask_pd(_mm256_cmp_pd(left, right, _CMP_LT_OQ)) << (lane))
#else
MSTI_HD msti_vector msti_max_vector(msti_vector left, msti_vector right) {
    return (msti_vector){MSTI_MAX(left[0], right[0]), MSTI_MAX(left[1], right[1])};
}

MSTI_HD msti_vector msti_min_vector(msti_vector left, msti_vector right) {
    return (msti_vector){MSTI_MIN(left[0], right[0]), MSTI_MIN(left[1], right[1])};
}

MSTI_HD uint32_t msti_select_less(msti_vector left, msti_vector right, size_t lane) {
    return ((uint32_t)(left[0] < right[0]) | (uint32_t)(left[1] < right[1]) << 1) << lane;
}
#endif

MSTI_HD msti_point_vector msti_broadcast_point(uint32_t point) {
    return (msti_point_vector){} + point;
}

MSTI_HD msti_point_vector msti_number_lanes(size_t first) {
    static const long long offsets[] = {0, 1, 2, 3, 4, 5, 6, 7};
    msti_point_vector numbers;
    memcpy(&numbers, offsets, sizeof numbers);
    return numbers + (int64_t)first;
}

MSTI_HD msti_vector msti_exclude_equal_points(msti_vector length, msti_point_vector left,
                                              msti_point_vector right) {
    msti_point_vector infinity = (msti_point_vector)msti_broadcast(__builtin_inf());
    return msti_max_vector(length, (msti_vector)(infinity & (left == right)));
}

MSTI_HD void msti_order_neighbors(msti_vector *near_length, msti_point_vector *near_point,
                                  msti_vector *far_length, msti_point_vector *far_point) {
    msti_vector length = *near_length;
    msti_point_vector point = *near_point;
#if MSTI_VECTOR_BYTES == 64
    __mmask8 swaps = _mm512_cmp_pd_mask(*far_length, length, _CMP_LT_OQ);
    *near_point = _mm512_mask_blend_epi64(swaps, point, *far_point);
    *far_point = _mm512_mask_blend_epi64(swaps, *far_point, point);
#else
    msti_point_vector difference = (point ^ *far_point) & (*far_length < length);
    *near_point = point ^ difference;
    *far_point ^= difference;
#endif
    *near_length = msti_min_vector(length, *far_length);
    *far_length = msti_max_vector(length, *far_length);
}

MSTI_HD uint32_t msti_select_lane(bool condition, unsigned lane) {
    return (uint32_t)condition << lane;
}

MSTI_HD uint32_t msti_find_first_lane(uint32_t mask) {
    return msti_count_trailing_zeros(mask);
}

#define MSTI_READ_LANE(array, lane) ((array)[lane])

MSTI_HD void msti_write_lane(uint32_t *array, unsigned lane, uint32_t value) {
    array[lane] = value;
}

MSTI_HD uint32_t msti_find_lane_min(const uint32_t *array) {
    uint32_t min = UINT32_MAX;
    for (size_t lane = 0; lane < MSTI_LANE_ITEMS; lane++)
        min = MSTI_MIN(min, array[lane]);
    return min;
}
#endif

/* Returns the mask of the first `count` lanes, for a `count` from 1 to 32. */
MSTI_HD uint32_t msti_get_first_lanes(uint32_t count) {
    return UINT32_MAX >> (32 - count);
}
