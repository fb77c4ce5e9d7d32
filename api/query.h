/* Runs a query on a forest's device, for an output array in either memory space. */
#pragma once

#include "api/forest.h"
#include "io/write/table.h"
#include "pipeline/output_set.h"

typedef struct msti_query {
    /* Writes the items to `output`. Both `forest` and `output` are on forest->graph->device. It is
     * not called after an error, and reports its own in that device. */
    void (*run)(struct msti_query *query, msti_forest *forest, msti_merge_tree *tree, void *output);
    void *state;
    const char *name; /* of the caller's array, for error messages */
    void *array;      /* null if the result is only in `state` */
    size_t item_count;
    size_t item_bytes;
    /* msti_run_query sets this for `run`, which may add more of the caller's arrays to it. */
    msti_output_set *outputs;
} msti_query;

/* Runs `query` for the caller's array at `location`, which may be null. If the GPU fails and that
 * array is on the host, it warns, and runs the query again on a host copy of `forest`. */
bool msti_run_query(mst_forest *forest, msti_query query, const mst_location *location);

static inline msti_cell msti_make_weight_cell(mst_weight weight, bool is_real) {
    return (msti_cell){is_real ? MSTI_CELL_REAL : MSTI_CELL_INT64, weight.bits};
}

/* Fills three `cells` of a table with the endpoints and the weight of `edge`. */
static inline void msti_fill_edge_cells(mst_edge edge, bool is_real, msti_cell *cells) {
    cells[0] = (msti_cell){MSTI_CELL_VERTEX, edge.u};
    cells[1] = (msti_cell){MSTI_CELL_VERTEX, edge.v};
    cells[2] = msti_make_weight_cell(edge.weight, is_real);
}
