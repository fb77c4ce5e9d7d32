#include "sort/network/network_gpu.h"

#include "core/device/gpu.cuh"

constexpr unsigned TILE_SIZE = MSTI_NETWORK_TILE_SIZE;
constexpr unsigned BLOCK_THREADS = TILE_SIZE / MSTI_FUSED_ITEMS;

/* Runs one pass in global memory, with a thread for each subnetwork. */
template <unsigned key_width, unsigned value_width, msti_network_type type>
static __global__
__launch_bounds__(BLOCK_THREADS) void global_pass_kernel(msti_network_job job,
                                                         size_t subnetwork_count) {
    job.first_pass.type = type;
    if (get_global_thread_index() < subnetwork_count)
        msti_run_subnetwork(key_width, value_width, {job.items, job.order, false}, job.first_pass,
                            get_global_thread_index());
}

template <unsigned key_width, unsigned value_width>
struct tile_storage {
    msti_word<key_width> keys[TILE_SIZE];
    msti_word<value_width> values[value_width ? TILE_SIZE : 1];
};

template <unsigned key_width, unsigned value_width>
MSTI_DEVICE void copy_tile(msti_network_array output, msti_network_array input) {
    msti_wire wires[MSTI_FUSED_ITEMS];
#pragma unroll
    for (unsigned j = 0; j < MSTI_FUSED_ITEMS; j++)
        wires[j] = msti_load_wire(key_width, value_width, input, j * BLOCK_THREADS + threadIdx.x);
#pragma unroll
    for (unsigned j = 0; j < MSTI_FUSED_ITEMS; j++)
        msti_store_wire(key_width, value_width, output, j * BLOCK_THREADS + threadIdx.x, wires[j]);
}

/* Each block runs all the passes of `job` on one tile in shared memory. */
template <unsigned key_width, unsigned value_width, msti_network_type type>
static __global__ __launch_bounds__(BLOCK_THREADS) void tile_passes_kernel(msti_network_job job) {
    auto &storage = get_shared_memory<tile_storage<key_width, value_width>>();
    static_assert(sizeof storage <= MSTI_MAX_SHARED_BYTES); /* the kernel has no static arrays */
    msti_network_array global_tile = {
        msti_slice_clamped(job.items, (size_t)blockIdx.x * TILE_SIZE, TILE_SIZE), job.order, false};
    msti_network_array shared_tile = {{storage.keys, storage.values, TILE_SIZE}, {}, true};
    copy_tile<key_width, value_width>(shared_tile, global_tile);
    __syncthreads();
    msti_network_pass pass = {type, job.first_pass.stage, job.first_pass.stride_bits};
    for (unsigned i = 0; i < job.pass_count; i++, pass = msti_get_next_pass(pass)) {
        auto run_pass = [&](msti_network_pass current) {
            for (unsigned j = 0; j < MSTI_FUSED_ITEMS >> msti_get_subnetwork_bits(type); j++)
                msti_run_subnetwork(key_width, value_width, shared_tile, current,
                                    j * BLOCK_THREADS + threadIdx.x);
        };
        /* With a constant stride, most address arithmetic of a subnetwork is constant too. */
#pragma unroll
        for (unsigned bits = 0; bits < MSTI_NETWORK_TILE_BITS; bits += MSTI_FUSED_STEPS)
            if (type == MSTI_BITONIC && bits == pass.stride_bits)
                run_pass({type, pass.stage, bits});
        if (type != MSTI_BITONIC) run_pass(pass);
        __syncthreads();
    }
    copy_tile<key_width, value_width>(global_tile, shared_tile);
}

template <unsigned key_width, unsigned value_width, msti_network_type type>
static void launch_network(const msti_gpu *gpu, msti_network_job job) {
    size_t subnetwork_count = msti_count_subnetworks(job.first_pass, job.items.count);
    if (job.is_tile_local)
        msti_launch_with_shared_memory(gpu, tile_passes_kernel<key_width, value_width, type>,
                                       msti_divide_up(job.items.count, TILE_SIZE), BLOCK_THREADS,
                                       sizeof(tile_storage<key_width, value_width>), job);
    else
        msti_launch(gpu, global_pass_kernel<key_width, value_width, type>,
                    msti_divide_up(subnetwork_count, BLOCK_THREADS), BLOCK_THREADS, job,
                    subnetwork_count);
}

void msti_run_network_on_gpu(const msti_gpu *gpu, msti_network_job job) {
#define LAUNCH_NETWORK(...) launch_network<__VA_ARGS__>(gpu, job)
    if (job.first_pass.type == MSTI_BITONIC)
        MSTI_DISPATCH_WIDTHS(job.items, LAUNCH_NETWORK, MSTI_BITONIC);
    else
        MSTI_DISPATCH_WIDTHS(job.items, LAUNCH_NETWORK, MSTI_ODD_EVEN);
}
