/* Kernel launches, thread indices, and warp and block primitives. */
#pragma once

#include <cuda_runtime.h>

#include "core/device/gpu.h"

#define MSTI_DEVICE static __device__ __forceinline__

constexpr unsigned WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;

/* A block's shared memory on Turing, the oldest supported GPU. The compiler rejects more than 48
 * KiB of static shared memory; a kernel with dynamic shared memory asserts this limit on the sum.
 */
constexpr size_t MSTI_MAX_SHARED_BYTES = 64 << 10;

/* Returns whether `status` is a success, and otherwise records it in `gpu->error`. */
bool msti_check_cuda(const msti_gpu *gpu, cudaError_t status);

/* Lets `kernel` use `shared_bytes` of dynamic shared memory; above 48 KiB that needs an opt-in. */
template <class Kernel>
static bool msti_enable_shared_memory(const msti_gpu *gpu, Kernel kernel, size_t shared_bytes) {
    msti_gpu_set_current(gpu);
    if (shared_bytes <= 48 << 10) return true;
    return msti_check_cuda(gpu,
                           cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                (int)shared_bytes));
}

template <class... Parameters, class... Arguments>
static void msti_launch_with_shared_memory(const msti_gpu *gpu, void (*kernel)(Parameters...),
                                           size_t block_count, unsigned block_size,
                                           size_t shared_bytes, Arguments... arguments) {
    if (block_count == 0) return; /* an empty grid is a launch error */
    if (!msti_enable_shared_memory(gpu, kernel, shared_bytes)) return;
    kernel<<<(unsigned)block_count, block_size, shared_bytes, gpu->stream>>>(arguments...);
    msti_check_cuda(gpu, cudaGetLastError());
}

template <class... Parameters, class... Arguments>
static void msti_launch(const msti_gpu *gpu, void (*kernel)(Parameters...), size_t block_count,
                        unsigned block_size, Arguments... arguments) {
    msti_launch_with_shared_memory(gpu, kernel, block_count, block_size, 0, arguments...);
}

/* Launches a kernel that may use a grid-wide barrier. All its blocks must be resident at once. */
template <class Argument>
static void msti_launch_cooperative(const msti_gpu *gpu, void (*kernel)(Argument),
                                    size_t block_count, unsigned block_size, size_t shared_bytes,
                                    Argument argument) {
    void *arguments[] = {&argument};
    msti_gpu_set_current(gpu);
    msti_check_cuda(gpu, cudaLaunchCooperativeKernel(kernel, (unsigned)block_count, block_size,
                                                     arguments, shared_bytes, gpu->stream));
}

/* Returns the block's dynamic shared memory as a `Storage`. */
template <class Storage>
MSTI_DEVICE Storage &get_shared_memory() {
    static_assert(sizeof(Storage) <= MSTI_MAX_SHARED_BYTES);
    extern __shared__ uint4 dynamic_shared_memory[];
    return *(Storage *)dynamic_shared_memory;
}

/* An optimization barrier: returns `word`, but hides its origin. Without it the compiler keeps the
 * subexpressions of each of a thread's items live, and spills registers. */
template <class Word>
MSTI_DEVICE Word make_opaque(Word word) {
    if constexpr (sizeof word == 8)
        asm volatile("" : "+l"(word));
    else
        asm volatile("" : "+r"(word));
    return word;
}

/* Returns threadIdx.x, read anew at each call, so that values derived from it are recomputed and do
 * not occupy registers throughout a long kernel. */
MSTI_DEVICE unsigned get_thread_index() {
    unsigned index;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
    __builtin_assume(index < 1024);
    return index;
}

MSTI_DEVICE unsigned get_lane_index() {
    return threadIdx.x % WARP;
}

MSTI_DEVICE size_t get_global_thread_index() {
    return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

MSTI_DEVICE size_t get_grid_thread_count() {
    return (size_t)gridDim.x * blockDim.x;
}

/* Calls visit(i) with one whole warp for each i below `count`. Consecutive indices go to different
 * blocks. */
template <class Visit>
MSTI_DEVICE void for_each_warp_item(unsigned count, Visit visit) {
    for (unsigned i = threadIdx.x / WARP * gridDim.x + blockIdx.x; i < count;
         i += blockDim.x / WARP * gridDim.x)
        visit(i);
}

/* Returns the number of lanes in `lane_mask` that are below the calling lane. */
MSTI_DEVICE unsigned count_lower_lanes(unsigned lane_mask) {
    return __popc(lane_mask & ((1U << get_lane_index()) - 1));
}

/* All 32 lanes must call the warp primitives below. */

/* Stream compaction. Returns `offset` plus the number of lower lanes with `is_selected` set, and
 * adds the number of selected lanes to `offset`. */
template <class Count>
MSTI_DEVICE Count get_compacted_index(bool is_selected, Count &offset) {
    unsigned selected_mask = __ballot_sync(ALL_LANES, is_selected);
    Count index = offset + count_lower_lanes(selected_mask);
    offset += __popc(selected_mask);
    return index;
}

/* An all-reduce: every lane gets the result. */
template <class Value, class Operation>
MSTI_DEVICE Value warp_reduce(Value value, Operation operation) {
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        value = operation(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

template <class Value>
MSTI_DEVICE Value warp_sum(Value value) {
    return warp_reduce(value, [](Value a, Value b) { return a + b; });
}

template <class Value>
MSTI_DEVICE Value warp_max(Value value) {
    return warp_reduce(value, [](Value a, Value b) { return a > b ? a : b; });
}

template <class Value>
MSTI_DEVICE Value warp_inclusive_scan(Value value) {
    for (unsigned distance = 1; distance < WARP; distance *= 2) {
        Value lower = __shfl_up_sync(ALL_LANES, value, distance);
        if (get_lane_index() >= distance) value += lower;
    }
    return value;
}

/* Returns the sum of `value` over the lower threads. All of the block's threads must call it. */
template <class Value>
MSTI_DEVICE Value block_exclusive_scan(Value value) {
    __shared__ Value warp_totals[WARP];
    Value inclusive_sum = warp_inclusive_scan(value);
    if (get_lane_index() == WARP - 1) warp_totals[threadIdx.x / WARP] = inclusive_sum;
    __syncthreads();
    Value warp_prefix =
        warp_sum(get_lane_index() < threadIdx.x / WARP ? warp_totals[get_lane_index()] : Value(0));
    __syncthreads();
    return warp_prefix + inclusive_sum - value;
}
