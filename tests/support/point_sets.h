/* Seeded point sets, in the shapes that are hard for an exact spanning tree. */
#pragma once

#include "graph/points.h"

typedef enum {
    UNIFORM_POINTS,
    CLUSTERED_POINTS, /* well separated, with widths of many magnitudes */
    LATTICE_POINTS,   /* integers, in random order and with repeats */
    DECIMAL_LATTICE,  /* multiples of 0.1, whose squared distances differ by rounding errors */
    DUPLICATE_POINTS, /* many copies of a few points */
    IDENTICAL_POINTS,
    COLLINEAR_POINTS,
    FAR_OFFSET_POINTS,  /* two groups whose extent is a few units in the last digit */
    EXPONENTIAL_POINTS, /* every coordinate has its own magnitude */
    TINY_POINTS,        /* squares underflow */
    SUBNORMAL_POINTS,
    HUGE_POINTS, /* squares overflow */
    POINT_SHAPE_COUNT,
} point_shape;

/* Returns a packed row-major set that is valid for `metric`. The caller frees its `data`. */
msti_point_set generate_points(point_shape shape, size_t count, size_t dimension, mst_type type,
                               mst_metric metric);
