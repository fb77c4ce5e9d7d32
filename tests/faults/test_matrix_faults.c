/* Whichever allocation fails, reading a matrix, an instance or points gives the correct result or
 * a memory error, and leaks nothing. */
#include <unistd.h>

#include "io/formats/read.h"
#include "tests/faults/fault_injection.h"
#include "tests/support/check.h"
#include "tests/support/read_result.h"

/* Returns false after a memory error. Otherwise, sets a number that depends on the result. */
typedef bool operation(const void *input, double *digest);

static void fail_each_request(operation *run, const void *input) {
    size_t resource_count = count_resources();
    double expected = 0;
    CHECK(run(input, &expected));
    CHECK_GREATER(expected, 0);
    size_t error_count = 0;
    bool was_triggered = true;
    for (size_t number = 1; was_triggered; number++) {
        double actual = 0;
        begin_faults((fault_plan){.request_number = number});
        bool ok = run(input, &actual);
        was_triggered = end_faults();
        error_count += !ok;
        CHECK(ok ? actual == expected : was_triggered);
        CHECK_EQUAL(count_resources(), resource_count);
    }
    CHECK_GREATER(error_count, 0);
}

static bool solve_distances(const void *input, double *total) {
    mst_context *context =
        mst_context_create(&(mst_context_options){sizeof(mst_context_options), .threads = 2});
    if (!context) return false;
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    mst_status status = mst_graph_from_distances(context, input, &graph);
    if (status == MST_OK) status = mst_solve(graph, &forest);
    if (status == MST_OK)
        *total = mst_forest_describe(forest)->total;
    else
        CHECK_CONTAINS(mst_error_message(context), "memory");
    mst_forest_free(forest);
    mst_graph_free(graph);
    mst_context_free(context);
    return status == MST_OK;
}

static void distances_handle_every_failed_request(test_fixture *fixture) {
    enum { SIZE = 600 };
    static float values[SIZE * SIZE];
    static uint32_t ids[SIZE];
    for (size_t i = 0; i < MSTI_LENGTH(values); i++)
        values[i] = (float)get_random_below(1 << 20);
    for (uint32_t i = 0; i < SIZE; i++)
        ids[i] = SIZE - 1 - i;
    fail_each_request(solve_distances,
                      &(mst_distances){.size = sizeof(mst_distances),
                                       .vertices = SIZE,
                                       .values = {values, MST_FLOAT32, 0},
                                       .ids = ids,
                                       .device = fixture->on_gpu ? MST_GPU : MST_CPU});
}

typedef struct {
    const char *text;
    size_t length; /* 0 if `text` ends at its NUL */
    mst_read_options options;
} file_case;

/* Small chunks make the readers sparsify small matrices. */
static bool read_file(const void *input, double *digest) {
    const file_case *file = input;
    msti_error error = {};
    msti_device host = msti_make_host_device(msti_pool_create(1, &error), &error);
    if (!host.pool) return false;
    memory_file data =
        make_memory_file(file->text, file->length ? file->length : strlen(file->text));
    msti_read_options options = {.user = file->options, .chunk_bytes = 4};
    options.user.forest_only = true;
    msti_builder builder = {.host = &host};
    msti_file_info info = {};
    bool ok = msti_read_graph(data.path, &options,
                              &(msti_sink){.pool = host.pool, .builder = &builder}, &info, &error);
    if (!ok) CHECK_CONTAINS(error.message, "memory");
    const msti_vertex_data *vertices = &info.vertex_data;
    *digest = (double)(builder.entry_count + vertices->points.count + vertices->terminal_count +
                       (vertices->names != nullptr));
    msti_clear_file_info(&info);
    msti_clear_builder(&builder);
    close(data.descriptor);
    msti_close_device(&host);
    msti_pool_destroy(host.pool);
    return ok;
}

static void readers_handle_every_failed_request(test_fixture *fixture) {
    static const char array[] = "\x93NUMPY\1\0\x1f\0{'descr':'|u1','shape':(3,3)} \n"
                                "\0\1\4\1\0\2\4\2\0";
    static const file_case cases[] = {
        {.text = ",b,a,c\nb,0,1,4\na,1,0,2\nc,4,2,0\n"},
        {.text = "5\ne\nd 1\nc 4 2\nb 3 3 3\na 1 5 1 2\n"},
        {.text = "4\nd 0 1 1 9\nc 5 0 7 2\nb 4 4 0 3\na 8 8 8 0\n"}, /* takes two passes */
        {.text = "NAME: t\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
                 "1 0 0\n2 0 3\n3 4 0\n4 9 9\n"},
        {.text = "SECTION Graph\nNodes 2\nEdges 1\nE 1 2 4\nEND\nSECTION Terminals\nT 1\nEND\n"},
        {.text = "id,x,y\nb,0,0\na,3,4\nc,1,1\n", .options = {.points = true}},
        {.text = "1,0,0\n2,3,4\n", .options = {.points = true, .columns = "2-3"}},
        {array, sizeof array - 1, {.points = true, .columns = "1,3"}},
        {array, sizeof array - 1, {.format = "distance"}},
    };
    for (size_t i = 0; i < MSTI_LENGTH(cases); i++) {
        describe_case("file %zu", i);
        fail_each_request(read_file, &cases[i]);
    }
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(distances_handle_every_failed_request),
                                      TEST(readers_handle_every_failed_request)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
