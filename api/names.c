/* The entry points of mstool/names.h. */
#include <inttypes.h>

#include "api/graph.h"
#include "graph/name_ranks.h"
#include "io/formats/table/vertex_rows.h"
#include "pipeline/vertex_reader.h"

static bool check_chunks(mst_context *context, const mst_strings *chunks, size_t chunk_count,
                         const uint32_t *ids) {
    if (!msti_check_array(context, chunks, chunk_count, "chunks")) return false;
    for (size_t i = 0; i < chunk_count; i++) {
        size_t count = chunks[i].count;
        if (!msti_check_array(context, chunks[i].offsets, count, "offsets") ||
            !msti_check_array(context, chunks[i].bytes, count, "bytes") ||
            !msti_check_array(context, ids, count, "ids"))
            return false;
    }
    return true;
}

mst_status mst_rank_names(mst_context *context, const mst_strings *chunks, size_t chunk_count,
                          uint32_t *ids, mst_names **names) {
    *names = nullptr;
    if (check_chunks(context, chunks, chunk_count, ids))
        *names = msti_rank_strings(&context->runtime.host, chunks, chunk_count, ids);
    return msti_finish_call(context, nullptr);
}

mst_names *mst_names_retain(const mst_names *names) {
    return msti_retain_names(names);
}

void mst_names_free(mst_names *names) {
    msti_free_names(names);
}

const mst_strings *mst_names_get_strings(const mst_names *names) {
    return &names->strings;
}

const char *mst_names_get_name(const mst_names *names, uint64_t id, size_t *length) {
    msti_span name = id < names->strings.count ? msti_get_name(names, id) : (msti_span){};
    *length = msti_get_span_length(name);
    return name.begin;
}

bool mst_names_find_id(const mst_names *names, const char *name, size_t length, uint64_t *id) {
    return length > 0 && msti_find_name(names, (msti_span){name, name + length}, id);
}

const mst_names *mst_graph_get_names(const mst_graph *graph) {
    return graph->vertex_data.names;
}

static bool attach_names(mst_graph *graph, const mst_names *names) {
    msti_error *error = &graph->context->runtime.error;
    if (!msti_check_array(graph->context, names, 1, "names")) return false;
    if (graph->vertex_data.names)
        return msti_set_error(error, MST_BAD_ARGUMENT, "the graph already has names");
    if (graph->csr.vertices.count > 0 && graph->source.max_id >= names->strings.count)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "the graph has vertex %" PRIu64 ", but there are only %zu names",
                              graph->source.max_id, names->strings.count);
    graph->csr.names = graph->vertex_data.names = msti_retain_names(names);
    return true;
}

mst_status mst_graph_set_names(mst_graph *graph, const mst_names *names) {
    attach_names(graph, names);
    return msti_finish_call(graph->context, nullptr);
}

mst_status mst_graph_parse_vertex(const mst_graph *graph, const char *text, uint64_t *id) {
    const mst_names *names = graph->vertex_data.names;
    if (msti_check_array(graph->context, text, 1, "the text") &&
        !msti_parse_vertex(names, msti_make_span(text), id))
        msti_set_error(&graph->context->runtime.error, MST_BAD_ARGUMENT, "vertex '%.80s' %s", text,
                       msti_describe_unknown_vertex(names));
    return msti_finish_call(graph->context, graph->path);
}

mst_status mst_graph_read_vertices(const mst_graph *graph, const char *path, size_t column_count,
                                   uint64_t **ids, size_t *row_count) {
    mst_context *context = graph->context;
    *ids = nullptr;
    *row_count = 0;
    if (column_count != 1 && column_count != 2)
        msti_set_error(&context->runtime.error, MST_BAD_ARGUMENT,
                       "column_count is %zu, but must be 1 or 2", column_count);
    else if (msti_check_array(context, path, 1, "the path"))
        msti_read_vertices(&context->runtime, path, graph->vertex_data.names, column_count, ids,
                           row_count);
    return msti_finish_call(context, path);
}

const uint64_t *mst_graph_get_terminals(const mst_graph *graph, size_t *count) {
    *count = graph->vertex_data.terminal_count;
    return graph->vertex_data.terminals;
}
