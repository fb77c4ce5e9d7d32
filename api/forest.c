#include "api/forest.h"

#include <stdlib.h>

#include "core/clock.h"
#include "pipeline/cpu_fallback.h"

static void format_int128(char text[MST_NUMBER_TEXT], __int128_t value) {
    char reversed_digits[MST_NUMBER_TEXT];
    size_t digit_count = 0;
    __uint128_t magnitude = (__uint128_t)(value < 0 ? -value : value);
    do {
        reversed_digits[digit_count++] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (value < 0) *text++ = '-';
    while (digit_count > 0)
        *text++ = reversed_digits[--digit_count];
    *text = '\0';
}

bool msti_summarize_forest(mst_forest *forest, double start_ms) {
    /* The forest's edge indices are on the graph's device, so the graph must stay there. */
    mst_graph *graph = (mst_graph *)forest->graph;
    graph->requested_device = graph->info.device;
    mst_forest_info *info = &forest->info;
    info->solve_ms = msti_get_time_ms() - start_ms;
    info->edges = forest->forest.edge_count;
    info->components = graph->csr.vertices.count - info->edges;
    msti_weight_sum total;
    if (!msti_sum_forest_weights(&forest->forest, &total)) return false;
    info->total = total.real;
    if (graph->csr.encoding.is_real)
        mst_weight_text((mst_weight){.real = total.real}, true, info->total_text);
    else
        format_int128(info->total_text, total.integer);
    return true;
}

static bool solve_graph(mst_graph *graph, mst_forest *forest) {
    msti_csr *csr = &graph->csr;
    double start_ms = msti_get_time_ms();
    forest->graph = graph;
    bool ok = msti_solve_with_fallback(&graph->context->runtime, graph->requested_device, csr,
                                       &forest->forest);
    graph->info.device = csr->device->gpu ? MST_GPU : MST_CPU;
    return ok && msti_summarize_forest(forest, start_ms);
}

mst_status mst_solve(const mst_graph *graph, mst_forest **forest) {
    *forest = msti_calloc(&graph->context->runtime.error, 1, sizeof **forest);
    /* To the caller the graph is the same on either device, so it may move although it is const. */
    if (*forest && !solve_graph((mst_graph *)graph, *forest)) {
        mst_forest_free(*forest);
        *forest = nullptr;
    }
    return msti_finish_call(graph->context, graph->path);
}

const mst_forest_info *mst_forest_describe(const mst_forest *forest) {
    return &forest->info;
}

void mst_forest_free(mst_forest *forest) {
    if (!forest) return;
    msti_free_merge_tree(&forest->merge_tree);
    msti_free_forest(&forest->forest);
    free((void *)forest->steiner.terminals);
    free(forest);
    if (MSTI_HAVE_CUDA) msti_gpu_restore_current();
}

mst_status mst_forest_edges(mst_forest *forest, mst_edge *edges) {
    const mst_graph *graph = forest->graph;
    size_t edge_count = forest->forest.edge_count;
    if (msti_check_array(graph->context, edges, edge_count, "edges") &&
        msti_sort_forest(&forest->forest))
        msti_download_edges(&graph->csr, forest->forest.edge_indices, edge_count, false, edges);
    return msti_finish_call(graph->context, graph->path);
}

static mst_status list_top_edges(const mst_graph *graph, const uint32_t *edge_indices,
                                 size_t edge_count, size_t k, mst_edge *edges) {
    if (k > edge_count)
        msti_set_error(&graph->context->runtime.error, MST_BAD_ARGUMENT,
                       "cannot list %zu of %zu edges", k, edge_count);
    else if (k > 0 && msti_check_array(graph->context, edges, k, "edges"))
        msti_download_heaviest_edges(&graph->csr, edge_indices, edge_count, k, edges);
    return msti_finish_call(graph->context, graph->path);
}

mst_status mst_forest_top(const mst_forest *forest, size_t k, mst_edge *edges) {
    return list_top_edges(forest->graph, forest->forest.edge_indices, forest->forest.edge_count, k,
                          edges);
}

mst_status mst_graph_top(const mst_graph *graph, size_t k, mst_edge *edges) {
    if (!msti_check_all_edges_stored(graph)) return msti_finish_call(graph->context, graph->path);
    return list_top_edges(graph, nullptr, graph->csr.edge_count, k, edges);
}
