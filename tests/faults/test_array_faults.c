/* Whichever allocation fails, solving arrays gives the correct result or a memory error, and leaks
 * nothing. */
#include "tests/faults/fault_injection.h"
#include "tests/support/check.h"

enum { VERTEX_COUNT = 12000, DEGREE = 3, ENTRY_COUNT = VERTEX_COUNT * DEGREE };

typedef struct {
    uint64_t u[VERTEX_COUNT];
    uint64_t indices[VERTEX_COUNT];
    uint32_t rows[VERTEX_COUNT + 1];
} forest_arrays;

static mst_status solve_arrays(mst_context *context, const mst_arrays *arrays,
                               forest_arrays *result) {
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    mst_columns columns = {
        .size = sizeof columns, .u = result->u, .indices = result->indices, .input = arrays};
    memset(result, 0, sizeof *result);
    mst_status status = mst_graph_from_arrays(context, arrays, &graph);
    CHECK_EQUAL(graph != nullptr, status == MST_OK);
    if (status == MST_OK) status = mst_solve(graph, &forest);
    if (status == MST_OK)
        status = mst_forest_extract(forest, arrays, result->rows, nullptr, nullptr);
    if (status == MST_OK) status = mst_forest_columns(forest, &columns);
    mst_forest_free(forest);
    mst_graph_free(graph);
    return status;
}

static mst_context *create_context() {
    mst_context *context =
        mst_context_create(&(mst_context_options){sizeof(mst_context_options), .threads = 2});
    CHECK(context);
    return context;
}

static void fail_each_request(const test_fixture *fixture, const mst_arrays *arrays) {
    static forest_arrays expected;
    static forest_arrays actual;
    size_t resource_count = count_resources();
    mst_context *context = create_context();
    CHECK_EQUAL(solve_arrays(context, arrays, &expected), MST_OK);
    mst_context_free(context);
    size_t error_count = 0;
    bool was_triggered = true;
    for (size_t number = 1; was_triggered; number += fixture->is_small ? 7 : 1) {
        describe_case("request %zu fails", number);
        context = create_context();
        begin_faults((fault_plan){.request_number = number});
        mst_status status = solve_arrays(context, arrays, &actual);
        was_triggered = end_faults();
        if (status != MST_OK) {
            error_count++;
            CHECK(was_triggered);
            CHECK_CONTAINS(mst_error_message(context), "memory");
            CHECK_EQUAL(solve_arrays(context, arrays, &actual), MST_OK);
        }
        CHECK_MEMORY(&actual, &expected, sizeof expected);
        mst_context_free(context);
        CHECK_EQUAL(count_resources(), resource_count);
    }
    CHECK_GREATER(error_count, 0);
}

static void arrays_handle_every_failed_request(test_fixture *fixture) {
    static uint32_t offsets[VERTEX_COUNT + 1];
    static uint32_t sources[ENTRY_COUNT];
    static uint32_t targets[ENTRY_COUNT];
    static double weights[ENTRY_COUNT];
    for (uint32_t i = 0; i < ENTRY_COUNT; i++) {
        sources[i] = i / DEGREE;
        offsets[sources[i] + 1] = i + 1;
        targets[i] = (uint32_t)get_random_below(VERTEX_COUNT);
        weights[i] = (double)get_random_below(1000) / 7;
    }
    mst_arrays arrays = {.size = sizeof arrays,
                         .entries = ENTRY_COUNT,
                         .sources = {sources, MST_UINT32, 0},
                         .targets = {targets, MST_UINT32, 0},
                         .weights = {weights, MST_FLOAT64, 0},
                         .device = fixture->on_gpu ? MST_GPU : MST_CPU};
    fail_each_request(fixture, &arrays);
    arrays.vertices = VERTEX_COUNT;
    arrays.sources.data = nullptr;
    arrays.offsets = (mst_array){offsets, MST_UINT32, 0};
    fail_each_request(fixture, &arrays);

    /* Sorted edge arrays, which are copied without sorting. */
    for (uint32_t i = 0; i < ENTRY_COUNT; i++)
        targets[i] = MSTI_MIN(sources[i], VERTEX_COUNT - DEGREE) + i % DEGREE;
    arrays.sources.data = sources;
    arrays.offsets.data = nullptr;
    arrays.symmetric = true;
    fail_each_request(fixture, &arrays);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(arrays_handle_every_failed_request)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
