/* The entry points of mstool/steiner.h. */
#include "mst/steiner/steiner.h"

#include <stdlib.h>

#include "api/forest.h"
#include "core/clock.h"
#include "graph/names.h"
#include "io/stream/path.h"
#include "pipeline/memory_budget.h"
#include "query/vertex_index.h"
#include "sort/sort.h"

enum { DEFAULT_ITERATION_COUNT = 1 };

static bool check_graph(const mst_graph *graph) {
    if (!msti_check_all_edges_stored(graph)) return false;
    if (!graph->csr.encoding.maximum) return true;
    return msti_set_error(
        &graph->context->runtime.error, MST_BAD_ARGUMENT,
        "a Steiner tree has minimum weight, but the graph is set up for a maximum forest");
}

static bool check_memory(const mst_graph *graph, const mst_steiner_info *info) {
    msti_runtime *runtime = &graph->context->runtime;
    const msti_csr *csr = &graph->csr;
    uint64_t csr_bytes = csr->row_count * (csr->ids ? 12ULL : 4ULL) +
                         csr->edge_count * (8ULL + msti_get_key_width(csr->encoding));
    uint64_t bytes =
        csr_bytes + msti_estimate_steiner_bytes(csr, info->terminal_count, info->iterations);
    return msti_check_budget(runtime, &runtime->host, "a Steiner tree", bytes,
                             csr->device->gpu ? 0 : csr_bytes);
}

/* Sets the terminals of `info` to the distinct `ids`, ascending. */
static bool store_terminals(msti_device *host, const uint64_t *ids, size_t count,
                            mst_steiner_info *info) {
    uint64_t *terminals = msti_calloc(host->error, count + 1, sizeof *terminals);
    if (!terminals) return false;
    info->terminals = terminals;
    if (count) memcpy(terminals, ids, count * sizeof *ids);
    if (!msti_radix_sort(host, (msti_items){.keys = terminals, .count = count, .key_width = 8}))
        return false;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || terminals[i] != terminals[info->terminal_count - 1])
            terminals[info->terminal_count++] = terminals[i];
    return true;
}

/* A declared vertex may have no row. It is then isolated, and is a tree by itself. */
static bool find_terminal_rows(const msti_csr *graph, const mst_steiner_info *info, uint32_t *rows,
                               uint32_t *row_count) {
    msti_vertex_index index = {*graph, graph->row_count};
    msti_vertex_set vertices = graph->vertices;
    for (size_t i = 0; i < info->terminal_count; i++) {
        uint64_t id = info->terminals[i];
        uint32_t row = msti_find_vertex(&index, id);
        char text[MSTI_VERTEX_TEXT_BYTES];
        if (row != MSTI_NO_VERTEX)
            rows[(*row_count)++] = row;
        else if (!vertices.is_declared || id - vertices.first_id >= vertices.count)
            return msti_set_error(graph->device->error, MST_BAD_ARGUMENT,
                                  "terminal %s is not a vertex of the graph",
                                  msti_format_vertex(graph->names, id, text));
    }
    return true;
}

/* Computes the edges on the host, and stores them on the graph's device. */
static bool compute_edges(mst_forest *tree) {
    const msti_csr *graph = &tree->graph->csr;
    msti_device *host = &tree->graph->context->runtime.host;
    mst_steiner_info *info = &tree->steiner;
    msti_csr host_copy = {};
    const msti_csr *host_graph = msti_is_gpu(graph->device) ? &host_copy : graph;
    msti_forest result = {};
    uint32_t row_count = 0;
    uint32_t component_count = 0;
    uint32_t *rows = msti_alloc(host, info->terminal_count, sizeof *rows);
    if (!rows) goto done;
    if (host_graph != graph && !msti_copy_csr(graph, host, &host_copy)) goto done;
    if (!find_terminal_rows(host_graph, info, rows, &row_count)) goto done;
    if (!msti_compute_steiner_forest(host_graph, rows, row_count, info->iterations, &result,
                                     &component_count))
        goto done;
    info->tree_count = component_count + (info->terminal_count - row_count);
    uint32_t *edges = msti_alloc(graph->device, result.edge_count, sizeof *edges);
    tree->forest = (msti_forest){graph, edges, result.edge_count, false};
    if (edges)
        msti_transfer(graph->device, edges, host, result.edge_indices,
                      result.edge_count * sizeof *edges);
done:
    msti_free_forest(&result);
    msti_free_csr(&host_copy);
    msti_free(host, rows);
    return !msti_has_error(host->error);
}

mst_status mst_solve_steiner(const mst_graph *graph, const uint64_t *terminals,
                             size_t terminal_count, const mst_steiner_options *given_options,
                             mst_forest **tree) {
    mst_context *context = graph->context;
    msti_runtime *runtime = &context->runtime;
    double start_ms = msti_get_time_ms();
    mst_steiner_options options;
    mst_forest *result = nullptr;
    *tree = nullptr;
    if (!msti_load_options(&runtime->error, &options, given_options)) goto done;
    if (!msti_check_array(context, terminals, terminal_count, "terminals")) goto done;
    if (!check_graph(graph)) goto done;
    result = msti_calloc(&runtime->error, 1, sizeof *result);
    if (!result) goto done;
    result->graph = graph;
    result->steiner.iterations =
        options.has_iterations ? options.iterations : DEFAULT_ITERATION_COUNT;
    if (!store_terminals(&runtime->host, terminals, terminal_count, &result->steiner)) goto done;
    if (!check_memory(graph, &result->steiner)) goto done;
    if (compute_edges(result) && msti_summarize_forest(result, start_ms)) *tree = result;
done:
    if (!*tree) mst_forest_free(result);
    return msti_finish_call(context, graph->path);
}

mst_status mst_solve_steiner_from_file(const mst_graph *graph, const char *terminals_path,
                                       const mst_steiner_options *options, mst_forest **tree) {
    size_t count = 0;
    *tree = nullptr;
    if (!terminals_path) {
        const uint64_t *terminals = mst_graph_get_terminals(graph, &count);
        if (count > 0) return mst_solve_steiner(graph, terminals, count, options, tree);
        msti_set_error(&graph->context->runtime.error, MST_BAD_ARGUMENT,
                       "no terminals are given, and the graph's file lists none");
        return msti_finish_call(graph->context, graph->path);
    }
    uint64_t *terminals = nullptr;
    mst_status status = mst_graph_read_vertices(graph, terminals_path, 1, &terminals, &count);
    if (status == MST_OK) status = mst_solve_steiner(graph, terminals, count, options, tree);
    if (*tree) (*tree)->terminals_file = msti_stat_input(terminals_path);
    free(terminals);
    return status;
}

const mst_steiner_info *mst_forest_describe_steiner(const mst_forest *forest) {
    return forest->steiner.terminals ? &forest->steiner : nullptr;
}
