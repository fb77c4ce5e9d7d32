/* The numbered markers and the vertex labels of a map, placed so that they do not overlap. */
#pragma once

#include "plot/figure.h"

/* `positions` are on the page, and the text stays within `frame`. A vertex label that has no free
 * position is omitted. */
void msti_draw_map_labels(const msti_figure *figure, const msti_point *positions, msti_box frame);
