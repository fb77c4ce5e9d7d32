/* A forest without coordinates, with each vertex's label in a box. */
#pragma once

#include "plot/figure.h"

/* `figure` has at most MST_MAX_TREE_VERTICES vertices. */
bool msti_draw_tree(const msti_figure *figure);
