/* mst_graph_from_points: layouts, errors, progress, and the calls that need the complete graph. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "tests/support/point_sets.h"
#include "tests/support/user_arrays.h"

/* Describes a copy of the packed matrix `coordinates` on the client's device. */
static mst_points upload_points(test_client *client, const double *coordinates, size_t count,
                                size_t dimension) {
    size_t bytes = count * dimension * sizeof *coordinates;
    return (mst_points){.size = sizeof(mst_points),
                        .data = upload_user_array(client, coordinates, bytes, MST_FLOAT64).data,
                        .count = count,
                        .dimension = dimension,
                        .type = MST_FLOAT64,
                        .device = client->fixture->on_gpu ? MST_GPU : MST_CPU,
                        .on_gpu = client->fixture->on_gpu};
}

static void check_tree(test_client *client, const mst_points *points, const mst_edge *expected) {
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    mst_edge actual[8];
    CHECK_EQUAL(mst_graph_from_points(client->context, points, &graph), MST_OK);
    CHECK_EQUAL(mst_graph_describe(graph)->vertices, points->count);
    CHECK_EQUAL(mst_graph_describe(graph)->edges * 2, points->count * (points->count - 1));
    CHECK_EQUAL(mst_graph_describe(graph)->device, points->device);
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    CHECK_EQUAL(mst_forest_describe(forest)->edges, points->count - 1);
    CHECK_EQUAL(mst_forest_edges(forest, actual), MST_OK);
    CHECK_MEMORY(actual, expected, (points->count - 1) * sizeof *actual);
    mst_forest_free(forest);
    mst_graph_free(graph);
}

static void check_error(test_client *client, const mst_points *points, mst_status expected_status,
                        const char *expected_message) {
    mst_graph *graph = nullptr;
    describe_case("%s", expected_message);
    CHECK_EQUAL(mst_graph_from_points(client->context, points, &graph), expected_status);
    CHECK(graph == nullptr);
    CHECK_CONTAINS(mst_error_message(client->context), expected_message);
}

static void test_each_layout(test_fixture *fixture) {
    const double padded_rows[] = {0, 0, NAN, 3, 4, NAN, 3, 4, NAN, 3, 16, NAN};
    const double columns[] = {0, 3, 3, 3, 0, 4, 4, 16};
    const mst_edge expected[] = {{1, 2, {.real = 0}}, {0, 1, {.real = 5}}, {1, 3, {.real = 12}}};
    test_client client = create_client(fixture);
    mst_points points = upload_points(&client, padded_rows, 4, 3);
    points.dimension = 2;
    points.row_stride = 3 * sizeof(double);
    check_tree(&client, &points, expected);
    points = upload_points(&client, columns, 4, 2);
    points.row_stride = sizeof(double);
    points.column_stride = 4 * sizeof(double);
    check_tree(&client, &points, expected);
    points.data = columns;
    points.on_gpu = false;
    check_tree(&client, &points, expected);
    destroy_client(&client);
}

static void test_min_samples_counts_the_point_itself(test_fixture *fixture) {
    test_client client = create_client(fixture);
    mst_points points = upload_points(&client, (double[]){0, 1, 3, 7}, 4, 1);
    points.min_samples = 2;
    check_tree(&client, &points,
               (mst_edge[]){{0, 1, {.real = 1}}, {1, 2, {.real = 2}}, {2, 3, {.real = 4}}});
    points.min_samples = 3; /* the core distances are 3, 2, 3 and 6 */
    check_tree(&client, &points,
               (mst_edge[]){{0, 1, {.real = 3}}, {0, 2, {.real = 3}}, {1, 3, {.real = 6}}});
    points.min_samples = 5;
    check_error(&client, &points, MST_BAD_INPUT, "needs 5 samples, but there are only 4 points");
    destroy_client(&client);
}

static void test_poles_and_antimeridian_are_single_points(test_fixture *fixture) {
    test_client client = create_client(fixture);
    mst_points points = upload_points(&client, (double[]){90, 10, 90, -77}, 2, 2);
    points.metric = MST_HAVERSINE;
    check_tree(&client, &points, (mst_edge[]){{0, 1, {.real = 0}}});
    points.data = upload_points(&client, (double[]){12.5, 180, 12.5, -180}, 2, 2).data;
    check_tree(&client, &points, (mst_edge[]){{0, 1, {.real = 0}}});
    destroy_client(&client);
}

static void test_invalid_points_are_named(test_fixture *fixture) {
    const struct {
        mst_metric metric;
        double coordinates[6];
        const char *message;
    } cases[] = {
        {MST_EUCLIDEAN, {1, 2, 3, NAN, INFINITY, 4}, "row 1 (counted from 0): a coordinate is NaN"},
        {MST_COSINE,
         {1, 2, 3, 4, -INFINITY, 4},
         "row 2 (counted from 0): a coordinate is infinite"},
        {MST_COSINE,
         {1, 2, 0, 0, 3, 4},
         "row 1 (counted from 0): the cosine distance is undefined"},
        {MST_HAVERSINE, {91, 2, 3, 4, 5, 6}, "row 0 (counted from 0): the first coordinate"},
        {MST_HAVERSINE, {1, 2, 3, 4, 5, -361}, "row 2 (counted from 0): the second coordinate"},
        {MST_EUCLIDEAN, {DBL_MAX, 0, DBL_MAX, 1, -DBL_MAX, 0}, "exceeds the largest double"},
    };
    test_client client = create_client(fixture);
    for (size_t i = 0; i < MSTI_LENGTH(cases); i++) {
        mst_points points = upload_points(&client, cases[i].coordinates, 3, 2);
        points.metric = cases[i].metric;
        check_error(&client, &points, MST_BAD_INPUT, cases[i].message);
    }
    destroy_client(&client);
}

static void test_invalid_arguments(test_fixture *fixture) {
    test_client client = create_client(fixture);
    const mst_points valid = upload_points(&client, (double[]){1, 2, 3, 4, 5, 6}, 2, 3);
    mst_points points;
#define CHECK_REJECTED(change, status, message)                                                    \
    (points = valid, points.change, check_error(&client, &points, status, message))
    CHECK_REJECTED(size = 8, MST_BAD_ARGUMENT, "mst_points.size");
    CHECK_REJECTED(data = nullptr, MST_BAD_ARGUMENT, "data is NULL");
    CHECK_REJECTED(type = MST_INT32, MST_BAD_ARGUMENT, "MST_FLOAT32 or MST_FLOAT64");
    CHECK_REJECTED(row_stride = 12, MST_BAD_ARGUMENT, "not aligned");
    CHECK_REJECTED(metric = MST_HAVERSINE, MST_BAD_INPUT, "needs 2 coordinates");
    CHECK_REJECTED(dimension = 0, MST_BAD_INPUT, "have 0 coordinates");
    CHECK_REJECTED(count = 1U << 31, MST_BAD_INPUT, "2147483648 points exceed the limit");
    check_error(&client, nullptr, MST_BAD_ARGUMENT, "the points are NULL");
    destroy_client(&client);
}

static void test_other_edges_are_not_listed(test_fixture *fixture) {
    test_client client = create_client(fixture);
    mst_points points = upload_points(&client, (double[]){0, 1, 3}, 3, 1);
    mst_graph *graph = nullptr;
    mst_edge edge;
    CHECK_EQUAL(mst_graph_from_points(client.context, &points, &graph), MST_OK);
    CHECK_EQUAL(mst_graph_top(graph, 1, &edge), MST_BAD_ARGUMENT);
    CHECK_CONTAINS(mst_error_message(client.context), "points");
    mst_graph_free(graph);
    destroy_client(&client);
}

static bool count_down_steps(void *remaining_count, const char *stage, double fraction) {
    CHECK_AT_LEAST(fraction, 0);
    CHECK_AT_MOST(fraction, 1);
    return (*(size_t *)remaining_count)-- > 0;
}

static void test_each_step_can_stop(test_fixture *fixture) {
    msti_point_set set = generate_points(CLUSTERED_POINTS, 3000, 2, MST_FLOAT64, MST_EUCLIDEAN);
    test_client client = create_client(fixture);
    mst_points points = upload_points(&client, set.data, set.count, set.dimension);
    size_t remaining_count = 0;
    client.context->runtime.options.on_step = count_down_steps;
    client.context->runtime.options.step_state = &remaining_count;
    mst_graph *graph = nullptr;
    size_t step_count = 0;
    for (; !graph; step_count++) {
        remaining_count = step_count;
        mst_status status = mst_graph_from_points(client.context, &points, &graph);
        CHECK_EQUAL(status, remaining_count == SIZE_MAX ? MST_INTERRUPTED : MST_OK);
    }
    CHECK_GREATER(step_count, 4);
    mst_graph_free(graph);
    free((void *)set.data);
    destroy_client(&client);
}

static void test_memory_limit(test_fixture *fixture) {
    msti_point_set set = generate_points(UNIFORM_POINTS, 20000, 2, MST_FLOAT64, MST_EUCLIDEAN);
    test_client client = create_client(fixture);
    mst_points points = upload_points(&client, set.data, set.count, set.dimension);
    client.context->runtime.options.memory = 1 << 20;
    check_error(&client, &points, fixture->on_gpu ? MST_GPU_ERROR : MST_NO_MEMORY,
                "solving these points requires about");
    free((void *)set.data);
    destroy_client(&client);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(test_each_layout),
        TEST(test_min_samples_counts_the_point_itself),
        TEST(test_poles_and_antimeridian_are_single_points),
        TEST(test_invalid_points_are_named),
        TEST(test_invalid_arguments),
        TEST(test_other_edges_are_not_listed),
        TEST(test_each_step_can_stop),
        TEST(test_memory_limit),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
