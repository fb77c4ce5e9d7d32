/* Whichever allocation fails, a Steiner tree is correct or a memory error, and nothing leaks. */
#include "tests/faults/fault_injection.h"
#include "tests/support/check.h"

enum { WIDTH = 8, VERTEX_COUNT = WIDTH * WIDTH, ENTRY_COUNT = 2 * VERTEX_COUNT };

static mst_status list_tree_edges(const mst_graph *graph, mst_edge edges[VERTEX_COUNT]) {
    static const uint64_t terminals[] = {0, 7, 19, 29, 42, 56, 63, 7};
    mst_steiner_options options = {sizeof options, true, 1};
    mst_forest *tree = nullptr;
    memset(edges, 0, VERTEX_COUNT * sizeof *edges);
    mst_status status =
        mst_solve_steiner(graph, terminals, MSTI_LENGTH(terminals), &options, &tree);
    CHECK_EQUAL(tree != nullptr, status == MST_OK);
    if (status == MST_OK) status = mst_forest_edges(tree, edges);
    mst_forest_free(tree);
    return status;
}

static void steiner_handles_failed_requests(test_fixture *fixture) {
    uint32_t sources[ENTRY_COUNT];
    uint32_t targets[ENTRY_COUNT];
    uint32_t weights[ENTRY_COUNT];
    for (uint32_t i = 0; i < ENTRY_COUNT; i++) {
        sources[i] = i / 2;
        targets[i] = (i / 2 + (i % 2 ? WIDTH : 1)) % VERTEX_COUNT;
        weights[i] = (uint32_t)get_random_below(10);
    }
    mst_arrays arrays = {.size = sizeof arrays,
                         .entries = ENTRY_COUNT,
                         .sources = {sources, MST_UINT32, 0},
                         .targets = {targets, MST_UINT32, 0},
                         .weights = {weights, MST_UINT32, 0},
                         .device = fixture->on_gpu ? MST_GPU : MST_CPU};
    mst_context *context =
        mst_context_create(&(mst_context_options){sizeof(mst_context_options), .threads = 1});
    mst_graph *graph = nullptr;
    CHECK_EQUAL(mst_graph_from_arrays(context, &arrays, &graph), MST_OK);
    mst_edge expected[VERTEX_COUNT];
    mst_edge actual[VERTEX_COUNT];
    CHECK_EQUAL(list_tree_edges(graph, expected), MST_OK);
    size_t resource_count = count_resources();

    size_t error_count = 0;
    bool was_triggered = true;
    for (size_t number = 1; was_triggered; number += fixture->is_small ? 7 : 1) {
        describe_case("request %zu fails", number);
        begin_faults((fault_plan){.request_number = number});
        mst_status status = list_tree_edges(graph, actual);
        was_triggered = end_faults();
        if (status == MST_OK) {
            CHECK_MEMORY(actual, expected, sizeof expected);
        } else {
            error_count++;
            CHECK(was_triggered);
            CHECK_CONTAINS(mst_error_message(context), "memory");
        }
        CHECK_EQUAL(count_resources(), resource_count);
    }
    CHECK_GREATER(error_count, 0);
    mst_graph_free(graph);
    mst_context_free(context);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(steiner_handles_failed_requests)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
