/* Whichever request for memory or a thread fails, a public call gives the correct result or a clear
 * error. It leaks nothing, leaves no file behind and no kernel running, and its context still
 * works. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "api/graph.h"
#include "tests/faults/fault_injection.h"
#include "tests/support/check.h"
#include "tests/support/sample.h"

enum { THREAD_COUNT = 3, TOP_COUNT = 5 };

typedef struct {
    const char *input_path;
    const char *output_path;
    mst_read_options options;
    bool runs_queries;
    uint64_t memory_limit;
} test_job;

typedef struct {
    char total_text[MST_NUMBER_TEXT];
    uLong top_checksum;
    uLong output_checksum;
} job_result;

static size_t fallback_count; /* of the latest context */

/* ---- Files, in the test's temporary directory ---- */

static void write_input(const char *path, sample_spec spec) {
    sample graph = make_sample(spec);
    gzFile file = gzopen(path, strstr(path, ".gz") ? "w1" : "wT");
    CHECK(file);
    CHECK_EQUAL(gzwrite(file, graph.bytes, (unsigned)graph.size), graph.size);
    CHECK_EQUAL(gzclose(file), Z_OK);
    free_sample(&graph);
}

static uLong checksum_and_delete(const char *path) {
    gzFile file = gzopen(path, "r");
    CHECK(file);
    uLong checksum = 0;
    Bytef buffer[1 << 14];
    for (int bytes; (bytes = gzread(file, buffer, sizeof buffer)) > 0;)
        checksum = crc32(checksum, buffer, (uInt)bytes);
    CHECK_EQUAL(gzclose(file), Z_OK);
    CHECK_EQUAL(unlink(path), 0);
    return checksum;
}

static size_t count_files() {
    DIR *directory = opendir(".");
    CHECK(directory);
    size_t count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count - 2;
}

/* ---- One job ---- */

static test_job make_job(const test_fixture *fixture, const char *input_path,
                         const char *output_path) {
    return (test_job){
        .input_path = input_path,
        .output_path = output_path,
        .options = {sizeof(mst_read_options), .device = fixture->on_gpu ? MST_GPU : MST_CPU}};
}

static void count_fallback(void *state, const char *warning) {
    fallback_count += strstr(warning, "using the CPU") != nullptr;
}

static mst_context *create_context(const test_job *job, unsigned thread_count) {
    fallback_count = 0;
    return mst_context_create(&(mst_context_options){.size = sizeof(mst_context_options),
                                                     .threads = thread_count,
                                                     .on_note = count_fallback,
                                                     .memory = job->memory_limit});
}

/* Adds the checksum of each query's output to `checksum`. */
static mst_status run_queries(mst_forest *forest, mst_edge edge, const test_job *job,
                              uLong *checksum) {
    enum { CLUSTERS, LINKAGE, BOTTLENECK, QUERY_COUNT };
    mst_cluster_options cut = {sizeof cut,
                               .count = mst_forest_describe(forest)->components + TOP_COUNT};
    mst_status status = MST_OK;
    for (int query = 0; status == MST_OK && query < QUERY_COUNT; query++) {
        mst_table *table = nullptr;
        const char *path = job->output_path;
        if (query == CLUSTERS) status = mst_forest_clusters(forest, &cut, &table);
        if (query == LINKAGE) status = mst_forest_linkage(forest, &table);
        if (query == BOTTLENECK)
            status = mst_forest_bottlenecks(forest, &(mst_pair){edge.u, edge.v}, 1, &table);
        if (table) status = mst_table_write(table, path, nullptr);
        if (status == MST_OK) *checksum += checksum_and_delete(path);
        mst_table_free(table);
    }
    return status;
}

static mst_status solve_and_write(const mst_graph *graph, const test_job *job, job_result *result) {
    mst_forest *forest = nullptr;
    mst_edge top[2 * TOP_COUNT] = {{}};
    mst_status status = mst_solve(graph, &forest);
    CHECK_EQUAL(forest != nullptr, status == MST_OK);
    if (status == MST_OK) status = mst_forest_top(forest, TOP_COUNT, top);
    if (status == MST_OK && !job->options.forest_only)
        status = mst_graph_top(graph, TOP_COUNT, top + TOP_COUNT);
    if (status == MST_OK) status = mst_forest_write(forest, job->output_path, nullptr);
    CHECK(is_stream_idle(graph->context->runtime.gpu.stream));
    if (status == MST_OK) {
        memcpy(result->total_text, mst_forest_describe(forest)->total_text, MST_NUMBER_TEXT);
        result->top_checksum = crc32(0, (const Bytef *)top, sizeof top);
        result->output_checksum = checksum_and_delete(job->output_path);
    }
    if (status == MST_OK && job->runs_queries)
        status = run_queries(forest, top[0], job, &result->output_checksum);
    mst_forest_free(forest);
    CHECK_EQUAL(count_files(), 1);
    return status;
}

static mst_status run_job(mst_context *context, const test_job *job, job_result *result) {
    mst_graph *graph = nullptr;
    mst_status status = mst_graph_read(context, job->input_path, &job->options, &graph);
    CHECK_EQUAL(graph != nullptr, status == MST_OK);
    if (graph) {
        CHECK_EQUAL(mst_graph_describe(graph)->batched, job->memory_limit != 0);
        status = solve_and_write(graph, job, result);
    }
    mst_graph_free(graph);
    return status;
}

/* Writes the job's input, and returns its result without faults. */
static job_result prepare_job(const test_job *job, sample_spec spec) {
    write_input(job->input_path, spec);
    job_result expected = {};
    mst_context *context = create_context(job, THREAD_COUNT);
    CHECK(context);
    CHECK_EQUAL(run_job(context, job, &expected), MST_OK);
    mst_context_free(context);
    return expected;
}

static void check_result(const job_result *actual, const job_result *expected) {
    CHECK_STRING(actual->total_text, expected->total_text);
    CHECK_EQUAL(actual->top_checksum, expected->top_checksum);
    CHECK_EQUAL(actual->output_checksum, expected->output_checksum);
}

/* ---- Failed requests ---- */

/* Returns true if a request failed. Increments `error_count` if that caused an error. */
static bool run_with_faults(const test_job *job, fault_plan plan, const job_result *expected,
                            size_t *error_count) {
    size_t resource_count = count_resources();
    job_result actual = {};
    begin_faults(plan);
    mst_context *context = create_context(job, THREAD_COUNT);
    mst_status status = context ? run_job(context, job, &actual) : MST_NO_MEMORY;
    bool was_triggered = end_faults();
    *error_count += status != MST_OK;
    describe_case("%s, request %zu%s failed: %s", job->input_path, plan.request_number,
                  plan.is_persistent ? " and all later ones" : "",
                  context ? mst_error_message(context) : "no context");
    if (context && status != MST_OK) {
        CHECK(was_triggered);
        CHECK_CONTAINS(mst_error_message(context), "memory");
        if (status != MST_GPU_ERROR || job->options.device != MST_GPU)
            CHECK_EQUAL(status, MST_NO_MEMORY);
        status = run_job(context, job, &actual);
        describe_case("%s, retry after request %zu failed: %s", job->input_path,
                      plan.request_number, mst_error_message(context));
        CHECK_EQUAL(status, MST_OK);
    }
    if (context) check_result(&actual, expected);
    mst_context_free(context);
    CHECK_EQUAL(count_resources(), resource_count);
    return was_triggered;
}

static void fail_each_request(test_fixture *fixture, test_job job, sample_spec spec) {
    job_result expected = prepare_job(&job, spec);
    /* Setting up the GPU is slow, so it gets only the harder case, a single failure. */
    for (int is_persistent = 0; is_persistent <= !fixture->on_gpu; is_persistent++) {
        size_t error_count = 0;
        fault_plan plan = {.request_number = 1, .is_persistent = is_persistent};
        while (run_with_faults(&job, plan, &expected, &error_count))
            plan.request_number += fixture->is_small ? 7 : 1;
        CHECK_GREATER(error_count, 1);
    }
    CHECK_EQUAL(unlink(job.input_path), 0);
}

static sample_spec make_spec(sample_format format, size_t entry_count) {
    return (sample_spec){format, INTEGER_WEIGHTS, entry_count / 3, entry_count, 0, false};
}

/* Large enough for several threads, and for arrays that are allocated with mmap. */
static void large_file_handles_every_failed_request(test_fixture *fixture) {
    fail_each_request(fixture, make_job(fixture, "in.gr", "out.tsv"),
                      make_spec(DIMACS_ARCS, fixture->is_small ? 900 : 36000));
}

static void formats_handle_every_failed_request(test_fixture *fixture) {
    sample_spec reals = {MATRIX_COORDINATES, REAL_WEIGHTS, 300, 900, 20, false};
    fail_each_request(fixture, make_job(fixture, "in.mtx.gz", "out.mtx.gz"), reals);
    fail_each_request(fixture, make_job(fixture, "in.csv", "out.csv"), make_spec(COMMA_LIST, 900));
    fail_each_request(fixture, make_job(fixture, "in.graph", "out.gr"), make_spec(METIS, 900));
    fail_each_request(fixture, make_job(fixture, "in.egr", "out.egr"), make_spec(ECL, 900));
}

static void batches_handle_every_failed_request(test_fixture *fixture) {
    test_job job = make_job(fixture, "in.txt", "out.tsv");
    job.options.forest_only = true;
    job.memory_limit = 64 << 10;
    fail_each_request(fixture, job,
                      (sample_spec){DIMACS_ARCS, INTEGER_WEIGHTS, 300, 4000, 0, false});
    if (!fixture->on_gpu)
        fail_each_request(fixture, job,
                          (sample_spec){WHITESPACE_LIST, REAL_WEIGHTS, 99, 1500, 0, false});
}

static void queries_handle_every_failed_request(test_fixture *fixture) {
    sample_spec spec = make_spec(DIMACS_ARCS, 9000);
    test_job job = make_job(fixture, "in.gr", "out.tsv");
    job.options.unweighted = true; /* a linkage rejects negative weights */
    job.runs_queries = true;
    fail_each_request(fixture, job, spec);
}

/* ---- CPU fallback ---- */

typedef enum { DURING_READ, DURING_SOLVE } fault_phase;

/* Runs `job` under MST_AUTO, while the GPU allocations of `phase` fail from `request_number` on.
 * Returns true if one failed. */
static bool run_with_gpu_faults(test_job job, fault_phase phase, size_t request_number,
                                const job_result *expected) {
    describe_case("GPU allocations fail from request %zu on", request_number);
    job.options.device = MST_AUTO;
    job.options.upcoming_bytes = (uint64_t)1 << 50; /* amortizes the start of CUDA */
    fault_plan plan = {request_number, .is_persistent = true, .is_gpu_only = true};
    size_t resource_count = count_resources();
    mst_context *context = create_context(&job, 1);
    CHECK(context);
    mst_graph *graph = nullptr;
    job_result actual = {};

    if (phase == DURING_READ) begin_faults(plan);
    CHECK_EQUAL(mst_graph_read(context, job.input_path, &job.options, &graph), MST_OK);
    bool was_triggered = end_faults();
    CHECK_EQUAL(mst_graph_describe(graph)->device, was_triggered ? MST_CPU : MST_GPU);
    if (phase == DURING_SOLVE) begin_faults(plan);
    CHECK_EQUAL(solve_and_write(graph, &job, &actual), MST_OK);
    was_triggered |= end_faults();
    CHECK_EQUAL(mst_graph_describe(graph)->device, was_triggered ? MST_CPU : MST_GPU);
    CHECK_EQUAL(fallback_count, was_triggered);
    check_result(&actual, expected);

    mst_graph_free(graph);
    mst_context_free(context);
    CHECK_EQUAL(count_resources(), resource_count);
    return was_triggered;
}

static void auto_falls_back_during_the_read(test_fixture *fixture) {
    test_job job = make_job(fixture, "in.gr", "out.tsv");
    job_result expected = prepare_job(&job, make_spec(DIMACS_ARCS, 100000));
    size_t request_number = 1;
    while (run_with_gpu_faults(job, DURING_READ, request_number, &expected))
        request_number++;
    CHECK_GREATER(request_number, 1);
    CHECK_EQUAL(unlink(job.input_path), 0);
}

static void auto_falls_back_during_the_solve(test_fixture *fixture) {
    test_job job = make_job(fixture, "in.gr", "out.tsv");
    /* With so many rows, the solve needs more memory than the build has left in the arena. */
    job_result expected =
        prepare_job(&job, (sample_spec){DIMACS_ARCS, INTEGER_WEIGHTS, 600000, 300000, 0, false});
    CHECK(run_with_gpu_faults(job, DURING_SOLVE, 1, &expected));
    CHECK_EQUAL(unlink(job.input_path), 0);
}

static void queries_fall_back_to_the_host(test_fixture *fixture) {
    test_job job = make_job(fixture, "in.gr", "out.tsv");
    job.options.unweighted = true;
    write_input(job.input_path, make_spec(DIMACS_ARCS, 9000));
    size_t resource_count = count_resources();
    mst_context *context = create_context(&job, THREAD_COUNT);
    CHECK(context);
    context->runtime.gpu_device.arena.is_caching_disabled = true;
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    mst_table *expected = nullptr;
    CHECK_EQUAL(mst_graph_read(context, job.input_path, &job.options, &graph), MST_OK);
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    CHECK_EQUAL(mst_forest_linkage(forest, &expected), MST_OK);
    mst_forest_free(forest);
    size_t request_number = 0;
    for (bool was_triggered = true; was_triggered;) {
        describe_case("GPU allocations fail from request %zu on", ++request_number);
        mst_table *actual = nullptr;
        CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
        fallback_count = 0;
        begin_faults((fault_plan){request_number, .is_persistent = true, .is_gpu_only = true});
        CHECK_EQUAL(mst_forest_linkage(forest, &actual), MST_OK);
        was_triggered = end_faults();
        CHECK_EQUAL(fallback_count, was_triggered);
        CHECK_MEMORY(mst_table_describe(actual)->merges, mst_table_describe(expected)->merges,
                     mst_table_describe(expected)->rows * sizeof(mst_merge));
        mst_table_free(actual);
        mst_forest_free(forest);
    }
    CHECK_GREATER(request_number, 1);
    mst_table_free(expected);
    mst_graph_free(graph);
    mst_context_free(context);
    CHECK_EQUAL(count_resources(), resource_count);
    CHECK_EQUAL(unlink(job.input_path), 0);
}

/* ---- A file that is truncated during the read ---- */

static bool truncate_input(void *path, const mst_edge *entries, size_t count, bool real) {
    return truncate(path, 500000) == 0;
}

static void truncation_during_the_read_is_an_error(test_fixture *fixture) {
    static const char *const paths[] = {"in.txt", "in.txt.gz"};
    for (size_t i = 0; i < MSTI_LENGTH(paths); i++) {
        test_job job = make_job(fixture, paths[i], "out.tsv");
        job.options.on_entries = truncate_input;
        job.options.entries_state = (void *)job.input_path;
        /* An edge list has no entry count that would reveal the truncation. */
        write_input(job.input_path, make_spec(WHITESPACE_LIST, 100000));
        size_t resource_count = count_resources();
        mst_context *context = create_context(&job, THREAD_COUNT);
        CHECK(context);
        job_result result;
        CHECK_EQUAL(run_job(context, &job, &result), MST_BAD_INPUT);
        CHECK_CONTAINS(mst_error_message(context), "truncated while being read");
        mst_context_free(context);
        CHECK_EQUAL(count_resources(), resource_count);
        CHECK_EQUAL(unlink(job.input_path), 0);
    }
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(large_file_handles_every_failed_request),
        TEST(formats_handle_every_failed_request),
        TEST(queries_handle_every_failed_request),
        TEST(truncation_during_the_read_is_an_error),
        TEST(batches_handle_every_failed_request),
        /* The last three run only on the GPU. */
        TEST(auto_falls_back_during_the_read),
        TEST(auto_falls_back_during_the_solve),
        TEST(queries_fall_back_to_the_host),
    };
    char directory[] = "/tmp/mstool-faults-XXXXXX";
    CHECK(mkdtemp(directory));
    CHECK_EQUAL(chdir(directory), 0);
    bool on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    int status = run_tests(argc, argv, tests, MSTI_LENGTH(tests) - (on_gpu ? 0 : 3));
    CHECK_EQUAL(rmdir(directory), 0);
    return status;
}
