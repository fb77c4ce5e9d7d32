/* Kernels that convert the forest of a CSR back to entries. Their items are the CSR's edges,
 * followed by its rows if `has_row_items` is set. */
#pragma once

#include "core/atomics.h"
#include "core/bits.h"
#include "core/device/primitives.h"
#include "graph/build/pack.h"
#include "graph/csr.h"

typedef struct {
    msti_csr graph;
    const uint32_t *edge_indices; /* of the forest's edges in `graph` */
    uint32_t *in_forest;          /* a flag for each item */
    bool has_row_items;
    /* The output: the arrays of an msti_run. */
    uint64_t *pairs;
    uint64_t *high_pairs;
    msti_weight_bits *weights;
} msti_mark_forest_args;

/* Flags forest edge `i` and the rows of its endpoints. */
MSTI_HD void msti_mark_forest_item(const msti_mark_forest_args *args, size_t i) {
    uint32_t edge_index = args->edge_indices[i];
    args->in_forest[edge_index] = 1;
    if (!args->has_row_items) return;
    uint32_t *row_flags = args->in_forest + args->graph.edge_count;
    msti_atomic_store_u32(&row_flags[args->graph.sources[edge_index]], 1);
    msti_atomic_store_u32(&row_flags[args->graph.targets[edge_index]], 1);
}
MSTI_DEFINE_FOR_EACH(msti_mark_forest)

typedef msti_mark_forest_args msti_pack_forest_args;

/* Selects the flagged edges and the unflagged (isolated) rows. sums[0] counts those rows. */
MSTI_HD bool msti_pack_forest_predicate(const msti_pack_forest_args *args, size_t i,
                                        uint64_t *sums) {
    bool is_row = i >= args->graph.edge_count;
    bool selected = (args->in_forest[i] != 0) != is_row;
    sums[0] += selected & is_row;
    return selected;
}

/* Returns the id of `row` as entries store it: MSTI_SECOND_SIDE_FLAG is not replaced by its offset.
 */
MSTI_HD uint64_t msti_get_entry_id(const msti_csr *graph, size_t row) {
    return graph->ids ? graph->ids[row] : graph->vertices.first_id + row;
}

/* Writes an edge as an entry, and a row as a self-loop. */
MSTI_HD void msti_pack_forest_item(const msti_pack_forest_args *args, size_t i, bool selected,
                                   size_t output_index) {
    if (!selected) return;
    const msti_csr *graph = &args->graph;
    mst_edge entry = {0, 0, {}};
    if (i < graph->edge_count) {
        entry.u = msti_get_entry_id(graph, graph->sources[i]);
        entry.v = msti_get_entry_id(graph, graph->targets[i]);
        entry.weight.bits = msti_decode_key(
            msti_get_word(graph->keys, msti_get_key_width(graph->encoding), i), graph->encoding);
    } else {
        entry.u = entry.v = msti_get_entry_id(graph, i - graph->edge_count);
    }
    msti_pack_entry(entry, output_index, args->pairs, args->high_pairs, args->weights);
}
MSTI_DEFINE_SELECT(msti_pack_forest, 1)
