/* Statistics of a graph and its forest. */
#include "query/statistics.h"

#include "api/query.h"
#include "core/clock.h"

typedef struct {
    const mst_forest *forest;
    mst_statistics statistics;
} statistics_state;

static void compute_statistics(msti_query *query, msti_forest *forest, msti_merge_tree *tree,
                               void *unused) {
    statistics_state *state = query->state;
    bool has_all_edges = state->forest->graph->info.edges == forest->graph->edge_count;
    msti_compute_statistics(forest, state->forest->info.total, has_all_edges, &state->statistics);
}

mst_status mst_forest_statistics(const mst_forest *forest, mst_statistics *statistics) {
    const mst_graph *graph = forest->graph;
    double start_ms = msti_get_time_ms();
    statistics_state state = {.forest = forest};
    if (!msti_check_array(graph->context, statistics, 1, "statistics")) goto done;
    if (statistics->size < sizeof *statistics) {
        msti_set_error(&graph->context->runtime.error, MST_BAD_ARGUMENT,
                       "mst_statistics.size must be set to the size of the struct");
        goto done;
    }
    if (graph->info.batched && !msti_check_all_edges_stored(graph)) goto done;
    /* This query does not modify the forest. */
    if (!msti_run_query((mst_forest *)forest, (msti_query){compute_statistics, .state = &state},
                        nullptr))
        goto done;
    state.statistics.size = statistics->size;
    state.statistics.query_ms = msti_get_time_ms() - start_ms;
    *statistics = state.statistics;
done:
    return msti_finish_call(graph->context, graph->path);
}
