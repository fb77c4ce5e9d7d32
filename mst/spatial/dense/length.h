/* The exact length between two packed rows. */
#pragma once

#include "mst/spatial/metric.h"

/* A point's neighbors are ordered by weight and then by id, which is the edge order. */
typedef struct {
    double length; /* the squared distance, without core lengths */
    uint32_t point;
} msti_neighbor;

/* GPU threads read unrelated rows, so each load costs a memory transaction, whatever its size. */
typedef union {
    alignas(16) uint64_t words[4];
    float floats[8];
    double doubles[4];
} msti_row_block;

MSTI_HD msti_row_block msti_load_row_block(const msti_point_set *points, size_t row, size_t axis,
                                           size_t width) {
    const char *address = (const char *)points->data + (row * points->dimension + axis) * width;
#ifdef __CUDA_ARCH__
    return *(const msti_row_block *)address;
#else
    msti_row_block block;
    memcpy(&block, address, sizeof block);
    return block;
#endif
}

/* `width` is that of a coordinate, and must be a constant. */
MSTI_HD double msti_sum_row_blocks(const msti_space *space, size_t row, size_t other_row,
                                   size_t width) {
    size_t block_length = sizeof(msti_row_block) / width;
    size_t block_end = space->points.dimension / block_length * block_length;
#ifdef __CUDA_ARCH__
    if (((uintptr_t)space->points.data | space->points.dimension * width) % alignof(msti_row_block))
        block_end = 0;
#endif
    double scale = space->row_scales ? space->row_scales[row] : space->scale;
    double other_scale = space->row_scales ? space->row_scales[other_row] : space->scale;
    double length = 0;
    for (size_t axis = 0; axis < block_end; axis += block_length) {
        msti_row_block left = msti_load_row_block(&space->points, row, axis, width);
        msti_row_block right = msti_load_row_block(&space->points, other_row, axis, width);
        /* Sparse rows have many ties to measure, and their zeros add nothing. */
        uint64_t bits = 0;
        MSTI_UNROLL
        for (size_t i = 0; i < MSTI_LENGTH(left.words); i++)
            bits |= left.words[i] | right.words[i];
        if (bits == 0) continue;
        MSTI_UNROLL
        for (size_t i = 0; i < sizeof left / width; i++) {
            double value = width == sizeof(float) ? left.floats[i] : left.doubles[i];
            double other_value = width == sizeof(float) ? right.floats[i] : right.doubles[i];
            length = msti_add_square(length, msti_multiply(value, scale) -
                                                 msti_multiply(other_value, other_scale));
        }
    }
    for (size_t axis = block_end; axis < space->points.dimension; axis++)
        length = msti_add_square(length, msti_get_coordinate(space, row, axis) -
                                             msti_get_coordinate(space, other_row, axis));
    return length;
}

/* Returns the same bits as msti_compute_length. */
MSTI_HD double msti_measure_pair(const msti_space *space, size_t row, size_t other_row) {
    if (space->points.type == MST_FLOAT32)
        return msti_sum_row_blocks(space, row, other_row, sizeof(float));
    return msti_sum_row_blocks(space, row, other_row, sizeof(double));
}
