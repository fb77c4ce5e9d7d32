/* The method is parallel tree contraction (Miller and Reif, 1985). Each round eliminates a constant
 * fraction of the vertices. A path then consists of O(log n) shortcuts, as in a contraction
 * hierarchy, and one pass in the reverse order carries the marks of all paths to the edges. */
#include "query/path_cover.h"

#include <stdlib.h>

#include "query/path_cover_kernels.h"

/* The index of each round's first node, on the host. */
typedef struct {
    uint32_t *first_nodes;
    size_t count;
} round_list;

static bool append_round(msti_error *error, round_list *rounds, uint32_t first_node) {
    uint32_t *first_nodes =
        msti_realloc(error, rounds->first_nodes, rounds->count + 1, sizeof *first_nodes);
    if (!first_nodes) return false;
    first_nodes[rounds->count++] = first_node;
    rounds->first_nodes = first_nodes;
    return true;
}

/* Runs `kernel` on the nodes of each round, from the last round to the first. */
static void visit_rounds_in_reverse(msti_device *device, msti_elimination elimination,
                                    round_list rounds, uint32_t node_count,
                                    void (*kernel)(msti_device *, msti_elimination, size_t)) {
    for (uint32_t end = node_count; rounds.count > 0; end = elimination.first_node) {
        elimination.first_node = rounds.first_nodes[--rounds.count];
        kernel(device, elimination, end - elimination.first_node);
    }
}

/* Fills elimination.nodes, elimination.node_indices and `rounds`. */
static bool eliminate_all_vertices(const msti_forest *forest, msti_elimination elimination,
                                   const char *stage, round_list *rounds) {
    msti_device *device = forest->graph->device;
    uint32_t row_count = forest->graph->row_count;
    elimination.neighbor_sums = msti_alloc(device, row_count, sizeof *elimination.neighbor_sums);
    elimination.rows = msti_alloc(device, row_count, sizeof *elimination.rows);
    elimination.next_rows = msti_alloc(device, row_count, sizeof *elimination.next_rows);
    elimination.is_eliminated = msti_alloc(device, row_count, sizeof *elimination.is_eliminated);
    if (msti_has_error(device->error)) goto done;
    msti_start_elimination(device, elimination, row_count);
    msti_sum_neighbors(device, elimination, forest->edge_count);
    while (elimination.first_node < row_count) {
        size_t remaining_count = row_count - elimination.first_node;
        msti_selection selection;
        /* The contraction takes about half of the time. */
        if (!msti_report_step(device, stage, 0.5 * elimination.first_node / row_count)) goto done;
        if (!append_round(device->error, rounds, elimination.first_node)) goto done;
        msti_choose_vertices(device, elimination, remaining_count);
        if (!msti_eliminate_vertices_count(device, elimination, remaining_count, &selection) ||
            !msti_eliminate_vertices_emit(device, elimination, &selection))
            goto done;
        uint32_t *previous_rows = elimination.rows;
        elimination.rows = elimination.next_rows;
        elimination.next_rows = previous_rows;
        elimination.first_node += (uint32_t)selection.count;
    }
done:
    msti_free(device, elimination.neighbor_sums);
    msti_free(device, elimination.rows);
    msti_free(device, elimination.next_rows);
    msti_free(device, elimination.is_eliminated);
    return !msti_has_error(device->error);
}

bool msti_cover_forest_edges(const msti_forest *forest, const msti_ranked_edge *paths,
                             size_t path_count, const char *stage, uint32_t *min_ranks) {
    const msti_csr *graph = forest->graph;
    msti_device *device = graph->device;
    round_list rounds = {};
    msti_elimination elimination = {
        .sources = graph->sources,
        .targets = graph->targets,
        .edge_indices = forest->edge_indices,
        .paths = paths,
        .min_ranks = min_ranks,
        .node_indices = msti_alloc(device, graph->row_count, sizeof *elimination.node_indices),
        .nodes = msti_alloc(device, graph->row_count, sizeof *elimination.nodes)};
    if (msti_has_error(device->error)) goto done;
    if (!eliminate_all_vertices(forest, elimination, stage, &rounds)) goto done;
    visit_rounds_in_reverse(device, elimination, rounds, graph->row_count, msti_orient_nodes);
    msti_mark_paths(device, elimination, path_count);
    if (!msti_report_step(device, stage, 0.7)) goto done;
    visit_rounds_in_reverse(device, elimination, rounds, graph->row_count, msti_expand_shortcuts);
    msti_collect_marks(device, elimination, forest->edge_count);
done:
    free(rounds.first_nodes);
    msti_free(device, elimination.node_indices);
    msti_free(device, elimination.nodes);
    return !msti_has_error(device->error);
}
