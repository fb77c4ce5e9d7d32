/* One sort puts each chain of the merge tree in order. The cluster sizes are then prefix sums
 * within the chains, which are computed from the lowest level up. */
#include "query/linkage.h"

#include <float.h>

#include "query/linkage_kernels.h"
#include "sort/sort.h"

static bool store_heights(const msti_forest *forest, mst_merge *linkage, size_t row_count,
                          double *disconnected_height) {
    msti_device *device = forest->graph->device;
    msti_store_heights_args args = {*forest->graph, forest->edge_indices, forest->edge_count,
                                    linkage};
    uint64_t sums[MSTI_HEIGHT_SUM_COUNT];
    if (!msti_store_heights(device, args, forest->edge_count, sums)) return false;
    if (sums[MSTI_NEGATIVE_HEIGHT_COUNT] > 0)
        return msti_set_error_with_hints(device->error, MST_BAD_INPUT, MST_HINT_MAGNITUDES, 0,
                                         "a linkage matrix cannot contain negative weights");
    size_t finite_count = sums[MSTI_FINITE_HEIGHT_COUNT];
    *disconnected_height = 0;
    if (finite_count == row_count) return true;
    double max_height = 0;
    if (finite_count > 0 &&
        !msti_download(device, &max_height, &linkage[finite_count - 1].height, sizeof max_height))
        return false;
    *disconnected_height = max_height > 0 ? MSTI_MIN(2 * max_height, DBL_MAX) : 1;
    msti_fill_heights(device,
                      (msti_fill_heights_args){linkage + finite_count, *disconnected_height},
                      row_count - finite_count);
    return true;
}

/* Stores the rows of `chain_count` chains from chains.first_chain, whose sorted children are in the
 * positions [chains.begin, chains.end). */
static void store_chains(msti_device *device, msti_chains chains, size_t chain_count) {
    size_t count = chains.end - chains.begin;
    chains.end_chain = chains.first_chain + chain_count;
    msti_start_chains(device, chains, chain_count);
    msti_gather_sizes(device, chains, count);
    for (chains.stride = 1; chains.stride < count; chains.stride *= MSTI_SCAN_GROUP_SIZE)
        msti_sweep_sizes_up(device, chains,
                            msti_divide_up(count, chains.stride * MSTI_SCAN_GROUP_SIZE));
    while (chains.stride > 1) {
        size_t group_count = msti_divide_up(count, chains.stride);
        chains.stride /= MSTI_SCAN_GROUP_SIZE;
        msti_sweep_sizes_down(device, chains, group_count - 1);
    }
    msti_extend_chains(device, chains, count);
}

/* Sets `positions[level]` to the position of the first child of a node of that level. */
static bool find_level_positions(const msti_merge_tree *tree, msti_chains chains,
                                 uint32_t *positions) {
    msti_device *device = tree->index.graph.device;
    msti_find_level_positions_args args = {chains,
                                           msti_alloc(device, 1, sizeof tree->level_offsets)};
    if (!args.offsets) return false;
    msti_copy(device, args.offsets, tree->level_offsets, sizeof tree->level_offsets);
    msti_find_level_positions(device, args, tree->level_count + 1);
    bool ok = msti_download(device, positions, args.offsets, sizeof tree->level_offsets);
    msti_free(device, args.offsets);
    return ok;
}

/* Merges the components, which are the last `root_count` of `items`, in the order of their
 * representatives. */
static void merge_roots(msti_device *device, msti_chains chains, msti_items items,
                        size_t root_count) {
    chains.begin = items.count - root_count;
    chains.end = items.count;
    chains.first_chain = chains.node_count - chains.vertex_count;
    msti_find_representatives(device, chains, root_count);
    if (!msti_radix_sort(device, msti_slice_items(items, chains.begin, root_count))) return;
    msti_chain_roots(device, chains, root_count - 1);
    chains.begin += 2;
    store_chains(device, chains, 1);
}

/* Fills whichever of `linkage` and `dendrogram` is not null. */
static bool store_merges(const msti_merge_tree *tree, uint32_t edge_count, mst_merge *linkage,
                         msti_dendrogram_node *dendrogram) {
    msti_device *device = tree->index.graph.device;
    msti_chains chains = {.nodes = tree->nodes,
                          .vertex_count = tree->index.vertex_count,
                          .node_count = tree->level_offsets[tree->level_count],
                          .edge_count = edge_count,
                          .linkage = linkage,
                          .dendrogram = dendrogram,
                          .first_edges = tree->first_edges};
    size_t chain_count = chains.node_count - chains.vertex_count + 1;
    size_t root_count = chains.vertex_count - edge_count;
    bool merges_roots = linkage && root_count > 1;
    uint32_t positions[MSTI_MAX_LEVEL_COUNT + 1];
    msti_selection selection;
    if (!msti_list_children_count(device, chains, chains.node_count, &selection)) return false;
    msti_items items = {.count = selection.count, .key_width = 8, .value_width = 4};
    if (!msti_alloc_items(device, &items)) goto done;
    chains.keys = items.keys;
    chains.children = items.values;
    chains.end = items.count;
    if (!msti_list_children_emit(device, chains, &selection)) goto done;
    if (!msti_radix_sort(device, items) || !find_level_positions(tree, chains, positions))
        goto done;

    chains.sizes = msti_alloc(device, items.count, sizeof *chains.sizes);
    chains.clusters = msti_alloc(device, chain_count, sizeof *chains.clusters);
    if (merges_roots) chains.dominant_children = msti_alloc(device, chain_count, sizeof(uint32_t));
    if (msti_has_error(device->error)) goto done;
    if (merges_roots)
        msti_fill(device, chains.dominant_children, 0xff, chain_count * sizeof(uint32_t));
    for (unsigned level = 1; level < tree->level_count; level++) {
        chains.begin = positions[level];
        chains.end = positions[level + 1];
        chains.first_chain = tree->level_offsets[level] - chains.vertex_count;
        store_chains(device, chains, tree->level_offsets[level + 1] - tree->level_offsets[level]);
    }
    if (merges_roots) merge_roots(device, chains, items, root_count);
done:
    msti_free_items(device, &items);
    msti_free(device, chains.sizes);
    msti_free(device, chains.clusters);
    msti_free(device, chains.dominant_children);
    return msti_synchronize(device);
}

bool msti_compute_linkage(msti_forest *forest, msti_merge_tree *tree, mst_merge *linkage,
                          double *disconnected_height) {
    uint32_t vertex_count = (uint32_t)forest->graph->vertices.count;
    if (!msti_build_merge_tree(forest, vertex_count, tree)) return false;
    /* This pass comes first because it is sequential, and so faults in the host's pages faster. */
    if (!store_heights(forest, linkage, MSTI_MAX(vertex_count, 1) - 1, disconnected_height))
        return false;
    return store_merges(tree, forest->edge_count, linkage, nullptr);
}

bool msti_compute_dendrogram(msti_forest *forest, msti_merge_tree *tree,
                             msti_dendrogram_node *nodes) {
    msti_device *device = forest->graph->device;
    msti_dendrogram_node root = {0, (uint32_t)forest->graph->vertices.count};
    if (!msti_build_merge_tree(forest, root.size, tree)) return false;
    msti_fill(device, nodes + 1, 0, forest->edge_count * sizeof *nodes);
    msti_copy(device, nodes, &root, sizeof root);
    return store_merges(tree, forest->edge_count, nullptr, nodes);
}
