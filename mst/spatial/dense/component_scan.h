/* Finds the lightest edges of the components that the neighbor lists do not certify. */
#pragma once

#include "mst/spatial/dense/candidates_kernels.h"
#include "mst/spatial/dense/operand.h"

/* The state between rounds. It starts zeroed. */
typedef struct {
    msti_operand operand; /* ordered by the components of the round that built it */
    uint32_t *tile_bounds;
    bool is_outdated; /* the bounds pruned too little in the last round */
} msti_component_scan;

/* Completes the candidates of all components except `skipped_component`, which may be
 * MSTI_NO_POINT. */
bool msti_scan_components(msti_executor *executor, const msti_encoding *encoding,
                          const msti_dense_round *dense, uint32_t skipped_component,
                          msti_component_scan *scan);
void msti_free_component_scan(msti_device *device, msti_component_scan *scan);
