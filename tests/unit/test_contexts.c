/* Contexts are independent of each other, and of the calling thread's current GPU. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/context.h"
#include "tests/support/context.h"

enum { THREAD_COUNT = 2, ITERATION_COUNT = 8 };

typedef struct {
    const test_fixture *fixture;
    mst_read_options options;
    char path[32];
    mst_forest_info expected; /* computed while no other thread runs */
} test_input;

static mst_forest_info solve_file(mst_context *context, const test_input *input) {
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    CHECK_EQUAL(mst_graph_read(context, input->path, &input->options, &graph), MST_OK);
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    mst_forest_info info = *mst_forest_describe(forest);
    mst_forest_free(forest);
    mst_graph_free(graph);
    return info;
}

static test_input create_input(const test_fixture *fixture, uint64_t seed) {
    test_input input = {.fixture = fixture,
                        .options = {sizeof input.options, fixture->on_gpu ? MST_GPU : MST_CPU},
                        .path = "/tmp/mstool-context-XXXXXX"};
    CHECK_EQUAL(close(mkstemp(input.path)), 0);
    mst_context *context = create_test_context(fixture, 2);
    mst_generate_options graph = {.size = sizeof graph,
                                  .family = "random",
                                  .vertices = fixture->is_small ? 500 : 30000,
                                  .seed = seed};
    mst_write_options format = {.size = sizeof format, .format = "gr"};
    CHECK_EQUAL(mst_generate(context, &graph, input.path, &format), MST_OK);
    input.expected = solve_file(context, &input);
    mst_context_free(context);
    return input;
}

static void *alternate_solves_and_errors(void *argument) {
    const test_input *input = argument;
    char missing_path[48];
    snprintf(missing_path, sizeof missing_path, "%s.missing", input->path);
    mst_context *context = create_test_context(input->fixture, 2);
    for (int i = 0; i < ITERATION_COUNT; i++) {
        mst_forest_info actual = solve_file(context, input);
        CHECK_EQUAL(actual.edges, input->expected.edges);
        CHECK_EQUAL(actual.total, input->expected.total);
        mst_graph *graph = nullptr;
        CHECK_EQUAL(mst_graph_read(context, missing_path, nullptr, &graph), MST_SYSTEM_ERROR);
        CHECK_CONTAINS(mst_error_message(context), missing_path);
        CHECK_EQUAL(mst_get_errno(context), ENOENT);
    }
    mst_context_free(context);
    return nullptr;
}

static void concurrent_contexts_are_independent(test_fixture *fixture) {
    test_input inputs[THREAD_COUNT] = {create_input(fixture, 1), create_input(fixture, 2)};
    CHECK_NOT_EQUAL(inputs[0].expected.total, inputs[1].expected.total);
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        CHECK_EQUAL(pthread_create(&threads[i], nullptr, alternate_solves_and_errors, &inputs[i]),
                    0);
    for (int i = 0; i < THREAD_COUNT; i++) {
        CHECK_EQUAL(pthread_join(threads[i], nullptr), 0);
        CHECK_EQUAL(unlink(inputs[i].path), 0);
    }
}

static mst_context *create_context_on_gpu(unsigned gpu_index) {
    mst_context_options options = {
        .size = sizeof options, .threads = 1, .has_gpu_index = true, .gpu_index = gpu_index};
    mst_context *context = mst_context_create(&options);
    CHECK(context);
    return context;
}

static void missing_gpu_fails_unless_the_device_is_auto(test_fixture *fixture) {
    test_input input = create_input(fixture, 1);
    mst_context *context = create_context_on_gpu(9999);
    mst_graph *graph = nullptr;
    input.options.device = MST_GPU;
    CHECK_EQUAL(mst_graph_read(context, input.path, &input.options, &graph), MST_GPU_ERROR);
    CHECK_CONTAINS(mst_error_message(context), "no usable GPU");
    CHECK_EQUAL(context->runtime.gpu.index, 9999);
    input.options.device = MST_AUTO;
    CHECK_EQUAL(solve_file(context, &input).total, input.expected.total);
    mst_context_free(context);
    CHECK_EQUAL(unlink(input.path), 0);
}

static bool has_current_cuda_context() {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    CHECK(driver);
    int (*get_current_context)(void **) = nullptr;
    *(void **)&get_current_context = dlsym(driver, "cuCtxGetCurrent");
    CHECK(get_current_context);
    void *cuda_context = nullptr;
    CHECK_EQUAL(get_current_context(&cuda_context), 0);
    dlclose(driver);
    return cuda_context != nullptr;
}

static void *solve_without_a_cuda_context(void *argument) {
    const test_input *input = argument;
    mst_context *context = create_context_on_gpu(0);
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    CHECK_EQUAL(mst_graph_read(context, input->path, &input->options, &graph), MST_OK);
    CHECK(!has_current_cuda_context());
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    CHECK(!has_current_cuda_context());
    mst_forest_free(forest);
    mst_graph_free(graph);
    CHECK(!has_current_cuda_context());
    mst_context_free(context);
    CHECK(!has_current_cuda_context());
    return nullptr;
}

/* A new thread has no CUDA context, so even a machine with one GPU shows a change. */
static void calls_restore_the_current_gpu(test_fixture *fixture) {
    test_input input = create_input(fixture, 1);
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, nullptr, solve_without_a_cuda_context, &input), 0);
    CHECK_EQUAL(pthread_join(thread, nullptr), 0);
    CHECK_EQUAL(unlink(input.path), 0);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(concurrent_contexts_are_independent),
        TEST(missing_gpu_fails_unless_the_device_is_auto),
        /* The last one runs only on the GPU. */
        TEST(calls_restore_the_current_gpu),
    };
    bool on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests) - !on_gpu);
}
