/* Whichever allocation fails, statistics, paths, replacement edges and HDBSCAN give the correct
 * result or a memory error, and leak nothing. So does an interrupted call. */
#include "tests/faults/fault_injection.h"
#include "tests/support/check.h"

enum { VERTEX_COUNT = 300, ENTRY_COUNT = 3 * VERTEX_COUNT / 2, HUB_DEGREE = 40 };

typedef struct {
    mst_statistics statistics;
    mst_edge path[VERTEX_COUNT];
    mst_edge replacements[VERTEX_COUNT];
    uint32_t labels[VERTEX_COUNT];
} query_result;

typedef mst_status query_function(mst_forest *forest, query_result *result, mst_table **table);

static mst_status query_statistics(mst_forest *forest, query_result *result, mst_table **table) {
    result->statistics.size = sizeof result->statistics;
    mst_status status = mst_forest_statistics(forest, &result->statistics);
    result->statistics.query_ms = 0;
    return status;
}

static mst_status query_path(mst_forest *forest, query_result *result, mst_table **table) {
    return mst_forest_path(forest, (mst_pair){2, 4}, table);
}

static mst_status query_replacements(mst_forest *forest, query_result *result, mst_table **table) {
    return mst_forest_replacements(
        forest, &(mst_replacement_options){sizeof(mst_replacement_options), true, 50}, table);
}

static mst_status query_hdbscan(mst_forest *forest, query_result *result, mst_table **table) {
    return mst_forest_hdbscan(
        forest, &(mst_hdbscan_options){sizeof(mst_hdbscan_options), 3, .selection_epsilon = 2},
        table);
}

static void copy_table(const mst_table_info *table, query_result *result) {
    CHECK_GREATER(table->rows, 0);
    for (size_t i = 0; i < table->rows; i++) {
        if (table->path_edges) result->path[i] = table->path_edges[i];
        if (table->replacements) result->replacements[i] = table->replacements[i].replacement;
        if (table->labels) result->labels[i] = table->labels[i];
    }
}

/* The step at which to interrupt a call, counted from 1; 0 for none. */
static size_t remaining_step_count;

static bool count_step(void *state, const char *stage, double fraction) {
    return remaining_step_count == 0 || --remaining_step_count > 0;
}

/* Solves `arrays`, and runs `query` under `plan`. Sets *was_triggered if a request failed. */
static mst_status run_query(const mst_arrays *arrays, query_function *query, fault_plan plan,
                            query_result *result, bool *was_triggered) {
    size_t resource_count = count_resources();
    mst_context *context = mst_context_create(
        &(mst_context_options){sizeof(mst_context_options), .threads = 1, .on_step = count_step});
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    mst_table *table = nullptr;
    CHECK(context);
    CHECK_EQUAL(mst_graph_from_arrays(context, arrays, &graph), MST_OK);
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    memset(result, 0, sizeof *result);
    begin_faults(plan);
    mst_status status = query(forest, result, &table);
    *was_triggered = end_faults();
    if (status != MST_OK) {
        if (status != MST_INTERRUPTED) CHECK_CONTAINS(mst_error_message(context), "memory");
        CHECK(!table);
        CHECK_EQUAL(query(forest, result, &table), MST_OK);
    }
    if (table) copy_table(mst_table_describe(table), result);
    mst_table_free(table);
    mst_forest_free(forest);
    mst_graph_free(graph);
    mst_context_free(context);
    CHECK_EQUAL(count_resources(), resource_count);
    return status;
}

static void check_query(const test_fixture *fixture, const mst_arrays *arrays,
                        query_function *query) {
    static query_result expected;
    static query_result actual;
    bool was_triggered = false;
    size_t error_count = 0;
    CHECK_EQUAL(run_query(arrays, query, (fault_plan){}, &expected, &was_triggered), MST_OK);
    was_triggered = true;
    for (size_t number = 1; was_triggered; number += fixture->is_small ? 7 : 1) {
        describe_case("request %zu fails", number);
        error_count += run_query(arrays, query, (fault_plan){.request_number = number}, &actual,
                                 &was_triggered) != MST_OK;
        CHECK_MEMORY(&actual, &expected, sizeof expected);
    }
    if (!fixture->on_gpu) CHECK_GREATER(error_count, 0); /* the GPU's arena may need no request */
    if (query == query_statistics) return;
    mst_status status = MST_INTERRUPTED;
    for (size_t step = 1; status == MST_INTERRUPTED; step++) {
        describe_case("step %zu is interrupted", step);
        remaining_step_count = step;
        status = run_query(arrays, query, (fault_plan){}, &actual, &was_triggered);
        CHECK(status == MST_INTERRUPTED || (status == MST_OK && step > 1));
        CHECK_MEMORY(&actual, &expected, sizeof expected);
    }
    remaining_step_count = 0;
}

static void queries_handle_every_failed_request(test_fixture *fixture) {
    static uint32_t sources[ENTRY_COUNT];
    static uint32_t targets[ENTRY_COUNT];
    static uint32_t weights[ENTRY_COUNT];
    for (uint32_t i = 0; i < ENTRY_COUNT; i++) {
        sources[i] = i < HUB_DEGREE ? 0 : 2 * (uint32_t)get_random_below(VERTEX_COUNT);
        targets[i] = 2 * (i < HUB_DEGREE ? i : (uint32_t)get_random_below(VERTEX_COUNT));
        weights[i] = (uint32_t)get_random_below(1000);
    }
    mst_arrays arrays = {.size = sizeof arrays,
                         .entries = ENTRY_COUNT,
                         .sources = {sources, MST_UINT32, 0},
                         .targets = {targets, MST_UINT32, 0},
                         .weights = {weights, MST_UINT32, 0},
                         .device = fixture->on_gpu ? MST_GPU : MST_CPU};
    query_function *queries[] = {query_statistics, query_path, query_replacements, query_hdbscan};
    for (size_t i = 0; i < MSTI_LENGTH(queries); i++)
        check_query(fixture, &arrays, queries[i]);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(queries_handle_every_failed_request)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
