/* Positions for the vertices of one tree: a radial layout, relaxed by Fruchterman and Reingold's
 * forces with a repulsion of limited range. The result does not depend on the thread count. */
#pragma once

#include "graph/positions.h"

/* Vertex 0 is the root, and the others follow in breadth-first order. A typical edge gets a length
 * near 1. The time is quadratic in `count`. */
bool msti_compute_spring_layout(msti_device *host, const uint32_t *parents, size_t count,
                                msti_point *points);
