/* Spanning trees of points: every search against Kruskal's algorithm on the complete graph. */
#include <math.h>
#include <stdlib.h>

#include "mst/spatial/complete_graph.h"
#include "tests/support/check.h"
#include "tests/support/kruskal.h"
#include "tests/support/point_sets.h"

typedef struct {
    reference_edge *edges;
    size_t count;
} edge_list;

static bool append_edges(void *state, const mst_edge *edges, size_t count, bool is_real) {
    edge_list *list = state;
    for (size_t i = 0; i < count; i++)
        list->edges[list->count++] =
            (reference_edge){.u = edges[i].u, .v = edges[i].v, .real = edges[i].weight.real};
    return true;
}

static int compare_endpoints(const void *left, const void *right) {
    const reference_edge *first = left;
    const reference_edge *second = right;
    if (first->u != second->u) return first->u < second->u ? -1 : 1;
    return (first->v > second->v) - (first->v < second->v);
}

/* This and the next return the edges by (u, v), for the caller to free. */
static edge_list solve_by_kruskal(test_fixture *fixture, const msti_point_problem *problem) {
    size_t count = problem->points.count;
    edge_list list = {.edges = alloc_or_fail((count * count / 2) + 1, sizeof *list.edges)};
    mst_read_options options = {.on_entries = append_edges, .entries_state = &list};
    CHECK(msti_list_complete_graph(&fixture->host, problem, &options));
    CHECK_EQUAL(list.count * 2, count * (count - 1));
    list.count = run_kruskal(list.edges, list.count, count, true, false);
    qsort(list.edges, list.count, sizeof *list.edges, compare_endpoints);
    return list;
}

static edge_list solve_by_search(msti_device *device, const msti_point_problem *problem,
                                 msti_search_kind search) {
    msti_csr graph;
    msti_solve_points(device, problem, search, &graph);
    CHECK_STRING(device->error->message, "");
    CHECK_EQUAL(graph.vertices.count, problem->points.count);
    mst_edge *edges = alloc_or_fail(graph.edge_count + 1, sizeof *edges);
    CHECK(msti_download_edges(&graph, nullptr, graph.edge_count, false, edges));
    edge_list list = {.edges = alloc_or_fail(graph.edge_count + 1, sizeof *list.edges)};
    append_edges(&list, edges, graph.edge_count, true);
    free(edges);
    msti_free_csr(&graph);
    return list;
}

static void check_search(msti_device *device, const msti_point_problem *problem,
                         msti_search_kind search, edge_list expected) {
    edge_list actual = solve_by_search(device, problem, search);
    CHECK_EQUAL(actual.count, expected.count);
    CHECK_MEMORY(actual.edges, expected.edges, expected.count * sizeof *expected.edges);
    free(actual.edges);
}

static uint32_t *generate_permutation(size_t count) {
    uint32_t *ids = alloc_or_fail(count + 1, sizeof *ids);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t other = get_random_below(i + 1);
        ids[i] = ids[other];
        ids[other] = i;
    }
    return ids;
}

typedef struct {
    point_shape shape;
    size_t count;
    size_t dimension;
    mst_metric metric;
    uint32_t min_samples;
} point_case;

/* The type and the ids are random. The caller releases the result with free_problem. */
static msti_point_problem generate_problem(point_case spec) {
    mst_type type = get_random_below(2) ? MST_FLOAT32 : MST_FLOAT64;
    if (spec.metric == MST_HAVERSINE) spec.dimension = 2;
    msti_point_problem problem = {
        .points = generate_points(spec.shape, spec.count, spec.dimension, type, spec.metric),
        .ids = get_random_below(3) == 0 ? generate_permutation(spec.count) : nullptr,
        .metric = spec.metric,
        .min_samples = (uint32_t)MSTI_MAX(MSTI_MIN(spec.min_samples, spec.count), 1)};
    describe_case("shape %d, %zu x %zu of type %d, metric %d, min_samples %u, ids %d", spec.shape,
                  spec.count, spec.dimension, type, spec.metric, problem.min_samples,
                  problem.ids != nullptr);
    return problem;
}

static void free_problem(msti_point_problem problem) {
    free((void *)problem.points.data);
    free((void *)problem.ids);
}

static void check_against_kruskal(test_fixture *fixture, point_case spec) {
    msti_point_problem problem = generate_problem(spec);
    edge_list expected = solve_by_kruskal(fixture, &problem);
    check_search(fixture->device, &problem, MSTI_SEARCH_DENSE, expected);
    check_search(fixture->device, &problem, MSTI_SEARCH_AUTO, expected);
    /* Short lists leave most edges to the traversals. */
    const msti_tree_options variants[] = {{0, 64}, {1, 32}, {3, 16}};
    for (size_t i = 0; i < MSTI_LENGTH(variants); i++) {
        problem.tree_options = variants[i];
        check_search(fixture->device, &problem, MSTI_SEARCH_TREE, expected);
    }
    free(expected.edges);
    free_problem(problem);
}

static uint32_t get_random_min_samples() {
    const uint32_t choices[] = {1, 1, 1, 2, 3, 5, 10, 33, 34, 70};
    return choices[get_random_below(MSTI_LENGTH(choices))];
}

static void test_each_shape_and_metric(test_fixture *fixture) {
    const size_t dimensions[] = {1, 2, 3, 7, 17};
    for (point_shape shape = 0; shape < POINT_SHAPE_COUNT; shape++)
        for (mst_metric metric = MST_EUCLIDEAN; metric <= MST_HAVERSINE; metric++)
            for (size_t i = 0; i < MSTI_LENGTH(dimensions); i += fixture->is_small ? 4 : 1)
                check_against_kruskal(fixture,
                                      (point_case){shape, 20 + get_random_below(130), dimensions[i],
                                                   metric, get_random_min_samples()});
}

static void test_high_dimensions(test_fixture *fixture) {
    const size_t dimensions[] = {33, 64, 100, 384, 1024};
    for (point_shape shape = 0; shape < POINT_SHAPE_COUNT; shape++)
        for (mst_metric metric = MST_EUCLIDEAN; metric <= MST_COSINE; metric++) {
            size_t dimension = dimensions[((2 * shape) + metric) % MSTI_LENGTH(dimensions)];
            check_against_kruskal(fixture, (point_case){shape, 40 + get_random_below(40), dimension,
                                                        metric, get_random_min_samples()});
        }
}

static void test_few_points(test_fixture *fixture) {
    const size_t counts[] = {0, 1, 2, 3, 7, 8, 31, 32, 33, 34};
    for (size_t i = 0; i < MSTI_LENGTH(counts); i++)
        for (mst_metric metric = MST_EUCLIDEAN; metric <= MST_HAVERSINE; metric++) {
            check_against_kruskal(fixture, (point_case){UNIFORM_POINTS, counts[i], 3, metric, 1});
            check_against_kruskal(
                fixture, (point_case){LATTICE_POINTS, counts[i], 2, metric, (uint32_t)counts[i]});
        }
}

/* About 700 points fill two levels. */
static void test_deep_trees(test_fixture *fixture) {
    for (point_shape shape = 0; shape < POINT_SHAPE_COUNT; shape += fixture->is_small ? 4 : 1)
        check_against_kruskal(fixture, (point_case){shape, 800, 2 + (shape % 2), MST_EUCLIDEAN,
                                                    get_random_min_samples()});
}

/* Too many points for Kruskal: the host's traversals without lists are the reference. */
static void test_many_points(test_fixture *fixture) {
    const size_t count = 20000;
    for (point_shape shape = 0; shape < POINT_SHAPE_COUNT; shape += fixture->is_small ? 4 : 1) {
        if (shape == SUBNORMAL_POINTS) continue; /* all are within the tie margin: quadratic time */
        msti_point_problem problem = generate_problem(
            (point_case){shape, count, 3 - (shape % 2), MST_EUCLIDEAN, shape % 3 ? 1 : 6});
        problem.tree_options.neighbor_count = 1;
        edge_list expected = solve_by_search(&fixture->host, &problem, MSTI_SEARCH_TREE);
        CHECK_EQUAL(expected.count, count - 1);
        problem.tree_options.neighbor_count = 9;
        check_search(fixture->device, &problem, MSTI_SEARCH_TREE, expected);
        free(expected.edges);
        free_problem(problem);
    }
}

/* The textbook formulas, in a type whose range and precision are larger. */
static long double compute_distance(const msti_point_problem *problem, size_t u, size_t v) {
    const msti_point_set *points = &problem->points;
    long double squares = 0;
    long double norms[2] = {};
    long double product = 0;
    for (size_t axis = 0; axis < points->dimension; axis++) {
        long double left = msti_load_coordinate(points, u, axis);
        long double right = msti_load_coordinate(points, v, axis);
        squares += (left - right) * (left - right);
        norms[0] += left * left;
        norms[1] += right * right;
        product += left * right;
    }
    if (problem->metric == MST_EUCLIDEAN) return sqrtl(squares);
    if (problem->metric == MST_COSINE) return 1 - (product / sqrtl(norms[0] * norms[1]));
    long double angles[4];
    for (size_t i = 0; i < 4; i++)
        angles[i] = msti_load_coordinate(points, i < 2 ? u : v, i % 2) * M_PIl / 180;
    long double haversine =
        powl(sinl((angles[0] - angles[2]) / 2), 2) +
        (cosl(angles[0]) * cosl(angles[2]) * powl(sinl((angles[1] - angles[3]) / 2), 2));
    return 2 * 6371.0088L * asinl(sqrtl(haversine));
}

static void test_weights_are_accurate(test_fixture *fixture) {
    const point_shape shapes[] = {UNIFORM_POINTS, FAR_OFFSET_POINTS, TINY_POINTS, HUGE_POINTS};
    const double absolute_tolerances[] = {[MST_COSINE] = 1e-15, [MST_HAVERSINE] = 1e-9};
    for (size_t trial = 0; trial < 240; trial++) {
        mst_metric metric = (mst_metric)(trial % 3);
        msti_point_problem problem =
            generate_problem((point_case){shapes[trial % MSTI_LENGTH(shapes)], 2, 5, metric, 1});
        edge_list tree = solve_by_search(fixture->device, &problem, MSTI_SEARCH_TREE);
        long double expected = compute_distance(&problem, 0, 1);
        CHECK_AT_MOST(fabsl(tree.edges[0].real - expected),
                      (1e-15 * expected) + absolute_tolerances[metric]);
        free(tree.edges);
        free_problem(problem);
    }
}

/* The squared distance from 0 to 2 is the next double after that from 1 to 2, and both have the
 * square root 1. So the ids decide. */
static void test_rounded_weights_tie(test_fixture *fixture) {
    const double coordinates[] = {0, 0x1p-26, 0, 0, 1, 0};
    msti_point_problem problem = {.points = {coordinates, MST_FLOAT64, 3, 2, 2, 1, false},
                                  .min_samples = 1};
    reference_edge expected[] = {{0, 1, .real = 0x1p-26}, {0, 2, .real = 1}};
    check_search(fixture->device, &problem, MSTI_SEARCH_TREE, (edge_list){expected, 2});
    check_search(fixture->device, &problem, MSTI_SEARCH_DENSE, (edge_list){expected, 2});
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(test_rounded_weights_tie),   TEST(test_weights_are_accurate), TEST(test_few_points),
        TEST(test_each_shape_and_metric), TEST(test_high_dimensions),      TEST(test_deep_trees),
        TEST(test_many_points),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
