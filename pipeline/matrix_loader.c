#include "pipeline/matrix_loader.h"

#include "core/clock.h"
#include "graph/arrays/strided_array.h"
#include "pipeline/array_loader.h"
#include "pipeline/memory_budget.h"

/* The stored entries with their sort's scratch, and the path index. */
enum { BYTES_PER_VERTEX = 320, BYTES_PER_VERTEX_AND_THREAD = 40 };

static bool check_budget(msti_runtime *runtime, uint64_t vertex_count) {
    uint64_t thread_count = msti_pool_get_size(runtime->pool);
    uint64_t bytes = vertex_count * (BYTES_PER_VERTEX + thread_count * BYTES_PER_VERTEX_AND_THREAD);
    return msti_check_budget(runtime, &runtime->host, "solving this matrix", bytes, 0);
}

static bool load_forest(msti_runtime *runtime, const mst_distances *options,
                        const msti_sparsifier *forest, msti_csr *csr, mst_graph_info *info) {
    mst_edge *edges = msti_alloc(&runtime->host, forest->count + 1, sizeof *edges);
    if (!edges) return false;
    for (size_t i = 0; i < forest->count; i++)
        edges[i] = msti_get_stored_entry(forest, i);
    mst_type weight_type = forest->options.is_real ? MST_FLOAT64 : MST_INT64;
    msti_arrays arrays = {.entry_count = forest->count,
                          .vertex_count = options->vertices,
                          .has_declared_vertices = true,
                          .sources = {&edges->u, MST_UINT64, sizeof *edges},
                          .targets = {&edges->v, MST_UINT64, sizeof *edges},
                          .weights = {&edges->weight, weight_type, sizeof *edges}};
    mst_arrays array_options = {.device = options->device, .maximum = options->maximum};
    bool ok = msti_load_arrays(runtime, &array_options, &arrays, csr, info);
    msti_free(&runtime->host, edges);
    return ok;
}

bool msti_load_matrix(msti_runtime *runtime, const mst_distances *options,
                      const msti_dense_matrix *matrix, msti_csr *csr, mst_graph_info *info) {
    double start_ms = msti_get_time_ms();
    msti_sparsifier sparsifier = {.host = &runtime->host,
                                  .options = {.maximum = options->maximum,
                                              .drop_zeros = options->drop_zeros,
                                              .is_real = msti_is_real_type(matrix->values.type)},
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = check_budget(runtime, options->vertices);
    if (ok) ok = msti_scan_matrix(matrix, &sparsifier);
    double scan_ms = msti_get_time_ms() - start_ms;
    if (ok) ok = load_forest(runtime, options, &sparsifier, csr, info);
    msti_close_sparsifier(&sparsifier);
    if (!ok) return false;
    info->format = options->drop_zeros ? "adjacency" : "distance";
    info->entries = msti_count_cells(matrix->shape);
    info->edges = info->zero_edges = 0;
    info->read_ms = scan_ms;
    info->batched = true;
    return true;
}
