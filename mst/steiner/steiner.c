#include "mst/steiner/steiner.h"

#include "mst/boruvka/solve.h"
#include "mst/steiner/mehlhorn.h"
#include "mst/steiner/rounds.h"

/* Replaces `forest` by the forest of the members of `tree`, if that is lighter. */
static bool keep_lighter_forest(const msti_steiner_tree *tree, msti_forest *forest) {
    msti_forest candidate;
    msti_weight_sum weight;
    msti_weight_sum candidate_weight;
    bool ok = false;
    if (!msti_span_members(forest->graph, tree, &candidate)) goto done;
    if (!msti_sum_forest_weights(forest, &weight)) goto done;
    ok = msti_sum_forest_weights(&candidate, &candidate_weight);
    if (ok && (candidate_weight.integer < weight.integer || candidate_weight.real < weight.real)) {
        msti_forest heavier = *forest;
        *forest = candidate;
        candidate = heavier;
    }
done:
    msti_free_forest(&candidate);
    return ok;
}

bool msti_compute_steiner_forest(const msti_csr *graph, const uint32_t *terminals,
                                 uint32_t terminal_count, uint64_t iteration_count,
                                 msti_forest *forest, uint32_t *tree_count) {
    msti_device *host = graph->device;
    msti_steiner_instance instance;
    msti_voronoi diagram = {};
    msti_steiner_tree tree = {};
    msti_path_summary paths;
    *forest = (msti_forest){.graph = graph};
    *tree_count = terminal_count;
    if (!msti_build_steiner_instance(graph, terminals, terminal_count, &instance)) goto done;
    if (terminal_count < 2) goto done;
    if (!msti_compute_voronoi(&instance, &diagram)) goto done;
    if (!msti_alloc_steiner_tree(&instance, &tree)) goto done;
    if (!msti_connect_terminals(graph, &diagram, &tree, &paths)) goto done;
    *tree_count -= paths.count;
    if (!msti_span_members(graph, &tree, forest)) goto done;
    /* Mehlhorn's tree is optimal for two terminals, and if every vertex is a terminal. */
    bool is_optimal = paths.count < 2 || terminal_count == graph->row_count;
    if (iteration_count == 0 || is_optimal) goto done;
    /* If the terminals are close together, this leaves a small part of the graph to search. */
    msti_truncate_voronoi(&instance, paths.max_length, &diagram);
    if (msti_improve_tree(&tree, diagram.cells, iteration_count))
        keep_lighter_forest(&tree, forest);
done:
    msti_free_steiner_tree(&tree);
    msti_free_voronoi(host, &diagram);
    msti_free_steiner_instance(&instance);
    return !msti_has_error(host->error);
}

uint64_t msti_estimate_steiner_bytes(const msti_csr *graph, uint64_t terminal_count,
                                     uint64_t iteration_count) {
    msti_steiner_size size = {graph->row_count, graph->edge_count, terminal_count,
                              msti_pool_get_size(graph->device->pool)};
    uint64_t instance_bytes = 9 * size.vertex_count + 24 * size.edge_count;
    uint64_t diagram_and_tree_bytes = (16 + 29) * size.vertex_count + 48 * terminal_count;
    uint64_t solve_bytes =
        8 * size.edge_count + msti_estimate_solver_bytes(size.vertex_count, size.edge_count, true);
    uint64_t search_bytes =
        iteration_count ? msti_estimate_improvement_bytes(size, iteration_count) : 0;
    return instance_bytes + diagram_and_tree_bytes + MSTI_MAX(solve_bytes, search_bytes);
}
