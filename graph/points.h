/* A point set: a matrix of coordinates with a point in each row. Its graph is the complete one. */
#pragma once

#include "core/portable.h"

typedef struct {
    const void *data; /* not owned; may be null if `count` is 0 */
    mst_type type;    /* MST_FLOAT32 or MST_FLOAT64 */
    size_t count;
    size_t dimension;
    /* In elements, not bytes. A row-major matrix has `dimension` and 1. */
    size_t row_stride;
    size_t column_stride;
    bool on_gpu;
} msti_point_set;

/* Returns the size of a coordinate in bytes. */
MSTI_HD size_t msti_get_coordinate_width(const msti_point_set *points) {
    return points->type == MST_FLOAT32 ? sizeof(float) : sizeof(double);
}

/* It must run where `points` are stored. */
MSTI_HD double msti_load_coordinate(const msti_point_set *points, size_t row, size_t axis) {
    size_t index = row * points->row_stride + axis * points->column_stride;
    if (points->type == MST_FLOAT32) return ((const float *)points->data)[index];
    return ((const double *)points->data)[index];
}
