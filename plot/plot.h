/* Plots a forest: as a map if it has positions, and otherwise as a tree or a weight chart. */
#pragma once

#include "graph/names.h"
#include "mst/forest.h"
#include "plot/canvas.h"

typedef struct {
    msti_forest *forest;
    const mst_forest_info *info;
    bool is_steiner_tree; /* `forest` is one, and not a spanning forest */
    const mst_names *names;
    mst_plot_options options; /* with a title */
    /* Its `vertices` list all vertices if `options` has labels, and its `points` may be null. The
     * points are overwritten. */
    msti_positions *positions;

    /* Set by msti_plot_forest: an error concerns the positions. */
    bool lacks_position;
} msti_plot_request;

bool msti_plot_forest(msti_device *host, msti_plot_request *request, msti_canvas *canvas);
