/* The work on one item of an msti_leaf_batch. */
#pragma once

#include "mst/spatial/tree/min_edges.h"
#include "mst/spatial/tree/neighbors.h"
#include "mst/spatial/tree/traversal.h"

/* The parameters are those of msti_find_neighbors. */
MSTI_LANE_FUNCTION void msti_run_neighbor_item(const msti_leaf_batch *batch, uint32_t dimension,
                                               uint32_t item, uint32_t list_size,
                                               void *heap_memory) {
    uint32_t work = msti_find_neighbors(&batch->state, dimension, item * batch->leaf_stride,
                                        list_size, heap_memory, batch->max_work);
    if (batch->max_work == UINT32_MAX) return;
    MSTI_FOR_ALL_LANES(lane) {
        if (lane == 0) msti_atomic_add_u64(batch->state.counter, work);
    }
}

#ifndef __CUDACC__
[[gnu::noinline]] static void msti_run_min_edge_item(const msti_tree_state *restrict state,
                                                     uint32_t item) {
    uint32_t leaf = state->queries[item];
    if (state->tree.dimension == 2)
        msti_find_min_edges(state, 2, leaf);
    else if (state->tree.dimension == 3)
        msti_find_min_edges(state, 3, leaf);
    else
        msti_find_min_edges(state, state->tree.dimension, leaf);
}

MSTI_HD void msti_traverse_on_host(const msti_leaf_batch *restrict batch, uint32_t item,
                                   void *heap_memory) {
    uint32_t dimension = batch->state.tree.dimension;
    uint32_t neighbor_count = batch->state.neighbor_count;
    if (!batch->finds_neighbors)
        msti_run_min_edge_item(&batch->state, item);
    else if (neighbor_count == 0 || neighbor_count > MSTI_MAX_SORTED_NEIGHBORS)
        msti_run_neighbor_item(batch, dimension, item, 0, heap_memory);
    else if (dimension == 2)
        msti_run_neighbor_item(batch, 2, item, neighbor_count, nullptr);
    else if (dimension == 3)
        msti_run_neighbor_item(batch, 3, item, neighbor_count, nullptr);
    else
        msti_run_neighbor_item(batch, dimension, item, neighbor_count, nullptr);
}
#endif
