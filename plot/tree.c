#include "plot/tree.h"

#include <stdlib.h>

#include "plot/edge_layer.h"
#include "plot/legend.h"
#include "plot/tree_layout.h"

/* The lengths are in points, before the zoom. */
enum {
    MAX_COUNT = MST_MAX_TREE_VERTICES,
    MAX_NAME_CHARACTERS = 28,
    MAX_LABELED_EDGES = 200,
    BOX_HEIGHT = 20,
    BOX_PADDING = 6,
    BOX_GAP = 6,
    EDGE_LABEL_SIZE = 10,
    /* These two apply after the zoom. */
    MIN_HIGHLIGHT_SIZE = 6,
    MAX_HEIGHT = 1100,
};

typedef struct {
    const msti_figure *figure;
    double zoom;
    double magnifications[MAX_COUNT]; /* of each label */
    msti_point box_sizes[MAX_COUNT];
    msti_point centers[MAX_COUNT];
    bool is_terminal[MAX_COUNT];
    /* The vertices, and then the labels of edges. */
    msti_box
        boxes[MAX_COUNT + MAX_LABELED_EDGES + MSTI_HIGHLIGHT_KIND_COUNT * MSTI_MAX_NUMBERED_EDGES];
    size_t box_count;
} tree_picture;

static msti_label make_label(const msti_figure *figure, size_t vertex) {
    return msti_make_vertex_label(figure->names, msti_get_listed_id(&figure->vertices, vertex),
                                  MAX_NAME_CHARACTERS);
}

static bool is_free(const tree_picture *tree, msti_box box) {
    for (size_t i = 0; i < tree->box_count; i++)
        if (msti_boxes_overlap(box, tree->boxes[i])) return false;
    return true;
}

/* Draws `label` at the first free position on `edge`. If there is none, the label of a highlight
 * goes beside its edge, and a weight is omitted. */
static void draw_edge_label(tree_picture *tree, mst_edge edge, msti_label label, msti_color color) {
    static const double fractions[] = {0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74};
    static const double offsets[] = {0, 1, -1, 1.6, -1.6, 2.2, -2.2, 3, -3}; /* in font sizes */
    msti_canvas *canvas = tree->figure->canvas;
    bool is_highlight = color != MSTI_COLOR_LABEL;
    msti_text_style style = {EDGE_LABEL_SIZE * tree->zoom, color, MSTI_ALIGN_CENTER, is_highlight};
    if (is_highlight) style.size = fmax(style.size, MIN_HIGHLIGHT_SIZE);
    double width = msti_measure_text(canvas, label.text, style) + 0.4 * style.size;
    msti_point start = tree->centers[edge.u];
    msti_point delta = {tree->centers[edge.v].x - start.x, tree->centers[edge.v].y - start.y};
    for (size_t i = 0; i < MSTI_LENGTH(fractions) * (is_highlight ? MSTI_LENGTH(offsets) : 1);
         i++) {
        double along = fractions[i % MSTI_LENGTH(fractions)];
        double across = offsets[i / MSTI_LENGTH(fractions)] * style.size / hypot(delta.x, delta.y);
        msti_point center = {start.x + along * delta.x + across * delta.y,
                             start.y + along * delta.y - across * delta.x};
        msti_box box = msti_make_box(center, width, 1.2 * style.size);
        if (!is_free(tree, box)) continue;
        tree->boxes[tree->box_count++] = box;
        msti_add_rounded_box(canvas, box, 0.3 * style.size);
        msti_paint_path(canvas, MSTI_COLOR_BACKGROUND, 0);
        msti_draw_text(canvas, label.text, center, style);
        return;
    }
}

static bool is_numbered(const msti_figure *figure, mst_edge edge) {
    for (msti_highlight_kind kind = 0; kind < MSTI_HIGHLIGHT_KIND_COUNT; kind++)
        for (size_t i = 0; i < MSTI_MIN(figure->highlights[kind].count, MSTI_MAX_NUMBERED_EDGES);
             i++) {
            mst_edge highlight = figure->highlights[kind].edges[i];
            if (highlight.u == edge.u && highlight.v == edge.v) return true;
        }
    return false;
}

static bool shows_weights(const msti_figure *figure) {
    return figure->forest.count <= MAX_LABELED_EDGES && figure->weight_bins.count > 1;
}

static void draw_edge_labels(tree_picture *tree) {
    const msti_figure *figure = tree->figure;
    for (msti_highlight_kind kind = 0; kind < MSTI_HIGHLIGHT_KIND_COUNT; kind++)
        for (size_t i = 0; i < MSTI_MIN(figure->highlights[kind].count, MSTI_MAX_NUMBERED_EDGES);
             i++) {
            mst_edge edge = figure->highlights[kind].edges[i];
            msti_label weight = msti_make_weight_label(msti_get_edge_weight(figure, edge));
            draw_edge_label(tree, edge,
                            shows_weights(figure)
                                ? msti_format_label("#%zu: %s", i + 1, weight.text)
                                : msti_format_label("#%zu", i + 1),
                            msti_get_highlight_color(kind));
        }
    for (size_t i = shows_weights(figure) ? figure->forest.count : 0; i-- > 0;) {
        mst_edge edge = figure->forest.edges[i];
        if (is_numbered(figure, edge)) continue;
        draw_edge_label(tree, edge, msti_make_weight_label(msti_get_edge_weight(figure, edge)),
                        MSTI_COLOR_LABEL);
    }
}

static void draw_edges(const tree_picture *tree, msti_edge_list list, msti_color color,
                       double line_width) {
    msti_stroke_edges(&(msti_edge_layer){.figure = tree->figure,
                                         .positions = tree->centers,
                                         .list = list,
                                         .color = color,
                                         .line_width = line_width * tree->zoom});
}

/* A terminal is inverted. The outline has the color of the vertex's cluster. */
static void draw_vertex(const tree_picture *tree, size_t vertex) {
    const msti_figure *figure = tree->figure;
    const uint8_t *cluster_colors = figure->clusters.vertex_colors;
    bool is_terminal = tree->is_terminal[vertex];
    double scale = tree->zoom * tree->magnifications[vertex];
    double radius = BOX_HEIGHT / 2.0 * scale;
    msti_add_rounded_box(figure->canvas, tree->boxes[vertex], radius);
    msti_paint_path(figure->canvas, is_terminal ? MSTI_COLOR_TITLE : MSTI_COLOR_PANEL, 0);
    msti_add_rounded_box(figure->canvas, tree->boxes[vertex], radius);
    msti_paint_path(figure->canvas, cluster_colors ? cluster_colors[vertex] : MSTI_COLOR_MUTED,
                    (cluster_colors ? 2 : 0.75) * tree->zoom);
    msti_draw_text(figure->canvas, make_label(figure, vertex).text, tree->centers[vertex],
                   (msti_text_style){MSTI_LABEL_SIZE * scale,
                                     is_terminal ? MSTI_COLOR_BACKGROUND : MSTI_COLOR_TITLE,
                                     MSTI_ALIGN_CENTER, false});
}

static void draw_content(tree_picture *tree, double left) {
    const msti_figure *figure = tree->figure;
    double zoom = tree->zoom;
    for (size_t vertex = 0; vertex < figure->vertices.count; vertex++) {
        msti_point *center = &tree->centers[vertex];
        *center = (msti_point){left + center->x * zoom, MSTI_HEADING_HEIGHT + center->y * zoom};
        msti_point size = tree->box_sizes[vertex];
        tree->boxes[tree->box_count++] =
            msti_make_box(*center, (size.x - BOX_GAP) * zoom, (size.y - BOX_GAP) * zoom);
    }
    for (size_t i = 0; i < figure->terminal_count; i++)
        tree->is_terminal[figure->terminals[i]] = true;
    /* Lines shrink less than text, so that the shape of a large tree stays visible. */
    double emphasis = pow(fmax(1 / zoom, 1), 0.4);
    draw_edges(tree, figure->forest, MSTI_COLOR_BY_EDGE, 1.8 * emphasis);
    draw_edges(tree, figure->steiner_tree, MSTI_COLOR_STEINER, 3.5 * emphasis);
    for (msti_highlight_kind kind = 0; kind < MSTI_HIGHLIGHT_KIND_COUNT; kind++)
        draw_edges(tree, figure->highlights[kind], msti_get_highlight_color(kind), 3.5 * emphasis);
    for (size_t vertex = 0; vertex < figure->vertices.count; vertex++)
        draw_vertex(tree, vertex);
    draw_edge_labels(tree);
}

/* In a large tree, whose labels are small, those of the hubs grow with their degrees. */
static void measure_boxes(tree_picture *tree) {
    const msti_figure *figure = tree->figure;
    unsigned degrees[MAX_COUNT] = {};
    for (size_t i = 0; figure->forest.count > MAX_LABELED_EDGES && i < figure->forest.count; i++) {
        degrees[figure->forest.edges[i].u]++;
        degrees[figure->forest.edges[i].v]++;
    }
    for (size_t vertex = 0; vertex < figure->vertices.count; vertex++) {
        double factor = tree->magnifications[vertex] =
            fmin(fmax(sqrt(degrees[vertex] / 4.0), 1), 6);
        double width = msti_measure_text(figure->canvas, make_label(figure, vertex).text,
                                         msti_get_label_style(MSTI_ALIGN_CENTER));
        tree->box_sizes[vertex] =
            (msti_point){factor * fmax(width + 2 * BOX_PADDING, BOX_HEIGHT) + BOX_GAP,
                         factor * BOX_HEIGHT + BOX_GAP};
    }
}

/* An edge needs space for its weight, if that is shown. */
static msti_point get_min_gap(const msti_figure *figure) {
    if (!shows_weights(figure)) return (msti_point){10, 10};
    msti_label median =
        msti_make_weight_label(msti_get_weight_at_rank(figure, figure->forest.count / 2));
    msti_text_style style = {.size = EDGE_LABEL_SIZE};
    return (msti_point){msti_measure_text(figure->canvas, median.text, style) + 28, 32};
}

bool msti_draw_tree(const msti_figure *figure) {
    tree_picture *tree = msti_calloc(figure->host->error, 1, sizeof *tree);
    if (!tree) return false;
    tree->figure = figure;
    measure_boxes(tree);
    msti_tree_layout layout = {
        .box_sizes = tree->box_sizes, .min_gap = get_min_gap(figure), .centers = tree->centers};
    if (!msti_lay_out_forest(figure, &layout)) goto done;
    tree->zoom = fmin(fmin(MSTI_CONTENT_WIDTH / fmax(layout.size.x, 1), 1.2),
                      MAX_HEIGHT / fmax(layout.size.y, 1));
    msti_point size = {layout.size.x * tree->zoom, layout.size.y * tree->zoom};
    double left = 0;
    /* A PNG grows with the tree, so that its labels stay legible. */
    if (msti_begin_figure(figure, size, fmax(MSTI_PIXELS_PER_POINT, 1 / tree->zoom), true, &left))
        draw_content(tree, left);
done:
    free(tree);
    return !msti_has_error(figure->host->error);
}
