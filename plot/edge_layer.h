/* A set of edges at their positions on the page. */
#pragma once

#include "plot/figure.h"

/* For msti_edge_layer.color: each edge has the color that msti_get_edge_color returns. */
enum { MSTI_COLOR_BY_EDGE = MSTI_COLOR_COUNT };

typedef struct {
    const msti_figure *figure;
    const msti_point *positions; /* on the page, by vertex */
    msti_box bounds;             /* of the positions */
    msti_edge_list list;
    msti_color color;
    double line_width;
} msti_edge_layer;

static inline msti_color msti_get_layer_color(const msti_edge_layer *layer, mst_edge edge) {
    return layer->color == MSTI_COLOR_BY_EDGE ? msti_get_edge_color(layer->figure, edge)
                                              : layer->color;
}

void msti_stroke_edges(const msti_edge_layer *layer);
