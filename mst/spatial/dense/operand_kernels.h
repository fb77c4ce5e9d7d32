/* The encoding of points, and the proof that a score never exceeds the length.
 *
 * All vectors are multiplied by `unit`. Point p is a + r and point q is b + s, for centers a and b.
 * With c = a - b,
 *
 *     |p - q|^2 = |r - s|^2 + (|c|^2 / 2 + 2 c.r) + (|c|^2 / 2 - 2 c.s).
 *
 * The two offsets in parentheses are computed in double precision and go into the biases. That
 * leaves |r - s|^2.
 *
 * 1. Input rounding. The scan gets x, which is r rounded after scaling by a power of two. A
 *    coordinate that would be subnormal in FP16 becomes 0, so no device sees a subnormal input or
 *    product. The error e = |r - x| is measured, not estimated. With y and f likewise for q, the
 *    triangle inequality gives |r - s| >= |x - y| - (e + f). For t, d >= 0 and h = 1 - lambda^2,
 *    max(t - d, 0)^2 >= lambda^2 t^2 - d^2 / h; and (e + f)^2 <= 2 e^2 + 2 f^2. So
 *
 *        |r - s|^2 >= lambda^2 (|x|^2 + |y|^2 - 2 x.y) - 2 e^2 / h - 2 f^2 / h.
 *
 * 2. Accumulation. The computed x.y over D dimensions is off by at most gamma |x| |y|, so twice the
 *    error is at most gamma (|x|^2 + |y|^2). In float, in any order and with or without fused
 *    operations, gamma = D 2^-23 for D <= 2^23 (Higham, 2002, section 3.1). A tensor core forms
 *    exact products, aligns k >= 4 of them and the running sum to the largest exponent, truncates
 *    each to at least 23 fraction bits, adds them, and truncates the sum (Fasi, Higham, Mikaitis
 *    and Pranesh, 2021). Each of these k + 2 truncations loses less than 2^-23 sum |x_i y_i|, which
 *    makes 1.5 D 2^-23 in all. We use gamma = D 2^-22.
 *
 * 3. The scan's three float operations, the conversion of the biases to float, and all arithmetic
 *    in double precision, including that of the length itself, change the inequality by less than
 *    2^-20 (|x|^2 + 2 e^2 / h) + 2^-21 (|c|^2 / 2 + 2 |c.r|) for each point. Their underflows add
 *    less than 2^-100. Nothing overflows, since |r| <= 2^60 and biases are at most 2^122.
 *
 * A point with |r| > 2^60 gets the zero vector and a bias that makes all its scores negative. */
#pragma once

#include "core/search.h"
#include "mst/spatial/dense/operand.h"

#define MSTI_MAX_BIAS 0x1p122
#define MSTI_OUT_OF_RANGE_BIAS (-0x1p125F)

typedef struct {
    const uint8_t *point_centers;
    uint64_t *keys;
    uint32_t *points;
    uint32_t *center_begins; /* in the sorted keys */
    size_t point_count;
} msti_add_center_keys_args;

MSTI_HD void msti_add_center_keys_item(const msti_add_center_keys_args *args, size_t point) {
    args->keys[point] |= (uint64_t)args->point_centers[point] << MSTI_SLOT_KEY_BITS;
    args->points[point] = (uint32_t)point;
}
MSTI_DEFINE_FOR_EACH(msti_add_center_keys)

typedef msti_add_center_keys_args msti_find_center_begins_args;

MSTI_HD void msti_find_center_begins_item(const msti_find_center_begins_args *args, size_t center) {
    args->center_begins[center] = (uint32_t)MSTI_PARTITION_POINT(
        size_t, i, 0, args->point_count, args->keys[i] >> MSTI_SLOT_KEY_BITS < center);
}
MSTI_DEFINE_FOR_EACH(msti_find_center_begins)

typedef struct {
    msti_encoding encoding;
    msti_operand operand;
    const uint32_t *sorted_points;
    const uint32_t *center_begins;
    const uint32_t *center_tiles; /* the first tile of each center */
} msti_encode_slots_args;

MSTI_HD double msti_get_residual(const msti_encoding *encoding, uint32_t point, uint32_t center,
                                 size_t axis) {
    return msti_get_coordinate(&encoding->space, point, axis) -
           encoding->centers[axis * encoding->center_count + center];
}

/* Rounds to `fraction_bits`, and to 0 below the smallest normal FP16 number. */
MSTI_HD double msti_round_coordinate(double value, uint32_t fraction_bits) {
    uint64_t last_bit = (uint64_t)1 << (52 - fraction_bits);
    uint64_t bits = (msti_double_to_bits(value) + last_bit / 2) & -last_bit;
    return fabs(value) < 0x1p-14 ? 0 : msti_bits_to_double(bits);
}

/* `value` is a result of msti_round_coordinate, of at most 2^11. */
MSTI_HD void msti_store_coordinate(const msti_encode_slots_args *args, size_t tile, size_t slot,
                                   size_t axis, double value) {
    void *coordinates = args->operand.encoded.coordinates;
    size_t column = tile * args->encoding.format.padded_dimension + axis;
    if (!args->encoding.format.is_half) {
        ((float *)coordinates)[column * MSTI_HOST_TILE_SIZE + slot % MSTI_HOST_TILE_SIZE] =
            (float)value;
        return;
    }
    /* Scaling by 2^(15 - 1023) gives the exponent field the bias of FP16. */
    uint64_t bits = msti_double_to_bits(value * 0x1p-1008);
    size_t chunk = column / MSTI_GPU_CHUNK_LENGTH * MSTI_GPU_TILE_SIZE + slot % MSTI_GPU_TILE_SIZE;
    ((uint16_t *)coordinates)[chunk * MSTI_GPU_CHUNK_LENGTH + column % MSTI_GPU_CHUNK_LENGTH] =
        (uint16_t)(bits >> 63 << 15 | bits >> 42);
}

/* Writes the coordinates and the scale of `slot`, and returns its bias without the offset. */
MSTI_HD float msti_encode_point(const msti_encode_slots_args *args, size_t tile, size_t slot,
                                uint32_t point, uint32_t center) {
    const msti_encoding *encoding = &args->encoding;
    size_t dimension = point == MSTI_NO_POINT ? 0 : encoding->space.points.dimension;
    double length = 0;
    for (size_t axis = 0; axis < dimension; axis++)
        length = msti_add_square(length, msti_get_residual(encoding, point, center, axis));
    double norm = sqrt(length) * encoding->unit;
    bool is_in_range = norm < 0x1p60;
    /* The power of two that makes the norm at least 2^10 and below 2^11, unless it is tiny. */
    uint64_t exponent_bits = msti_double_to_bits(MSTI_MAX(norm, 0x1p-40)) >> 52 << 52;
    double scale = is_in_range ? msti_bits_to_double(exponent_bits) * 0x1p-10 : 0;
    double factor = is_in_range ? encoding->unit / scale : 0;

    double squared_norm = 0;
    double squared_error = 0;
    for (size_t axis = 0; axis < encoding->format.padded_dimension; axis++) {
        double exact =
            axis < dimension ? msti_get_residual(encoding, point, center, axis) * factor : 0;
        double rounded = msti_round_coordinate(exact, encoding->format.fraction_bits);
        msti_store_coordinate(args, tile, slot, axis, rounded);
        squared_norm += rounded * rounded;
        squared_error += (exact - rounded) * (exact - rounded);
    }
    double lambda = encoding->format.shrink_factor;
    args->operand.encoded.scales[slot] = (float)(scale * lambda);
    if (point == MSTI_NO_POINT) return INFINITY;
    if (!is_in_range) return MSTI_OUT_OF_RANGE_BIAS;
    double bias = squared_norm * (lambda * lambda - encoding->format.dot_error - 0x1p-20) -
                  squared_error * 2 / (1 - lambda * lambda) * (1 + 0x1p-20);
    return (float)(bias * scale * scale - 0x1p-100);
}

MSTI_HD void msti_encode_slots_item(const msti_encode_slots_args *args, size_t slot) {
    size_t tile_size = args->encoding.format.tile_size;
    size_t tile = slot / tile_size;
    uint32_t center = MSTI_PARTITION_POINT(uint32_t, i, 0, args->encoding.center_count,
                                           args->center_tiles[i + 1] <= tile);
    size_t index = args->center_begins[center] + (slot - args->center_tiles[center] * tile_size);
    uint32_t point =
        index < args->center_begins[center + 1] ? args->sorted_points[index] : MSTI_NO_POINT;
    if (slot == tile * tile_size) args->operand.tile_centers[tile] = (uint8_t)center;
    args->operand.points[slot] = point;
    args->operand.encoded.biases[center * args->operand.encoded.slot_count + slot] =
        msti_encode_point(args, tile, slot, point, center);
}
MSTI_DEFINE_FOR_EACH(msti_encode_slots)

/* An item is a slot and the center of the other tile. */
typedef msti_encode_slots_args msti_add_center_offsets_args;

MSTI_HD void msti_add_center_offsets_item(const msti_add_center_offsets_args *args, size_t i) {
    const msti_encoding *encoding = &args->encoding;
    const msti_scan_operand *encoded = &args->operand.encoded;
    size_t slot = i / encoding->center_count;
    size_t other_center = i % encoding->center_count;
    uint32_t center = args->operand.tile_centers[slot / encoding->format.tile_size];
    if (center == other_center) return;
    uint32_t point = args->operand.points[slot];
    double bias = encoded->biases[center * encoded->slot_count + slot];
    if (point != MSTI_NO_POINT && bias != MSTI_OUT_OF_RANGE_BIAS) {
        double length = 0;
        double dot = 0;
        for (size_t axis = 0; axis < encoding->space.points.dimension; axis++) {
            const double *centers = encoding->centers + axis * encoding->center_count;
            double difference = centers[center] - centers[other_center];
            length += difference * difference;
            dot += difference * msti_get_residual(encoding, point, center, axis);
        }
        double offset = length / 2 + 2 * dot - 0x1p-21 * (length / 2 + 2 * fabs(dot));
        bias = MSTI_MIN(bias + offset * encoding->unit * encoding->unit, MSTI_MAX_BIAS);
    }
    encoded->biases[other_center * encoded->slot_count + slot] = (float)bias;
}
MSTI_DEFINE_FOR_EACH(msti_add_center_offsets)
