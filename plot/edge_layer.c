#include "plot/edge_layer.h"

/* One path for many edges keeps a vector file small, but the cost of a path is superlinear. */
enum { EDGES_PER_PATH = 256 };

static void stroke_color(const msti_edge_layer *layer, msti_color color) {
    msti_canvas *canvas = layer->figure->canvas;
    size_t count = 0;
    for (size_t i = 0; i < layer->list.count; i++) {
        mst_edge edge = layer->list.edges[i];
        if (msti_get_layer_color(layer, edge) != color) continue;
        msti_add_polyline(canvas,
                          (msti_point[]){layer->positions[edge.u], layer->positions[edge.v]}, 2);
        if (++count % EDGES_PER_PATH == 0) msti_paint_path(canvas, color, layer->line_width);
    }
    if (count % EDGES_PER_PATH != 0) msti_paint_path(canvas, color, layer->line_width);
}

void msti_stroke_edges(const msti_edge_layer *layer) {
    for (msti_color color = MSTI_COLOR_COUNT; color-- > 0;)
        stroke_color(layer, color);
}
