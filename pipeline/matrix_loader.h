/* From the caller's distance matrix to the CSR of its forest. */
#pragma once

#include "graph/arrays/matrix_scan.h"
#include "pipeline/runtime.h"

/* Builds `csr` from `matrix`, which is the validated form of `options`, and fills `info`. After a
 * failure there is nothing to free. */
bool msti_load_matrix(msti_runtime *runtime, const mst_distances *options,
                      const msti_dense_matrix *matrix, msti_csr *csr, mst_graph_info *info);
