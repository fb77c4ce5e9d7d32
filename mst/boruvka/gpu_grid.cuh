/* Work distribution in the solver's cooperative kernel.
 *
 * Warps are independent between grid barriers. The steps are chains of dependent loads, so each
 * lane has several items, and issues the loads for all of them before it uses any. */
#pragma once

#include <cooperative_groups.h>

#include "core/device/gpu.cuh"
#include "mst/boruvka/boruvka.h"

/* One block per multiprocessor, which minimizes the cost of the grid barrier. */
constexpr unsigned BLOCK_THREADS = 1024;
constexpr unsigned BLOCK_WARPS = BLOCK_THREADS / WARP;

struct solver_backend {
    const msti_solver *solver;
};

MSTI_DEVICE uint32_t get_grid_warp_count() {
    return BLOCK_WARPS * gridDim.x;
}

MSTI_DEVICE void sync_grid() {
    cooperative_groups::this_grid().sync();
}

/* The warps of a block have consecutive indices, and share L1 lines if the graph has locality. */
MSTI_DEVICE uint32_t get_grid_warp_index() {
    return blockIdx.x * BLOCK_WARPS + threadIdx.x / WARP;
}

/* A grid-stride loop over [0, count) in chunks of items_per_lane * WARP items. Calls visit(first)
 * for each of this warp's chunks. The `group_warps` warps of a group get consecutive chunks, and
 * equally many. A small step spreads its groups over all multiprocessors. */
template <unsigned items_per_lane, unsigned group_warps = 1, class Visit>
MSTI_DEVICE void for_each_chunk(uint32_t count, Visit visit) {
    constexpr uint32_t CHUNK_SIZE = items_per_lane * WARP;
    constexpr uint32_t GROUP_SIZE = group_warps * CHUNK_SIZE;
    uint32_t group = threadIdx.x / (group_warps * WARP);
    uint32_t stride = get_grid_warp_count() * CHUNK_SIZE;
    uint32_t first = (group * gridDim.x + blockIdx.x) * GROUP_SIZE;
    if (count >= stride) first = blockIdx.x * BLOCK_WARPS * CHUNK_SIZE + group * GROUP_SIZE;
    uint32_t offset = threadIdx.x / WARP % group_warps * CHUNK_SIZE;
    for (; first < count; first += stride)
        visit(first + offset);
}

/* Returns this lane's j-th item of the chunk that starts at `first`. */
MSTI_DEVICE uint32_t get_striped_index(uint32_t first, unsigned j) {
    return first + j * WARP + get_lane_index();
}

/* The same, but a lane past `count` gets the last item, so that loads need no branch. */
MSTI_DEVICE uint32_t get_clamped_index(uint32_t first, unsigned j, uint32_t count) {
    return min(get_striped_index(first, j), count - 1);
}
