/* Every public function that takes a sized struct checks its size. */
#include <unistd.h>

#include "tests/support/context.h"
#include "tests/support/read_result.h"

/* Larger than every public struct. */
typedef struct {
    size_t size;
    char members[504];
} oversized_struct;

static void check_size_error(mst_context *context, const char *call, mst_status status,
                             const char *expected_message) {
    describe_case("%s", call);
    CHECK_EQUAL(status, MST_BAD_ARGUMENT);
    CHECK_CONTAINS(mst_error_message(context), expected_message);
}

static void check_all_functions_reject(test_fixture *fixture, const void *invalid,
                                       const char *expected_message) {
#define CHECK_REJECTED(call) check_size_error(context, #call, call, expected_message)
    static const uint32_t ids[] = {0, 1};
    mst_arrays arrays = {.size = sizeof arrays,
                         .entries = 1,
                         .sources = {&ids[0], MST_UINT32, 0},
                         .targets = {&ids[1], MST_UINT32, 0}};
    mst_context *context = create_test_context(fixture, 1);
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    mst_table *table = nullptr;
    CHECK_EQUAL(mst_graph_from_arrays(context, &arrays, &graph), MST_OK);
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    CHECK_EQUAL(mst_forest_clusters(forest, nullptr, &table), MST_OK);

    errno = 0;
    CHECK(!mst_context_create(invalid));
    CHECK_EQUAL(errno, EINVAL);

    const char *path = "/dev/null";
    mst_graph *rejected_graph = nullptr;
    mst_graph_info info;
    CHECK_REJECTED(mst_graph_read(context, path, invalid, &rejected_graph));
    CHECK_REJECTED(mst_read_entries(context, path, invalid, &info));
    CHECK_REJECTED(mst_graph_read_together(context, path, invalid, nullptr, &rejected_graph));
    CHECK_REJECTED(mst_graph_read_together(context, path, nullptr, invalid, &rejected_graph));
    CHECK_REJECTED(mst_graph_from_arrays(context, invalid, &rejected_graph));

    uint64_t index = 0;
    mst_columns columns = {.size = sizeof columns, .indices = &index, .input = invalid};
    CHECK_REJECTED(mst_forest_columns(forest, invalid));
    CHECK_REJECTED(mst_forest_columns(forest, &columns));
    CHECK_REJECTED(mst_forest_extract(forest, invalid, nullptr, nullptr, nullptr));

    mst_items no_items = {};
    CHECK_REJECTED(mst_sort(context, no_items, no_items, invalid));
    CHECK_REJECTED(mst_merge_sorted(context, no_items, no_items, no_items, invalid));
    CHECK_REJECTED(mst_top_k(context, nullptr, 0, no_items, invalid));
    CHECK_EQUAL(mst_sort_scratch(1000, invalid), 0);
    CHECK_EQUAL(mst_merge_scratch(1000, invalid), 0);
    CHECK_EQUAL(mst_top_k_scratch(1000, 10, invalid), 0);

    mst_table *rejected_table = nullptr;
    mst_generate_options generator = {.size = sizeof generator, .family = "path", .vertices = 2};
    CHECK_REJECTED(mst_forest_write(forest, path, invalid));
    CHECK_REJECTED(mst_graph_write(graph, path, invalid));
    CHECK_REJECTED(mst_table_write(table, path, invalid));
    CHECK_REJECTED(mst_check_output(context, path, invalid));
    CHECK_REJECTED(mst_check_table_output(context, path, invalid));
    CHECK_REJECTED(mst_generate(context, invalid, path, nullptr));
    CHECK_REJECTED(mst_generate(context, &generator, path, invalid));
    CHECK_REJECTED(mst_forest_plot(forest, path, invalid));
    CHECK_REJECTED(mst_forest_clusters(forest, invalid, &rejected_table));

    mst_table_free(table);
    mst_forest_free(forest);
    mst_graph_free(graph);
    mst_context_free(context);
}

static void invalid_sizes_are_rejected(test_fixture *fixture) {
    static const size_t sizes[] = {0, sizeof(size_t), SIZE_MAX};
    for (size_t i = 0; i < MSTI_LENGTH(sizes); i++)
        check_all_functions_reject(fixture, &(oversized_struct){.size = sizes[i]},
                                   ".size is not set to sizeof(mst_");
}

static void unknown_nonzero_members_are_rejected(test_fixture *fixture) {
    oversized_struct options = {.size = sizeof options};
    options.members[sizeof options.members - 1] = 1;
    check_all_functions_reject(fixture, &options, "sets a member at offset 511");
}

static void older_and_newer_versions_are_accepted(test_fixture *fixture) {
    static const char text[] = "p sp 3 3\na 1 2 1\na 2 3 2\na 1 3 4\n";
    memory_file file = make_memory_file(text, strlen(text));
    mst_context *context = create_test_context(fixture, 1);
    struct {
        mst_read_options options;
        uint64_t future_member;
    } newer = {{.size = sizeof newer, .maximum = true}, 0};
    /* The invalid `weight_type` is at an offset past `size`, and must not be read. */
    mst_read_options older = {
        .size = offsetof(mst_read_options, forest_only), .maximum = true, .weight_type = "?"};
    const mst_read_options *versions[] = {&older, &newer.options};
    for (size_t i = 0; i < MSTI_LENGTH(versions); i++) {
        mst_graph *graph = nullptr;
        mst_forest *forest = nullptr;
        CHECK_EQUAL(mst_graph_read(context, file.path, versions[i], &graph), MST_OK);
        CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
        CHECK_EQUAL(mst_forest_describe(forest)->total, 6);
        mst_forest_free(forest);
        mst_graph_free(graph);
    }
    mst_context_free(context);
    close(file.descriptor);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(older_and_newer_versions_are_accepted),
        TEST(invalid_sizes_are_rejected),
        TEST(unknown_nonzero_members_are_rejected),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
