/* The kernels of core/device/primitives.h, which includes this. In a selection, one block
 * processes each partition. */
#pragma once

#include "core/device/gpu.cuh"

constexpr unsigned PRIMITIVE_BLOCK_SIZE = 256;
constexpr unsigned PRIMITIVE_BLOCK_WARPS = PRIMITIVE_BLOCK_SIZE / WARP;

template <class Args, void (*process_item)(const Args *, size_t)>
static __global__ void for_each_kernel(Args args, size_t item_count) {
    if (get_global_thread_index() < item_count) process_item(&args, get_global_thread_index());
}

/* Adds the `sums` of all lanes to `totals`. */
template <unsigned sum_count>
MSTI_DEVICE void add_warp_sums(const uint64_t *sums, uint64_t *totals) {
    for (unsigned k = 0; k < sum_count; k++) {
        if (!__any_sync(ALL_LANES, sums[k] != 0)) continue;
        uint64_t sum = warp_sum(sums[k]);
        if (get_lane_index() == 0) msti_atomic_add_u64(&totals[k], sum);
    }
}

/* A grid-stride loop: concurrent items are adjacent, so they share what they load in L2. */
template <class Args, unsigned sum_count, void (*process_item)(const Args *, size_t, uint64_t *)>
static __global__ void reduce_kernel(Args args, msti_partitioning partitioning) {
    uint64_t sums[sum_count] = {};
#pragma unroll 4
    for (size_t i = get_global_thread_index(); i < partitioning.item_count;
         i += get_grid_thread_count())
        process_item(&args, i, sums);
    add_warp_sums<sum_count>(sums, partitioning.sums);
}

/* Returns the size of a grid that is resident at once. Many sums are in local memory, which fewer
 * threads keep in cache. */
template <class Kernel>
static size_t get_reduce_thread_count(const msti_gpu *gpu, Kernel kernel, unsigned sum_count,
                                      size_t item_count) {
    int block_count = 1;
    msti_gpu_set_current(gpu);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&block_count, kernel, PRIMITIVE_BLOCK_SIZE, 0);
    if (sum_count > 16) block_count = MSTI_MIN(block_count, 4);
    return MSTI_MIN(item_count,
                    (size_t)block_count * gpu->multiprocessor_count * PRIMITIVE_BLOCK_SIZE);
}

template <class Args, unsigned sum_count, bool (*predicate)(const Args *, size_t, uint64_t *)>
static __global__ void count_kernel(Args args, msti_partitioning partitioning) {
    uint64_t sums[sum_count] = {};
    uint32_t selected_count = 0;
    size_t end = msti_get_partition_end(&partitioning, blockIdx.x);
#pragma unroll 4
    for (size_t i = blockIdx.x * partitioning.partition_size + threadIdx.x; i < end;
         i += PRIMITIVE_BLOCK_SIZE)
        selected_count += predicate(&args, i, sums);
    selected_count += block_exclusive_scan(selected_count);
    if (threadIdx.x == PRIMITIVE_BLOCK_SIZE - 1)
        partitioning.selected_counts[blockIdx.x] = selected_count;
    add_warp_sums<sum_count>(sums, partitioning.sums);
}

template <class Args, unsigned sum_count, bool (*predicate)(const Args *, size_t, uint64_t *),
          void (*process_item)(const Args *, size_t, bool, size_t)>
static __global__ void emit_kernel(Args args, msti_partitioning partitioning) {
    /* Steps alternate between two rows, so that each needs only one barrier. */
    __shared__ uint32_t warp_counts[2][PRIMITIVE_BLOCK_WARPS];
    uint64_t unused_sums[sum_count] = {};
    size_t offset = partitioning.selected_counts[blockIdx.x];
    size_t end = msti_get_partition_end(&partitioning, blockIdx.x);
    for (size_t base = blockIdx.x * partitioning.partition_size; base < end;
         base += PRIMITIVE_BLOCK_SIZE) {
        size_t i = base + threadIdx.x;
        bool is_selected = i < end && predicate(&args, i, unused_sums);
        uint32_t warp_count = 0;
        size_t output_index = offset + get_compacted_index(is_selected, warp_count);
        uint32_t *counts = warp_counts[base / PRIMITIVE_BLOCK_SIZE % 2];
        if (get_lane_index() == 0) counts[threadIdx.x / WARP] = warp_count;
        __syncthreads();
        uint32_t prefix = 0;
        uint32_t total = 0;
        for (unsigned warp = 0; warp < PRIMITIVE_BLOCK_WARPS; warp++) {
            if (warp == threadIdx.x / WARP) prefix = total;
            total += counts[warp];
        }
        offset += total;
        if (i < end) process_item(&args, i, is_selected, output_index + prefix);
    }
}

/* The variable arguments are the kernel, whose template arguments contain commas. */
#define MSTI_DEFINE_LAUNCHER(name, op, thread_count, last_argument, ...)                           \
    extern "C" void name##_gpu(const msti_gpu *gpu, const void *args,                              \
                               msti_partitioning partitioning) {                                   \
        msti_launch(gpu, __VA_ARGS__, msti_divide_up(thread_count, PRIMITIVE_BLOCK_SIZE),          \
                    PRIMITIVE_BLOCK_SIZE, *(const op##_args *)args, last_argument);                \
    }
#define MSTI_DEFINE_BLOCK_LAUNCHER(name, op, ...)                                                  \
    MSTI_DEFINE_LAUNCHER(name, op, (PRIMITIVE_BLOCK_SIZE * partitioning.partition_count),          \
                         partitioning, __VA_ARGS__)

#define MSTI_DEFINE_FOR_EACH(op)                                                                   \
    MSTI_DEFINE_LAUNCHER(op, op, partitioning.item_count, partitioning.item_count,                 \
                         for_each_kernel<op##_args, op##_item>)

#define MSTI_DEFINE_REDUCE(op, sum_count)                                                          \
    MSTI_DEFINE_LAUNCHER(                                                                          \
        op, op,                                                                                    \
        (get_reduce_thread_count(gpu, reduce_kernel<op##_args, sum_count, op##_item>, sum_count,   \
                                 partitioning.item_count)),                                        \
        partitioning, reduce_kernel<op##_args, sum_count, op##_item>)

#define MSTI_DEFINE_FOR_EACH_SPECIALIZED(op, condition) MSTI_DEFINE_FOR_EACH(op)
#define MSTI_DEFINE_REDUCE_SPECIALIZED(op, sum_count, condition) MSTI_DEFINE_REDUCE(op, sum_count)

#define MSTI_DEFINE_SELECT(op, sum_count)                                                          \
    MSTI_DEFINE_BLOCK_LAUNCHER(op##_count, op, count_kernel<op##_args, sum_count, op##_predicate>) \
    MSTI_DEFINE_BLOCK_LAUNCHER(op##_emit, op,                                                      \
                               emit_kernel<op##_args, sum_count, op##_predicate, op##_item>)
