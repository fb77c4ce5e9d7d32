#include "plot/map.h"

#include "core/atomics.h"
#include "core/device/range_loop.h"
#include "plot/accumulation_buffer.h"
#include "plot/legend.h"
#include "plot/map_labels.h"

enum {
    PADDING = 12, /* above and below the map, for the labels */
    /* Beyond these counts, edges become an image and dots are omitted, so a vector file stays
       small. */
    MAX_STROKED_EDGES = 40000,
    MAX_DOTS = 20000,
    MAX_PLAIN_DOTS = 1000, /* without clusters, dots would hide the edges' colors */
};

typedef struct {
    const msti_point *points;
    const mst_edge *edges;
    uint32_t first_missing_vertex;
} position_check;

static void check_vertex(position_check *check, size_t vertex) {
    if (isnan(check->points[vertex].y))
        msti_atomic_min_u32(&check->first_missing_vertex, (uint32_t)vertex);
}

static void check_endpoints(void *job, size_t begin, size_t end) {
    position_check *check = job;
    for (size_t i = begin; i < end; i++) {
        check_vertex(check, check->edges[i].u);
        check_vertex(check, check->edges[i].v);
    }
}

bool msti_check_positions(const msti_figure *figure, const msti_point *points) {
    position_check check = {.points = points, .first_missing_vertex = UINT32_MAX};
    msti_edge_list lists[] = {figure->forest, figure->highlights[MSTI_HIGHLIGHT_CRITICAL],
                              figure->steiner_tree};
    for (size_t i = 0; i < MSTI_LENGTH(lists); i++) {
        check.edges = lists[i].edges;
        msti_for_each_range(figure->host, lists[i].count, check_endpoints, &check);
    }
    for (size_t i = 0; i < figure->terminal_count; i++)
        check_vertex(&check, figure->terminals[i]);
    if (check.first_missing_vertex == UINT32_MAX) return true;
    char vertex[MSTI_VERTEX_TEXT_BYTES];
    uint64_t id = msti_get_listed_id(&figure->vertices, check.first_missing_vertex);
    return msti_set_input_error(figure->host->error, 0, "there are no coordinates for vertex %s",
                                msti_format_vertex(figure->names, id, vertex));
}

typedef struct {
    msti_point *points;
    msti_box *range_bounds; /* one for each range of vertices */
    msti_box bounds;
    msti_box page_bounds;
} map_layout;

static void compute_range_bounds(void *job, size_t begin, size_t end) {
    const map_layout *layout = job;
    msti_box bounds = MSTI_EMPTY_BOX;
    for (size_t i = begin; i < end; i++)
        bounds = msti_extend_box(bounds, (msti_box){layout->points[i], layout->points[i]});
    layout->range_bounds[begin / MSTI_RANGE_SIZE] = bounds;
}

static bool compute_bounds(const msti_figure *figure, map_layout *layout) {
    size_t range_count = msti_divide_up(figure->vertices.count, MSTI_RANGE_SIZE);
    layout->range_bounds = msti_alloc(figure->host, range_count, sizeof *layout->range_bounds);
    if (!layout->range_bounds) return false;
    msti_for_each_range(figure->host, figure->vertices.count, compute_range_bounds, layout);
    layout->bounds = MSTI_EMPTY_BOX;
    for (size_t i = 0; i < range_count; i++)
        layout->bounds = msti_extend_box(layout->bounds, layout->range_bounds[i]);
    msti_free(figure->host, layout->range_bounds);
    return true;
}

/* The full difference of two doubles may overflow. */
static double get_half_extent(double min, double max) {
    return fmax(max / 2 - min / 2, 0);
}

/* The projection is equirectangular: longitudes are scaled by the cosine of the central latitude.
 */
static msti_point get_map_size(msti_box box, bool is_geographic) {
    double width = get_half_extent(box.min.x, box.max.x);
    double height = get_half_extent(box.min.y, box.max.y);
    if (is_geographic && msti_is_valid_longitude_latitude(box.min) &&
        msti_is_valid_longitude_latitude(box.max))
        width *= cos((box.min.y + box.max.y) / 2 * M_PI / 180);
    double long_side = fmax(width, height);
    if (long_side == 0) return (msti_point){0, 0};
    return (msti_point){round(width / long_side * MSTI_CONTENT_WIDTH),
                        round(height / long_side * MSTI_CONTENT_WIDTH)};
}

static double normalize_coordinate(double value, double min, double max) {
    double half_extent = get_half_extent(min, max);
    return half_extent > 0 ? get_half_extent(min, value) / half_extent : 0;
}

static void project_positions(void *job, size_t begin, size_t end) {
    const map_layout *layout = job;
    msti_box box = layout->bounds;
    msti_box page = layout->page_bounds;
    for (size_t i = begin; i < end; i++) {
        if (isnan(layout->points[i].y)) continue;
        double x = normalize_coordinate(layout->points[i].x, box.min.x, box.max.x);
        double y = normalize_coordinate(layout->points[i].y, box.min.y, box.max.y);
        layout->points[i] = (msti_point){page.min.x + (page.max.x - page.min.x) * x,
                                         page.max.y - (page.max.y - page.min.y) * y};
    }
}

/* Returns a line width or a radius that shrinks as `count` grows, within the limits. */
static double scale_by_count(size_t count, double min_value, double max_value) {
    return fmin(fmax(max_value * pow(100 / fmax((double)count, 1), 0.25), min_value), max_value);
}

static bool draw_edges(msti_edge_layer layer, msti_edge_list list, msti_color color,
                       double line_width) {
    layer.list = list;
    layer.color = color;
    layer.line_width = line_width;
    if (list.count > MAX_STROKED_EDGES) return msti_rasterize_edges(&layer);
    msti_stroke_edges(&layer);
    return true;
}

/* A dot is a line of length 0, which takes a fifth of a circle's bytes in a vector file. */
static void draw_dots(const msti_figure *figure, const msti_point *points) {
    const uint8_t *colors = figure->clusters.vertex_colors;
    size_t count = figure->vertices.count;
    if (count > (colors ? MAX_DOTS : MAX_PLAIN_DOTS)) return;
    for (msti_color color = MSTI_COLOR_COUNT; color-- > 0;) {
        for (size_t i = 0; i < count; i++)
            if (!isnan(points[i].y) && color == (colors ? colors[i] : MSTI_COLOR_LABEL))
                msti_add_polyline(figure->canvas, (msti_point[]){points[i], points[i]}, 2);
        msti_paint_path(figure->canvas, color, scale_by_count(count, 2, colors ? 8 : 6));
    }
}

static bool draw_layers(const msti_figure *figure, const map_layout *layout) {
    msti_edge_layer layer = {
        .figure = figure, .positions = layout->points, .bounds = layout->page_bounds};
    double line_width = scale_by_count(figure->forest.count, 0.5, 2);
    if (!draw_edges(layer, figure->forest, MSTI_COLOR_BY_EDGE, line_width)) return false;
    if (!draw_edges(layer, figure->steiner_tree, MSTI_COLOR_STEINER, 0.5 + 1.5 * line_width))
        return false;
    for (msti_highlight_kind kind = 0; kind < MSTI_HIGHLIGHT_KIND_COUNT; kind++)
        if (!draw_edges(layer, figure->highlights[kind], msti_get_highlight_color(kind),
                        1.5 + line_width))
            return false;
    draw_dots(figure, layout->points);
    size_t terminal_count = figure->terminal_count > MAX_DOTS ? 0 : figure->terminal_count;
    for (size_t i = 0; i < terminal_count; i++)
        msti_draw_terminal(figure->canvas, layout->points[figure->terminals[i]],
                           scale_by_count(3 * terminal_count, 1, 4));
    return true;
}

bool msti_draw_map(const msti_figure *figure, msti_positions *positions) {
    map_layout layout = {.points = positions->points};
    if (!compute_bounds(figure, &layout)) return false;
    msti_point size = get_map_size(layout.bounds, positions->is_geographic);
    double left = 0;
    if (!msti_begin_figure(figure, (msti_point){size.x, size.y + 2 * PADDING},
                           MSTI_PIXELS_PER_POINT, true, &left))
        return false;
    double top = MSTI_HEADING_HEIGHT + PADDING;
    layout.page_bounds = (msti_box){{left, top}, {left + size.x, top + size.y}};
    msti_for_each_range(figure->host, figure->vertices.count, project_positions, &layout);
    if (!draw_layers(figure, &layout)) return false;
    msti_box frame = {{4, top - 2 * PADDING}, {2 * left + size.x - 4, top + size.y + 2 * PADDING}};
    msti_draw_map_labels(figure, layout.points, frame);
    return true;
}
