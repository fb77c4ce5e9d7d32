/* The method is that of PANDORA (Sao, Prokopenko and Lebrun-Grandié, 2024): contract the forest
 * recursively, and let each edge climb the contraction hierarchy to its chain. */
#include "query/merge_tree.h"

#include "query/merge_tree_kernels.h"
#include "sort/sort.h"

bool msti_list_ranked_edges(const msti_forest *forest, msti_items *items) {
    msti_device *device = forest->graph->device;
    *items = (msti_items){.count = forest->edge_count, .key_width = 4, .value_width = 4};
    if (!msti_alloc_items(device, items)) return false;
    msti_rank_edges(device,
                    (msti_rank_edges_args){forest->edge_indices, items->keys, items->values},
                    items->count);
    return msti_radix_sort(device, *items);
}

static void free_edges(msti_device *device, const msti_contraction_round *round) {
    msti_free(device, round->edge_indices);
    msti_free(device, round->ranks);
    msti_free(device, round->edges);
}

/* Runs one Borůvka round, and advances `round` to the level that it creates. */
static bool run_round(msti_device *device, msti_contraction_round *round) {
    size_t node_count = round->end - round->begin;
    msti_selection selection;
    msti_find_merge_edges(device, *round, round->edge_count);
    if (!msti_create_parents_count(device, *round, node_count, &selection)) return false;
    if (!msti_create_parents_emit(device, *round, &selection)) return false;
    uint32_t parent_count = (uint32_t)selection.count;
    for (uint64_t unfinished_count = 1; unfinished_count > 0;)
        if (!msti_jump_to_parents(device, *round, node_count, &unfinished_count)) return false;

    if (!msti_contract_level_count(device, *round, round->edge_count, &selection)) return false;
    round->next_edges = msti_alloc(device, selection.count, sizeof *round->next_edges);
    if (!round->next_edges) return false;
    bool ok = msti_contract_level_emit(device, *round, &selection);
    free_edges(device, round);
    *round = (msti_contraction_round){.nodes = round->nodes,
                                      .first_edges = round->first_edges + parent_count,
                                      .begin = round->end,
                                      .end = round->end + parent_count,
                                      .edges = round->next_edges,
                                      .edge_count = selection.count};
    return ok;
}

bool msti_build_merge_tree(msti_forest *forest, uint32_t vertex_count, msti_merge_tree *tree) {
    if (tree->nodes && tree->index.vertex_count == vertex_count) return true;
    msti_free_merge_tree(tree);
    if (!msti_sort_forest(forest)) return false;
    msti_device *device = forest->graph->device;
    tree->index = (msti_vertex_index){*forest->graph, vertex_count};
    /* Each node above level 0 has its own edge, between its first two children. */
    tree->nodes =
        msti_alloc(device, (size_t)vertex_count + forest->edge_count, sizeof *tree->nodes);
    tree->first_edges = msti_alloc(device, forest->edge_count + 1, sizeof *tree->first_edges);
    msti_items ranked;
    bool is_listed = msti_list_ranked_edges(forest, &ranked);
    msti_contraction_round round = {tree->index,
                                    tree->nodes,
                                    tree->first_edges,
                                    .end = vertex_count,
                                    .edge_indices = ranked.keys,
                                    .ranks = ranked.values,
                                    .edge_count = ranked.count};
    bool ok = false;
    if (!tree->nodes || !tree->first_edges || !is_listed) goto done;
    msti_fill(device, tree->nodes, 0xff, vertex_count * sizeof *tree->nodes); /* MSTI_ROOT_NODE */
    tree->level_offsets[++tree->level_count] = round.end;
    while (round.edge_count > 0) {
        if (!run_round(device, &round)) goto done;
        tree->level_offsets[++tree->level_count] = round.end;
    }
    /* From the top down, so that a node skips the ancestors that its own ancestors skipped. */
    for (unsigned level = tree->level_count - 1; level-- > 0;) {
        uint32_t begin = tree->level_offsets[level];
        size_t level_size = tree->level_offsets[level + 1] - begin;
        msti_climb_hierarchy(
            device, (msti_climb_hierarchy_args){tree->nodes, tree->nodes + begin, level_size},
            level_size);
    }
    ok = msti_synchronize(device);
done:
    free_edges(device, &round);
    if (!ok) msti_free_merge_tree(tree);
    return ok;
}

void msti_free_merge_tree(msti_merge_tree *tree) {
    msti_free(tree->index.graph.device, tree->nodes);
    msti_free(tree->index.graph.device, tree->first_edges);
    *tree = (msti_merge_tree){};
}
