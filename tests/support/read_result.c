#include "tests/support/read_result.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mst/boruvka/solve.h"
#include "mst/forest.h"
#include "pipeline/name_ranking.h"

memory_file make_memory_file(const void *bytes, size_t size) {
    memory_file file = {.descriptor = memfd_create("graph", MFD_CLOEXEC)};
    if (file.descriptor >= 0 && write(file.descriptor, bytes, size) != (ssize_t)size) {
        close(file.descriptor);
        file.descriptor = -1;
    }
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

typedef struct {
    msti_gpu_parser *gpu_parser;
    read_result *result;
} sink_state;

static bool count_entries(void *state, const msti_edge_batch *batch) {
    read_result *result = ((sink_state *)state)->result;
    result->observed_entry_count = batch ? result->observed_entry_count + batch->count : 0;
    return true;
}

static msti_gpu_parser *select_parser(void *state, uint64_t estimated_entries, uint64_t file_bytes,
                                      bool gpu_can_parse) {
    return gpu_can_parse ? ((sink_state *)state)->gpu_parser : nullptr;
}

static void count_by_device(const msti_builder *builder, read_result *result) {
    for (size_t i = 0; i < builder->run_count; i++) {
        const msti_run *run = &builder->runs[i];
        *(run->device->gpu ? &result->gpu_entry_count : &result->host_entry_count) +=
            run->items.count;
    }
}

static mst_edge *list_edges(const msti_csr *graph, const uint32_t *positions, size_t count) {
    mst_edge *edges = msti_calloc(graph->device->error, count + 1, sizeof *edges);
    if (edges && count > 0) msti_download_edges(graph, positions, count, false, edges);
    return edges;
}

static void solve_graph(const msti_csr *graph, read_result *result) {
    msti_forest forest;
    if (msti_compute_forest(graph, nullptr, &forest) && msti_sort_forest(&forest)) {
        result->vertex_count = graph->vertices.count;
        result->edge_count = graph->edge_count;
        result->forest_edge_count = forest.edge_count;
        result->edges = list_edges(graph, nullptr, graph->edge_count);
        result->forest = list_edges(graph, forest.edge_indices, forest.edge_count);
    }
    msti_free_forest(&forest);
}

static bool rank_names(const msti_device *host, msti_file_info *info, msti_builder *builder) {
    if (!info->interner) return true;
    msti_name_ranking ranking = {.host = msti_clone_device(host)};
    msti_end_interning(info);
    bool ok = msti_apply_name_ranks(&ranking, info->interner, builder);
    if (ok) ok = msti_finish_names(&ranking, info);
    msti_close_name_ranking(&ranking);
    return ok;
}

read_result read_and_solve(const char *path, const msti_read_options *options, read_config config) {
    read_result result = {};
    msti_error *error = config.host->error;
    msti_device *gpu = config.gpu_parser ? config.gpu_parser->device : nullptr;
    msti_builder builder = {.host = config.host, .gpu = gpu};
    sink_state state = {config.gpu_parser, &result};
    msti_sink sink = {.pool = config.host->pool,
                      .builder = &builder,
                      .observe = config.observes_entries ? count_entries : nullptr,
                      .prepare = select_parser,
                      .state = &state};
    if (msti_read_graph(path, options, &sink, &result.info, error) &&
        rank_names(config.host, &result.info, &builder)) {
        count_by_device(&builder, &result);
        msti_build_options build_options = {options->user.maximum, options->user.drop_zeros,
                                            result.info.is_real};
        msti_csr graph;
        if (msti_build_csr(&builder, gpu ? gpu : config.host, result.info.vertices, build_options,
                           &graph))
            solve_graph(&graph, &result);
        msti_free_csr(&graph);
    }
    msti_clear_builder(&builder);
    result.error = *error;
    msti_clear_error(error);
    return result;
}

static bool are_edges_equal(const mst_edge *a, const mst_edge *b, size_t count) {
    return a && b && memcmp(a, b, count * sizeof *a) == 0;
}

bool are_results_equal(const read_result *a, const read_result *b) {
    if (msti_has_error(&a->error) || msti_has_error(&b->error))
        return a->error.status == b->error.status && a->error.line == b->error.line &&
               strcmp(a->error.message, b->error.message) == 0;
    return a->vertex_count == b->vertex_count && a->info.is_real == b->info.is_real &&
           a->edge_count == b->edge_count && a->forest_edge_count == b->forest_edge_count &&
           are_edges_equal(a->edges, b->edges, a->edge_count) &&
           are_edges_equal(a->forest, b->forest, a->forest_edge_count);
}

void free_read_result(read_result *result) {
    msti_clear_file_info(&result->info);
    free(result->edges);
    free(result->forest);
}
