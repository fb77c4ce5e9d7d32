#include "query/bottleneck.h"

#include "query/bottleneck_kernels.h"

bool msti_find_bottlenecks(msti_forest *forest, msti_merge_tree *tree, const mst_pair *pairs,
                           size_t pair_count, mst_bottleneck *results) {
    msti_device *device = forest->graph->device;
    if (!tree->nodes && !msti_build_merge_tree(forest, forest->graph->row_count, tree))
        return false;
    uint64_t first_invalid = 0;
    msti_query_pairs_args args = {
        tree->index, tree->nodes, forest->edge_indices,
        pairs,       results,     msti_alloc(device, 1, sizeof first_invalid)};
    if (!args.first_invalid) return false;
    msti_fill(device, args.first_invalid, 0xff, sizeof first_invalid);
    msti_query_pairs(device, args, pair_count);
    bool ok = msti_download(device, &first_invalid, args.first_invalid, sizeof first_invalid);
    msti_free(device, args.first_invalid);
    if (!ok || first_invalid == UINT64_MAX) return ok;

    mst_pair pair;
    if (!msti_download(device, &pair, &pairs[first_invalid / 2], sizeof pair)) return false;
    return msti_reject_pair(device->error, pair, first_invalid);
}
