/* Lays out a forest whose vertices are boxes, so that no two overlap. */
#pragma once

#include "plot/figure.h"

typedef struct {
    const msti_point *box_sizes; /* by vertex, including a margin */
    msti_point min_gap;          /* between the boxes of a typical edge, if it is along an axis */

    /* The results. */
    msti_point *centers;
    msti_point size; /* of the whole, whose top left corner is the origin */
} msti_tree_layout;

/* `figure` has at most MST_MAX_TREE_VERTICES vertices. */
bool msti_lay_out_forest(const msti_figure *figure, msti_tree_layout *layout);
