#include "pipeline/cpu_fallback.h"

#include "mst/boruvka/solve.h"

bool msti_fall_back_to_host(msti_runtime *runtime, mst_device requested, msti_error *cause) {
    if (requested != MST_AUTO || cause->status != MST_GPU_ERROR) return false;
    msti_emit_warning(runtime, "using the CPU", cause->message, cause->hints);
    msti_clear_error(cause);
    return true;
}

bool msti_solve_with_fallback(msti_runtime *runtime, mst_device requested, msti_csr *graph,
                              msti_forest *forest) {
    if (msti_compute_forest(graph, nullptr, forest)) return true;
    if (!msti_fall_back_to_host(runtime, requested, &runtime->error)) return false;
    msti_free_forest(forest);
    if (!msti_move_csr(graph, &runtime->host)) return false;
    return msti_compute_forest(graph, nullptr, forest);
}
