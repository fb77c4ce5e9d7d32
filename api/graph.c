#include "api/graph.h"

#include <stdlib.h>

#include "io/formats/read.h"
#include "io/stream/path.h"
#include "pipeline/file_loader.h"

static bool find_max_id(msti_csr graph, uint64_t *max_id) {
    *max_id = graph.vertices.count ? graph.vertices.first_id + graph.vertices.count - 1 : 0;
    if (graph.vertices.is_declared || !graph.ids || graph.row_count == 0) return true;
    if (!msti_download(graph.device, max_id, &graph.ids[graph.row_count - 1], sizeof *max_id))
        return false;
    graph.ids = max_id;
    *max_id = msti_get_row_id(&graph, 0);
    return true;
}

mst_graph *msti_create_graph(mst_graph *loaded, const char *path) {
    mst_read_options *options = &loaded->read_options;
    const char **strings[] = {&path, &options->format, &options->columns, &options->weight_type,
                              &options->weight_attribute};
    size_t string_bytes = 0;
    for (size_t i = 0; i < MSTI_LENGTH(strings); i++)
        if (*strings[i]) string_bytes += strlen(*strings[i]) + 1;
    mst_graph *graph = nullptr;
    if (find_max_id(loaded->csr, &loaded->source.max_id))
        graph = msti_calloc(&loaded->context->runtime.error, 1, sizeof *graph + string_bytes);
    if (!graph) {
        msti_free_csr(&loaded->csr);
        msti_free_vertex_data(&loaded->vertex_data);
        return nullptr;
    }
    char *next = (char *)(graph + 1);
    for (size_t i = 0; i < MSTI_LENGTH(strings); i++) {
        if (!*strings[i]) continue;
        size_t bytes = strlen(*strings[i]) + 1;
        *strings[i] = memcpy(next, *strings[i], bytes);
        next += bytes;
    }
    *graph = *loaded;
    graph->path = (char *)path;
    graph->csr.names = graph->vertex_data.names;
    return graph;
}

static bool validate_read_arguments(mst_context *context, const char *path,
                                    const mst_read_options *given, mst_read_options *options) {
    msti_error *error = &context->runtime.error;
    if (!msti_load_options(error, options, given)) return false;
    if (!msti_check_array(context, path, 1, "the path")) return false;
    return msti_validate_read_options(options, error);
}

static bool validate_team(msti_error *error, const mst_team *given, bool forest_only,
                          mst_team *team) {
    if (!msti_load_options(error, team, given)) return false;
    if (team->rank >= team->ranks || !team->gather || !team->send || !team->receive)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "mst_team needs rank < ranks, and non-NULL gather, send and receive");
    if (team->ranks > 1 && !forest_only)
        return msti_set_error(
            error, MST_BAD_ARGUMENT,
            "every edge is requested, but a distributed read stores only the forest");
    return true;
}

static mst_status read_graph(mst_context *context, const char *path,
                             const mst_read_options *options, const mst_team *team,
                             mst_graph **graph) {
    mst_graph loaded = {.context = context,
                        .read_options = *options,
                        .file = msti_stat_input(path),
                        .requested_device = options->device};
    loaded.read_options.on_entries = nullptr;
    loaded.read_options.on_names = nullptr;
    loaded.read_options.on_progress = nullptr;
    if (msti_load_file(&context->runtime, path, options, team, &loaded.csr, &loaded.info,
                       &loaded.source, &loaded.vertex_data))
        *graph = msti_create_graph(&loaded, path);
    return msti_finish_call(context, path);
}

mst_status mst_graph_read(mst_context *context, const char *path, const mst_read_options *options,
                          mst_graph **graph) {
    mst_read_options loaded_options;
    *graph = nullptr;
    if (!validate_read_arguments(context, path, options, &loaded_options))
        return msti_finish_call(context, nullptr);
    return read_graph(context, path, &loaded_options, nullptr, graph);
}

mst_status mst_graph_read_together(mst_context *context, const char *path,
                                   const mst_read_options *options, const mst_team *team,
                                   mst_graph **graph) {
    mst_read_options loaded_options;
    mst_team loaded_team;
    *graph = nullptr;
    if (!validate_read_arguments(context, path, options, &loaded_options) ||
        !validate_team(&context->runtime.error, team, loaded_options.forest_only, &loaded_team))
        return msti_finish_call(context, nullptr);
    return read_graph(context, path, &loaded_options, &loaded_team, graph);
}

mst_status mst_read_entries(mst_context *context, const char *path, const mst_read_options *options,
                            mst_graph_info *info) {
    mst_read_options loaded_options;
    if (!validate_read_arguments(context, path, options, &loaded_options))
        return msti_finish_call(context, nullptr);
    msti_scan_file(&context->runtime, path, &loaded_options, info);
    return msti_finish_call(context, path);
}

bool msti_check_all_edges_stored(const mst_graph *graph) {
    if (graph->info.edges > graph->csr.edge_count)
        return msti_set_error(&graph->context->runtime.error, MST_BAD_ARGUMENT,
                              "the graph of points is complete, and only its forest is stored");
    if (!graph->info.batched) return true;
    return msti_set_error(
        &graph->context->runtime.error, MST_BAD_ARGUMENT,
        "the graph was read in batches with forest_only, so not all edges are stored");
}

const mst_graph_info *mst_graph_describe(const mst_graph *graph) {
    return &graph->info;
}

const mst_source_info *mst_graph_describe_source(const mst_graph *graph) {
    return &graph->source;
}

void mst_graph_free(mst_graph *graph) {
    if (!graph) return;
    msti_device *device = graph->csr.device;
    msti_free_csr(&graph->csr);
    msti_free_vertex_data(&graph->vertex_data);
    /* Otherwise the next file's entries would pin the slab, which is most of the memory budget. */
    enum { MAX_CACHED_BYTES = 32 << 20 };
    bool is_limited = graph->context->runtime.options.memory != 0;
    if (graph->info.batched && (is_limited || device->arena.reserved_bytes > MAX_CACHED_BYTES))
        msti_arena_trim(&device->arena);
    free(graph);
    if (MSTI_HAVE_CUDA) msti_gpu_restore_current();
}
