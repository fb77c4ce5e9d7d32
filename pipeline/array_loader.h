/* From the caller's arrays to a CSR. */
#pragma once

#include "graph/arrays/import.h"
#include "pipeline/runtime.h"

/* If `arrays` are declared to be on the GPU, checks that they are on `device`, and waits for the
 * caller's `stream`. */
bool msti_wait_for_arrays(const msti_device *device, const msti_arrays *arrays, void *stream);

/* Builds `csr` from `arrays`, which are the validated form of `options`, and fills `info`. After a
 * failure there is nothing to free. */
bool msti_load_arrays(msti_runtime *runtime, const mst_arrays *options, const msti_arrays *arrays,
                      msti_csr *csr, mst_graph_info *info);
