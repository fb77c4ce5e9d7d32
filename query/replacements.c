/* An edge outside the forest can replace exactly the edges on the forest path between its
 * endpoints. The first such edge is always in the spanning forest of the non-forest edges, so a
 * second solve leaves fewer than n *candidates*, whose paths are then marked on the forest. */
#include "query/replacements.h"

#include "mst/boruvka/solve.h"
#include "query/forest_flags.h"
#include "query/replacements_kernels.h"
#include "sort/sort.h"

static const char stage[] = "replacement edges";

/* Allocates and fills the arrays of split->remainder, and split->forest_edge_indices. */
static bool split_graph(const msti_forest *forest, msti_edge_split *split) {
    const msti_csr *graph = forest->graph;
    msti_device *device = graph->device;
    msti_csr *remainder = &split->remainder;
    uint8_t *flags = msti_flag_forest_edges(forest);
    msti_selection selection;
    *split = (msti_edge_split){*graph, flags, .remainder = *graph};
    remainder->edge_count -= forest->edge_count;
    remainder->offsets = msti_alloc(device, graph->row_count + 1, sizeof(uint32_t));
    remainder->sources = msti_alloc(device, remainder->edge_count, sizeof(uint32_t));
    remainder->targets = msti_alloc(device, remainder->edge_count, sizeof(uint32_t));
    remainder->keys =
        msti_alloc(device, remainder->edge_count, msti_get_key_width(graph->encoding));
    split->forest_edge_indices = msti_alloc(device, forest->edge_count, sizeof(uint32_t));
    split->remainder_counts = msti_alloc(device, graph->edge_count + 1, sizeof(uint32_t));
    if (msti_has_error(device->error)) goto done;
    msti_fill(device, split->remainder_counts, 0, sizeof(uint32_t));
    if (msti_split_edges_count(device, *split, graph->edge_count, &selection) &&
        msti_split_edges_emit(device, *split, &selection))
        msti_split_offsets(device, *split, graph->row_count + 1);
done:
    msti_free(device, flags);
    msti_free(device, split->remainder_counts);
    return !msti_has_error(device->error);
}

typedef struct {
    mst_edge *edges;         /* in the edge order */
    msti_ranked_edge *paths; /* in the order of the CSR */
    size_t count;
} candidate_list;

/* Allocates and fills the arrays of `candidates`, for the forest of `remainder`. */
static bool find_candidates(const msti_csr *remainder, candidate_list *candidates) {
    msti_device *device = remainder->device;
    msti_forest forest;
    msti_items ranked = {};
    if (!msti_compute_forest(remainder, nullptr, &forest) || !msti_sort_forest(&forest) ||
        !msti_list_ranked_edges(&forest, &ranked))
        goto done;
    candidates->count = forest.edge_count;
    candidates->edges = msti_alloc(device, forest.edge_count, sizeof *candidates->edges);
    candidates->paths = msti_alloc(device, forest.edge_count, sizeof *candidates->paths);
    if (msti_has_error(device->error)) goto done;
    msti_decode_candidates(device,
                           (msti_decode_candidates_args){*remainder, ranked.keys, ranked.values,
                                                         candidates->paths, candidates->edges},
                           forest.edge_count);
done:
    msti_free_items(device, &ranked);
    msti_free_forest(&forest);
    return !msti_has_error(device->error);
}

/* Fills the `row_count` rows of `table` with the costliest of its edges. */
static void store_top_rows(msti_replacement_table table, size_t row_count, uint64_t *bridge_count) {
    msti_device *device = table.graph.device;
    msti_selection selection;
    if (!msti_list_costs_count(device, table, table.edge_count, &selection)) return;
    *bridge_count = table.edge_count - selection.count;
    if (row_count == 0) return;
    size_t top_count = MSTI_MIN(row_count, selection.count);
    msti_fill(device, table.rows + top_count, 0, (row_count - top_count) * sizeof *table.rows);
    if (top_count == 0) return;

    table.replaceable_edges = msti_alloc(device, selection.count, sizeof(uint32_t));
    table.costs = msti_alloc(device, selection.count, sizeof *table.costs);
    table.top_indices = msti_alloc(device, top_count, sizeof *table.top_indices);
    if (msti_has_error(device->error) || !msti_list_costs_emit(device, table, &selection))
        goto done;
    if (!msti_select_top_indices(device, (msti_index_order){table.costs, sizeof *table.costs, 0},
                                 nullptr, selection.count, top_count, table.top_indices))
        goto done;
    msti_gather_top_edges(device, table, top_count);
    table.edge_indices = table.top_indices;
    table.edge_count = top_count;
    msti_store_replacements(device, table, top_count, &(uint64_t){});
done:
    msti_free(device, table.replaceable_edges);
    msti_free(device, table.costs);
    msti_free(device, table.top_indices);
}

uint64_t msti_estimate_replacement_bytes(const msti_forest *forest) {
    const msti_csr *graph = forest->graph;
    uint64_t row_count = graph->row_count;
    uint64_t remainder_count = graph->edge_count - forest->edge_count;
    uint64_t candidate_bytes =
        MSTI_MIN(remainder_count, row_count) * (sizeof(mst_edge) + sizeof(msti_ranked_edge));
    uint64_t remainder_bytes =
        4 * row_count + remainder_count * (8 + msti_get_key_width(graph->encoding));
    uint64_t solve_bytes =
        msti_estimate_solver_bytes(row_count, remainder_count, !graph->encoding.is_32_bit);
    /* Each phase also has an index for each forest edge, and the second a rank for each edge. */
    return 4 * row_count + MSTI_MAX(remainder_bytes + solve_bytes,
                                    candidate_bytes + 4 * (uint64_t)graph->edge_count +
                                        MSTI_COVER_BYTES_PER_ROW * row_count);
}

bool msti_find_replacements(msti_forest *forest, const mst_replacement_options *options,
                            mst_replacement *rows, uint64_t *bridge_count) {
    const msti_csr *graph = forest->graph;
    msti_device *device = graph->device;
    *bridge_count = 0;
    if (forest->edge_count == 0) return true;
    msti_edge_split split;
    candidate_list candidates = {};
    uint32_t *candidate_ranks = nullptr;
    if (split_graph(forest, &split)) find_candidates(&split.remainder, &candidates);
    split.remainder.ids = nullptr; /* they belong to `graph` */
    msti_free_csr(&split.remainder);
    if (msti_has_error(device->error)) goto done;

    msti_forest csr_ordered_forest = {graph, split.forest_edge_indices, forest->edge_count, false};
    candidate_ranks = msti_alloc(device, graph->edge_count, sizeof *candidate_ranks);
    if (!candidate_ranks || !msti_cover_forest_edges(&csr_ordered_forest, candidates.paths,
                                                     candidates.count, stage, candidate_ranks))
        goto done;
    if (!msti_report_step(device, stage, 0.8) || !msti_sort_forest(forest)) goto done;
    msti_replacement_table table = {
        *graph,      candidates.edges, candidate_ranks, forest->edge_indices, forest->edge_count,
        .rows = rows};
    if (options->has_top)
        store_top_rows(table, msti_count_replacement_rows(options, forest->edge_count),
                       bridge_count);
    else
        msti_store_replacements(device, table, forest->edge_count, bridge_count);
done:
    msti_free(device, split.forest_edge_indices);
    msti_free(device, candidates.edges);
    msti_free(device, candidates.paths);
    msti_free(device, candidate_ranks);
    return msti_synchronize(device);
}
