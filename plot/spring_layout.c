#include "plot/spring_layout.h"

#include <math.h>
#include <stdlib.h>

enum {
    LANE_COUNT = 4,
    VERTICES_PER_TASK = 256,
    MAX_CLEARED_VERTICES = 500, /* in a larger tree, edges may pass below other vertices */
    MIN_ITERATIONS = 120,
    MAX_ITERATIONS = 400,
    MAX_PAIR_COUNT = 1 << 27, /* over all iterations, unless that leaves too few of them */
};

typedef float float_vector [[gnu::vector_size(LANE_COUNT * sizeof(float))]];

typedef struct {
    double size; /* of the subtree */
    double degree;
    double next_angle; /* the start of the next child's wedge */
    double angle_per_vertex;
    double spring_length; /* of the edge to the parent */
    msti_point force;
} vertex_state;

/* An edge, seen from one of its endpoints. */
typedef struct {
    size_t neighbor;
    double angle;
    msti_point normal; /* counterclockwise, and of length 1 */
} spoke;

typedef struct {
    const uint32_t *parents;
    size_t count;
    msti_point *points;
    vertex_state *vertices;
    spoke *spokes; /* of one vertex */
    /* A copy of `points` for the repulsion, padded with distant points to whole vectors. */
    float *xs;
    float *ys;
    float inverse_squared_range;
} spring_system;

/* Each subtree gets a wedge in proportion to its size, and the radii spread the vertices evenly
 * over a disk. A small offset lets a path bend. */
static void place_radially(const spring_system *system) {
    vertex_state *vertices = system->vertices;
    for (size_t i = system->count; i-- > 0;) {
        vertices[i].size++;
        if (i == 0) break;
        vertices[system->parents[i]].size += vertices[i].size;
        vertices[system->parents[i]].degree++;
        vertices[i].degree++;
    }
    vertices[0].angle_per_vertex = 2 * M_PI / fmax(vertices[0].size - 1, 1);
    system->points[0] = (msti_point){0, 0};
    for (size_t i = 1; i < system->count; i++) {
        vertex_state *parent = &vertices[system->parents[i]];
        vertex_state *vertex = &vertices[i];
        double wedge = vertex->size * parent->angle_per_vertex;
        vertex->next_angle = parent->next_angle;
        vertex->angle_per_vertex = wedge / fmax(vertex->size - 1, 1);
        parent->next_angle += wedge;
        /* A hub's neighbors need a longer circle. */
        vertex->spring_length = fmax(1, (sqrt(parent->degree) + sqrt(vertex->degree) - 1) / 2.5);
        double angle = vertex->next_angle + wedge / 2 + 0.01 * sin((double)i);
        double radius = 1.2 * sqrt((double)i);
        system->points[i] = (msti_point){radius * cos(angle), radius * sin(angle)};
    }
}

static void compute_repulsion(void *job, size_t task_index, unsigned worker) {
    const spring_system *system = job;
    size_t end = MSTI_MIN((task_index + 1) * VERTICES_PER_TASK, system->count);
    for (size_t i = task_index * VERTICES_PER_TASK; i < end; i++) {
        float_vector force_x = {};
        float_vector force_y = {};
        for (size_t other = 0; other < system->count; other += LANE_COUNT) {
            float_vector delta_x;
            float_vector delta_y;
            memcpy(&delta_x, system->xs + other, sizeof delta_x);
            memcpy(&delta_y, system->ys + other, sizeof delta_y);
            delta_x = system->xs[i] - delta_x;
            delta_y = system->ys[i] - delta_y;
            float_vector square = delta_x * delta_x + delta_y * delta_y + 1e-4F;
            float_vector factor = 1 / (square * (1 + square * system->inverse_squared_range));
            force_x += delta_x * factor;
            force_y += delta_y * factor;
        }
        system->vertices[i].force = (msti_point){force_x[0] + force_x[1] + force_x[2] + force_x[3],
                                                 force_y[0] + force_y[1] + force_y[2] + force_y[3]};
    }
}

static void add_force(const spring_system *system, size_t vertex, msti_point direction,
                      double factor) {
    system->vertices[vertex].force.x += factor * direction.x;
    system->vertices[vertex].force.y += factor * direction.y;
}

static void add_attraction(const spring_system *system) {
    for (size_t i = 1; i < system->count; i++) {
        const vertex_state *vertex = &system->vertices[i];
        msti_point delta = {system->points[i].x - system->points[system->parents[i]].x,
                            system->points[i].y - system->points[system->parents[i]].y};
        double stretch = hypot(delta.x, delta.y) / vertex->spring_length;
        double factor = 1.2 * stretch * stretch / vertex->spring_length;
        add_force(system, i, delta, -factor);
        add_force(system, system->parents[i], delta, factor);
    }
}

static int compare_spokes(const void *left_pointer, const void *right_pointer) {
    const spoke *left = left_pointer;
    const spoke *right = right_pointer;
    if (left->angle != right->angle) return left->angle < right->angle ? -1 : 1;
    return left->neighbor < right->neighbor ? -1 : 1;
}

static spoke make_spoke(const spring_system *system, size_t center, size_t neighbor) {
    double angle = atan2(system->points[neighbor].y - system->points[center].y,
                         system->points[neighbor].x - system->points[center].x);
    return (spoke){neighbor, angle, {-sin(angle), cos(angle)}};
}

/* Spreads the edges around each vertex. Otherwise a leaf may end on a sibling's longer edge, and
 * seem to be part of it. */
static void add_angular_forces(const spring_system *system) {
    spoke *spokes = system->spokes;
    for (size_t center = 0, child = 1; center < system->count; center++) {
        size_t count = 0;
        if (center > 0) spokes[count++] = make_spoke(system, center, system->parents[center]);
        for (; child < system->count && system->parents[child] == center; child++)
            spokes[count++] = make_spoke(system, center, child);
        qsort(spokes, count, sizeof *spokes, compare_spokes);
        double min_angle = fmin(2 * M_PI / (double)count, M_PI_2);
        for (size_t i = 0; count > 1 && i < count; i++) {
            spoke next = spokes[(i + 1) % count];
            double angle = next.angle - spokes[i].angle + (i + 1 == count ? 2 * M_PI : 0);
            double force = 3 * fmax(1 - angle / min_angle, 0);
            add_force(system, spokes[i].neighbor, spokes[i].normal, -force);
            add_force(system, center, spokes[i].normal, force);
            add_force(system, next.neighbor, next.normal, force);
            add_force(system, center, next.normal, -force);
        }
    }
}

/* Pushes `vertex` and the edge from `child` to its parent apart, if they are close. */
static void clear_edge(const spring_system *system, size_t child, size_t vertex) {
    const double clearance = 0.7;
    size_t parent = system->parents[child];
    msti_point start = system->points[child];
    msti_point edge = {system->points[parent].x - start.x, system->points[parent].y - start.y};
    msti_point offset = {system->points[vertex].x - start.x, system->points[vertex].y - start.y};
    double squared_length = edge.x * edge.x + edge.y * edge.y;
    double projection = offset.x * edge.x + offset.y * edge.y;
    double cross = edge.x * offset.y - edge.y * offset.x;
    if (vertex == child || vertex == parent || projection <= 0 || projection >= squared_length ||
        cross * cross >= clearance * clearance * squared_length)
        return;
    double length = sqrt(squared_length);
    double factor = copysign(6 * (1 - fabs(cross) / length / clearance), cross) / length;
    double fraction = projection / squared_length;
    msti_point normal = {-edge.y * factor, edge.x * factor};
    add_force(system, vertex, normal, 1);
    add_force(system, child, normal, fraction - 1);
    add_force(system, parent, normal, -fraction);
}

static void clear_edges(const spring_system *system) {
    for (size_t child = 1; child < system->count; child++)
        for (size_t vertex = 0; vertex < system->count; vertex++)
            clear_edge(system, child, vertex);
}

/* Moves each vertex along its force and toward the origin, by at most `max_step`. */
static void move_vertices(const spring_system *system, double gravity, double max_step) {
    for (size_t i = 0; i < system->count; i++) {
        msti_point force = system->vertices[i].force;
        force = (msti_point){force.x - gravity * system->points[i].x,
                             force.y - gravity * system->points[i].y};
        double factor = fmin(0.3, max_step / (hypot(force.x, force.y) + 1e-9));
        system->points[i].x += factor * force.x;
        system->points[i].y += factor * force.y;
    }
}

/* The range of the repulsion shrinks: at first it untangles the branches, and later it no longer
 * stretches the edges near the center. */
static void relax_layout(msti_device *host, spring_system *system) {
    size_t count = system->count;
    size_t iteration_count =
        MSTI_MIN(MSTI_MAX(MAX_PAIR_COUNT / (count * count), MIN_ITERATIONS), MAX_ITERATIONS);
    double initial_range = 2 + sqrt((double)count);
    double initial_step = 0.3 + sqrt((double)count) / 25;
    for (size_t iteration = 0; iteration < iteration_count; iteration++) {
        double progress = (double)iteration / (double)iteration_count;
        double range = initial_range * pow(1.2 / initial_range, fmin(1.6 * progress, 1));
        system->inverse_squared_range = (float)(1 / (range * range));
        for (size_t i = 0; i < count + LANE_COUNT; i++) {
            system->xs[i] = i < count ? (float)system->points[i].x : 1e7F;
            system->ys[i] = i < count ? (float)system->points[i].y : 1e7F;
        }
        msti_pool_run(host->pool, msti_divide_up(count, VERTICES_PER_TASK), compute_repulsion,
                      system);
        add_attraction(system);
        add_angular_forces(system);
        if (count <= MAX_CLEARED_VERTICES && progress > 0.4) clear_edges(system);
        move_vertices(system, 0.7 / sqrt((double)count), 0.02 + initial_step * (1 - progress));
    }
}

bool msti_compute_spring_layout(msti_device *host, const uint32_t *parents, size_t count,
                                msti_point *points) {
    spring_system system = {.parents = parents,
                            .count = count,
                            .points = points,
                            .vertices = msti_alloc(host, count, sizeof *system.vertices),
                            .spokes = msti_alloc(host, count, sizeof *system.spokes),
                            .xs = msti_alloc(host, 2 * (count + LANE_COUNT), sizeof *system.xs)};
    if (system.vertices && system.spokes && system.xs) {
        system.ys = system.xs + count + LANE_COUNT;
        memset(system.vertices, 0, count * sizeof *system.vertices);
        place_radially(&system);
        if (count > 2) relax_layout(host, &system);
    }
    msti_free(host, system.xs);
    msti_free(host, system.spokes);
    msti_free(host, system.vertices);
    return !msti_has_error(host->error);
}
