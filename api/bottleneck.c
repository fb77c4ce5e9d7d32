/* Bottleneck queries, for pairs of vertices from an array or from a file. */
#include "query/bottleneck.h"

#include <stdlib.h>

#include "api/query.h"
#include "api/table.h"
#include "core/clock.h"
#include "core/device/user_memory.h"
#include "io/stream/path.h"

static void fill_bottleneck_row(const void *state, size_t row, msti_cell *cells) {
    const mst_table *table = state;
    const mst_bottleneck *result = &table->info.bottlenecks[row];
    cells[0] = (msti_cell){MSTI_CELL_VERTEX, result->pair.u};
    cells[1] = (msti_cell){MSTI_CELL_VERTEX, result->pair.v};
    cells[2] = msti_make_weight_cell(result->edge.weight, table->graph->info.real);
    cells[3] = (msti_cell){MSTI_CELL_VERTEX, result->edge.u};
    cells[4] = (msti_cell){MSTI_CELL_VERTEX, result->edge.v};
    if (!result->has_edge) cells[2].kind = cells[3].kind = cells[4].kind = MSTI_CELL_MISSING;
}

static void find_bottlenecks(msti_query *query, msti_forest *forest, msti_merge_tree *tree,
                             void *results) {
    msti_device *device = forest->graph->device;
    const mst_pair *pairs = query->state;
    size_t count = query->item_count;
    mst_pair *uploaded_pairs = nullptr;
    if (count == 0) return;
    if (msti_is_gpu(device) && query->outputs->on_gpu) {
        if (!msti_gpu_check_pointer(device->gpu, pairs, "pairs")) return;
    } else if (msti_is_gpu(device)) {
        uploaded_pairs = msti_alloc(device, count, sizeof *pairs);
        if (!uploaded_pairs) return;
        msti_copy(device, uploaded_pairs, pairs, count * sizeof *pairs);
        pairs = uploaded_pairs;
    }
    msti_find_bottlenecks(forest, tree, pairs, count, results);
    msti_free(device, uploaded_pairs);
}

static void fill_bottlenecks(mst_forest *forest, const mst_pair *pairs, size_t count,
                             mst_bottleneck *results, const mst_location *location) {
    msti_query query = {find_bottlenecks, (void *)pairs, .name = "results",
                        results,          count,         sizeof *results};
    if ((uintptr_t)pairs % alignof(mst_pair))
        msti_set_error(&forest->graph->context->runtime.error, MST_BAD_ARGUMENT,
                       "pairs is not aligned for its type");
    else
        msti_run_query(forest, query, location);
}

mst_status mst_forest_fill_bottlenecks(mst_forest *forest, const mst_pair *pairs, size_t count,
                                       mst_bottleneck *results, const mst_location *location) {
    const mst_graph *graph = forest->graph;
    if (msti_check_array(graph->context, pairs, count, "pairs"))
        fill_bottlenecks(forest, pairs, count, results, location);
    return msti_finish_call(graph->context, graph->path);
}

mst_status mst_forest_bottlenecks(mst_forest *forest, const mst_pair *pairs, size_t count,
                                  mst_table **table) {
    const mst_graph *graph = forest->graph;
    double start_ms = msti_get_time_ms();
    msti_table layout = {
        {"u", "v", "weight", "edge_u", "edge_v"}, true, count, fill_bottleneck_row, nullptr};
    *table = nullptr;
    if (!msti_check_array(graph->context, pairs, count, "pairs")) goto done;
    *table = msti_create_table(graph, layout, sizeof(mst_bottleneck));
    if (!*table) goto done;

    (*table)->info.bottlenecks = (*table)->row_data;
    fill_bottlenecks(forest, pairs, count, (*table)->row_data, nullptr);
done:
    return msti_finish_table(graph, start_ms, table);
}

mst_status mst_forest_bottlenecks_of_file(mst_forest *forest, const char *path, mst_table **table) {
    uint64_t *ids = nullptr;
    size_t pair_count = 0;
    *table = nullptr;
    mst_status status = mst_graph_read_vertices(forest->graph, path, 2, &ids, &pair_count);
    if (status == MST_OK)
        status = mst_forest_bottlenecks(forest, (const mst_pair *)ids, pair_count, table);
    if (*table) (*table)->query_file = msti_stat_input(path);
    free(ids);
    return status;
}
