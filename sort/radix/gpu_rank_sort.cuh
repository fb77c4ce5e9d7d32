/* Rank sort for very small inputs: each item gets a warp, which counts the items that precede it.
 * That takes the same few microseconds for any keys. */
#pragma once

#include "core/bits.h"
#include "sort/radix/gpu_state.cuh"

constexpr unsigned RANK_SORT_WARPS = 32;
constexpr unsigned RANK_SORT_THREADS = RANK_SORT_WARPS * WARP;
constexpr unsigned MAX_RANK_SORT_SIZE = 4096;

struct rank_sort_params : tile_io {
    msti_key_order order;
};

template <unsigned key_width>
static __global__ __launch_bounds__(RANK_SORT_THREADS,
                                    1) void rank_sort_kernel(const rank_sort_params params) {
    using Key = msti_word<key_width>;
    __shared__ Key keys[MAX_RANK_SORT_SIZE];
    static_assert(sizeof keys <= MSTI_MAX_SHARED_BYTES);
    unsigned count = params.input.count;
    unsigned index = min((unsigned)get_global_thread_index() / WARP, count - 1);
    uint64_t value = msti_load_item_value(params.input.values, params.input.value_width, index);
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x)
        keys[i] = msti_load_sort_key(params.order, params.input.keys, key_width, i);
    __syncthreads();
    Key key = keys[index];
    unsigned rank = 0;
    for (unsigned i = get_lane_index(); i < count; i += WARP)
        rank += keys[i] < key || (keys[i] == key && i < index);
    rank = warp_sum(rank);
    sync_grid(); /* the sort may be in place */
    if (get_global_thread_index() != index * WARP) return;
    msti_set_word(params.output.keys, key_width, rank,
                  msti_decode_sort_key(params.order, key_width, key));
    msti_set_word(params.output.values, params.output.value_width, rank, value);
}

/* Returns false, and launches nothing, if the input is too large. */
static bool try_rank_sort(const msti_gpu *gpu, rank_sort_params params) {
    size_t block_count = msti_divide_up(params.input.count, RANK_SORT_WARPS);
    if (block_count > gpu->multiprocessor_count || params.input.count > MAX_RANK_SORT_SIZE)
        return false;
    auto kernel = params.input.key_width == 4 ? rank_sort_kernel<4> : rank_sort_kernel<8>;
    msti_launch_cooperative(gpu, kernel, block_count, RANK_SORT_THREADS, 0, params);
    return true;
}
