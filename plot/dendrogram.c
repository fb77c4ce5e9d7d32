#include "plot/dendrogram.h"

#include "plot/axis.h"

enum {
    MAX_ROW_COUNT = 1000,
    TRUNCATED_ROW_COUNT = 60,
    MAX_NAME_CHARACTERS = 36,
    TOP = MSTI_HEADING_HEIGHT + 28, /* of the first row */
    LEFT = MSTI_MARGIN + 24,        /* leaves space for half of the first tick label */
    LABEL_GAP = 7,
    FOOTER_HEIGHT = 40,
    PAGE_WIDTH = MSTI_CONTENT_WIDTH + 2 * MSTI_MARGIN,
};

/* The layout of a merge that is drawn. */
typedef struct {
    unsigned row_count;
    unsigned first_row;
    double y;
} merge_layout;

typedef struct {
    msti_canvas *canvas;
    const msti_linkage_view *linkage;
    size_t row_count;
    size_t first_node; /* of the merges that are drawn; a lower node is a row */
    merge_layout merges[MAX_ROW_COUNT];
    uint32_t row_nodes[MAX_ROW_COUNT];
    double row_height;
    msti_text_style label_style;
    msti_axis axis;
    double right; /* the x of height 0 */
} dendrogram;

static mst_merge get_merge(const dendrogram *plot, size_t node) {
    return plot->linkage->merges[node - plot->linkage->leaves.count];
}

static unsigned count_rows(const dendrogram *plot, size_t node) {
    return node < plot->first_node ? 1 : plot->merges[node - plot->first_node].row_count;
}

static void set_first_row(dendrogram *plot, size_t node, unsigned row) {
    if (node < plot->first_node)
        plot->row_nodes[row] = (uint32_t)node;
    else
        plot->merges[node - plot->first_node].first_row = row;
}

/* A merge follows its children, so one pass in each direction replaces a recursion. */
static void assign_rows(dendrogram *plot) {
    for (size_t i = 0; i + 1 < plot->row_count; i++) {
        mst_merge merge = get_merge(plot, plot->first_node + i);
        plot->merges[i].row_count =
            count_rows(plot, (size_t)merge.left) + count_rows(plot, (size_t)merge.right);
    }
    for (size_t i = MSTI_MAX(plot->row_count, 1) - 1; i-- > 0;) {
        mst_merge merge = get_merge(plot, plot->first_node + i);
        unsigned row = plot->merges[i].first_row;
        set_first_row(plot, (size_t)merge.left, row);
        set_first_row(plot, (size_t)merge.right, row + count_rows(plot, (size_t)merge.left));
    }
}

static msti_label make_row_label(const dendrogram *plot, size_t row) {
    const msti_linkage_view *linkage = plot->linkage;
    size_t node = plot->row_nodes[row];
    if (node >= linkage->leaves.count)
        return msti_format_label("(%.0f vertices)", get_merge(plot, node).size);
    return msti_make_vertex_label(linkage->names, msti_get_listed_id(&linkage->leaves, node),
                                  MAX_NAME_CHARACTERS);
}

static double get_row_y(const dendrogram *plot, size_t row) {
    return TOP + ((double)row + 0.5) * plot->row_height;
}

static double project_height(const dendrogram *plot, double height) {
    return plot->right - msti_get_axis_fraction(&plot->axis, height) * (plot->right - LEFT);
}

static bool is_disconnected(const dendrogram *plot, double height) {
    return height > 0 && height == plot->linkage->disconnected_height;
}

/* Merges of separate components are at the far end, in an interval beyond the other heights. */
static bool create_axis(dendrogram *plot, bool is_integer) {
    const mst_merge *merges = plot->linkage->merges;
    size_t merge_count = MSTI_MAX(plot->linkage->leaves.count, 1) - 1;
    size_t connected_count =
        MSTI_PARTITION_POINT(size_t, i, 0, merge_count, !is_disconnected(plot, merges[i].height));
    double max_height = connected_count ? merges[connected_count - 1].height : 0;
    plot->axis = msti_create_axis(0, max_height > 0 ? max_height : 1, is_integer);
    plot->axis.interval_count += connected_count < merge_count;
    return connected_count < merge_count;
}

static void draw_axis(const dendrogram *plot, double bottom, bool has_disconnected_merges) {
    msti_text_style style = msti_get_label_style(MSTI_ALIGN_CENTER);
    int interval_count = plot->axis.interval_count;
    for (int tick = 0; tick <= interval_count; tick++) {
        double x = plot->right - (plot->right - LEFT) * tick / interval_count;
        msti_label label = has_disconnected_merges && tick == interval_count
                               ? msti_format_label("no path")
                               : msti_make_tick_label(&plot->axis, tick);
        msti_draw_line(plot->canvas, (msti_point){x, TOP - 4}, (msti_point){x, bottom + 4},
                       MSTI_COLOR_GRID, 0.75);
        msti_draw_text(plot->canvas, label.text, (msti_point){x, TOP - 15}, style);
        msti_draw_text(plot->canvas, label.text, (msti_point){x, bottom + 15}, style);
    }
    msti_draw_text(plot->canvas, "weight at which the clusters merge",
                   (msti_point){(LEFT + plot->right) / 2, bottom + FOOTER_HEIGHT - 4}, style);
}

static msti_point get_node_position(const dendrogram *plot, size_t node, size_t first_row) {
    double height = msti_get_node_height(plot->linkage, node);
    return (msti_point){is_disconnected(plot, height) ? LEFT : project_height(plot, height),
                        node < plot->first_node ? get_row_y(plot, first_row)
                                                : plot->merges[node - plot->first_node].y};
}

static void draw_merges(dendrogram *plot) {
    for (size_t i = 0; i + 1 < plot->row_count; i++) {
        mst_merge merge = get_merge(plot, plot->first_node + i);
        merge_layout *layout = &plot->merges[i];
        msti_point upper = get_node_position(plot, (size_t)merge.left, layout->first_row);
        msti_point lower =
            get_node_position(plot, (size_t)merge.right, layout->first_row + layout->row_count - 1);
        layout->y = (upper.y + lower.y) / 2;
        double x = get_node_position(plot, plot->first_node + i, 0).x;
        msti_add_polyline(plot->canvas, (msti_point[]){upper, {x, upper.y}, {x, lower.y}, lower},
                          4);
        msti_paint_path(plot->canvas,
                        is_disconnected(plot, merge.height) ? MSTI_COLOR_MUTED : MSTI_COLOR_CURVE,
                        1.4);
    }
}

/* A group of vertices is a triangle. */
static void draw_rows(const dendrogram *plot) {
    for (size_t row = 0; row < plot->row_count; row++) {
        msti_point apex = get_node_position(plot, plot->row_nodes[row], row);
        msti_draw_text(plot->canvas, make_row_label(plot, row).text,
                       (msti_point){plot->right + LABEL_GAP, apex.y}, plot->label_style);
        if (plot->row_nodes[row] < plot->linkage->leaves.count) continue;
        double half_base = 0.35 * plot->row_height;
        msti_point corners[] = {
            apex, {plot->right, apex.y - half_base}, {plot->right, apex.y + half_base}, apex};
        msti_add_polyline(plot->canvas, corners, MSTI_LENGTH(corners));
        msti_paint_path(plot->canvas, MSTI_COLOR_GRID, 0);
        msti_add_polyline(plot->canvas, corners, MSTI_LENGTH(corners));
        msti_paint_path(plot->canvas, MSTI_COLOR_CURVE, 1);
    }
}

bool msti_draw_dendrogram(msti_canvas *canvas, const msti_linkage_view *linkage, const char *title,
                          bool has_integer_heights) {
    size_t leaf_count = linkage->leaves.count;
    size_t row_count = leaf_count > MAX_ROW_COUNT ? TRUNCATED_ROW_COUNT : leaf_count;
    double row_height = fmin(fmax(720 / fmax((double)row_count, 1), 11), 26);
    dendrogram plot = {.canvas = canvas,
                       .linkage = linkage,
                       .row_count = row_count,
                       .first_node = 2 * leaf_count - row_count,
                       .row_height = row_height,
                       .label_style = {.size = fmin(0.85 * row_height, MSTI_LABEL_SIZE + 1),
                                       .color = MSTI_COLOR_TITLE}};
    assign_rows(&plot);
    bool has_disconnected_merges = create_axis(&plot, has_integer_heights);
    double label_width = 0;
    for (size_t row = 0; row < row_count; row++)
        label_width = fmax(label_width, msti_measure_text(canvas, make_row_label(&plot, row).text,
                                                          plot.label_style));
    plot.right = floor(PAGE_WIDTH - MSTI_MARGIN - LABEL_GAP - label_width);

    msti_heading heading = {
        msti_make_label(msti_make_span(title), MSTI_MAX_LABEL_CHARACTERS),
        msti_format_label("single-linkage dendrogram of %zu %s%s", leaf_count,
                          leaf_count == 1 ? "vertex" : "vertices",
                          row_count < leaf_count
                              ? msti_format_label(": the last %zu merges", row_count - 1).text
                              : "")};
    double bottom = TOP + (double)row_count * row_height;
    if (!msti_begin_page(canvas, (msti_point){PAGE_WIDTH, bottom + FOOTER_HEIGHT + MSTI_MARGIN},
                         MSTI_PIXELS_PER_POINT))
        return false;
    msti_draw_heading(canvas, &heading, PAGE_WIDTH);
    draw_axis(&plot, bottom, has_disconnected_merges);
    draw_merges(&plot);
    draw_rows(&plot);
    return true;
}
