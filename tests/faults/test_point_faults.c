/* Whichever allocation fails, solving points gives the correct tree or a memory error, and leaks
 * nothing. */
#include <stdlib.h>

#include "tests/faults/fault_injection.h"
#include "tests/support/context.h"
#include "tests/support/point_sets.h"

enum { POINT_COUNT = 300 };

static mst_status solve_points(mst_context *context, const mst_points *points, mst_edge *edges) {
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    mst_status status = mst_graph_from_points(context, points, &graph);
    CHECK_EQUAL(graph != nullptr, status == MST_OK);
    if (status == MST_OK) status = mst_solve(graph, &forest);
    if (status == MST_OK) status = mst_forest_edges(forest, edges);
    mst_forest_free(forest);
    mst_graph_free(graph);
    return status;
}

/* The columns are read as rows, so that they must be packed. */
static void check_each_fault(const test_fixture *fixture, mst_metric metric, size_t dimension) {
    msti_point_set set =
        generate_points(DUPLICATE_POINTS, POINT_COUNT, dimension, MST_FLOAT32, MST_EUCLIDEAN);
    mst_points points = {.size = sizeof points,
                         .data = set.data,
                         .count = POINT_COUNT,
                         .dimension = dimension,
                         .row_stride = sizeof(float),
                         .column_stride = POINT_COUNT * sizeof(float),
                         .type = MST_FLOAT32,
                         .metric = metric,
                         .min_samples = 4,
                         .device = fixture->on_gpu ? MST_GPU : MST_CPU};
    mst_edge expected[POINT_COUNT - 1];
    mst_context *context = create_test_context(fixture, 2);
    CHECK_EQUAL(solve_points(context, &points, expected), MST_OK);
    mst_context_free(context);
    size_t resource_count = count_resources();
    fault_plan plan = {};
    for (bool has_failed = true; has_failed;) {
        mst_edge actual[POINT_COUNT - 1];
        plan.request_number += fixture->is_small ? 7 : 1;
        describe_case("metric %d, request %zu fails", metric, plan.request_number);
        context = create_test_context(fixture, 2);
        begin_faults(plan);
        mst_status status = solve_points(context, &points, actual);
        has_failed = end_faults();
        if (status == MST_OK)
            CHECK_MEMORY(actual, expected, sizeof expected);
        else
            CHECK_CONTAINS(mst_error_message(context), "memory");
        mst_context_free(context);
        CHECK_EQUAL(count_resources(), resource_count);
    }
    CHECK_GREATER(plan.request_number, 20);
    free((void *)set.data);
}

static void points_handle_every_failed_request(test_fixture *fixture) {
    check_each_fault(fixture, MST_HAVERSINE, 2);
    check_each_fault(fixture, MST_COSINE, 4);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(points_handle_every_failed_request)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
