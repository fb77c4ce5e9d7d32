/* However a graph is split into batches or among ranks, its forest equals the in-core forest. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "api/context.h"
#include "pipeline/batch/sink.h"
#include "pipeline/batch/solver.h"
#include "tests/support/context.h"
#include "tests/support/read_result.h"
#include "tests/support/sample.h"

enum { THREAD_COUNT = 3, MAX_RANK_COUNT = 5 };

typedef struct {
    mst_status status;
    char message[256];
    unsigned hints;
    mst_graph_info graph;
    mst_forest_info forest;
    mst_edge *edges;
} solve_result;

static solve_result solve_file(mst_context *context, const char *path,
                               const mst_read_options *options, const mst_team *team) {
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    solve_result result = {.status =
                               team ? mst_graph_read_together(context, path, options, team, &graph)
                                    : mst_graph_read(context, path, options, &graph)};
    if (result.status != MST_OK) {
        snprintf(result.message, sizeof result.message, "%.255s", mst_error_message(context));
        result.hints = mst_get_hints(context);
    }
    if (!graph) return result;
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    result.graph = *mst_graph_describe(graph);
    result.forest = *mst_forest_describe(forest);
    result.edges = alloc_or_fail(result.forest.edges, sizeof *result.edges);
    CHECK_EQUAL(mst_forest_edges(forest, result.edges), MST_OK);
    CHECK_EQUAL(mst_graph_top(graph, 0, nullptr), result.graph.batched ? MST_BAD_ARGUMENT : MST_OK);
    mst_forest_free(forest);
    mst_graph_free(graph);
    return result;
}

static void compare_and_free(solve_result actual, solve_result expected) {
    CHECK_STRING(actual.message, expected.message);
    CHECK_EQUAL(actual.status, expected.status);
    CHECK_EQUAL(actual.hints, expected.hints);
    CHECK_EQUAL(actual.graph.vertices, expected.graph.vertices);
    CHECK_EQUAL(actual.graph.entries, expected.graph.entries);
    CHECK_EQUAL(actual.graph.loops, expected.graph.loops);
    CHECK_EQUAL(actual.graph.real, expected.graph.real);
    CHECK_EQUAL(actual.graph.device, expected.graph.device);
    CHECK_EQUAL(actual.forest.edges, expected.forest.edges);
    CHECK_STRING(actual.forest.total_text, expected.forest.total_text);
    CHECK_MEMORY(actual.edges, expected.edges, expected.forest.edges * sizeof *expected.edges);
    free(actual.edges);
    free(expected.edges);
}

static mst_read_options make_read_options(const test_fixture *fixture) {
    return (mst_read_options){.size = sizeof(mst_read_options),
                              .device = fixture->on_gpu ? MST_GPU : MST_CPU,
                              .forest_only = true};
}

typedef struct {
    memory_file file;
    mst_read_options options;
} test_input;

static test_input make_random_input(const test_fixture *fixture, sample_spec spec) {
    spec.weights = get_random_below(WEIGHT_KIND_COUNT);
    spec.variation_period = get_random_below(2) ? 0 : 500;
    sample graph = make_sample(spec);
    mst_read_options options = make_read_options(fixture);
    options.format = graph.format_option;
    options.maximum = get_random_below(3) == 0;
    options.magnitudes = get_random_below(4) == 0;
    options.drop_zeros = get_random_below(3) == 0;
    options.unweighted = get_random_below(6) == 0;
    options.bipartite = get_random_below(4) == 0 &&
                        (is_edge_list(spec.format) || spec.format == MATRIX_COORDINATES);
    describe_case("format %d, weights %d, %zu vertices, %zu entries, options %d%d%d%d%d",
                  spec.format, graph.spec.weights, spec.vertex_count, spec.entry_count,
                  options.maximum, options.magnitudes, options.drop_zeros, options.unweighted,
                  options.bipartite);
    test_input input = {make_memory_file(graph.bytes, graph.size), options};
    CHECK_AT_LEAST(input.file.descriptor, 0);
    free_sample(&graph);
    return input;
}

static size_t get_iteration_count(const test_fixture *fixture) {
    return fixture->is_small ? 1 : fixture->on_gpu ? 2 : 12;
}

static void set_memory_limit(mst_context *context, uint64_t bytes) {
    context->runtime.options.memory = bytes;
}

/* ---- One process ---- */

static void batches_give_the_in_core_forest(test_fixture *fixture) {
    mst_context *contexts[] = {create_test_context(fixture, 1),
                               create_test_context(fixture, THREAD_COUNT)};
    for (size_t i = 0; i < get_iteration_count(fixture) * SAMPLE_FORMAT_COUNT; i++) {
        sample_spec spec = {.format = i % SAMPLE_FORMAT_COUNT,
                            .vertex_count = 90 + get_random_below(60)};
        spec.entry_count = fixture->is_small ? 5000 : 12000;
        spec.is_corrupt = spec.format < ECL && get_random_below(10) == 0;
        test_input input = make_random_input(fixture, spec);
        mst_context *context = contexts[get_random_below(3) > 0];
        set_memory_limit(context, 0);
        solve_result expected = solve_file(context, input.file.path, &input.options, nullptr);
        set_memory_limit(context, (64 + get_random_below(32)) << 10);
        solve_result actual = solve_file(context, input.file.path, &input.options, nullptr);
        if (!spec.is_corrupt) CHECK_STRING(expected.message, "");
        CHECK(!expected.graph.batched);
        CHECK_EQUAL(actual.graph.batched, actual.status == MST_OK);
        compare_and_free(actual, expected);
        close(input.file.descriptor);
    }
    mst_context_free(contexts[0]);
    mst_context_free(contexts[1]);
}

static void arena_stays_within_the_memory_limit(test_fixture *fixture) {
    enum { LIMIT_BYTES = 128 << 20, MAX_PEAK_BYTES = LIMIT_BYTES + LIMIT_BYTES / 10 };
    if (fixture->is_small) return;
    for (int real = 0; real < 2; real++) {
        describe_case("real weights: %d", real);
        mst_context *context = create_test_context(fixture, THREAD_COUNT);
        memory_file file = make_memory_file("", 0);
        char output_path[MEMORY_PATH_BYTES];
        snprintf(output_path, sizeof output_path, "/dev/fd/%d", file.descriptor);
        mst_generate_options graph = {sizeof graph, "random", 400000, 1, real, 14};
        CHECK_EQUAL(mst_generate(context, &graph, output_path, nullptr), MST_OK);
        mst_read_options options = make_read_options(fixture);
        const msti_arena *arena =
            &(fixture->on_gpu ? &context->runtime.gpu_device : &context->runtime.host)->arena;
        set_memory_limit(context, LIMIT_BYTES);
        solve_result actual = solve_file(context, file.path, &options, nullptr);
        CHECK(actual.graph.batched);
        CHECK_AT_MOST(arena->peak_bytes, MAX_PEAK_BYTES);
        set_memory_limit(context, 0);
        compare_and_free(actual, solve_file(context, file.path, &options, nullptr));
        CHECK_GREATER(arena->peak_bytes, MAX_PEAK_BYTES);
        close(file.descriptor);
        mst_context_free(context);
    }
}

/* ---- The batch solver's states, with this test as its reader ---- */

enum { PATH_EDGE_COUNT = 3000, PATH_WEIGHT = 2 };

typedef struct {
    mst_context *context;
    msti_device device; /* takes the GPU's role, even in a run on the CPU */
    msti_device_selection selection;
    msti_file_info file;
    msti_sink sink;
    msti_batch_solver solver;
    unsigned visited_states; /* a bit for each msti_batch_state */
    unsigned warning_count;
} solver_harness;

static void count_fallback_warning(void *state, const char *warning) {
    solver_harness *harness = state;
    CHECK_CONTAINS(warning, "using the CPU");
    CHECK_EQUAL(mst_get_hints(harness->context), MST_HINT_MEMORY);
    harness->warning_count++;
}

/* Reads a path with sparse ids, and a heavier copy of each of its edges. The vertices exceed the
 * budget of the harness's device, but not that of the host. */
static void read_path(solver_harness *harness, test_fixture *fixture, mst_device requested,
                      bool forest_only) {
    enum { ID_STEP = 1000 };
    *harness = (solver_harness){.context = create_test_context(fixture, 1),
                                .device = msti_clone_device(fixture->device)};
    msti_runtime *runtime = &harness->context->runtime;
    msti_batch_solver *solver = &harness->solver;
    const msti_sink *sink = &harness->sink;
    runtime->options.on_note = count_fallback_warning;
    runtime->options.note_state = harness;
    set_memory_limit(harness->context, 128 << 10);
    harness->selection = (msti_device_selection){.runtime = runtime, .requested = MST_CPU};
    msti_open_batch_solver(solver, &harness->selection,
                           &(mst_read_options){.forest_only = forest_only}, &harness->file);
    msti_connect_sink(solver, &harness->sink);
    sink->builder->is_weighted = true;
    CHECK(!sink->prepare(solver, 0, 0, false));
    harness->selection.requested = requested;
    solver->device = &harness->device;
    for (uint64_t id = 0; id < (uint64_t)PATH_EDGE_COUNT * ID_STEP; id += ID_STEP) {
        mst_edge entries[] = {{id, id + ID_STEP, {7}}, {id + ID_STEP, id, {PATH_WEIGHT}}};
        msti_edge_batch batch = {entries, 2, id + ID_STEP, false, false};
        msti_run run;
        CHECK(msti_reserve_batch(sink->builder, &batch, &run));
        msti_store_batch(&(msti_device){.error = &runtime->error}, &batch, run);
        if (sink->is_full(solver, 0)) CHECK(sink->flush(solver));
        if (solver->state == MSTI_PIPELINED) solver->host_budget.work_bytes = 8 << 20;
        harness->visited_states |= 1U << solver->state;
    }
}

static void close_harness(solver_harness *harness) {
    msti_batch_solver *solver = &harness->solver;
    msti_close_batch_solver(solver);
    CHECK_EQUAL(solver->state, MSTI_IN_CORE);
    msti_close_device(&harness->device);
    msti_close_device(&solver->runtime->host);
    CHECK_EQUAL(harness->device.arena.reserved_bytes, 0);
    CHECK_EQUAL(solver->runtime->host.arena.reserved_bytes, 0);
    mst_context_free(harness->context);
}

static void auto_moves_too_many_vertices_to_the_host(test_fixture *fixture) {
    solver_harness harness;
    read_path(&harness, fixture, MST_AUTO, true);
    CHECK(msti_sparsify_input(&harness.solver));
    CHECK_EQUAL(harness.visited_states, 1U << MSTI_IN_CORE | 1U << MSTI_PIPELINED);
    CHECK_EQUAL(harness.warning_count, 1);
    const msti_run *forest = harness.solver.forest.entries.runs;
    CHECK(forest->device == &harness.context->runtime.host);
    CHECK_EQUAL(forest->items.count, PATH_EDGE_COUNT);
    for (size_t i = 0; i < PATH_EDGE_COUNT; i++)
        CHECK_EQUAL(((const msti_weight_bits *)forest->items.values)[i], PATH_WEIGHT);
    close_harness(&harness);
}

static void requested_device_counts_too_many_vertices(test_fixture *fixture) {
    solver_harness harness;
    read_path(&harness, fixture, MST_GPU, true);
    CHECK_EQUAL(harness.visited_states,
                1U << MSTI_IN_CORE | 1U << MSTI_PIPELINED | 1U << MSTI_COUNTING_VERTICES);
    CHECK(!msti_finish_input(&harness.solver));
    CHECK_EQUAL(harness.warning_count, 0);
    uint64_t estimate = msti_estimate_cardinality(harness.solver.sketch);
    CHECK_AT_MOST(labs((long)estimate - PATH_EDGE_COUNT), 0.03 * PATH_EDGE_COUNT);
    CHECK_CONTAINS(harness.context->runtime.error.message, "the forest of an estimated");
    close_harness(&harness);
}

static void whole_graph_counts_too_many_entries(test_fixture *fixture) {
    solver_harness harness;
    read_path(&harness, fixture, MST_CPU, false);
    CHECK_EQUAL(harness.visited_states, 1U << MSTI_IN_CORE | 1U << MSTI_COUNTING_ENTRIES);
    CHECK(!msti_finish_input(&harness.solver));
    CHECK_EQUAL(harness.solver.dropped_size.entry_count, 2 * PATH_EDGE_COUNT);
    CHECK_EQUAL(msti_finish_call(harness.context, nullptr), MST_NO_MEMORY);
    CHECK_EQUAL(mst_get_hints(harness.context), MST_HINT_MEMORY);
    close_harness(&harness);
}

/* ---- Ranks that are threads, connected by socket pairs ---- */

typedef struct {
    mst_team team;
    mst_context *context;
    const test_input *input;
    int sockets[MAX_RANK_COUNT];
    alignas(
        msti_partition_result) char gather_buffer[MAX_RANK_COUNT * sizeof(msti_partition_result)];
    pthread_t thread;
    solve_result result;
} test_rank;

static void send_bytes(void *state, unsigned receiver, const void *data, size_t bytes) {
    CHECK_EQUAL(write(((test_rank *)state)->sockets[receiver], data, bytes), bytes);
}

static void receive_bytes(void *state, unsigned sender, void *data, size_t bytes) {
    CHECK_EQUAL(recv(((test_rank *)state)->sockets[sender], data, bytes, MSG_WAITALL), bytes);
}

static const void *gather_bytes(void *state, const void *local_data, size_t bytes) {
    test_rank *rank = state;
    CHECK_AT_MOST(bytes, sizeof(msti_partition_result));
    memcpy(rank->gather_buffer + rank->team.rank * bytes, local_data, bytes);
    for (unsigned other = 0; other < rank->team.ranks; other++)
        if (other != rank->team.rank) send_bytes(rank, other, local_data, bytes);
    for (unsigned other = 0; other < rank->team.ranks; other++)
        if (other != rank->team.rank)
            receive_bytes(rank, other, rank->gather_buffer + other * bytes, bytes);
    return rank->gather_buffer;
}

static void *run_rank(void *state) {
    test_rank *rank = state;
    rank->result =
        solve_file(rank->context, rank->input->file.path, &rank->input->options, &rank->team);
    return nullptr;
}

static void open_ranks(const test_fixture *fixture, test_rank *ranks) {
    for (unsigned i = 0; i < MAX_RANK_COUNT; i++) {
        ranks[i].team =
            (mst_team){sizeof(mst_team), i, 0, gather_bytes, send_bytes, receive_bytes, &ranks[i]};
        ranks[i].context = create_test_context(fixture, 1 + i % 2);
        for (unsigned j = 0; j < i; j++) {
            int sockets[2];
            CHECK_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
            ranks[i].sockets[j] = sockets[0];
            ranks[j].sockets[i] = sockets[1];
        }
    }
}

static void close_ranks(test_rank *ranks) {
    for (unsigned i = 0; i < MAX_RANK_COUNT; i++) {
        mst_context_free(ranks[i].context);
        for (unsigned j = 0; j < MAX_RANK_COUNT; j++)
            if (j != i) close(ranks[i].sockets[j]);
    }
}

static solve_result solve_on_ranks(test_rank *ranks, unsigned rank_count, const test_input *input) {
    for (unsigned i = 0; i < rank_count; i++) {
        ranks[i].team.ranks = rank_count;
        ranks[i].input = input;
        CHECK_EQUAL(pthread_create(&ranks[i].thread, nullptr, run_rank, &ranks[i]), 0);
    }
    for (unsigned i = 0; i < rank_count; i++) {
        pthread_join(ranks[i].thread, nullptr);
        if (i > 0) CHECK(!ranks[i].result.edges);
    }
    return ranks[0].result;
}

static void ranks_give_the_in_core_forest(test_fixture *fixture) {
    test_rank ranks[MAX_RANK_COUNT];
    open_ranks(fixture, ranks);
    for (size_t i = 0; i < 3 * get_iteration_count(fixture) * LINE_FORMAT_COUNT; i++) {
        sample_spec spec = {.format = i % LINE_FORMAT_COUNT,
                            .vertex_count = 1 + get_random_below(100)};
        spec.entry_count = 1 + get_random_below((uint64_t)2 << get_random_below(14));
        spec.is_corrupt = get_random_below(4) == 0;
        test_input input = make_random_input(fixture, spec);
        set_memory_limit(ranks[0].context, 0);
        solve_result expected =
            solve_file(ranks[0].context, input.file.path, &input.options, nullptr);
        for (unsigned j = 0; j < MAX_RANK_COUNT; j++)
            set_memory_limit(ranks[j].context, get_random_below(2) ? 0 : 64 << 10);
        unsigned rank_count = 1 + (unsigned)get_random_below(MAX_RANK_COUNT);
        compare_and_free(solve_on_ranks(ranks, rank_count, &input), expected);
        close(input.file.descriptor);
    }
    close_ranks(ranks);
}

static void root_reports_any_rank_out_of_memory(test_fixture *fixture) {
    /* With 4 KiB a rank fails while it reads; with 256 KiB, only once it receives a forest. */
    static const struct {
        unsigned rank;
        size_t limit_bytes;
    } cases[] = {{0, 4 << 10}, {2, 4 << 10}, {4, 4 << 10}, {0, 256 << 10}, {2, 256 << 10}};
    test_rank ranks[MAX_RANK_COUNT];
    open_ranks(fixture, ranks);
    sample graph = make_sample((sample_spec){DIMACS_ARCS, INTEGER_WEIGHTS, 99999, 8000, 0, 0});
    test_input input = {make_memory_file(graph.bytes, graph.size), make_read_options(fixture)};
    for (size_t i = 0; i < MSTI_LENGTH(cases); i++) {
        describe_case("rank %u has %zu bytes", cases[i].rank, cases[i].limit_bytes);
        for (unsigned j = 0; j < MAX_RANK_COUNT; j++)
            set_memory_limit(ranks[j].context, j == cases[i].rank ? cases[i].limit_bytes : 0);
        solve_result result = solve_on_ranks(ranks, MAX_RANK_COUNT, &input);
        CHECK_EQUAL(result.status, fixture->on_gpu ? MST_GPU_ERROR : MST_NO_MEMORY);
        CHECK_EQUAL(result.hints, MST_HINT_MEMORY);
        CHECK_CONTAINS(result.message, "vertices");
        char rank_prefix[32];
        snprintf(rank_prefix, sizeof rank_prefix, ": rank %u: ", cases[i].rank);
        if (cases[i].rank > 0) CHECK_CONTAINS(result.message, rank_prefix);
    }
    close(input.file.descriptor);
    free_sample(&graph);
    close_ranks(ranks);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(batches_give_the_in_core_forest),
        TEST(arena_stays_within_the_memory_limit),
        TEST(auto_moves_too_many_vertices_to_the_host),
        TEST(requested_device_counts_too_many_vertices),
        TEST(whole_graph_counts_too_many_entries),
        TEST(ranks_give_the_in_core_forest),
        TEST(root_reports_any_rank_out_of_memory),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
