/* Replacement edges, as a table or in the caller's array. */
#include "query/replacements.h"

#include "api/query.h"
#include "api/table.h"
#include "core/clock.h"
#include "pipeline/memory_budget.h"

typedef struct {
    mst_replacement_options options;
    msti_runtime *runtime;
    uint64_t bridge_count;
} replacement_state;

static bool validate_replacements(const mst_forest *forest, const mst_replacement_options *given,
                                  mst_replacement_options *options) {
    msti_error *error = &forest->graph->context->runtime.error;
    if (!msti_load_options(error, options, given)) return false;
    if (mst_forest_describe_steiner(forest))
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "replacement edges need a spanning forest, not a Steiner tree");
    return msti_check_all_edges_stored(forest->graph);
}

/* The host overcommits, so without this check the system would kill the process. */
static bool check_host_memory(msti_runtime *runtime, const msti_forest *forest,
                              uint64_t output_bytes) {
    const msti_csr *graph = forest->graph;
    uint64_t allocated_bytes =
        (uint64_t)graph->edge_count * (8 + msti_get_key_width(graph->encoding)) +
        (uint64_t)graph->row_count * (graph->ids ? 16 : 8);
    uint64_t bytes = allocated_bytes + msti_estimate_replacement_bytes(forest) + output_bytes;
    return msti_check_budget(runtime, &runtime->host, "finding replacement edges", bytes,
                             allocated_bytes);
}

static void find_replacements(msti_query *query, msti_forest *forest, msti_merge_tree *tree,
                              void *rows) {
    replacement_state *state = query->state;
    if (!msti_is_gpu(forest->graph->device) &&
        !check_host_memory(state->runtime, forest, query->item_count * query->item_bytes))
        return;
    msti_find_replacements(forest, &state->options, rows, &state->bridge_count);
}

static bool fill_replacements(mst_forest *forest, replacement_state *state, mst_replacement *rows,
                              const mst_location *location) {
    size_t row_count = msti_count_replacement_rows(&state->options, forest->info.edges);
    msti_query query = {find_replacements, state,       .name = "replacements", rows,
                        row_count,         sizeof *rows};
    state->runtime = &forest->graph->context->runtime;
    return msti_run_query(forest, query, location);
}

mst_status mst_forest_fill_replacements(mst_forest *forest, const mst_replacement_options *options,
                                        mst_replacement *replacements, uint64_t *bridge_count,
                                        const mst_location *location) {
    replacement_state state = {};
    if (validate_replacements(forest, options, &state.options) &&
        fill_replacements(forest, &state, replacements, location) && bridge_count)
        *bridge_count = state.bridge_count;
    return msti_finish_call(forest->graph->context, forest->graph->path);
}

/* The difference of two int64_t values may not fit in one. */
static msti_cell make_increase_cell(const mst_replacement *row, bool is_real) {
    if (is_real) return (msti_cell){MSTI_CELL_REAL, msti_double_to_bits(row->increase)};
    uint64_t difference = row->replacement.weight.bits - row->edge.weight.bits;
    return row->increase < 0 ? (msti_cell){MSTI_CELL_NEGATED_UINT64, 0 - difference}
                             : (msti_cell){MSTI_CELL_UINT64, difference};
}

static void fill_replacement_row(const void *state, size_t row_index, msti_cell *cells) {
    const mst_table *table = state;
    const mst_replacement *row = &table->info.replacements[row_index];
    bool is_real = table->graph->info.real;
    msti_fill_edge_cells(row->edge, is_real, cells);
    msti_fill_edge_cells(row->replacement, is_real, cells + 3);
    cells[6] = make_increase_cell(row, is_real);
    for (size_t i = 3; row->is_bridge && i < 7; i++)
        cells[i].kind = MSTI_CELL_MISSING;
}

mst_status mst_forest_replacements(mst_forest *forest, const mst_replacement_options *options,
                                   mst_table **table) {
    const mst_graph *graph = forest->graph;
    double start_ms = msti_get_time_ms();
    replacement_state state = {};
    *table = nullptr;
    if (!validate_replacements(forest, options, &state.options)) goto done;
    msti_table layout = {
        {"u", "v", "weight", "replacement_u", "replacement_v", "replacement_weight", "increase"},
        true,
        msti_count_replacement_rows(&state.options, forest->info.edges),
        fill_replacement_row,
        nullptr};
    *table = msti_create_table(graph, layout, sizeof(mst_replacement));
    if (!*table || !fill_replacements(forest, &state, (*table)->row_data, nullptr)) goto done;

    if (state.options.has_top)
        (*table)->info.rows = (*table)->layout.row_count =
            MSTI_MIN(layout.row_count, forest->info.edges - state.bridge_count);
    (*table)->info.replacements = (*table)->row_data;
    (*table)->info.bridge_count = state.bridge_count;
done:
    return msti_finish_table(graph, start_ms, table);
}
