/* Whichever request for memory or a thread fails, a call that handles names gives the correct
 * result or MST_NO_MEMORY, and leaks nothing. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/faults/fault_injection.h"
#include "tests/support/check.h"
#include "tests/support/read_result.h"

enum { THREAD_COUNT = 2, VERTEX_COUNT = 8, MAX_TEXT_BYTES = 1 << 16 };

/* The library allocates through the counterpart of this function. */
void mock_free(void *block);

static const char long_name[] = "a-name-that-does-not-fit-in-a-record";

typedef struct {
    mst_device device;
    char text[MAX_TEXT_BYTES];
    size_t size;
    bool uses_pipe;
    uint64_t memory_limit;
} test_job;

static mst_status query_names(mst_context *context, const mst_graph *graph) {
    static const char *const lists[] = {"1\n3\n", "1 2\n3 4\n"};
    const mst_names *names = mst_graph_get_names(graph);
    const mst_strings *strings = mst_names_get_strings(names);
    CHECK_EQUAL(strings->count, VERTEX_COUNT + 1);
    uint32_t ids[VERTEX_COUNT + 1];
    mst_names *copy = nullptr;
    mst_status status = mst_rank_names(context, strings, 1, ids, &copy);
    if (status == MST_OK) CHECK_EQUAL(ids[VERTEX_COUNT], VERTEX_COUNT);
    mst_names_free(copy);
    for (size_t column_count = 1; status == MST_OK && column_count <= 2; column_count++) {
        const char *list = lists[column_count - 1];
        memory_file file = make_memory_file(list, strlen(list));
        uint64_t *vertices = nullptr;
        size_t row_count = 0;
        status = mst_graph_read_vertices(graph, file.path, column_count, &vertices, &row_count);
        if (status == MST_OK) CHECK_EQUAL(vertices[column_count], 3);
        mock_free(vertices);
        close(file.descriptor);
    }
    mst_column_roles roles;
    if (status != MST_OK) return status;
    return mst_select_columns(context, (const char *const[]){"u", "v"}, (const bool[2]){}, 2,
                              nullptr, &roles);
}

static memory_file open_input(const test_job *job) {
    if (!job->uses_pipe) return make_memory_file(job->text, job->size);
    int descriptors[2];
    CHECK_EQUAL(pipe(descriptors), 0);
    CHECK_AT_LEAST(fcntl(descriptors[1], F_SETPIPE_SZ, MAX_TEXT_BYTES), job->size);
    CHECK_EQUAL(write(descriptors[1], job->text, job->size), job->size);
    close(descriptors[1]);
    memory_file file = {.descriptor = descriptors[0]};
    snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
    return file;
}

static mst_status run_job(const test_job *job) {
    mst_context *context = mst_context_create(&(mst_context_options){
        .size = sizeof(mst_context_options), .threads = THREAD_COUNT, .memory = job->memory_limit});
    if (!context) return MST_NO_MEMORY;
    memory_file file = open_input(job);
    mst_read_options options = {sizeof options, job->device, .forest_only = true};
    mst_graph *graph = nullptr;
    mst_status status = mst_graph_read(context, file.path, &options, &graph);
    if (graph) CHECK_EQUAL(mst_graph_describe(graph)->batched, !job->uses_pipe);
    if (graph && job->uses_pipe) status = query_names(context, graph);
    mst_graph_free(graph);
    mst_context_free(context);
    close(file.descriptor);
    return status;
}

/* The name comes after the first chunk, so a pipe is converted, and a file is read again. */
static void fail_each_request(const test_fixture *fixture, test_job *job, size_t row_count) {
    job->device = fixture->on_gpu ? MST_GPU : MST_CPU;
    for (size_t row = 0; row < row_count; row++)
        job->size += (size_t)sprintf(job->text + job->size, "%zu %zu %09zu\n", row % VERTEX_COUNT,
                                     row / VERTEX_COUNT % VERTEX_COUNT, row);
    job->size += (size_t)sprintf(job->text + job->size, "%s 1 1\n", long_name);
    CHECK_EQUAL(run_job(job), MST_OK);
    size_t error_count = 0;
    size_t request_number = 1;
    for (bool was_triggered = true; was_triggered; request_number += fixture->on_gpu ? 7 : 1) {
        describe_case("request %zu failed", request_number);
        size_t resource_count = count_resources();
        begin_faults((fault_plan){.request_number = request_number});
        mst_status status = run_job(job);
        was_triggered = end_faults();
        if (status != MST_OK && (status != MST_GPU_ERROR || !fixture->on_gpu))
            CHECK_EQUAL(status, MST_NO_MEMORY);
        CHECK(status == MST_OK || was_triggered);
        CHECK_EQUAL(count_resources(), resource_count);
        error_count += status != MST_OK;
    }
    CHECK_GREATER(error_count, 1);
}

static void a_converted_stream_handles_every_failed_request(test_fixture *fixture) {
    fail_each_request(fixture, &(test_job){.uses_pipe = true, .memory_limit = 1 << 20}, 2000);
}

static void named_batches_handle_every_failed_request(test_fixture *fixture) {
    fail_each_request(fixture, &(test_job){.memory_limit = 64 << 10}, 3000);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(a_converted_stream_handles_every_failed_request),
        TEST(named_batches_handle_every_failed_request),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
