/* HDBSCAN, as a table or in the caller's arrays. */
#include "query/hdbscan.h"

#include "api/clusters.h"
#include "api/query.h"
#include "core/clock.h"

enum { DEFAULT_MIN_CLUSTER_SIZE = 5 };

typedef struct {
    mst_hdbscan_options options;
    msti_device *host;
    double *probabilities; /* the caller's array */
    uint64_t cluster_count;
} hdbscan_state;

static bool validate_hdbscan(const mst_graph *graph, const mst_hdbscan_options *given,
                             mst_hdbscan_options *options) {
    msti_error *error = &graph->context->runtime.error;
    if (!msti_load_options(error, options, given)) return false;
    if (options->min_cluster_size == 0) options->min_cluster_size = DEFAULT_MIN_CLUSTER_SIZE;
    if (options->min_cluster_size < 2)
        return msti_set_error(error, MST_BAD_ARGUMENT, "min_cluster_size must be at least 2");
    if (!(options->selection_epsilon >= 0))
        return msti_set_error(error, MST_BAD_ARGUMENT, "selection_epsilon must be >= 0, not %g",
                              options->selection_epsilon);
    if (graph->csr.encoding.maximum)
        return msti_set_error(error, MST_BAD_ARGUMENT, "HDBSCAN needs a minimum forest");
    return msti_check_vertex_count(&graph->csr);
}

static void run_hdbscan(msti_query *query, msti_forest *forest, msti_merge_tree *tree,
                        void *labels) {
    hdbscan_state *state = query->state;
    msti_hdbscan_result result = {labels, .probabilities = msti_add_output(
                                              query->outputs, state->probabilities,
                                              query->item_count, sizeof(double), "probabilities")};
    if (!result.probabilities || msti_has_error(state->host->error)) return;
    msti_run_hdbscan(forest, tree, &state->options, state->host, &result);
    state->cluster_count = result.cluster_count;
}

static bool fill_hdbscan(mst_forest *forest, hdbscan_state *state, uint32_t *labels,
                         const mst_location *location) {
    const mst_graph *graph = forest->graph;
    msti_query query = {run_hdbscan,          state,         .name = "labels", labels,
                        graph->info.vertices, sizeof *labels};
    state->host = &graph->context->runtime.host;
    if (!msti_check_array(graph->context, state->probabilities, query.item_count, "probabilities"))
        return false;
    return msti_run_query(forest, query, location);
}

mst_status mst_forest_fill_hdbscan(mst_forest *forest, const mst_hdbscan_options *options,
                                   uint32_t *labels, double *probabilities, uint64_t *cluster_count,
                                   const mst_location *location) {
    hdbscan_state state = {.probabilities = probabilities};
    if (validate_hdbscan(forest->graph, options, &state.options) &&
        fill_hdbscan(forest, &state, labels, location) && cluster_count)
        *cluster_count = state.cluster_count;
    return msti_finish_call(forest->graph->context, forest->graph->path);
}

mst_status mst_forest_hdbscan(mst_forest *forest, const mst_hdbscan_options *options,
                              mst_table **table) {
    const mst_graph *graph = forest->graph;
    double start_ms = msti_get_time_ms();
    hdbscan_state state = {};
    *table = nullptr;
    if (!validate_hdbscan(graph, options, &state.options)) goto done;
    *table = msti_create_label_table(graph, true);
    if (msti_has_error(&graph->context->runtime.error)) goto done;
    state.probabilities = (double *)(*table)->info.probabilities;
    if (fill_hdbscan(forest, &state, (uint32_t *)(*table)->info.labels, nullptr))
        msti_summarize_labels(*table, state.cluster_count);
done:
    return msti_finish_table(graph, start_ms, table);
}
