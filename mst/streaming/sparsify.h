/* Sparsification replaces a set of entries by its minimum spanning forest. The forest of a union is
 * the forest of the parts' forests, since an edge that is last on a cycle of one part is last on
 * that cycle in the union. */
#pragma once

#include "graph/build/builder.h"

/* The forest of all entries sparsified so far. Zero-initialize it. */
typedef struct {
    /* One run with the input's own ids, with the edges sorted by (u, v). If the vertices are not
     * declared, a placeholder self-loop represents each isolated vertex. */
    msti_builder entries;
    uint64_t placeholder_count;
    uint64_t loop_count;  /* self-loops of the input, without the placeholders */
    uint64_t row_count;   /* of the last CSR that was solved */
    uint64_t batch_count; /* how many were solved */
    bool had_wide_keys;   /* some batch needed 64-bit keys */
} msti_partial_forest;

/* Solves `batch` on `device`, empties it, and stores its forest in `partial_forest`, on `device`.
 * The caller must first move all of `partial_forest->entries` into `batch`. If `vertices` are
 * declared, their range need only contain the ids. */
bool msti_sparsify_batch(msti_builder *batch, msti_device *device, msti_vertex_set vertices,
                         msti_build_options options, msti_partial_forest *partial_forest);
