#include "plot/map_labels.h"

enum {
    MAX_LABELED_NAMES = 150,
    MAX_LABELED_NUMBERS = 50,
    MAX_NAME_CHARACTERS = 24,
    MAX_MARKER_COUNT = MSTI_HIGHLIGHT_KIND_COUNT * MSTI_MAX_NUMBERED_EDGES,
    /* A marker encloses its edge, unless the edge is long enough to be visible by itself. */
    MIN_MARKER_RADIUS = 5,
    MAX_MARKER_RADIUS = 28,
    DOT_RADIUS = 4,
    TEXT_HEIGHT = 14,
    DIRECTION_COUNT = 8,
    RING_COUNT = 5, /* of candidate positions around a marker */
};

typedef struct {
    const msti_figure *figure;
    const msti_point *positions;
    msti_box frame;
    msti_box obstacles[2 * (MAX_MARKER_COUNT + MAX_LABELED_NAMES)];
    size_t obstacle_count;
} label_layout;

typedef struct {
    msti_point center;
    double radius;
} circle;

static bool is_free(const label_layout *layout, msti_box box) {
    msti_box frame = layout->frame;
    if (box.min.x < frame.min.x || box.max.x > frame.max.x || box.min.y < frame.min.y ||
        box.max.y > frame.max.y)
        return false;
    for (size_t i = 0; i < layout->obstacle_count; i++)
        if (msti_boxes_overlap(box, layout->obstacles[i])) return false;
    return true;
}

/* The separating axis test, for the axes and the edge's normal. */
static bool is_crossed(const label_layout *layout, msti_box box) {
    msti_edge_list forest = layout->figure->forest;
    for (size_t i = 0; forest.count <= MAX_LABELED_NAMES && i < forest.count; i++) {
        msti_point start = layout->positions[forest.edges[i].u];
        msti_point end = layout->positions[forest.edges[i].v];
        msti_point delta = {end.x - start.x, end.y - start.y};
        double distance = delta.x * (box.min.y + box.max.y - 2 * start.y) -
                          delta.y * (box.min.x + box.max.x - 2 * start.x);
        double extent =
            fabs(delta.x) * (box.max.y - box.min.y) + fabs(delta.y) * (box.max.x - box.min.x);
        if (fabs(distance) < extent &&
            msti_boxes_overlap(box,
                               msti_extend_box((msti_box){start, start}, (msti_box){end, end})))
            return true;
    }
    return false;
}

/* Returns a box of `width` that is outside the bounding box of `anchor`, in one of 8 directions. */
static msti_box get_candidate(circle anchor, double width, int direction) {
    static const int8_t steps[DIRECTION_COUNT][2] = {{1, 0},  {-1, 0}, {0, -1},  {0, 1},
                                                     {1, -1}, {1, 1},  {-1, -1}, {-1, 1}};
    double gap = anchor.radius + 1;
    msti_point center = {anchor.center.x + steps[direction][0] * (gap + width / 2),
                         anchor.center.y + steps[direction][1] * (gap + TEXT_HEIGHT / 2.0)};
    return msti_make_box(center, width, TEXT_HEIGHT);
}

/* Draws `text` on a patch of background next to `anchor`. Beyond the first ring, a leader line
 * connects the two. */
static void place_text(label_layout *layout, circle anchor, int ring_count, const char *text,
                       msti_text_style style) {
    msti_canvas *canvas = layout->figure->canvas;
    double width = msti_measure_text(canvas, text, style) + 5;
    /* The first ring is tried twice: at first without covering an edge. */
    for (int i = 0; i < (ring_count + 1) * DIRECTION_COUNT; i++) {
        int ring = MSTI_MAX(i / DIRECTION_COUNT - 1, 0);
        circle orbit = {anchor.center, anchor.radius + ring * TEXT_HEIGHT};
        msti_box box = get_candidate(orbit, width, i % DIRECTION_COUNT);
        if (!is_free(layout, box) || (i < DIRECTION_COUNT && is_crossed(layout, box))) continue;
        msti_point center = {(box.min.x + box.max.x) / 2, (box.min.y + box.max.y) / 2};
        if (ring > 0) {
            msti_point delta = {center.x - anchor.center.x, center.y - anchor.center.y};
            double fraction = anchor.radius / hypot(delta.x, delta.y);
            msti_point start = {anchor.center.x + fraction * delta.x,
                                anchor.center.y + fraction * delta.y};
            msti_draw_line(canvas, start, center, style.color, 0.7);
        }
        layout->obstacles[layout->obstacle_count++] = box;
        msti_add_rounded_box(canvas, box, 4);
        msti_paint_path(canvas, MSTI_COLOR_BACKGROUND, 0);
        msti_draw_text(canvas, text, center, style);
        return;
    }
}

static void add_obstacle(label_layout *layout, circle shape) {
    layout->obstacles[layout->obstacle_count++] =
        msti_make_box(shape.center, 2 * shape.radius, 2 * shape.radius);
}

/* Sets `*is_ringed` if the edge is short enough to need a ring. */
static circle get_marker(const label_layout *layout, mst_edge edge, bool *is_ringed) {
    msti_point start = layout->positions[edge.u];
    msti_point end = layout->positions[edge.v];
    double radius = hypot(end.x - start.x, end.y - start.y) / 2 + MIN_MARKER_RADIUS;
    *is_ringed = radius <= MAX_MARKER_RADIUS;
    return (circle){{(start.x + end.x) / 2, (start.y + end.y) / 2},
                    *is_ringed ? radius : MIN_MARKER_RADIUS};
}

/* All rings are drawn before any number, so that no number is placed on one. */
static void draw_markers(label_layout *layout, bool draws_numbers) {
    const msti_figure *figure = layout->figure;
    for (msti_highlight_kind kind = 0; kind < MSTI_HIGHLIGHT_KIND_COUNT; kind++) {
        msti_color color = msti_get_highlight_color(kind);
        for (size_t i = 0; i < MSTI_MIN(figure->highlights[kind].count, MSTI_MAX_NUMBERED_EDGES);
             i++) {
            bool is_ringed = false;
            circle marker = get_marker(layout, figure->highlights[kind].edges[i], &is_ringed);
            if (draws_numbers) {
                place_text(layout, marker, RING_COUNT, msti_format_label("%zu", i + 1).text,
                           (msti_text_style){MSTI_LABEL_SIZE, color, MSTI_ALIGN_CENTER, true});
                continue;
            }
            add_obstacle(layout, marker);
            if (!is_ringed) continue;
            msti_draw_circle(figure->canvas, marker.center, marker.radius, MSTI_COLOR_BACKGROUND,
                             4);
            msti_draw_circle(figure->canvas, marker.center, marker.radius, color, 1.6);
        }
    }
}

void msti_draw_map_labels(const msti_figure *figure, const msti_point *positions, msti_box frame) {
    label_layout layout = {.figure = figure, .positions = positions, .frame = frame};
    size_t label_count = figure->vertices.count;
    if (label_count > (figure->names ? MAX_LABELED_NAMES : MAX_LABELED_NUMBERS)) label_count = 0;
    for (size_t vertex = 0; vertex < label_count; vertex++)
        add_obstacle(&layout, (circle){positions[vertex], DOT_RADIUS});
    draw_markers(&layout, false);
    draw_markers(&layout, true);
    for (size_t vertex = 0; vertex < label_count; vertex++) {
        if (isnan(positions[vertex].y)) continue;
        msti_label label = msti_make_vertex_label(
            figure->names, msti_get_listed_id(&figure->vertices, vertex), MAX_NAME_CHARACTERS);
        place_text(
            &layout, (circle){positions[vertex], DOT_RADIUS}, 2, label.text,
            (msti_text_style){MSTI_LABEL_SIZE - 1, MSTI_COLOR_TITLE, MSTI_ALIGN_CENTER, false});
    }
}
