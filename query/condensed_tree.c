/* The dendrogram is contracted twice by pointer jumping: its nodes to events, and those to
 * clusters. No step walks down the tree, whose depth may be linear. */
#include "query/condensed_tree.h"

#include "query/condensed_tree_kernels.h"

/* Gives each of `count` `labels` the label of its root in the forest of `pointers`. */
static bool propagate_root_labels(msti_device *device, uint32_t *pointers, uint32_t *labels,
                                  size_t count) {
    for (uint64_t unfinished_count = 1; unfinished_count > 0;)
        if (!msti_jump_to_roots(device, (msti_jump_to_roots_args){pointers}, count,
                                &unfinished_count))
            return false;
    msti_inherit_labels(device, (msti_inherit_labels_args){pointers, labels}, count);
    return true;
}

/* Fills the events and `node_events` of state->tree. */
static bool find_events(msti_forest *forest, msti_merge_tree *merge_tree,
                        msti_condensation *state) {
    msti_device *device = forest->graph->device;
    msti_condensed_tree *tree = &state->tree;
    size_t node_count = forest->edge_count + 1;
    uint64_t negative_count = 0;
    msti_selection selection;
    state->nodes = msti_alloc(device, node_count, sizeof *state->nodes);
    if (!state->nodes || !msti_compute_dendrogram(forest, merge_tree, state->nodes)) goto done;
    state->heights = msti_alloc(device, node_count, sizeof *state->heights);
    state->event_nodes = msti_alloc(device, node_count, sizeof *state->event_nodes);
    tree->node_events = msti_alloc(device, node_count, sizeof *tree->node_events);
    if (msti_has_error(device->error)) goto done;
    msti_gather_heights_args args = {*forest->graph, forest->edge_indices, forest->edge_count,
                                     state->heights};
    if (!msti_gather_heights(device, args, node_count, &negative_count)) goto done;
    if (negative_count > 0) {
        msti_set_error_with_hints(device->error, MST_BAD_INPUT, MST_HINT_MAGNITUDES, 0,
                                  "HDBSCAN needs distances, but the graph has negative weights");
        goto done;
    }
    msti_link_nodes(device, *state, node_count);
    if (!msti_list_events_count(device, *state, node_count, &selection)) goto done;
    tree->event_count = selection.count;
    tree->events = msti_alloc(device, selection.count, sizeof *tree->events);
    if (tree->events && msti_list_events_emit(device, *state, &selection))
        propagate_root_labels(device, state->event_nodes, tree->node_events, node_count);
done:
    msti_free(device, state->nodes);
    msti_free(device, state->heights);
    msti_free(device, state->event_nodes);
    return !msti_has_error(device->error);
}

/* Fills the rest of state->tree, except for the clusters' stabilities and parents. */
static bool find_clusters(msti_device *device, msti_condensation *state) {
    msti_condensed_tree *tree = &state->tree;
    size_t event_count = tree->event_count;
    msti_selection selection;
    state->child_counts = msti_alloc(device, event_count, sizeof *state->child_counts);
    state->top_events = msti_alloc(device, event_count, sizeof *state->top_events);
    tree->event_clusters = msti_alloc(device, event_count, sizeof *tree->event_clusters);
    if (msti_has_error(device->error)) goto done;
    msti_fill(device, state->child_counts, 0, event_count * sizeof *state->child_counts);
    msti_link_events(device, *state, event_count);
    if (!msti_list_clusters_count(device, *state, event_count, &selection)) goto done;
    tree->cluster_count = selection.count;
    tree->clusters = msti_alloc(device, selection.count, sizeof *tree->clusters);
    tree->births = msti_alloc(device, selection.count, sizeof *tree->births);
    tree->deaths = msti_alloc(device, selection.count, sizeof *tree->deaths);
    if (msti_has_error(device->error) || !msti_list_clusters_emit(device, *state, &selection))
        goto done;
    if (propagate_root_labels(device, state->top_events, tree->event_clusters, event_count))
        msti_store_deaths(device, *state, event_count);
done:
    msti_free(device, state->child_counts);
    msti_free(device, state->top_events);
    return !msti_has_error(device->error);
}

static void compute_stabilities(msti_device *device, msti_condensation state) {
    size_t cluster_count = state.tree.cluster_count;
    uint64_t sums[MSTI_PRIVATE_BIN_COUNT];
    state.stabilities = msti_alloc(device, cluster_count, sizeof *state.stabilities);
    if (!state.stabilities) return;
    msti_fill(device, state.stabilities, 0, cluster_count * sizeof *state.stabilities);
    if (msti_sum_stabilities(device, state, state.tree.event_count, sums)) {
        msti_store_private_bins(device, state.stabilities, cluster_count, sums);
        msti_finish_clusters(device, state, cluster_count);
    }
    msti_free(device, state.stabilities);
}

bool msti_condense_forest(msti_forest *forest, msti_merge_tree *merge_tree,
                          uint64_t min_cluster_size, msti_condensed_tree *tree) {
    msti_device *device = forest->graph->device;
    /* As in scikit-learn, the root is a cluster even if it is below the minimum size. */
    msti_condensation state = {
        .min_size = (uint32_t)MSTI_MIN(min_cluster_size, forest->graph->vertices.count)};
    if (find_events(forest, merge_tree, &state) && find_clusters(device, &state))
        compute_stabilities(device, state);
    *tree = state.tree;
    return !msti_has_error(device->error);
}

void msti_free_condensed_tree(msti_device *device, msti_condensed_tree *tree) {
    msti_free(device, tree->node_events);
    msti_free(device, tree->events);
    msti_free(device, tree->event_clusters);
    msti_free(device, tree->clusters);
    msti_free(device, tree->births);
    msti_free(device, tree->deaths);
    *tree = (msti_condensed_tree){};
}
