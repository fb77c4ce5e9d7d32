/* Whichever allocation fails, the dense search gives the correct tree or a memory error, and leaks
 * nothing. */
#include "mst/spatial/solve.h"
#include "tests/faults/fault_injection.h"
#include "tests/support/check.h"

enum { POINT_COUNT = 200, DIMENSION = 4, CLUSTER_COUNT = 8 };

static bool solve_points(msti_device *device, const msti_point_problem *problem, mst_edge *edges) {
    msti_csr graph;
    bool ok = msti_solve_points(device, problem, MSTI_SEARCH_DENSE, &graph);
    if (ok) {
        ok = msti_download_edges(&graph, nullptr, POINT_COUNT - 1, false, edges);
        msti_free_csr(&graph);
    }
    msti_close_device(device);
    return ok;
}

static void fail_each_request(test_fixture *fixture, const msti_point_problem *problem) {
    mst_edge expected[POINT_COUNT - 1];
    mst_edge actual[POINT_COUNT - 1];
    CHECK(solve_points(fixture->device, problem, expected));
    size_t resource_count = count_resources();
    size_t error_count = 0;
    bool was_triggered = true;
    for (size_t number = 1; was_triggered; number += fixture->is_small ? 7 : 1) {
        describe_case("min_samples %u, request %zu fails", problem->min_samples, number);
        begin_faults((fault_plan){.request_number = number});
        bool ok = solve_points(fixture->device, problem, actual);
        was_triggered = end_faults();
        if (ok) {
            CHECK_MEMORY(actual, expected, sizeof expected);
        } else {
            error_count++;
            CHECK(was_triggered);
            CHECK_CONTAINS(fixture->error.message, "memory");
            msti_clear_error(&fixture->error);
        }
        CHECK_EQUAL(count_resources(), resource_count);
    }
    CHECK_GREATER(error_count, 0);
}

/* Some clusters are tight and get no center, so their points are swept a second time. */
static void test_every_failed_request(test_fixture *fixture) {
    double coordinates[POINT_COUNT][DIMENSION];
    for (size_t row = 0; row < POINT_COUNT; row++) {
        size_t cluster = row % CLUSTER_COUNT;
        for (size_t axis = 0; axis < DIMENSION; axis++)
            coordinates[row][axis] = (double)(cluster * cluster * axis) +
                                     (double)get_random_below(1000) * (cluster < 4 ? 1e-9 : 1e-3);
    }
    msti_point_problem problem = {
        .points = {coordinates, MST_FLOAT64, POINT_COUNT, DIMENSION, DIMENSION, 1, false},
        .min_samples = 3};
    fail_each_request(fixture, &problem);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(test_every_failed_request)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
