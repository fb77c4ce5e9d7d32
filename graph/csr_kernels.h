/* The kernel that decodes edges of a CSR into vertex ids and weights. */
#pragma once

#include "core/bits.h"
#include "core/device/primitives.h"
#include "graph/csr.h"

typedef struct {
    msti_csr graph;
    const uint32_t *edge_indices; /* null for consecutive indices from 0 */
    mst_edge *edges;
} msti_decode_edges_args;

MSTI_HD void msti_decode_edges_item(const msti_decode_edges_args *args, size_t i) {
    args->edges[i] = msti_decode_edge(&args->graph, args->edge_indices ? args->edge_indices[i] : i);
}
MSTI_DEFINE_FOR_EACH(msti_decode_edges)
