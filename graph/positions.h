/* The positions of a graph's vertices in the plane, on the host. */
#pragma once

#include "graph/vertex_list.h"

typedef struct {
    double x;
    double y;
} msti_point;

typedef struct {
    msti_vertex_list vertices;
    msti_point *points; /* one for each of `vertices`; `y` is NaN where none is known */
    bool is_geographic; /* x is a longitude and y a latitude, in degrees, if they are in range */
} msti_positions;

static inline bool msti_is_valid_longitude_latitude(msti_point point) {
    return point.x >= -180 && point.x <= 180 && point.y >= -90 && point.y <= 90;
}
