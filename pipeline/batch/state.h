/* The state of a batch solver (solver.h), which its budgets (budget.h) and its sink (sink.h) share.
 */
#pragma once

#include "graph/build/cardinality_sketch.h"
#include "io/formats/read.h"
#include "mst/streaming/cycle_filter.h"
#include "mst/streaming/sparsify.h"
#include "pipeline/batch/solver_thread.h"
#include "pipeline/device_selection.h"
#include "pipeline/memory_budget.h"
#include "pipeline/name_ranking.h"
#include "pipeline/required_memory.h"

typedef enum {
    /* The entries so far fit the budget. */
    MSTI_IN_CORE,
    /* The slab is open, the budgets are fixed, and the calling thread solves the batches. */
    MSTI_BATCHED,
    /* The input buffer also has its own arenas, so that batches are solved during the read. */
    MSTI_PIPELINED,
    /* In these two the read has failed, but continues so that the error can give the required
     * memory. Entries are counted and dropped. In the first, all edges were requested and do not
     * fit. In the second, the vertices do not fit, and no header gives their number. */
    MSTI_COUNTING_ENTRIES,
    MSTI_COUNTING_VERTICES,
} msti_batch_state;

typedef struct {
    msti_batch_state state;
    msti_runtime *runtime;
    msti_device_selection *selection;
    const msti_file_info *file;
    msti_sink *sink; /* set by msti_connect_sink */
    msti_build_options build_options;
    bool forest_only;

    msti_builder input; /* the buffer that the readers fill */
    msti_budget host_budget;
    msti_budget gpu_budget;
    double read_start_ms;
    uint64_t stream_bytes; /* the reader's own buffer of a binary stream, on the host */

    msti_device *device;      /* solves the batches and builds the graph; null until selected */
    msti_vertex_set vertices; /* a snapshot of the file's, which the readers keep changing */
    msti_partial_forest forest;
    /* If the input has names, the input buffer stores keys, and all other entries these ranks. */
    msti_name_ranking ranking;

    /* MSTI_BATCHED and MSTI_PIPELINED */
    msti_builder batch;
    size_t slab_bytes;
    size_t input_bytes;     /* the budget of the input buffer and the filter */
    uint64_t name_bytes;    /* of the host's budget, set aside for names */
    msti_device input_host; /* clones of the runtime's devices, for the same two */
    msti_device input_gpu;
    msti_cycle_filter filter;
    msti_solver_thread thread;

    /* MSTI_COUNTING_ENTRIES and MSTI_COUNTING_VERTICES */
    msti_graph_size dropped_size;
    msti_cardinality_sketch *sketch; /* only in the second */
} msti_batch_solver;

static inline bool msti_is_batched(const msti_batch_solver *solver) {
    return solver->state == MSTI_BATCHED || solver->state == MSTI_PIPELINED;
}

static inline msti_device *msti_get_input_device(const msti_batch_solver *solver) {
    msti_runtime *runtime = solver->runtime;
    return solver->selection->buffers_on_gpu ? &runtime->gpu_device : &runtime->host;
}

static inline msti_graph_size msti_get_input_size(const msti_batch_solver *solver) {
    return msti_get_graph_size(&solver->input, solver->file->vertices);
}

/* Returns the size of the partial forest plus `input_count` buffered entries. The solver thread
 * must be idle. */
static inline msti_graph_size msti_get_batch_size(const msti_batch_solver *solver,
                                                  size_t input_count) {
    const msti_builder *forest = &solver->forest.entries;
    msti_graph_size size =
        msti_get_graph_size(&solver->input, msti_include_id_zero(solver->vertices));
    size.entry_count = forest->entry_count + input_count;
    size.max_id = MSTI_MAX(size.max_id, forest->max_id);
    size.max_distinct_ids =
        MSTI_MIN(solver->forest.row_count, 2 * forest->entry_count) + 2 * input_count;
    size.has_64_bit_keys |= forest->is_real || solver->forest.had_wide_keys;
    return size;
}

static inline bool msti_exceeds_edge_limit(const msti_batch_solver *solver) {
    return solver->forest_only && solver->input.entry_count > MSTI_MAX_EDGES;
}

static inline bool msti_has_sparse_ids(msti_graph_size size) {
    return msti_select_renumbering(size) == MSTI_RENUMBER_BY_SORT;
}
