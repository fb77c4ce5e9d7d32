/* A dendrogram, with its root on the left and a row for each leaf. A large one is cut off below its
 * last merges, and a row then stands for a group of vertices. */
#pragma once

#include "graph/linkage_view.h"
#include "plot/canvas.h"

bool msti_draw_dendrogram(msti_canvas *canvas, const msti_linkage_view *linkage, const char *title,
                          bool has_integer_heights);
