/* Maps vertex ids to the rows of a CSR. */
#pragma once

#include "graph/build/runs.h"
#include "graph/csr.h"

/* Sets the row count of `graph`. Unless every declared vertex gets a row, it also sets graph->ids,
 * and replaces the ids in the builder's runs by row indices, which preserves their order. The runs
 * must be on the graph's device. */
MSTI_EXTERN bool msti_assign_rows(const msti_builder *builder, msti_csr *graph);
