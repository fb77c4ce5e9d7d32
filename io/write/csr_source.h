/* Writes a CSR graph or its forest, without changing its vertex set. */
#pragma once

#include "graph/csr.h"
#include "io/write/writer.h"

typedef struct {
    const msti_csr *graph;
    bool is_weighted;
    bool is_forest;
    const uint32_t *edge_indices; /* of a forest, on the graph's device; null for all edges */
    size_t edge_count;
    msti_attributes attributes;
} msti_csr_edges;

/* Fails with MST_HINT_RENUMBER if names would be lost or gaps in the ids would become isolated
 * vertices, and with MST_HINT_DROP_ISOLATED if a graph's isolated vertices would be lost. The
 * latter does not apply to a forest, whose vertices are those of its graph. */
bool msti_write_csr_edges(msti_device *host, const msti_writer *writer, const msti_csr_edges *input,
                          const mst_write_options *options, msti_destination destination);
