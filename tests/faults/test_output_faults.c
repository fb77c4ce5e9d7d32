/* Whichever allocation fails, each writer and plot gives the correct file or a memory error, and
 * leaks nothing. Cairo's own allocations are not intercepted. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/faults/fault_injection.h"
#include "tests/support/check.h"

typedef enum { WRITE_FOREST, WRITE_LINKAGE, PLOT_FOREST } output_kind;

typedef struct {
    const char *graph_path;
    const char *path;
    const char *coordinates;
    output_kind kind;
    bool keep_columns;
} output_job;

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file);
    fputs(text, file);
    CHECK_EQUAL(fclose(file), 0);
}

static mst_status write_output(mst_forest *forest, const output_job *job) {
    static const uint32_t labels[] = {0, 0, MST_NOISE};
    static const mst_edge edge = {0, 1, {1}};
    mst_write_options write_options = {.size = sizeof write_options,
                                       .drop_isolated = true,
                                       .coordinates = job->coordinates,
                                       .keep_columns = job->keep_columns};
    mst_plot_options plot_options = {
        .size = sizeof plot_options, .coordinates = job->coordinates, .top = 1};
    if (strcmp(job->graph_path, "named.csv") == 0) {
        plot_options.labels = labels;
        plot_options.critical_edges = plot_options.steiner_edges = &edge;
        plot_options.terminals = &edge.u;
        plot_options.critical_count = plot_options.steiner_edge_count = 1;
        plot_options.terminal_count = 1;
    }
    if (job->kind == WRITE_FOREST) return mst_forest_write(forest, job->path, &write_options);
    if (job->kind == PLOT_FOREST) return mst_forest_plot(forest, job->path, &plot_options);
    mst_table *table = nullptr;
    mst_status status = mst_forest_linkage(forest, &table);
    if (status == MST_OK) status = mst_table_write(table, job->path, nullptr);
    mst_table_free(table);
    return status;
}

/* Returns -1 if there is no such file. */
static off_t measure_and_delete(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && unlink(path) == 0 ? status.st_size : -1;
}

/* Returns the size of the output. Request `number` fails while it is written. */
static off_t run_job(const test_fixture *fixture, const output_job *job, size_t number,
                     bool *was_triggered) {
    mst_context *context =
        mst_context_create(&(mst_context_options){sizeof(mst_context_options), .threads = 1});
    mst_read_options options = {sizeof options, .device = fixture->on_gpu ? MST_GPU : MST_CPU};
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    CHECK(context);
    CHECK_EQUAL(mst_graph_read(context, job->graph_path, &options, &graph), MST_OK);
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    begin_faults((fault_plan){.request_number = number});
    mst_status status = write_output(forest, job);
    *was_triggered = end_faults();
    off_t size = measure_and_delete(job->path);
    CHECK_EQUAL(size >= 0, status == MST_OK);
    if (status != MST_OK) {
        CHECK_CONTAINS(mst_error_message(context), "memory");
        CHECK(*was_triggered);
    }
    mst_forest_free(forest);
    mst_graph_free(graph);
    mst_context_free(context);
    return size;
}

static void fail_each_request(const test_fixture *fixture, const output_job *job) {
    bool was_triggered = false;
    describe_case("%s of %s", job->path, job->graph_path);
    off_t expected_size = run_job(fixture, job, 0, &was_triggered);
    size_t resource_count = count_resources();
    size_t error_count = 0;
    size_t number = 0;
    do {
        describe_case("%s of %s: request %zu fails", job->path, job->graph_path, ++number);
        off_t size = run_job(fixture, job, number, &was_triggered);
        error_count += size < 0;
        /* Cairo numbers the surfaces of a process, and writes those numbers into an SVG. */
        if (size >= 0 && !strstr(job->path, ".svg")) CHECK_EQUAL(size, expected_size);
        CHECK_EQUAL(count_resources(), resource_count);
    } while (was_triggered);
    CHECK_GREATER(error_count, 0);
}

static void write_long_path() {
    enum { VERTEX_COUNT = 41000 }; /* too many for strokes */
    FILE *graph = fopen("path.txt", "w");
    FILE *coordinates = fopen("path.co", "w");
    CHECK(graph && coordinates);
    fprintf(coordinates, "p aux sp co %d\n", VERTEX_COUNT);
    for (int id = 1; id <= VERTEX_COUNT; id++) {
        fprintf(graph, "%d %d 1\n", id, id % VERTEX_COUNT + 1);
        fprintf(coordinates, "v %d %d 0\n", id, id);
    }
    CHECK_EQUAL(fclose(graph), 0);
    CHECK_EQUAL(fclose(coordinates), 0);
}

static void outputs_handle_every_failed_request(test_fixture *fixture) {
    static const output_job jobs[] = {
        {"named.csv", "out.tsv.gz", .keep_columns = true, .kind = WRITE_FOREST},
        {"named.csv", "out.geojson", "nodes.csv", .keep_columns = true, .kind = WRITE_FOREST},
        {"sparse.txt", "out.graphml", .keep_columns = true, .kind = WRITE_FOREST},
        {"sparse.txt", .path = "out.nwk", .kind = WRITE_LINKAGE},
        {"named.csv", .path = "out.svg", .kind = WRITE_LINKAGE},
        {"named.csv", .path = "out.svg", .kind = PLOT_FOREST},
        {"named.csv", "out.svg", .coordinates = "nodes.csv", .kind = PLOT_FOREST},
        {"path.txt", .path = "out.svg", .kind = PLOT_FOREST},
        {"path.txt", "out.png", .coordinates = "path.co", .kind = PLOT_FOREST},
    };
    static const char *const inputs[] = {"named.csv", "nodes.csv", "sparse.txt", "path.txt",
                                         "path.co"};
    char directory[] = P_tmpdir "/mstool-XXXXXX";
    CHECK(mkdtemp(directory));
    CHECK_EQUAL(chdir(directory), 0);
    write_text("named.csv", "source,target,weight,road\nash,elm,1,A1\nelm,oak,2,B2\n");
    write_text("nodes.csv", "name,lon,lat\nash,0,0\nelm,1,0\noak,1,1\n");
    write_text("sparse.txt", "10 7000000 1\n7000000 90000000000 2\n");
    write_long_path();
    for (size_t i = 0; i < MSTI_LENGTH(jobs); i++)
        if (MSTI_HAVE_CAIRO || (jobs[i].kind != PLOT_FOREST && !strstr(jobs[i].path, ".svg")))
            fail_each_request(fixture, &jobs[i]);
    for (size_t i = 0; i < MSTI_LENGTH(inputs); i++)
        CHECK_EQUAL(unlink(inputs[i]), 0);
    CHECK_EQUAL(rmdir(directory), 0); /* no temporary file is left */
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(outputs_handle_every_failed_request)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
