#include "mst/streaming/sparsify.h"

#include "mst/boruvka/solve.h"
#include "mst/forest.h"
#include "mst/streaming/sparsify_kernels.h"

/* Converts `forest` to entries. Selecting them by flags keeps the CSR's (u, v) order, which spares
 * the next build a sort. */
static bool store_forest(const msti_forest *forest, uint64_t largest_id,
                         msti_partial_forest *partial_forest) {
    const msti_csr *graph = forest->graph;
    msti_device *device = graph->device;
    msti_pack_forest_args args = {.graph = *graph,
                                  .edge_indices = forest->edge_indices,
                                  .has_row_items = !graph->vertices.is_declared};
    size_t item_count = (size_t)graph->edge_count + (args.has_row_items ? graph->row_count : 0);
    args.in_forest = msti_alloc(device, item_count, sizeof *args.in_forest);
    if (!args.in_forest) return false;
    msti_fill(device, args.in_forest, 0, item_count * sizeof *args.in_forest);
    msti_mark_forest(device, args, forest->edge_count);

    bool ok = false;
    msti_selection selection;
    if (!msti_pack_forest_count(device, args, item_count, &selection)) goto done;
    msti_edge_batch layout = {
        .count = selection.count, .max_id = largest_id, .is_real = graph->encoding.is_real};
    msti_run run;
    if (!msti_add_run(&partial_forest->entries, device, &layout, &run)) goto done;
    args.pairs = run.items.keys;
    args.high_pairs = run.high_pairs;
    args.weights = run.items.values;
    partial_forest->placeholder_count = selection.sums[0];
    if (msti_pack_forest_emit(device, args, &selection)) ok = msti_synchronize(device);
done:
    msti_free(device, args.in_forest);
    return ok;
}

bool msti_sparsify_batch(msti_builder *batch, msti_device *device, msti_vertex_set vertices,
                         msti_build_options options, msti_partial_forest *partial_forest) {
    if (batch->entry_count == 0) return true;
    /* The build clears these fields. */
    uint64_t largest_id = batch->max_id;
    bool weighted = batch->is_weighted;
    options.is_real = batch->is_real;
    msti_csr graph;
    msti_forest forest = {};
    bool ok = msti_build_csr(batch, device, vertices, options, &graph);
    batch->is_weighted = partial_forest->entries.is_weighted = weighted;
    if (ok) ok = msti_compute_forest(&graph, nullptr, &forest);
    if (ok) {
        partial_forest->loop_count += graph.self_loop_count - partial_forest->placeholder_count;
        partial_forest->row_count = graph.row_count;
        partial_forest->batch_count++;
        partial_forest->had_wide_keys |= !graph.encoding.is_32_bit;
        ok = store_forest(&forest, largest_id, partial_forest);
    }
    msti_free_forest(&forest);
    msti_free_csr(&graph);
    return ok;
}
