/* Finds the input table's row for each edge of a forest, by reading the graph's file again. Of
 * parallel edges with the forest's weight, the first row counts. */
#pragma once

#include "api/graph.h"
#include "io/parse/source_rows.h"
#include "mst/forest.h"

/* `forest` must be sorted; null is rejected. A row is verbatim if it has `output_separator`, which
 * may be 0. The caller frees the zeroed `rows`, also after a failure. */
bool msti_load_kept_rows(const mst_graph *graph, const msti_forest *forest, char output_separator,
                         msti_source_rows *rows);
void msti_free_kept_rows(msti_source_rows *rows);
