#include "plot/legend.h"

#include <inttypes.h>

enum {
    MIN_CONTENT_WIDTH = 560,
    LEGEND_GAP = 32, /* from the content to the center of the first row */
    ROW_HEIGHT = 21,
    ITEM_GAP = 22,
    SYMBOL_WIDTH = 16,
    SYMBOL_GAP = 6,
};

/* Items flow from left to right, and wrap. */
typedef struct {
    msti_canvas *canvas;
    double right;
    msti_point cursor;
} legend_layout;

static void end_row(legend_layout *layout) {
    if (layout->cursor.x > MSTI_MARGIN)
        layout->cursor = (msti_point){MSTI_MARGIN, layout->cursor.y + ROW_HEIGHT};
}

/* Draws `label` after a gap of `symbol_width`, and returns the center of that gap. */
static msti_point add_item(legend_layout *layout, double symbol_width, msti_label label) {
    msti_text_style style = msti_get_label_style(MSTI_ALIGN_LEFT);
    double width = symbol_width + SYMBOL_GAP + msti_measure_text(layout->canvas, label.text, style);
    if (layout->cursor.x + width > layout->right) end_row(layout);
    msti_point start = layout->cursor;
    msti_draw_text(layout->canvas, label.text,
                   (msti_point){start.x + symbol_width + SYMBOL_GAP, start.y}, style);
    layout->cursor.x += width + ITEM_GAP;
    return (msti_point){start.x + symbol_width / 2, start.y};
}

static void add_line_item(legend_layout *layout, msti_color color, double line_width,
                          msti_label label) {
    msti_point center = add_item(layout, SYMBOL_WIDTH, label);
    msti_box box = msti_make_box(center, SYMBOL_WIDTH - line_width, 0);
    msti_draw_line(layout->canvas, box.min, box.max, color, line_width);
}

static void add_dot_item(legend_layout *layout, msti_color first_color, unsigned color_count,
                         msti_label label) {
    enum { RADIUS = 5, SPACING = 6 };
    double spread = (color_count - 1.0) * SPACING;
    msti_point center = add_item(layout, 2 * RADIUS + spread, label);
    for (unsigned i = 0; i < color_count; i++)
        msti_draw_circle(layout->canvas,
                         (msti_point){center.x - spread / 2 + i * SPACING, center.y}, RADIUS,
                         first_color + i, 0);
}

/* A color bar, with the maximum weight of each bin below its color. */
static void add_weight_bins(legend_layout *layout, const msti_weight_bins *bins) {
    msti_canvas *canvas = layout->canvas;
    if (bins->count == 0) return;
    if (bins->count == 1) {
        add_line_item(
            layout, msti_get_bin_color(bins, 0), 3,
            msti_format_label("weight %s", msti_make_weight_label(bins->max_weights[0]).text));
        return;
    }
    msti_text_style style = {MSTI_LABEL_SIZE - 1, MSTI_COLOR_LABEL, MSTI_ALIGN_CENTER, false};
    add_item(layout, -SYMBOL_GAP, msti_format_label("weight up to"));
    double x = layout->cursor.x - ITEM_GAP / 2.0;
    double y = layout->cursor.y;
    for (unsigned i = 0; i < bins->count; i++) {
        msti_label max_weight = msti_make_weight_label(bins->max_weights[i]);
        double width = fmax(msti_measure_text(canvas, max_weight.text, style) + 10, 40);
        width = fmin(width, (layout->right - x) / (bins->count - i));
        msti_draw_line(canvas, (msti_point){x + 4, y - 11}, (msti_point){x + width - 4, y - 11},
                       msti_get_bin_color(bins, i), 5);
        msti_draw_text(canvas, max_weight.text, (msti_point){x + width / 2, y + 0.5}, style);
        x += width;
    }
    layout->cursor.x = x + ITEM_GAP;
}

static void add_clusters(legend_layout *layout, const msti_cluster_colors *clusters) {
    for (unsigned i = 0; i < clusters->largest_count; i++) {
        msti_cluster cluster = clusters->largest[i];
        add_dot_item(
            layout, MSTI_COLOR_PRIMARY_CLUSTER + i, 1,
            msti_format_label("cluster %" PRIu32 " (%" PRIu32 ")", cluster.label, cluster.size));
    }
    size_t other_count =
        clusters->cluster_count - clusters->largest_count - clusters->singleton_count;
    if (other_count > 0)
        add_dot_item(layout, MSTI_COLOR_SHARED_CLUSTER, MSTI_SHARED_CLUSTER_COLORS,
                     msti_format_label("%zu more cluster%s", other_count,
                                       msti_get_plural_suffix(other_count)));
    if (clusters->singleton_count > 0)
        add_dot_item(layout, MSTI_COLOR_MUTED, 1,
                     msti_format_label("%zu more singleton%s", clusters->singleton_count,
                                       msti_get_plural_suffix(clusters->singleton_count)));
    if (clusters->noise_count > 0)
        add_dot_item(layout, MSTI_COLOR_MUTED, 1,
                     msti_format_label("noise (%zu)", clusters->noise_count));
}

static void add_steiner_tree(legend_layout *layout, const msti_figure *figure) {
    const msti_edge_list *tree = &figure->steiner_tree;
    long double weight = 0;
    for (size_t i = 0; i < tree->count; i++)
        weight += msti_get_edge_weight(figure, tree->edges[i]);
    if (!figure->clusters.vertex_colors && !figure->is_steiner_tree)
        add_line_item(layout, MSTI_COLOR_MUTED, 2, msti_format_label("spanning forest"));
    add_line_item(layout, MSTI_COLOR_STEINER, 3,
                  msti_format_label("Steiner tree: %zu edge%s, weight %.*Lg", tree->count,
                                    msti_get_plural_suffix(tree->count),
                                    figure->encoding.is_real ? 7 : 19, weight));
    msti_label label = msti_format_label("%zu terminal%s", figure->terminal_count,
                                         msti_get_plural_suffix(figure->terminal_count));
    msti_draw_terminal(layout->canvas, add_item(layout, 10, label), 4);
}

/* Returns the y of the row after the last. */
static double draw_legend(const msti_figure *figure, bool shows_edges, double page_width,
                          double top) {
    legend_layout layout = {figure->canvas, page_width - MSTI_MARGIN, {MSTI_MARGIN, top}};
    if (shows_edges && msti_is_colored_by_weight(figure))
        add_weight_bins(&layout, &figure->weight_bins);
    if (figure->clusters.vertex_colors) {
        add_clusters(&layout, &figure->clusters);
        end_row(&layout);
    }
    if (msti_has_steiner_tree(figure)) add_steiner_tree(&layout, figure);
    for (msti_highlight_kind kind = 0; kind < MSTI_HIGHLIGHT_KIND_COUNT; kind++) {
        const char *adjective = kind == MSTI_HIGHLIGHT_TOP ? "heaviest" : "most critical";
        size_t count = figure->highlights[kind].count;
        if (count == 0) continue;
        msti_label label = count == 1 ? msti_format_label("the %s edge", adjective)
                                      : msti_format_label("the %zu %s edges", count, adjective);
        if (shows_edges)
            add_line_item(&layout, msti_get_highlight_color(kind), 3, label);
        else
            msti_draw_circle(figure->canvas, add_item(&layout, 10, label), 4,
                             msti_get_highlight_color(kind), 1.6);
    }
    end_row(&layout);
    return layout.cursor.y;
}

bool msti_begin_figure(const msti_figure *figure, msti_point size, double pixels_per_point,
                       bool shows_edges, double *left) {
    double page_width = fmax(ceil(size.x), MIN_CONTENT_WIDTH) + 2 * MSTI_MARGIN;
    double legend_top = MSTI_HEADING_HEIGHT + size.y + LEGEND_GAP;
    /* Before msti_begin_page the canvas discards what is drawn, so this only measures the legend.
     */
    double last_row = draw_legend(figure, shows_edges, page_width, legend_top) - ROW_HEIGHT;
    msti_point page_size = {page_width, last_row + MSTI_MARGIN};
    if (!msti_begin_page(figure->canvas, page_size, pixels_per_point)) return false;
    msti_draw_heading(figure->canvas, &figure->heading, page_width);
    draw_legend(figure, shows_edges, page_width, legend_top);
    *left = round((page_width - size.x) / 2);
    return true;
}

void msti_draw_terminal(msti_canvas *canvas, msti_point center, double radius) {
    msti_draw_circle(canvas, center, radius * 1.35, MSTI_COLOR_BACKGROUND, 0);
    msti_draw_circle(canvas, center, radius, MSTI_COLOR_TITLE, 0);
}
