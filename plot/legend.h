/* The frame of a forest's picture: the page, its heading, and the legend below the content. */
#pragma once

#include "plot/figure.h"

/* Starts a page for content of `size`, whose top is at MSTI_HEADING_HEIGHT, and draws the heading
 * and the legend. Sets `*left` to the x of the content. The legend explains the forest's colors
 * only if `shows_edges`. */
bool msti_begin_figure(const msti_figure *figure, msti_point size, double pixels_per_point,
                       bool shows_edges, double *left);

/* Draws the symbol of a Steiner tree's terminal. */
void msti_draw_terminal(msti_canvas *canvas, msti_point center, double radius);
