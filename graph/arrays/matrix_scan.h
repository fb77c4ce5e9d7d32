/* Passes the caller's matrix through a sparsifier, on all threads. */
#pragma once

#include "graph/build/dense/shape.h"
#include "graph/build/dense/sparsifier.h"

/* A validated mst_distances. */
typedef struct {
    msti_matrix_shape shape; /* the cells to read */
    mst_array values;        /* its stride is not 0 */
    size_t row_stride;
    bool is_condensed; /* only the cells of `shape` are stored, and `row_stride` is unused */
    bool magnitudes;
    const uint32_t *ids; /* may be null */
} msti_dense_matrix;

/* Leaves the forest of `matrix` in `sparsifier`, which must be empty. */
bool msti_scan_matrix(const msti_dense_matrix *matrix, msti_sparsifier *sparsifier);
