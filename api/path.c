/* The forest path between two vertices. */
#include "query/path.h"

#include "api/query.h"
#include "api/table.h"
#include "core/clock.h"

typedef struct {
    mst_pair pair;
    msti_device *host;
    mst_edge *edges;
    size_t edge_count;
} path_state;

static void find_path(msti_query *query, msti_forest *forest, msti_merge_tree *tree, void *unused) {
    path_state *state = query->state;
    msti_free(state->host, state->edges); /* of an attempt that failed on the GPU */
    msti_find_path(forest, state->pair, state->host, &state->edges, &state->edge_count);
}

static void fill_path_row(const void *state, size_t row, msti_cell *cells) {
    const mst_table *table = state;
    msti_fill_edge_cells(table->info.path_edges[row], table->graph->info.real, cells);
}

mst_status mst_forest_path(const mst_forest *forest, mst_pair pair, mst_table **table) {
    const mst_graph *graph = forest->graph;
    double start_ms = msti_get_time_ms();
    path_state state = {pair, .host = &graph->context->runtime.host};
    *table = nullptr;
    /* This query does not modify the forest. */
    if (!msti_run_query((mst_forest *)forest, (msti_query){find_path, .state = &state}, nullptr))
        goto done;
    msti_table layout = {{"u", "v", "weight"}, true, state.edge_count, fill_path_row, nullptr};
    *table = msti_create_table(graph, layout, sizeof(mst_edge));
    if (!*table) goto done;
    if (state.edge_count > 0)
        memcpy((*table)->row_data, state.edges, state.edge_count * sizeof *state.edges);
    (*table)->info.path_edges = (*table)->row_data;
done:
    msti_free(state.host, state.edges);
    return msti_finish_table(graph, start_ms, table);
}
