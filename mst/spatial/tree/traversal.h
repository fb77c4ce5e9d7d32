/* Runs the two traversals (neighbors.h, min_edges.h) on a batch of leaves, on either device. */
#pragma once

#include "mst/spatial/tree/state.h"

typedef struct {
    msti_tree_state state;
    /* The items are [begin, end). Item i is the leaf state.queries[i] or, with `finds_neighbors`,
     * the leaf i * leaf_stride. */
    uint32_t begin;
    uint32_t end;
    bool finds_neighbors;
    uint32_t leaf_stride;
    uint32_t max_work; /* per leaf (neighbors.h); unless UINT32_MAX, state.counter sums the work */
    /* Heaps for each worker of the host or, above MSTI_MAX_LISTED_NEIGHBORS, for each item on
     * the GPU. */
    char *heap_memory;
} msti_leaf_batch;

MSTI_EXTERN void msti_traverse_on_gpu(const msti_gpu *gpu, const msti_leaf_batch *batch);

/* These process one item on the host. traversal_item.h is compiled once for each vector size. */
typedef void msti_host_traversal(const msti_leaf_batch *batch, uint32_t item, void *heap_memory);
MSTI_EXTERN msti_host_traversal msti_traverse_generic;
MSTI_EXTERN msti_host_traversal msti_traverse_avx2;
MSTI_EXTERN msti_host_traversal msti_traverse_avx512;
