/* Single-linkage clustering: flat clusters, and the linkage matrix. */
#include "api/clusters.h"

#include <math.h>

#include "api/query.h"
#include "core/clock.h"
#include "query/clusters.h"
#include "query/linkage.h"

static void fill_label_row(const void *state, size_t row, msti_cell *cells) {
    const mst_table *table = state;
    uint64_t id = table->ids ? table->ids[row] : table->graph->info.first_id + row;
    cells[0] = (msti_cell){MSTI_CELL_VERTEX, id};
    cells[1] = (msti_cell){MSTI_CELL_INT64, (uint64_t)(int64_t)(int32_t)table->info.labels[row]};
    if (table->info.probabilities)
        cells[2] = (msti_cell){MSTI_CELL_REAL, msti_double_to_bits(table->info.probabilities[row])};
}

static bool check_threshold(const mst_cluster_options *options, msti_error *error) {
    if (!options->has_threshold) return true;
    if (options->real_threshold && isnan(options->threshold.real))
        return msti_set_error(error, MST_BAD_ARGUMENT, "a threshold must be a number, not NaN");
    if (options->count != 0)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "a threshold and a cluster count are mutually exclusive");
    return true;
}

static void list_ids(msti_query *query, msti_forest *forest, msti_merge_tree *tree, void *ids) {
    msti_list_vertex_ids(msti_index_all_vertices(forest->graph), ids);
}

static bool fill_ids(const mst_graph *graph, uint64_t *ids, const mst_location *location) {
    mst_forest empty_forest = {.graph = graph, .forest.graph = &graph->csr};
    msti_query query = {list_ids, .name = "ids", ids, graph->info.vertices, sizeof *ids};
    return msti_run_query(&empty_forest, query, location);
}

mst_status mst_graph_fill_ids(const mst_graph *graph, uint64_t *ids, const mst_location *location) {
    if (msti_check_vertex_count(&graph->csr)) fill_ids(graph, ids, location);
    return msti_finish_call(graph->context, graph->path);
}

mst_table *msti_create_label_table(const mst_graph *graph, bool has_probabilities) {
    size_t row_count = graph->csr.vertices.count;
    size_t probability_bytes = has_probabilities ? sizeof(double) : 0;
    msti_table layout = {{"vertex", "cluster", has_probabilities ? "probability" : nullptr},
                         true,
                         row_count,
                         fill_label_row,
                         nullptr};
    mst_table *table = msti_create_table(graph, layout, probability_bytes + sizeof(uint32_t));
    if (!table) return nullptr;
    if (has_probabilities) table->info.probabilities = table->row_data;
    table->info.labels = (uint32_t *)((char *)table->row_data + row_count * probability_bytes);
    msti_vertex_index index = msti_index_all_vertices(&graph->csr);
    if (!msti_has_id_array(&index)) return table;
    table->info.ids = table->ids =
        msti_alloc(&graph->context->runtime.host, row_count, sizeof *table->ids);
    if (table->ids) fill_ids(graph, table->ids, nullptr);
    return table;
}

void msti_summarize_labels(mst_table *table, uint64_t cluster_count) {
    msti_device *host = &table->graph->context->runtime.host;
    mst_table_info *info = &table->info;
    info->clusters = cluster_count;
    info->cluster_sizes = table->cluster_sizes =
        msti_alloc(host, cluster_count, sizeof *table->cluster_sizes);
    if (!table->cluster_sizes || !msti_count_cluster_sizes(host, info->labels, info->rows,
                                                           cluster_count, table->cluster_sizes))
        return;
    info->noise_count = info->rows;
    for (size_t i = 0; i < cluster_count; i++)
        info->noise_count -= info->cluster_sizes[i];
}

static bool validate_clusters(const mst_graph *graph, const mst_cluster_options *given,
                              mst_cluster_options *options) {
    msti_error *error = &graph->context->runtime.error;
    if (!msti_load_options(error, options, given) || !check_threshold(options, error)) return false;
    return msti_check_vertex_count(&graph->csr);
}

typedef struct {
    const mst_cluster_options *options;
    uint64_t cluster_count;
} cluster_state;

static void find_clusters(msti_query *query, msti_forest *forest, msti_merge_tree *tree,
                          void *labels) {
    cluster_state *state = query->state;
    msti_find_clusters(forest, state->options, labels, &state->cluster_count);
}

/* Returns the number of clusters. */
static uint64_t fill_labels(const mst_forest *forest, const mst_cluster_options *options,
                            uint32_t *labels, const mst_location *location) {
    cluster_state state = {options, 0};
    msti_query query = {
        find_clusters, &state, .name = "labels", labels, forest->graph->info.vertices,
        sizeof *labels};
    msti_run_query((mst_forest *)forest, query, location); /* this query does not modify it */
    return state.cluster_count;
}

mst_status mst_forest_fill_labels(const mst_forest *forest,
                                  const mst_cluster_options *given_options, uint32_t *labels,
                                  uint64_t *cluster_count, const mst_location *location) {
    mst_cluster_options options;
    if (validate_clusters(forest->graph, given_options, &options)) {
        uint64_t count = fill_labels(forest, &options, labels, location);
        if (cluster_count) *cluster_count = count;
    }
    return msti_finish_call(forest->graph->context, forest->graph->path);
}

mst_status mst_forest_clusters(const mst_forest *forest, const mst_cluster_options *given_options,
                               mst_table **table) {
    const mst_graph *graph = forest->graph;
    double start_ms = msti_get_time_ms();
    mst_cluster_options options;
    *table = nullptr;
    if (!validate_clusters(graph, given_options, &options)) goto done;
    *table = msti_create_label_table(graph, false);
    if (msti_has_error(&graph->context->runtime.error)) goto done;
    uint64_t cluster_count = fill_labels(forest, &options, (*table)->row_data, nullptr);
    if (!msti_has_error(&graph->context->runtime.error))
        msti_summarize_labels(*table, cluster_count);
done:
    return msti_finish_table(graph, start_ms, table);
}

static void fill_linkage_row(const void *state, size_t row, msti_cell *cells) {
    mst_merge merge = ((const mst_table *)state)->info.merges[row];
    cells[0] = (msti_cell){MSTI_CELL_UINT64, (uint64_t)merge.left};
    cells[1] = (msti_cell){MSTI_CELL_UINT64, (uint64_t)merge.right};
    cells[2] = (msti_cell){MSTI_CELL_REAL, msti_double_to_bits(merge.height)};
    cells[3] = (msti_cell){MSTI_CELL_UINT64, (uint64_t)merge.size};
}

static size_t count_merges(const mst_graph *graph) {
    return MSTI_MAX(graph->info.vertices, 1) - 1;
}

static bool validate_linkage(const mst_graph *graph) {
    if (!graph->csr.encoding.maximum) return msti_check_vertex_count(&graph->csr);
    return msti_set_error(&graph->context->runtime.error, MST_BAD_ARGUMENT,
                          "a maximum forest has no linkage matrix");
}

static void compute_linkage(msti_query *query, msti_forest *forest, msti_merge_tree *tree,
                            void *merges) {
    if (merges) msti_compute_linkage(forest, tree, merges, query->state);
}

/* Returns the disconnected height. */
static double fill_linkage(mst_forest *forest, mst_merge *merges, const mst_location *location) {
    double disconnected_height = 0;
    msti_query query = {compute_linkage, &disconnected_height,        .name = "merges",
                        merges,          count_merges(forest->graph), sizeof *merges};
    msti_run_query(forest, query, location);
    return disconnected_height;
}

mst_status mst_forest_fill_linkage(mst_forest *forest, mst_merge *merges,
                                   double *disconnected_height, const mst_location *location) {
    if (validate_linkage(forest->graph)) {
        double height = fill_linkage(forest, merges, location);
        if (disconnected_height) *disconnected_height = height;
    }
    return msti_finish_call(forest->graph->context, forest->graph->path);
}

mst_status mst_forest_linkage(mst_forest *forest, mst_table **table) {
    const mst_graph *graph = forest->graph;
    double start_ms = msti_get_time_ms();
    msti_table layout = {
        {"left", "right", "height", "size"}, false, count_merges(graph), fill_linkage_row, nullptr};
    *table =
        validate_linkage(graph) ? msti_create_table(graph, layout, sizeof(mst_merge)) : nullptr;
    if (*table) {
        (*table)->info.merges = (*table)->row_data;
        (*table)->info.disconnected_height = fill_linkage(forest, (*table)->row_data, nullptr);
    }
    return msti_finish_table(graph, start_ms, table);
}
