#include "plot/chart.h"

#include "plot/axis.h"
#include "plot/legend.h"

enum {
    TOP = MSTI_HEADING_HEIGHT + 30,
    BOTTOM = TOP + 360,
    FOOTER_HEIGHT = 44,
    RIGHT = MSTI_MARGIN + MSTI_CONTENT_WIDTH - 16, /* leaves space for half of the last label */
    TICK_LABEL_GAP = 8,
    SAMPLE_COUNT = 1600,
    MAX_MARKER_COUNT = 100,
};

typedef struct {
    const msti_figure *figure;
    msti_axis axis;
    double left;
} chart_layout;

static size_t count_weights_below(const msti_figure *figure, long double limit) {
    return MSTI_PARTITION_POINT(size_t, rank, 0, figure->forest.count,
                                msti_get_weight_at_rank(figure, rank) < limit);
}

static msti_point project_fractions(const chart_layout *chart, double x, double y) {
    return (msti_point){chart->left + x * (RIGHT - chart->left), BOTTOM - y * (BOTTOM - TOP)};
}

static msti_point project_weight(const chart_layout *chart, double x, long double weight) {
    return project_fractions(chart, x, msti_get_axis_fraction(&chart->axis, weight));
}

static double get_max_label_width(const chart_layout *chart) {
    double max_width = 0;
    for (int tick = 0; tick <= chart->axis.interval_count; tick++)
        max_width = fmax(max_width, msti_measure_text(chart->figure->canvas,
                                                      msti_make_tick_label(&chart->axis, tick).text,
                                                      msti_get_label_style(MSTI_ALIGN_RIGHT)));
    return max_width;
}

static void draw_grid(const chart_layout *chart) {
    msti_canvas *canvas = chart->figure->canvas;
    msti_text_style centered = msti_get_label_style(MSTI_ALIGN_CENTER);
    for (int tick = 0; tick <= chart->axis.interval_count; tick++) {
        msti_point start = project_fractions(chart, 0, (double)tick / chart->axis.interval_count);
        msti_draw_line(canvas, start, (msti_point){RIGHT, start.y}, MSTI_COLOR_GRID, 1);
        msti_draw_text(canvas, msti_make_tick_label(&chart->axis, tick).text,
                       (msti_point){start.x - TICK_LABEL_GAP, start.y},
                       msti_get_label_style(MSTI_ALIGN_RIGHT));
    }
    for (int percent = 0; percent <= 100; percent += 10) {
        msti_point start = project_fractions(chart, percent / 100.0, 0);
        msti_draw_line(canvas, start, (msti_point){start.x, TOP}, MSTI_COLOR_GRID, 1);
        msti_draw_text(canvas, msti_format_label("%d%%", percent).text,
                       (msti_point){start.x, BOTTOM + 16}, centered);
    }
    msti_draw_text(canvas, "percentage of the edges, lightest first",
                   (msti_point){(chart->left + RIGHT) / 2, BOTTOM + 38}, centered);
}

static void draw_curve(const chart_layout *chart) {
    const msti_figure *figure = chart->figure;
    size_t edge_count = figure->forest.count;
    msti_point points[SAMPLE_COUNT + 1];
    for (size_t i = 0; i <= SAMPLE_COUNT; i++) {
        size_t rank = MSTI_MIN(i * edge_count / SAMPLE_COUNT, edge_count - 1);
        points[i] =
            project_weight(chart, (double)i / SAMPLE_COUNT, msti_get_weight_at_rank(figure, rank));
    }
    msti_add_polyline(figure->canvas, points, MSTI_LENGTH(points));
    msti_paint_path(figure->canvas, MSTI_COLOR_CURVE, 2);
}

/* The first edge is drawn last, so that it is on top. */
static void draw_markers(const chart_layout *chart, msti_highlight_kind kind) {
    const msti_figure *figure = chart->figure;
    msti_edge_list highlights = figure->highlights[kind];
    size_t stride = highlights.count / (MAX_MARKER_COUNT + 1) + 1;
    for (size_t marker = msti_divide_up(highlights.count, stride); marker-- > 0;) {
        long double weight = msti_get_edge_weight(figure, highlights.edges[marker * stride]);
        size_t rank = kind == MSTI_HIGHLIGHT_TOP ? figure->forest.count - 1 - marker * stride
                                                 : count_weights_below(figure, weight);
        double x = ((double)rank + 0.5) / fmax((double)figure->forest.count, (double)rank + 1);
        msti_point center = project_weight(chart, x, weight);
        msti_draw_circle(figure->canvas, center, 4, MSTI_COLOR_BACKGROUND, 3.5);
        msti_draw_circle(figure->canvas, center, 4, msti_get_highlight_color(kind), 1.6);
    }
}

bool msti_draw_chart(const msti_figure *figure) {
    size_t finite_begin = count_weights_below(figure, -0x1p1024L);
    size_t finite_end = count_weights_below(figure, INFINITY);
    bool has_finite = finite_begin < finite_end;
    chart_layout chart = {
        .figure = figure,
        .axis = msti_create_axis(has_finite ? msti_get_weight_at_rank(figure, finite_begin) : 0,
                                 has_finite ? msti_get_weight_at_rank(figure, finite_end - 1) : 0,
                                 !figure->encoding.is_real)};
    /* Each infinity gets an interval of its own. */
    int infinity_count = (finite_begin > 0) + (finite_end < figure->forest.count);
    chart.axis.first_tick -= finite_begin > 0;
    chart.axis.interval_count += infinity_count;

    msti_point size = {MSTI_CONTENT_WIDTH, BOTTOM + FOOTER_HEIGHT - MSTI_HEADING_HEIGHT};
    if (!msti_begin_figure(figure, size, MSTI_PIXELS_PER_POINT, false, &chart.left)) return false;
    chart.left += ceil(get_max_label_width(&chart)) + TICK_LABEL_GAP;
    draw_grid(&chart);
    msti_label axis_title =
        msti_format_label("weight%s%s", chart.axis.is_logarithmic ? ", logarithmic" : "",
                          infinity_count > 0 ? " (infinities are clamped to the axis range)" : "");
    msti_draw_text(figure->canvas, axis_title.text, (msti_point){MSTI_MARGIN, TOP - 22},
                   msti_get_label_style(MSTI_ALIGN_LEFT));
    if (figure->forest.count > 0) draw_curve(&chart);
    for (msti_highlight_kind kind = 0; kind < MSTI_HIGHLIGHT_KIND_COUNT; kind++)
        draw_markers(&chart, kind);
    return true;
}
