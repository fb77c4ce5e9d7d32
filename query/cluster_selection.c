/* Deciding a cluster compares its stability with that of its best descendants, so it follows its
 * children, and the tree may be as deep as it is large. A few parallel rounds decide most clusters,
 * which are near the leaves. The host decides the rest in one pass. */
#include "query/cluster_selection.h"

#include "query/cluster_selection_kernels.h"
#include "query/prefetch.h"
#include "sort/sort.h"

enum { ROUND_COUNT = 8 };

/* Decides the `count` `candidates`, whose parents precede them. Sets each item of `results` to the
 * highest selected candidate that contains that one, or to MST_NOISE. */
static void decide_candidates(msti_cluster_candidate *candidates, size_t count,
                              bool may_select_root, uint32_t *results) {
    for (size_t step = 0; step < count; step++) {
        size_t i = count - 1 - step;
        size_t prefetch_index = count - 1 - msti_get_prefetch_index(step, count);
        msti_prefetch(&candidates[candidates[prefetch_index].parent]);
        msti_cluster_decision decision = msti_decide_cluster(&candidates[i]);
        msti_add_child(&candidates[candidates[i].parent], decision);
        results[i] = decision.flags & MSTI_IS_SELECTED ? (uint32_t)i : MST_NOISE;
    }
    if (!may_select_root) results[0] = MST_NOISE;
    for (size_t i = 1; i < count; i++)
        results[i] = MSTI_MIN(results[i], results[candidates[i].parent]);
}

/* Fills the `count` items of state->selected_candidates. */
static bool decide_on_host(msti_device *device, const msti_cluster_selection *state, size_t count,
                           msti_device *host) {
    msti_cluster_candidate *candidates = msti_alloc(host, count, sizeof *candidates);
    uint32_t *results = msti_alloc(host, count, sizeof *results);
    if (candidates && results &&
        msti_download(device, candidates, state->candidates, count * sizeof *candidates)) {
        decide_candidates(candidates, count, state->options.allow_single_cluster, results);
        msti_transfer(device, state->selected_candidates, host, results, count * sizeof *results);
    }
    msti_free(host, candidates);
    msti_free(host, results);
    return !msti_has_error(host->error);
}

/* Runs the parallel rounds. */
static bool decide_lowest_clusters(msti_device *device, msti_cluster_selection *state) {
    size_t count = state->tree.cluster_count;
    msti_fill(device, state->child_ranges, 0, count * sizeof *state->child_ranges);
    msti_fill(device, state->rounds, 0xff, count * sizeof *state->rounds); /* MSTI_UNDECIDED */
    msti_list_child_clusters(device, *state, count - 1);
    if (!msti_radix_sort(device, (msti_items){state->parents, state->children, count - 1, 4, 4}))
        return false;
    msti_find_child_ranges(device, *state, count - 1);
    for (state->round = 0; state->round < ROUND_COUNT; state->round++)
        msti_decide_ready_clusters(device, *state, count);
    return true;
}

bool msti_select_clusters(msti_device *device, const msti_condensed_tree *tree,
                          const mst_hdbscan_options *options, msti_device *host,
                          uint32_t *selected_ancestors) {
    size_t count = tree->cluster_count;
    msti_selection undecided;
    msti_cluster_selection state = {
        .tree = *tree,
        .options = *options,
        .parents = msti_alloc(device, count, sizeof *state.parents),
        .children = msti_alloc(device, count, sizeof *state.children),
        .child_ranges = msti_alloc(device, count, sizeof *state.child_ranges),
        .rounds = msti_alloc(device, count, sizeof *state.rounds),
        .decisions = msti_alloc(device, count, sizeof *state.decisions),
        .candidate_indices = msti_alloc(device, count, sizeof *state.candidate_indices),
        .selected_ancestors = selected_ancestors};
    if (msti_has_error(device->error) || !decide_lowest_clusters(device, &state) ||
        !msti_list_undecided_count(device, state, count, &undecided))
        goto done;
    state.candidates = msti_alloc(device, undecided.count, sizeof *state.candidates);
    state.candidate_clusters = msti_alloc(device, undecided.count, sizeof(uint32_t));
    state.selected_candidates = msti_alloc(device, undecided.count, sizeof(uint32_t));
    if (msti_has_error(device->error) || !msti_list_undecided_emit(device, state, &undecided))
        goto done;
    msti_store_candidates(device, state, undecided.count);
    if (decide_on_host(device, &state, undecided.count, host))
        msti_find_selected_ancestors(device, state, count);
done:
    msti_free(device, state.parents);
    msti_free(device, state.children);
    msti_free(device, state.child_ranges);
    msti_free(device, state.rounds);
    msti_free(device, state.decisions);
    msti_free(device, state.candidate_indices);
    msti_free(device, state.candidates);
    msti_free(device, state.candidate_clusters);
    msti_free(device, state.selected_candidates);
    return !msti_has_error(device->error);
}
