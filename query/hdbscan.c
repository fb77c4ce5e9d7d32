#include "query/hdbscan.h"

#include "query/cluster_selection.h"
#include "query/hdbscan_kernels.h"

bool msti_run_hdbscan(msti_forest *forest, msti_merge_tree *merge_tree,
                      const mst_hdbscan_options *options, msti_device *host,
                      msti_hdbscan_result *result) {
    msti_device *device = forest->graph->device;
    size_t vertex_count = forest->graph->vertices.count;
    msti_cluster_assignment state = {.edge_count = forest->edge_count,
                                     .has_root_threshold = options->selection_epsilon > 0,
                                     .root_threshold = 1 / options->selection_epsilon,
                                     .vertex_count = vertex_count,
                                     .labels = result->labels,
                                     .probabilities = result->probabilities};
    msti_selection selection;
    if (!msti_condense_forest(forest, merge_tree, options->min_cluster_size, &state.tree) ||
        !msti_report_step(device, "HDBSCAN", 0.8))
        goto done;
    size_t cluster_count = state.tree.cluster_count;
    state.merge_nodes = merge_tree->nodes;
    state.selected_ancestors = msti_alloc(device, cluster_count, sizeof(uint32_t));
    state.first_vertices = msti_alloc(device, cluster_count + 1, sizeof(uint32_t));
    state.cluster_labels = msti_alloc(device, cluster_count + 1, sizeof(uint32_t));
    state.memberships = msti_alloc(device, state.tree.event_count, sizeof *state.memberships);
    state.vertex_events = msti_alloc(device, vertex_count, sizeof(uint32_t));
    if (msti_has_error(device->error) ||
        !msti_select_clusters(device, &state.tree, options, host, state.selected_ancestors))
        goto done;

    msti_fill(device, state.first_vertices, 0xff, (cluster_count + 1) * sizeof(uint32_t));
    msti_fill(device, state.cluster_labels + cluster_count, 0xff, sizeof(uint32_t)); /* MST_NOISE */
    msti_assign_events(device, state, state.tree.event_count);
    msti_find_vertex_events(device, state, vertex_count);
    msti_assign_vertices(device, state, vertex_count);
    if (!msti_number_clusters_count(device, state, vertex_count, &selection) ||
        !msti_number_clusters_emit(device, state, &selection))
        goto done;
    msti_apply_cluster_labels(device, state, vertex_count);
    result->cluster_count = selection.count;
done:
    msti_free_condensed_tree(device, &state.tree);
    msti_free(device, state.selected_ancestors);
    msti_free(device, state.first_vertices);
    msti_free(device, state.cluster_labels);
    msti_free(device, state.memberships);
    msti_free(device, state.vertex_events);
    return msti_synchronize(device);
}
