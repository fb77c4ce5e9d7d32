/* The dense search on inputs of several tiles: its error bound, and its trees against Prim's
 * algorithm. test_points.c covers small inputs for all searches. */
#include <math.h>
#include <stdlib.h>

#include "mst/spatial/dense/duplicates.h"
#include "mst/spatial/dense/sweep.h"
#include "mst/spatial/solve.h"
#include "mst/spatial/space.h"
#include "tests/support/check.h"
#include "tests/support/point_sets.h"

typedef struct {
    const msti_encoding *encoding;
    msti_space host_space;
    const uint32_t *points; /* of each slot, on the host */
    size_t pair_count;
    double max_relative_gap; /* between a length and its lower bound */
} bound_check;

static void check_batch(msti_executor *executor, void *state, const msti_pair_batch *batch) {
    bound_check *check = state;
    size_t segment_count = batch->item_count / batch->max_pair_count;
    msti_slot_pair *pairs = alloc_or_fail(batch->max_pair_count, sizeof *pairs);
    for (size_t index = 0; index < segment_count; index++) {
        msti_queue_segment segment;
        CHECK(msti_download(executor->device, &segment, batch->segments + index, sizeof segment));
        CHECK(msti_download(executor->device, pairs, batch->pairs + index * batch->segment_capacity,
                            segment.pair_count * sizeof *pairs));
        for (const msti_slot_pair *pair = pairs; pair < pairs + segment.pair_count; pair++) {
            double length = msti_compute_length(&check->host_space, check->points[pair->row_slot],
                                                check->points[pair->column_slot]);
            double bound = msti_score_to_length(check->encoding, pair->value);
            CHECK_AT_MOST(bound, length);
            CHECK_LESS(pair->value, msti_length_to_threshold(check->encoding, length));
            check->max_relative_gap = fmax(check->max_relative_gap, 1 - bound / length);
            uint32_t tile_size = check->encoding->format.tile_size;
            check->pair_count += pair->row_slot < pair->column_slot ||
                                 pair->row_slot / tile_size != pair->column_slot / tile_size;
        }
    }
    free(pairs);
}

/* Sweeps `points` with infinite thresholds, checks every pair's score, and frees their data.
 * Returns the largest relative gap between a length and its bound. */
static double check_scores(test_fixture *fixture, msti_point_set points) {
    msti_device *device = fixture->device;
    msti_executor executor = {.device = device, .stage = MSTI_STAGE_NEIGHBORS};
    msti_staged_space staged;
    msti_staged_space host_staged;
    CHECK(msti_stage_space(device, &points, MST_EUCLIDEAN, &staged));
    CHECK(msti_stage_space(&fixture->host, &points, MST_EUCLIDEAN, &host_staged));
    msti_search_input input = {.device = device, .space = staged.space};
    msti_duplicates duplicates;
    msti_encoding encoding;
    CHECK(msti_find_duplicates(&executor, &input, &duplicates));
    CHECK(msti_choose_encoding(&executor, &staged.space, duplicates.multiplicities,
                               duplicates.distinct_count, &encoding));
    uint64_t *keys = msti_alloc(device, points.count, sizeof *keys);
    CHECK(keys);
    msti_fill(device, keys, 0, points.count * sizeof *keys);
    msti_operand operand;
    CHECK(msti_build_operand(&executor, &encoding, keys, &operand));

    size_t slot_count = operand.encoded.slot_count;
    uint32_t *slot_points = alloc_or_fail(slot_count, sizeof *slot_points);
    float *thresholds = alloc_or_fail(slot_count, sizeof *thresholds);
    for (size_t slot = 0; slot < slot_count; slot++)
        thresholds[slot] = INFINITY;
    msti_copy(device, operand.encoded.thresholds, thresholds, slot_count * sizeof *thresholds);
    msti_copy(device, operand.encoded.labels, operand.points, slot_count * sizeof *slot_points);
    CHECK(msti_download(device, slot_points, operand.points, slot_count * sizeof *slot_points));
    bound_check check = {
        .encoding = &encoding, .host_space = host_staged.space, .points = slot_points};
    msti_sweep sweep = {&operand, &operand, nullptr, check_batch, &check, 1};
    double scanned_fraction = 0;
    CHECK(msti_run_sweep(&executor, &encoding.format, &sweep, &scanned_fraction));
    CHECK_EQUAL(2 * check.pair_count, points.count * (points.count - 1));

    free(thresholds);
    free(slot_points);
    msti_free_operand(device, &operand);
    msti_free(device, keys);
    msti_free_encoding(device, &encoding);
    msti_free_duplicates(device, &duplicates);
    msti_free_staged_space(&host_staged);
    msti_free_staged_space(&staged);
    free((void *)points.data);
    return check.max_relative_gap;
}

static void test_scores_are_lower_bounds(test_fixture *fixture) {
    const size_t dimensions[] = {1, 7, 33, 70};
    for (point_shape shape = 0; shape < POINT_SHAPE_COUNT; shape++) {
        size_t dimension = dimensions[shape % MSTI_LENGTH(dimensions)];
        describe_case("shape %d, dimension %zu", shape, dimension);
        check_scores(fixture, generate_points(shape, 300, dimension, MST_FLOAT64, MST_EUCLIDEAN));
    }
}

static double get_random_fraction() {
    return ldexp((double)(get_random_bits() >> 11), -53);
}

static msti_point_set alloc_points(size_t count, size_t dimension, double **coordinates) {
    *coordinates = alloc_or_fail(count * dimension, sizeof **coordinates);
    return (msti_point_set){*coordinates, MST_FLOAT64, count, dimension, dimension, 1, false};
}

/* Nearly equal vectors with positive products make truncation errors add up. There are many such
 * pairs, so that none gets a center; each is mirrored, so that the mean stays near 0. */
static void test_scores_bound_long_sums(test_fixture *fixture) {
    const size_t dimension = 4099;
    double *values;
    msti_point_set points = alloc_points(32, dimension, &values);
    for (size_t group = 0; group < points.count / 4; group++)
        for (size_t axis = 0; axis < dimension; axis++) {
            /* One large coordinate aligns all other products far below the sum. */
            double value = axis == 0 ? (double)(group * group * 64) : 1 + get_random_fraction();
            if (msti_hash_u64(group * dimension + axis) % 2) value = -value;
            for (size_t i = 0; i < 4; i++)
                values[(4 * group + i) * dimension + axis] =
                    (i % 2 ? 1 + 1e-9 : 1) * (i < 2 ? value : -value);
        }
    check_scores(fixture, points);
}

/* A bound that is merely valid would leave all pairs to the exact evaluation. */
static void test_scores_are_tight(test_fixture *fixture) {
    const size_t dimension = 64;
    const double cluster_distances[] = {0, 1e6};
    for (size_t i = 0; i < MSTI_LENGTH(cluster_distances); i++) {
        double *values;
        msti_point_set points = alloc_points(600, dimension, &values);
        for (size_t index = 0; index < points.count * dimension; index++)
            values[index] = 1e9 + (double)(index / dimension % 2) * cluster_distances[i] +
                            get_random_fraction();
        describe_case("clusters at distance %g", cluster_distances[i]);
        CHECK_LESS(check_scores(fixture, points), 0.01);
    }
}

static int compare_doubles(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static int compare_endpoints(const void *left, const void *right) {
    const mst_edge *first = left;
    const mst_edge *second = right;
    if (first->u != second->u) return first->u < second->u ? -1 : 1;
    return (first->v > second->v) - (first->v < second->v);
}

static bool is_lighter(const mst_edge *left, const mst_edge *right) {
    if (left->weight.real != right->weight.real) return left->weight.real < right->weight.real;
    return compare_endpoints(left, right) < 0;
}

static double *compute_core_lengths(const msti_space *space, size_t min_samples) {
    size_t count = space->points.count;
    double *core_lengths = alloc_or_fail(count, sizeof *core_lengths);
    double *lengths = alloc_or_fail(count, sizeof *lengths);
    for (size_t u = 0; min_samples > 1 && u < count; u++) {
        for (size_t v = 0; v < count; v++)
            lengths[v] = msti_compute_length(space, u, v);
        qsort(lengths, count, sizeof *lengths, compare_doubles);
        core_lengths[u] = lengths[min_samples - 1];
    }
    free(lengths);
    return core_lengths;
}

/* Returns the tree's edges by (u, v), for the caller to free. */
static mst_edge *solve_by_prim(test_fixture *fixture, const msti_point_problem *problem) {
    size_t count = problem->points.count;
    msti_staged_space staged;
    CHECK(msti_stage_space(&fixture->host, &problem->points, problem->metric, &staged));
    double *core_lengths = compute_core_lengths(&staged.space, problem->min_samples);
    mst_edge *edges = alloc_or_fail(count, sizeof *edges); /* the lightest of each point */
    bool *is_in_tree = alloc_or_fail(count, sizeof *is_in_tree);
    for (size_t v = 0; v < count; v++)
        edges[v].weight.real = INFINITY;
    for (size_t u = count - 1, next = 0; u < count; u = next) {
        is_in_tree[u] = true;
        next = count;
        for (size_t v = 0; v < count; v++) {
            if (is_in_tree[v]) continue;
            double length = fmax(msti_compute_length(&staged.space, u, v),
                                 fmax(core_lengths[u], core_lengths[v]));
            mst_edge edge = {MSTI_MIN(u, v),
                             MSTI_MAX(u, v),
                             {.real = msti_compute_weight(&staged.space.metric, length)}};
            if (is_lighter(&edge, &edges[v])) edges[v] = edge;
            if (next == count || is_lighter(&edges[v], &edges[next])) next = v;
        }
    }
    qsort(edges, count - 1, sizeof *edges, compare_endpoints);
    free(is_in_tree);
    free(core_lengths);
    msti_free_staged_space(&staged);
    return edges;
}

static mst_edge *solve_by_search(msti_device *device, const msti_point_problem *problem,
                                 msti_search_kind kind) {
    msti_csr graph;
    msti_solve_points(device, problem, kind, &graph);
    CHECK_STRING(device->error->message, "");
    CHECK_EQUAL(graph.edge_count, problem->points.count - 1);
    mst_edge *edges = alloc_or_fail(graph.edge_count, sizeof *edges);
    CHECK(msti_download_edges(&graph, nullptr, graph.edge_count, false, edges));
    msti_free_csr(&graph);
    return edges;
}

/* Frees `expected` and the points. */
static void check_tree(test_fixture *fixture, const msti_point_problem *problem,
                       mst_edge *expected) {
    mst_edge *actual = solve_by_search(fixture->device, problem, MSTI_SEARCH_DENSE);
    CHECK_MEMORY(actual, expected, (problem->points.count - 1) * sizeof *actual);
    free(actual);
    free(expected);
    free((void *)problem->points.data);
}

typedef enum {
    SEPARATED_CLUSTERS, /* larger than the lists, so that several rounds scan */
    TIGHT_CLUSTERS,     /* below the precision of the products, and too many for centers */
    SPARSE_BINARY,      /* few different lengths, and some duplicates */
    ONE_HOT,            /* all lengths are equal */
    EXTREME_OUTLIERS,   /* beyond the range of the encoding */
    SPREAD_NORMS,
    DENSE_SHAPE_COUNT,
} dense_shape;

static double generate_coordinate(dense_shape shape, uint64_t row_bits, size_t axis,
                                  size_t dimension) {
    double uniform = get_random_fraction() - 0.5;
    double center = (double)(msti_hash_u64(row_bits % 11 * dimension + axis) % 100);
    switch (shape) {
    case SEPARATED_CLUSTERS:
        return center + 10 * uniform;
    case TIGHT_CLUSTERS:
        return center + 1e-7 * uniform;
    case SPARSE_BINARY:
        return get_random_below(dimension) < 3 || axis == 0;
    case ONE_HOT:
        return row_bits % dimension == axis;
    case EXTREME_OUTLIERS:
        return row_bits % 20 == 0 ? 1e80 * uniform : uniform;
    default:
        return ldexp(uniform, (int)(row_bits % 200));
    }
}

static msti_point_set generate_dense_points(dense_shape shape, size_t count, size_t dimension) {
    double *values;
    msti_point_set points = alloc_points(count, dimension, &values);
    for (size_t row = 0; row < count; row++) {
        uint64_t row_bits = get_random_bits();
        for (size_t axis = 0; axis < dimension; axis++)
            values[row * dimension + axis] = generate_coordinate(shape, row_bits, axis, dimension);
    }
    return points;
}

static void test_trees_match_prim(test_fixture *fixture) {
    const uint32_t min_samples[] = {1, 4, 45, 200}; /* the last is too large for lists */
    for (dense_shape shape = 0; shape < DENSE_SHAPE_COUNT; shape++)
        for (size_t i = 0; i < MSTI_LENGTH(min_samples); i += fixture->is_small ? 3 : 1) {
            size_t count =
                (fixture->on_gpu && shape != ONE_HOT ? 700 : 300) + get_random_below(100);
            size_t dimension = shape == ONE_HOT ? 150 : 10 + get_random_below(30);
            msti_point_problem problem = {.points = generate_dense_points(shape, count, dimension),
                                          .metric = (shape + i) % 3 ? MST_EUCLIDEAN : MST_COSINE,
                                          .min_samples = min_samples[i]};
            describe_case("shape %d, %zu x %zu, metric %d, min_samples %u", shape, count, dimension,
                          problem.metric, problem.min_samples);
            check_tree(fixture, &problem, solve_by_prim(fixture, &problem));
        }
}

/* In low dimensions the tree search is a reference for many tiles. */
static void test_trees_match_tree_search(test_fixture *fixture) {
    size_t count = fixture->on_gpu && !fixture->is_small ? 60000 : 1500;
    const point_shape shapes[] = {UNIFORM_POINTS, CLUSTERED_POINTS, DECIMAL_LATTICE,
                                  DUPLICATE_POINTS};
    for (size_t i = 0; i < 2 * MSTI_LENGTH(shapes); i++) {
        msti_point_problem problem = {
            .points = generate_points(shapes[i / 2], count, 4, MST_FLOAT32, MST_EUCLIDEAN),
            .min_samples = i % 2 ? 7 : 1};
        describe_case("shape %d, min_samples %u", shapes[i / 2], problem.min_samples);
        check_tree(fixture, &problem, solve_by_search(&fixture->host, &problem, MSTI_SEARCH_TREE));
    }
}

static bool stop_in_stage(void *stop_stage, const char *stage, double fraction) {
    CHECK_AT_LEAST(fraction, 0);
    CHECK_AT_MOST(fraction, 1);
    return strcmp(stage, stop_stage) != 0;
}

static void test_callback_interrupts(test_fixture *fixture) {
    char stages[][32] = {MSTI_STAGE_NEIGHBORS, MSTI_STAGE_ROUNDS};
    msti_point_problem problem = {.points = generate_dense_points(SEPARATED_CLUSTERS, 600, 16),
                                  .min_samples = 1};
    for (size_t i = 0; i < MSTI_LENGTH(stages); i++) {
        mst_context_options callbacks = {.on_step = stop_in_stage, .step_state = stages[i]};
        fixture->device->callbacks = &callbacks;
        msti_csr graph;
        CHECK(!msti_solve_points(fixture->device, &problem, MSTI_SEARCH_DENSE, &graph));
        fixture->device->callbacks = nullptr;
        CHECK_EQUAL(fixture->error.status, MST_INTERRUPTED);
        CHECK_CONTAINS(fixture->error.message, stages[i]);
        msti_clear_error(&fixture->error);
    }
    free((void *)problem.points.data);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(test_scores_are_lower_bounds), TEST(test_scores_bound_long_sums),
        TEST(test_scores_are_tight),        TEST(test_trees_match_prim),
        TEST(test_trees_match_tree_search), TEST(test_callback_interrupts),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
