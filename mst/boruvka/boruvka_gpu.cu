/* The GPU back end: all Borůvka rounds in one cooperative kernel. */
#include "mst/boruvka/gpu_components.cuh"
#include "mst/boruvka/gpu_edges.cuh"

#include "mst/boruvka/rounds.h"

static_assert(sizeof cache_tags + sizeof cached_min_edges + sizeof warp_queues +
                  sizeof warp_counts + sizeof warp_offsets <=
              MSTI_MAX_SHARED_BYTES);

static __global__
__launch_bounds__(BLOCK_THREADS,
                  1) void boruvka_kernel(const __grid_constant__ msti_solver solver) {
    solver_backend backend = {&solver};
    clear_min_edge_cache();
    uint32_t forest_edge_count = run_boruvka(&backend);
    if (get_global_thread_index() == 0) solver.counters->forest_edge_count = forest_edge_count;
}

size_t msti_get_boruvka_warp_count(const msti_gpu *gpu) {
    return (size_t)gpu->multiprocessor_count * BLOCK_WARPS;
}

void msti_run_boruvka_on_gpu(const msti_gpu *gpu, const msti_solver *solver) {
    msti_launch_cooperative(gpu, boruvka_kernel, gpu->multiprocessor_count, BLOCK_THREADS, 0,
                            *solver);
}
