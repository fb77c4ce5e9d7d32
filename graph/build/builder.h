/* Builds a CSR from buffered entries. The runs are radix-sorted and then merged, and the lightest
 * entry of each pair of endpoints becomes an edge. */
#pragma once

#include "graph/build/runs.h"
#include "graph/csr.h"

typedef struct {
    bool maximum;
    bool drop_zeros;
    bool is_real; /* integer weights are converted to doubles */
} msti_build_options;

/* Builds `graph` on `device`, which must be the GPU if any batch was on the GPU, and clears
 * `builder`. The caller frees `graph`, even on failure. */
MSTI_EXTERN bool msti_build_csr(msti_builder *builder, msti_device *device,
                                msti_vertex_set vertices, msti_build_options options,
                                msti_csr *graph);
