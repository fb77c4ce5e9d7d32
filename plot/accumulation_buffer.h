/* Draws millions of edges into an image, on all threads. Each edge adds to the pixels that it
 * crosses, so the result does not depend on their order, and opacity shows their density. */
#pragma once

#include "plot/edge_layer.h"

/* `layer` must have an edge. Its `line_width` is ignored. */
bool msti_rasterize_edges(const msti_edge_layer *layer);
