#include "plot/tree_layout.h"

#include <stdlib.h>

#include "plot/spring_layout.h"

enum { MAX_COUNT = MST_MAX_TREE_VERTICES, COMPONENT_GAP = 14, MAX_EXPANSIONS = 12 };
#define NO_INDEX UINT32_MAX

typedef struct {
    uint32_t begin; /* its vertices are order[begin..end) */
    uint32_t end;
    msti_box bounds;
} component;

typedef struct {
    msti_tree_layout *layout;
    /* Adjacency lists. Arc 2 * i leads along edge i from u to v, and arc 2 * i + 1 back. */
    const mst_edge *edges;
    uint32_t first_arcs[MAX_COUNT];
    uint32_t next_arcs[2 * MAX_COUNT];

    /* The vertices by component, each in breadth-first order. */
    uint32_t order[MAX_COUNT];
    bool is_visited[MAX_COUNT];
    component components[MAX_COUNT];
    size_t component_count;

    /* Of the current component, by index from its `begin`. */
    uint32_t parents[MAX_COUNT];
    uint32_t subtree_sizes[MAX_COUNT];
    msti_point points[MAX_COUNT];
    msti_box boxes[MAX_COUNT];
} workspace;

static void link_arcs(workspace *work, size_t edge_count) {
    memset(work->first_arcs, 0xff, sizeof work->first_arcs);
    for (uint32_t arc = 2 * (uint32_t)edge_count; arc-- > 0;) {
        size_t source = arc % 2 ? work->edges[arc / 2].v : work->edges[arc / 2].u;
        work->next_arcs[arc] = work->first_arcs[source];
        work->first_arcs[source] = arc;
    }
}

/* Fills `queue` and the parents by a breadth-first search, and returns the number of vertices. */
static uint32_t search_tree(workspace *work, uint32_t root, uint32_t *queue) {
    uint32_t count = 1;
    queue[0] = root;
    for (uint32_t i = 0; i < count; i++) {
        work->is_visited[queue[i]] = true;
        for (uint32_t arc = work->first_arcs[queue[i]]; arc != NO_INDEX;
             arc = work->next_arcs[arc]) {
            uint32_t target = (uint32_t)(arc % 2 ? work->edges[arc / 2].u : work->edges[arc / 2].v);
            if (i > 0 && target == queue[work->parents[i]]) continue;
            work->parents[count] = i;
            queue[count++] = target;
        }
    }
    return count;
}

/* Returns the index of the deepest vertex whose subtree has more than half of the tree. */
static uint32_t find_centroid(workspace *work, uint32_t count) {
    memset(work->subtree_sizes, 0, count * sizeof *work->subtree_sizes);
    uint32_t index = count - 1;
    for (; index > 0 && 2 * ++work->subtree_sizes[index] <= count; index--)
        work->subtree_sizes[work->parents[index]] += work->subtree_sizes[index];
    return index;
}

/* Rotates the points so that their principal axis is horizontal. */
static void align_points(msti_point *points, size_t count) {
    msti_point mean = {};
    for (size_t i = 0; i < count; i++)
        mean = (msti_point){mean.x + points[i].x / (double)count,
                            mean.y + points[i].y / (double)count};
    double covariance = 0;
    double variance_difference = 0;
    for (size_t i = 0; i < count; i++) {
        points[i] = (msti_point){points[i].x - mean.x, points[i].y - mean.y};
        covariance += points[i].x * points[i].y;
        variance_difference += points[i].x * points[i].x - points[i].y * points[i].y;
    }
    double angle = atan2(2 * covariance, variance_difference) / 2;
    for (size_t i = 0; i < count; i++)
        points[i] = (msti_point){points[i].x * cos(angle) + points[i].y * sin(angle),
                                 points[i].y * cos(angle) - points[i].x * sin(angle)};
}

/* Boxes are wide, so a pair, or a tree that is wider than the page, is better upright. */
static void orient_points(msti_point *points, size_t count, double x_scale) {
    msti_box bounds = MSTI_EMPTY_BOX;
    for (size_t i = 0; i < count; i++)
        bounds = msti_extend_box(bounds, (msti_box){points[i], points[i]});
    if (count != 2 && (bounds.max.x - bounds.min.x) * x_scale <= MSTI_CONTENT_WIDTH) return;
    for (size_t i = 0; i < count; i++)
        points[i] = (msti_point){points[i].y, points[i].x};
}

static bool overlaps_any(const msti_box *boxes, size_t count, msti_box box) {
    for (size_t i = 0; i < count; i++)
        if (msti_boxes_overlap(boxes[i], box)) return true;
    return false;
}

/* Converts the points to boxes at `scale`, and returns how many overlap an earlier one. */
static size_t place_boxes(workspace *work, const uint32_t *vertices, size_t count,
                          msti_point scale) {
    size_t overlap_count = 0;
    for (size_t i = 0; i < count; i++) {
        msti_point center = {work->points[i].x * scale.x, work->points[i].y * scale.y};
        msti_point size = work->layout->box_sizes[vertices[i]];
        work->boxes[i] = msti_make_box(center, size.x, size.y);
        overlap_count += overlaps_any(work->boxes, i, work->boxes[i]);
    }
    return overlap_count;
}

/* Moves box `index` along a spiral until it overlaps no earlier box, and returns its center. */
static msti_point resolve_overlap(workspace *work, size_t index, msti_point size) {
    const double golden_angle = 2.39996323;
    msti_box box = work->boxes[index];
    msti_point start = {box.min.x + size.x / 2, box.min.y + size.y / 2};
    msti_point center = start;
    for (int step = 1; overlaps_any(work->boxes, index, work->boxes[index]); step++) {
        double radius = size.y / 6 * pow(step, 0.6);
        center = (msti_point){start.x + radius * cos(step * golden_angle),
                              start.y + radius * sin(step * golden_angle)};
        work->boxes[index] = msti_make_box(center, size.x, size.y);
    }
    return center;
}

static bool lay_out_component(msti_device *host, workspace *work, uint32_t vertex, uint32_t begin) {
    msti_tree_layout *layout = work->layout;
    uint32_t *vertices = work->order + begin;
    uint32_t count = search_tree(work, vertex, vertices);
    search_tree(work, vertices[find_centroid(work, count)], vertices);
    if (!msti_compute_spring_layout(host, work->parents, count, work->points)) return false;
    align_points(work->points, count);

    msti_point scale = layout->min_gap;
    for (size_t i = 0; i < count; i++) {
        scale.x += 0.8 * layout->box_sizes[vertices[i]].x / count;
        scale.y += layout->box_sizes[vertices[i]].y / count;
    }
    scale.y = fmax(scale.y, scale.x / 1.8);
    orient_points(work->points, count, scale.x);
    for (int i = 0; place_boxes(work, vertices, count, scale) > count / 8 && i < MAX_EXPANSIONS;
         i++)
        scale = (msti_point){scale.x * 1.1, scale.y * 1.1};

    component *result = &work->components[work->component_count++];
    *result = (component){begin, begin + count, MSTI_EMPTY_BOX};
    for (size_t i = 0; i < count; i++) {
        layout->centers[vertices[i]] = resolve_overlap(work, i, layout->box_sizes[vertices[i]]);
        result->bounds = msti_extend_box(result->bounds, work->boxes[i]);
    }
    return true;
}

static msti_point get_size(const component *part) {
    return (msti_point){part->bounds.max.x - part->bounds.min.x,
                        part->bounds.max.y - part->bounds.min.y};
}

/* By descending number of vertices, and then by their first vertex. */
static int compare_components(const void *left_pointer, const void *right_pointer) {
    const component *left = left_pointer;
    const component *right = right_pointer;
    int order = (int)(right->end - right->begin) - (int)(left->end - left->begin);
    return order ? order : (int)left->begin - (int)right->begin;
}

/* Shelf packing: rows of components, which together are about as wide as high. */
static void pack_components(workspace *work) {
    msti_tree_layout *layout = work->layout;
    qsort(work->components, work->component_count, sizeof *work->components, compare_components);
    double area = 0;
    double max_width = MSTI_CONTENT_WIDTH;
    for (size_t i = 0; i < work->component_count; i++) {
        msti_point size = get_size(&work->components[i]);
        area += (size.x + COMPONENT_GAP) * (size.y + COMPONENT_GAP);
        max_width = fmax(max_width, fmax(size.x, 1.15 * sqrt(area)));
    }
    msti_point corner = {};
    layout->size = (msti_point){};
    for (const component *part = work->components; part < work->components + work->component_count;
         part++) {
        msti_point size = get_size(part);
        if (corner.x + size.x > max_width) corner = (msti_point){0, layout->size.y + COMPONENT_GAP};
        for (size_t i = part->begin; i < part->end; i++) {
            layout->centers[work->order[i]].x += corner.x - part->bounds.min.x;
            layout->centers[work->order[i]].y += corner.y - part->bounds.min.y;
        }
        layout->size = (msti_point){fmax(layout->size.x, corner.x + size.x),
                                    fmax(layout->size.y, corner.y + size.y)};
        corner.x += size.x + COMPONENT_GAP;
    }
}

bool msti_lay_out_forest(const msti_figure *figure, msti_tree_layout *layout) {
    workspace *work = msti_calloc(figure->host->error, 1, sizeof *work);
    if (!work) return false;
    work->layout = layout;
    work->edges = figure->forest.edges;
    link_arcs(work, figure->forest.count);
    for (uint32_t vertex = 0, begin = 0; vertex < figure->vertices.count; vertex++) {
        if (work->is_visited[vertex]) continue;
        if (!lay_out_component(figure->host, work, vertex, begin)) goto done;
        begin = work->components[work->component_count - 1].end;
    }
    pack_components(work);
done:
    free(work);
    return !msti_has_error(figure->host->error);
}
