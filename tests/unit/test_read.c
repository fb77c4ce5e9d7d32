/* The result of a read does not depend on the format, the syntax, the source or the chunk size. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "tests/support/check.h"
#include "tests/support/kruskal.h"
#include "tests/support/read_result.h"
#include "tests/support/sample.h"

enum { GPU_TILE_BYTES = 8192 };

typedef enum { FROM_FILE, FROM_PIPE, FROM_GZIP, SOURCE_COUNT } input_source;

typedef struct {
    input_source source;
    size_t chunk_bytes;
    bool observes_entries;
} read_mode;

/* ---- Expected results ---- */

static int compare_endpoints(const void *first, const void *second) {
    const mst_edge *a = first;
    const mst_edge *b = second;
    if (a->u != b->u) return a->u < b->u ? -1 : 1;
    return (a->v > b->v) - (a->v < b->v);
}

static bool is_lighter(mst_weight a, mst_weight b, bool is_real) {
    return is_real ? a.real < b.real : a.integer < b.integer;
}

static void compute_edges(const sample *graph, read_result *expected) {
    size_t count = graph->spec.entry_count;
    mst_edge *edges = expected->edges = alloc_or_fail(count, sizeof *edges);
    for (size_t i = 0; i < count; i++) {
        mst_edge entry = graph->entries[i];
        edges[i] = (mst_edge){MSTI_MIN(entry.u, entry.v), MSTI_MAX(entry.u, entry.v), entry.weight};
    }
    qsort(edges, count, sizeof *edges, compare_endpoints);
    size_t edge_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (edges[i].u == edges[i].v) continue;
        if (edge_count == 0 || compare_endpoints(&edges[edge_count - 1], &edges[i]) != 0)
            edges[edge_count++] = edges[i];
        else if (is_lighter(edges[i].weight, edges[edge_count - 1].weight, expected->info.is_real))
            edges[edge_count - 1] = edges[i];
    }
    expected->edge_count = edge_count;
}

static void compute_forest(const sample *graph, read_result *expected) {
    uint64_t stride = graph->id_stride;
    size_t count = graph->spec.entry_count;
    reference_edge *edges = alloc_or_fail(count, sizeof *edges);
    for (size_t i = 0; i < count; i++) {
        mst_edge entry = graph->entries[i];
        edges[i] = (reference_edge){entry.u / stride, entry.v / stride, {entry.weight.integer}};
    }
    expected->forest_edge_count =
        run_kruskal(edges, count, graph->spec.vertex_count, expected->info.is_real, false);
    expected->forest = alloc_or_fail(count, sizeof *expected->forest);
    for (size_t i = 0; i < expected->forest_edge_count; i++)
        expected->forest[i] =
            (mst_edge){edges[i].u * stride, edges[i].v * stride, {.integer = edges[i].integer}};
    free(edges);
}

static uint64_t count_vertices(const sample *graph) {
    if (!is_edge_list(graph->spec.format)) return graph->spec.vertex_count;
    bool *is_used = alloc_or_fail(graph->spec.vertex_count + 1, sizeof *is_used);
    for (size_t i = 0; i < graph->spec.entry_count; i++) {
        is_used[graph->entries[i].u / graph->id_stride] = true;
        is_used[graph->entries[i].v / graph->id_stride] = true;
    }
    uint64_t count = 0;
    for (size_t i = 0; i <= graph->spec.vertex_count; i++)
        count += is_used[i];
    free(is_used);
    return count;
}

static void check_result(const read_result *actual, const sample *graph) {
    read_result expected = {.info.is_real = graph->spec.weights == REAL_WEIGHTS};
    compute_edges(graph, &expected);
    compute_forest(graph, &expected);
    CHECK_STRING(actual->error.message, "");
    CHECK_EQUAL(actual->vertex_count, count_vertices(graph));
    CHECK_EQUAL(actual->info.is_real, expected.info.is_real);
    CHECK_EQUAL(actual->edge_count, expected.edge_count);
    CHECK_EQUAL(actual->forest_edge_count, expected.forest_edge_count);
    CHECK_MEMORY(actual->edges, expected.edges, expected.edge_count * sizeof(mst_edge));
    CHECK_MEMORY(actual->forest, expected.forest, expected.forest_edge_count * sizeof(mst_edge));
    free_read_result(&expected);
}

/* ---- Reading ---- */

static msti_gpu_parser gpu_parser;

static void pipe_to_standard_input(const sample *graph) {
    int pipe_ends[2];
    CHECK_EQUAL(pipe(pipe_ends), 0);
    CHECK_EQUAL(fcntl(pipe_ends[1], F_SETFL, O_NONBLOCK), 0);
    CHECK_EQUAL(write(pipe_ends[1], graph->bytes, graph->size), graph->size);
    CHECK_EQUAL(dup2(pipe_ends[0], STDIN_FILENO), STDIN_FILENO);
    close(pipe_ends[0]);
    close(pipe_ends[1]);
}

/* Writes two gzip members, split at a random byte. */
static void write_gzip(const sample *graph, int descriptor) {
    unsigned first_size = (unsigned)get_random_below(graph->size);
    gzFile gzip = gzdopen(dup(descriptor), "w1");
    CHECK(gzip);
    gzwrite(gzip, graph->bytes, first_size);
    gzflush(gzip, Z_FINISH);
    gzwrite(gzip, graph->bytes + first_size, (unsigned)graph->size - first_size);
    CHECK_EQUAL(gzclose(gzip), Z_OK);
}

static read_result read_sample(test_fixture *fixture, const sample *graph, read_mode mode,
                               msti_read_options options) {
    const sample_spec *spec = &graph->spec;
    describe_case("format %d, weights %d, %zu bytes, variation 1/%u, source %d, chunks of %zu:\n%s",
                  spec->format, spec->weights, graph->size, spec->variation_period, mode.source,
                  mode.chunk_bytes, graph->bytes);
    memory_file file = make_memory_file(graph->bytes, mode.source == FROM_FILE ? graph->size : 0);
    CHECK_AT_LEAST(file.descriptor, 0);
    if (mode.source == FROM_PIPE) pipe_to_standard_input(graph);
    if (mode.source == FROM_GZIP) write_gzip(graph, file.descriptor);
    options.user.format = graph->format_option;
    options.chunk_bytes = mode.chunk_bytes;
    gpu_parser.device = &fixture->gpu_device;
    read_config config = {&fixture->host, fixture->on_gpu ? &gpu_parser : nullptr,
                          mode.observes_entries};
    read_result result =
        read_and_solve(mode.source == FROM_PIPE ? "-" : file.path, &options, config);
    close(file.descriptor);
    return result;
}

static void close_gpu_parser(test_fixture *fixture) {
    if (MSTI_HAVE_CUDA && fixture->on_gpu) msti_close_parser_streams(&gpu_parser);
}

typedef struct {
    size_t gpu;
    size_t host;
} entry_counts;

/* Returns how many entries each device parsed. */
static entry_counts check_read(test_fixture *fixture, const sample *graph, read_mode mode) {
    read_result actual = read_sample(fixture, graph, mode, (msti_read_options){});
    check_result(&actual, graph);
    if (graph->spec.format != MATRIX_ARRAY) {
        CHECK_EQUAL(actual.info.entry_count,
                    graph->spec.entry_count << (graph->spec.format == METIS));
        if (mode.observes_entries)
            CHECK_EQUAL(actual.observed_entry_count, actual.info.entry_count);
    }
    free_read_result(&actual);
    return (entry_counts){actual.gpu_entry_count, actual.host_entry_count};
}

/* Checks that reading `graph` fails on its `first_error_line`, with `message` in the error. */
static void check_error(test_fixture *fixture, const sample *graph, read_mode mode,
                        const char *message) {
    read_result actual = read_sample(fixture, graph, mode, (msti_read_options){});
    CHECK_CONTAINS(actual.error.message, message);
    CHECK_EQUAL(actual.error.status, MST_BAD_INPUT);
    CHECK_EQUAL(actual.error.line, graph->first_error_line);
    free_read_result(&actual);
}

/* ---- Tests ---- */

static size_t get_iteration_count(const test_fixture *fixture) {
    return fixture->is_small ? 1 : fixture->on_gpu ? 8 : 100;
}

static sample_spec make_small_spec(sample_format format) {
    static const unsigned variation_periods[] = {0, 3, 50};
    sample_spec spec = {.format = format};
    spec.weights = get_random_below(WEIGHT_KIND_COUNT);
    spec.vertex_count = 1 + get_random_below(20);
    spec.entry_count = 1 + get_random_below(60);
    spec.variation_period = variation_periods[get_random_below(MSTI_LENGTH(variation_periods))];
    return spec;
}

static read_mode make_random_mode() {
    read_mode mode = {.source = get_random_below(SOURCE_COUNT)};
    mode.chunk_bytes = 1 + get_random_below((uint64_t)2 << get_random_below(11));
    mode.observes_entries = get_random_below(4) == 0;
    return mode;
}

static void test_syntax_variations(test_fixture *fixture) {
    for (size_t i = 0; i < get_iteration_count(fixture) * SAMPLE_FORMAT_COUNT; i++) {
        sample graph = make_sample(make_small_spec(i % SAMPLE_FORMAT_COUNT));
        check_read(fixture, &graph, (read_mode){});
        check_read(fixture, &graph, make_random_mode());
        free_sample(&graph);
    }
    close_gpu_parser(fixture);
}

static void test_every_chunk_size(test_fixture *fixture) {
    for (sample_format format = 0; format < (sample_format)TEXT_FORMAT_COUNT; format++) {
        sample graph = make_sample((sample_spec){format, INTEGER_WEIGHTS, 4, 8, 4, false});
        size_t max_bytes = MSTI_MIN(graph.size, 3 * get_iteration_count(fixture));
        for (size_t bytes = 1; bytes <= max_bytes; bytes++)
            check_read(fixture, &graph, (read_mode){bytes % SOURCE_COUNT, bytes, false});
        free_sample(&graph);
    }
    close_gpu_parser(fixture);
}

static void test_first_error_is_reported(test_fixture *fixture) {
    for (size_t i = 0; i < get_iteration_count(fixture) * TEXT_FORMAT_COUNT; i++) {
        sample_spec spec = make_small_spec(i % TEXT_FORMAT_COUNT);
        spec.is_corrupt = true;
        /* In an edge list, only a weight must be a number. */
        if (is_edge_list(spec.format) && spec.weights == NO_WEIGHTS) spec.weights = INTEGER_WEIGHTS;
        sample graph = make_sample(spec);
        check_error(fixture, &graph, (read_mode){}, "is not a number");
        check_error(fixture, &graph, make_random_mode(), "is not a number");
        free_sample(&graph);
    }
    sample graph = make_sample((sample_spec){DIMACS_ARCS, INTEGER_WEIGHTS, 999, 20000, 0, true});
    check_error(fixture, &graph, (read_mode){.chunk_bytes = GPU_TILE_BYTES + 1}, "is not a number");
    free_sample(&graph);
    close_gpu_parser(fixture);
}

/* The last line of each file is valid for the fast path, apart from the property under test. */
static void test_errors_after_the_sampled_rows(test_fixture *fixture) {
    enum { ROW_COUNT = 3000 };
    static const struct {
        const char *first_row;
        const char *last_row;
        uint64_t line;
        const char *message;
    } cases[] = {
        {"5\t6\t7\n", "5\tNA\t7\n", ROW_COUNT + 2, "may be a missing value"},
        {"5\t6\t7\n", "5\t6\t1,200\n", ROW_COUNT + 2, "may be a decimal mark"},
        {"5\t6\t7\n", "5\t6\t\"7\n5\t6\t7\n", ROW_COUNT + 2, "quoted field is not closed"},
        {"0\t1\t2\n", "5\t2\t1\n", 1, "pandas' default header"},
        {"0\t1\t2\n", "5\t1\t7\n", 0, nullptr},
        {"9\t3001\t2\n", "5\t9\t7\n", 1, "the counts of the vertices"},
        /* A name, from each kind of source. */
        {"4\t5\t7\n", "5\t06\t7\n", 0, nullptr},
        {"4\t5\t7\n", "5\t06\t7\n", 0, nullptr},
        {"4\t5\t7\n", "5\t06\t7\n", 0, nullptr},
    };
    for (size_t i = 0; i < MSTI_LENGTH(cases); i++) {
        static char text[ROW_COUNT * 8];
        char *end = stpcpy(text, cases[i].first_row);
        for (size_t row = 0; row < ROW_COUNT; row++)
            end = stpcpy(end, "5\t6\t7\n");
        end = stpcpy(end, cases[i].last_row);
        sample graph = {
            .bytes = text, .size = (size_t)(end - text), .first_error_line = cases[i].line};
        read_mode mode = {.source = i % SOURCE_COUNT, .chunk_bytes = 1000};
        if (cases[i].message) {
            check_error(fixture, &graph, mode, cases[i].message);
            continue;
        }
        read_result actual = read_sample(fixture, &graph, mode, (msti_read_options){});
        CHECK_STRING(actual.error.message, "");
        CHECK_EQUAL(actual.forest_edge_count, 3);
        free_read_result(&actual);
    }
    close_gpu_parser(fixture);
}

/* Applies `options` to the entries, so that their minimum forest is the expected one. */
static void apply_weight_options(sample *graph, const mst_read_options *options) {
    for (size_t i = 0; i < graph->spec.entry_count; i++) {
        mst_edge *entry = &graph->entries[i];
        if (options->drop_zeros && entry->weight.integer == 0) entry->v = entry->u;
        if (options->magnitudes) entry->weight.integer = llabs(entry->weight.integer);
        if (options->unweighted) entry->weight.integer = 1;
    }
}

static void test_weight_options(test_fixture *fixture) {
    for (unsigned bits = 1; bits < 8; bits++) {
        msti_read_options options = {
            .user = {.magnitudes = bits & 1, .drop_zeros = bits & 2, .unweighted = bits & 4}};
        sample graph =
            make_sample((sample_spec){DIMACS_ARCS, INTEGER_WEIGHTS, 99, 500, 999, false});
        apply_weight_options(&graph, &options.user);
        read_result actual = read_sample(fixture, &graph, (read_mode){.chunk_bytes = 600}, options);
        check_result(&actual, &graph);
        free_read_result(&actual);
        free_sample(&graph);
    }
    close_gpu_parser(fixture);
}

/* Returns an edge list of exactly `size` bytes, with its last line padded by spaces. It has no
 * header, so that the GPU parser sees all of them. */
static sample make_list_of_size(size_t size) {
    sample graph;
    for (;; free_sample(&graph)) {
        graph =
            make_sample((sample_spec){WHITESPACE_LIST, INTEGER_WEIGHTS, 5000, size / 12, 0, false});
        if (graph.bytes[0] != 's') break;
    }
    CHECK_GREATER(graph.size, size);
    char *end = memrchr(graph.bytes, '\n', size);
    CHECK(end);
    memset(end, ' ', (size_t)(graph.bytes + size - end));
    graph.bytes[size - 1] = '\n';
    graph.size = size;
    graph.spec.entry_count = 0;
    for (size_t i = 0; i < size; i++)
        graph.spec.entry_count += graph.bytes[i] == '\n';
    return graph;
}

static void test_fast_path_lines_are_parsed_on_the_device(test_fixture *fixture) {
    static const size_t boundaries[] = {GPU_TILE_BYTES, 2 * (size_t)GPU_TILE_BYTES,
                                        MSTI_GPU_CHUNK_BYTES};
    for (size_t i = 0; i < MSTI_LENGTH(boundaries) - fixture->is_small; i++) {
        for (size_t size = boundaries[i] - 1; size <= boundaries[i] + 1; size++) {
            sample graph = make_list_of_size(size);
            entry_counts counts = check_read(fixture, &graph, (read_mode){});
            CHECK_EQUAL(fixture->on_gpu ? counts.host : counts.gpu, 0);
            free_sample(&graph);
        }
    }
    for (sample_format format = 0; format < (sample_format)LINE_FORMAT_COUNT; format++) {
        for (weight_kind weights = NO_WEIGHTS; weights <= INTEGER_WEIGHTS; weights++) {
            sample graph = make_sample((sample_spec){format, weights, 700, 3000, 0, false});
            entry_counts counts =
                check_read(fixture, &graph, (read_mode){.source = weights ? FROM_GZIP : FROM_FILE});
            CHECK_EQUAL(fixture->on_gpu ? counts.host : counts.gpu, 0);
            free_sample(&graph);
        }
    }
    close_gpu_parser(fixture);
}

static void test_slow_path_chunks_are_parsed_on_the_host(test_fixture *fixture) {
    size_t entry_count = fixture->is_small ? 4000 : 40000;
    for (sample_format format = 0; format < (sample_format)TEXT_FORMAT_COUNT; format++) {
        if (format == METIS || format == MATRIX_ARRAY) continue;
        sample graph = make_sample((sample_spec){format, INTEGER_WEIGHTS, entry_count / 4,
                                                 entry_count, (unsigned)entry_count / 2, false});
        entry_counts counts =
            check_read(fixture, &graph, (read_mode){FROM_FILE, entry_count / 4, format % 2});
        CHECK_GREATER(counts.host, 0);
        CHECK_EQUAL(counts.gpu > 0, fixture->on_gpu);
        free_sample(&graph);
    }
    close_gpu_parser(fixture);
}

static void test_binary_files_of_several_blocks(test_fixture *fixture) {
    for (sample_format format = ECL; format <= GALOIS; format++) {
        sample graph = make_sample((sample_spec){format, INTEGER_WEIGHTS, 30000, 70001, 0, false});
        check_read(fixture, &graph, (read_mode){.source = format == ECL ? FROM_GZIP : FROM_FILE});
        free_sample(&graph);
    }
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(test_syntax_variations),
        TEST(test_every_chunk_size),
        TEST(test_first_error_is_reported),
        TEST(test_errors_after_the_sampled_rows),
        TEST(test_weight_options),
        TEST(test_fast_path_lines_are_parsed_on_the_device),
        TEST(test_slow_path_chunks_are_parsed_on_the_host),
        TEST(test_binary_files_of_several_blocks),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
