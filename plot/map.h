/* A map of the forest at its vertices' positions. */
#pragma once

#include "plot/figure.h"

/* Fails if an endpoint of one of the figure's edges, or a terminal, has no position. */
bool msti_check_positions(const msti_figure *figure, const msti_point *points);

/* `positions` are those of the figure's vertices, with y upward. They are converted to page
 * coordinates in place. */
bool msti_draw_map(const msti_figure *figure, msti_positions *positions);
