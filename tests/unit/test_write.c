/* What only the C API shows of writing files: fsync, errno, SIGPIPE, the format checks, and the
 * caller's arrays. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/context.h"

static const mst_generate_options path_graph = {
    .size = sizeof path_graph, .family = "path", .vertices = 3};
static const char path_graph_tsv[] = "u\tv\tweight\n1\t2\t2\n2\t3\t1\n";

static off_t synced_size;
static int fsync_errno;

/* Replaces the C library's function for the whole program. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int fsync(int descriptor) {
    struct stat status;
    CHECK_EQUAL(fstat(descriptor, &status), 0);
    synced_size = status.st_size;
    errno = fsync_errno;
    return fsync_errno ? -1 : 0;
}

static off_t get_file_size(const char *path) {
    struct stat status;
    CHECK_EQUAL(stat(path, &status), 0);
    return status.st_size;
}

static void a_file_is_replaced_only_after_fsync(test_fixture *fixture) {
    mst_context *context = create_test_context(fixture, 2);
    char path[] = P_tmpdir "/mstool-XXXXXX.tsv";
    CHECK_EQUAL(close(mkstemps(path, strlen(".tsv"))), 0);

    fsync_errno = EIO;
    CHECK_EQUAL(mst_generate(context, &path_graph, path, nullptr), MST_SYSTEM_ERROR);
    CHECK_EQUAL(mst_get_errno(context), EIO);
    CHECK_EQUAL(synced_size, strlen(path_graph_tsv));
    CHECK_EQUAL(get_file_size(path), 0);

    fsync_errno = EINVAL; /* the file system has no fsync */
    CHECK_EQUAL(mst_generate(context, &path_graph, path, nullptr), MST_OK);
    CHECK_EQUAL(get_file_size(path), strlen(path_graph_tsv));
    unlink(path);
    mst_context_free(context);
}

static volatile sig_atomic_t sigpipe_count;

static void count_sigpipe(int signal_number) {
    sigpipe_count++;
}

static void a_closed_pipe_raises_sigpipe_and_records_epipe(test_fixture *fixture) {
    mst_context *context = create_test_context(fixture, 2);
    int descriptors[2];
    CHECK_EQUAL(pipe(descriptors), 0);
    close(descriptors[0]);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptors[1]);
    signal(SIGPIPE, count_sigpipe);
    CHECK_EQUAL(mst_generate(context, &path_graph, path, nullptr), MST_SYSTEM_ERROR);
    CHECK(signal(SIGPIPE, SIG_DFL) == count_sigpipe);
    CHECK_EQUAL(mst_get_errno(context), EPIPE);
    CHECK_EQUAL(sigpipe_count, 1);
    close(descriptors[1]);
    mst_context_free(context);
}

static void formats_are_checked_for_each_kind_of_output(test_fixture *fixture) {
    static const struct {
        const char *path;
        bool is_graph, is_table, is_plot;
    } cases[] = {
        {"a.csv.gz", true, true, false}, {"a.MTX", true, false, false},
        {"a.json", false, true, false},  {"a.png", false, false, true},
        {"a.svg", false, false, true},   {"a.png.gz", false, false, false},
        {"a.svg/b", false, true, true},  {"-", true, true, true},
        {"/dev/null", true, true, true}, {nullptr, false, false, false},
    };
    mst_context *context = create_test_context(fixture, 1);
    for (size_t i = 0; i < MSTI_LENGTH(cases); i++) {
        const char *path = cases[i].path;
        describe_case("%s", path ? path : "null");
        CHECK_EQUAL(mst_check_output(context, path, nullptr),
                    cases[i].is_graph ? MST_OK : MST_BAD_ARGUMENT);
        CHECK_EQUAL(mst_check_table_output(context, path, nullptr),
                    cases[i].is_table ? MST_OK : MST_BAD_ARGUMENT);
        CHECK_EQUAL(mst_check_plot_output(context, path),
                    cases[i].is_plot ? MST_OK : MST_BAD_ARGUMENT);
    }
    mst_context_free(context);
}

/* Of the vertices 0 to 3, only 1 and 3 have an edge. */
static mst_forest *solve_one_edge(const test_fixture *fixture, mst_context *context,
                                  mst_graph **graph) {
    static const uint32_t endpoints[] = {1, 3};
    mst_arrays arrays = {.size = sizeof arrays,
                         .vertices = 4,
                         .entries = 1,
                         .sources = {&endpoints[0], MST_UINT32, 0},
                         .targets = {&endpoints[1], MST_UINT32, 0},
                         .device = fixture->on_gpu ? MST_GPU : MST_CPU};
    mst_forest *forest = nullptr;
    CHECK_EQUAL(mst_graph_from_arrays(context, &arrays, graph), MST_OK);
    CHECK_EQUAL(mst_solve(*graph, &forest), MST_OK);
    return forest;
}

/* Returns the start of the file `path`, and deletes it. */
static const char *read_and_delete(const char *path) {
    static char text[1024];
    FILE *file = fopen(path, "r");
    CHECK(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    unlink(path);
    return text;
}

static void positions_have_a_row_for_each_vertex(test_fixture *fixture) {
    mst_context *context = create_test_context(fixture, 1);
    mst_graph *graph = nullptr;
    mst_forest *forest = solve_one_edge(fixture, context, &graph);
    char path[] = P_tmpdir "/mstool-XXXXXX";
    CHECK_EQUAL(close(mkstemp(path)), 0);
    double positions[] = {NAN, NAN, 8.5, 47, 0, 0, -1, 2};
    mst_write_options options = {sizeof options, "geojson", .positions = positions};
    CHECK_EQUAL(mst_forest_write(forest, path, &options), MST_OK);
    CHECK_CONTAINS(read_and_delete(path), "\"coordinates\":[[8.5,47.0],[-1.0,2.0]]");

    positions[2] = NAN;
    CHECK_EQUAL(mst_forest_write(forest, path, &options), MST_BAD_INPUT);
    CHECK_CONTAINS(mst_error_message(context), "no coordinates for vertex 1");
    positions[2] = INFINITY;
    CHECK_EQUAL(mst_forest_write(forest, path, &options), MST_BAD_ARGUMENT);
    options = (mst_write_options){sizeof options, "csv", .keep_columns = true};
    CHECK_EQUAL(mst_forest_write(forest, path, &options), MST_BAD_ARGUMENT);
    CHECK_EQUAL(access(path, F_OK), -1);
    mst_forest_free(forest);
    mst_graph_free(graph);
    mst_context_free(context);
}

static void plot_options_are_validated(test_fixture *fixture) {
    static const double positions[] = {0, 0, 1, 1, 2, 2, 3, 3};
    static const uint32_t labels[] = {0, MST_NOISE, 4, 0};
    static const mst_edge foreign_edge = {1, 4, {1}};
    static const struct {
        mst_plot_options options;
        const char *cause;
    } cases[] = {
        {{.format = "jpg"}, ".png, .svg or .pdf"},
        /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange) */
        {{.theme = (mst_theme)2}, "theme is 2"},
        {{.terminal_count = 1}, "terminals"},
        {{.coordinates = "unread.co", .positions = positions}, "mutually exclusive"},
        {{.labels = labels}, "labels[2] is 4"},
        {{.critical_edges = &foreign_edge, .critical_count = 1}, "vertex 4"},
    };
    mst_context *context = create_test_context(fixture, 1);
    mst_graph *graph = nullptr;
    mst_forest *forest = solve_one_edge(fixture, context, &graph);
    for (size_t i = 0; MSTI_HAVE_CAIRO && i < MSTI_LENGTH(cases); i++) {
        mst_plot_options options = cases[i].options;
        options.size = sizeof options;
        describe_case("%s", cases[i].cause);
        CHECK_EQUAL(mst_forest_plot(forest, "/dev/null", &options), MST_BAD_ARGUMENT);
        CHECK_CONTAINS(mst_error_message(context), cases[i].cause);
    }
    mst_table *table = nullptr;
    CHECK_EQUAL(mst_forest_clusters(forest, nullptr, &table), MST_OK);
    CHECK_EQUAL(mst_table_plot(table, "/dev/null", nullptr), MST_BAD_ARGUMENT);
    mst_table_free(table);
    mst_forest_free(forest);
    mst_graph_free(graph);
    mst_context_free(context);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(a_file_is_replaced_only_after_fsync),
        TEST(a_closed_pipe_raises_sigpipe_and_records_epipe),
        TEST(formats_are_checked_for_each_kind_of_output),
        TEST(positions_have_a_row_for_each_vertex),
        TEST(plot_options_are_validated),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
