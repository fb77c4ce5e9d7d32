/* Which cells of a square matrix are stored, row by row. */
#pragma once

#include "core/search.h"
#include "graph/csr.h"

typedef enum { MSTI_FULL_MATRIX, MSTI_LOWER_TRIANGLE, MSTI_UPPER_TRIANGLE } msti_matrix_part;

typedef struct {
    uint64_t size; /* the number of vertices, at most MSTI_MAX_ROWS */
    msti_matrix_part part;
    bool omits_diagonal; /* only in a triangle */
} msti_matrix_shape;

typedef struct {
    uint64_t row;
    uint64_t column;
} msti_cell;

static inline uint64_t msti_get_first_column(msti_matrix_shape shape, uint64_t row) {
    return shape.part == MSTI_UPPER_TRIANGLE ? row + shape.omits_diagonal : 0;
}

static inline uint64_t msti_get_end_column(msti_matrix_shape shape, uint64_t row) {
    return shape.part == MSTI_LOWER_TRIANGLE ? row + !shape.omits_diagonal : shape.size;
}

/* `row` must be less than the size. */
static inline uint64_t msti_get_row_length(msti_matrix_shape shape, uint64_t row) {
    return msti_get_end_column(shape, row) - msti_get_first_column(shape, row);
}

/* Returns the number of cells that are stored before `row`, which may equal the size. */
static inline uint64_t msti_get_row_offset(msti_matrix_shape shape, uint64_t row) {
    if (row == 0) return 0;
    return (msti_get_row_length(shape, 0) + msti_get_row_length(shape, row - 1)) * row / 2;
}

static inline uint64_t msti_count_cells(msti_matrix_shape shape) {
    return msti_get_row_offset(shape, shape.size);
}

/* Returns stored cell number `index`. Past the last, its row is the size. */
static inline msti_cell msti_locate_cell(msti_matrix_shape shape, uint64_t index) {
    uint64_t row = MSTI_PARTITION_POINT(uint64_t, i, 0, shape.size,
                                        msti_get_row_offset(shape, i + 1) <= index);
    return (msti_cell){row,
                       msti_get_first_column(shape, row) + index - msti_get_row_offset(shape, row)};
}

/* Moves `cell` to the next one that is stored. */
static inline void msti_advance_cell(msti_matrix_shape shape, msti_cell *cell) {
    if (++cell->column < msti_get_end_column(shape, cell->row)) return;
    cell->column = msti_get_first_column(shape, ++cell->row);
}

/* Returns element `index` of a permutation of 0..count-1 whose every prefix is evenly spread.
 * `count` is at most MSTI_MAX_ROWS. */
static inline uint64_t msti_permute_row(uint64_t index, uint64_t count) {
    /* Cycle walking on a multiplicative hash, which is a bijection modulo a power of two. */
    unsigned bit_count = MSTI_MAX(msti_get_bit_length(count - 1), 1);
    uint64_t multiplier = 0x9e3779b97f4a7c15 >> (64 - bit_count) | 1;
    do
        index = index * multiplier & (((uint64_t)1 << bit_count) - 1);
    while (index >= count);
    return index;
}
