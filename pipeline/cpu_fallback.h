/* A GPU that the caller did not request must not fail the call. */
#pragma once

#include "mst/forest.h"
#include "pipeline/runtime.h"

/* Returns true if the work is to continue on the host: `requested` is MST_AUTO and `cause` is a GPU
 * error. It then emits `cause` as a warning, and clears it. */
bool msti_fall_back_to_host(msti_runtime *runtime, mst_device requested, msti_error *cause);

/* Like msti_compute_forest, but a fallback moves `graph` to the host and solves it there. */
bool msti_solve_with_fallback(msti_runtime *runtime, mst_device requested, msti_csr *graph,
                              msti_forest *forest);
