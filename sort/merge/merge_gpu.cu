/* Merge path at two levels: a search in global memory gives each block its tile, and a search in
 * shared memory gives each thread its items of the tile. Four inputs are merged in two rounds. */
#include "sort/merge/merge_gpu.h"

#include <cuda_pipeline.h>

#include "core/device/gpu.cuh"

constexpr unsigned BLOCK_THREADS = 256;
constexpr unsigned BLOCKS_PER_SM = 4;
constexpr unsigned SPLIT_BLOCK_THREADS = 64;

/* Odd, to avoid bank conflicts between the threads' runs. */
constexpr __host__ __device__ unsigned get_items_per_thread(unsigned key_width,
                                                            unsigned value_width) {
    return key_width + value_width <= 8 ? 15 : key_width + value_width == 12 ? 11 : 7;
}

/* A four-way tile leaves one thread spare, so that no thread spans both merges of the first round.
 */
constexpr __host__ __device__ unsigned get_tile_size(unsigned key_width, unsigned value_width,
                                                     unsigned way_count) {
    return (BLOCK_THREADS - (way_count > 2)) * get_items_per_thread(key_width, value_width);
}

/* Writes the `way_count` input offsets at which tile `tile_index` begins to `split`. */
template <unsigned key_width, unsigned way_count>
MSTI_DEVICE void find_tile_split(const msti_merge_pass &pass, unsigned tile_size,
                                 unsigned tile_index, size_t *split) {
    msti_merge_tile tile = msti_get_merge_tile(&pass, tile_size, tile_index);
    msti_items inputs[way_count];
    size_t offsets[way_count];
    for (unsigned way = 0; way < way_count; way++)
        inputs[way] = msti_get_merge_input(&pass, tile.merge_index, way);
    msti_find_merge_split(inputs, way_count, key_width, pass.order, tile.diagonal, offsets);
    for (unsigned way = 0; way < way_count; way++)
        split[way] = offsets[way];
}

template <unsigned key_width, unsigned way_count>
static __global__ void find_splits_kernel(msti_merge_pass pass, unsigned tile_size,
                                          size_t tile_count, size_t *splits) {
    size_t index = get_global_thread_index();
    if (index < tile_count)
        find_tile_split<key_width, way_count>(pass, tile_size, index, splits + index * way_count);
}

/* A tile in shared memory. All threads of the block must call each method. */
template <unsigned key_width, unsigned value_width>
struct shared_tile {
    using Key = msti_word<key_width>;
    using Value = msti_word<value_width>;
    static constexpr unsigned ITEMS_PER_THREAD = get_items_per_thread(key_width, value_width);
    /* Padded, so that a cursor can read past the end without a bounds check. */
    static constexpr unsigned CAPACITY = (BLOCK_THREADS + 1) * ITEMS_PER_THREAD + 1;

    Key keys[CAPACITY];
    Value values[value_width ? CAPACITY : 1];

    __device__ __forceinline__ void load_async(msti_items input, unsigned offset) {
#pragma unroll 2
        for (unsigned i = threadIdx.x; i < (unsigned)input.count; i += BLOCK_THREADS) {
            __pipeline_memcpy_async(&keys[offset + i], (const Key *)input.keys + i, sizeof(Key));
            if (value_width)
                __pipeline_memcpy_async(&values[offset + i], (const Value *)input.values + i,
                                        sizeof(Value));
        }
    }

    /* Merges [begin, middle) with [middle, end) in place. This thread produces up to
     * ITEMS_PER_THREAD items, from offset `diagonal` of the result. */
    __device__ __forceinline__ void merge_runs(msti_key_order order, unsigned begin,
                                               unsigned middle, unsigned end, unsigned diagonal) {
        auto load_key = [&](unsigned index) {
            return (Key)msti_encode_sort_key(order, key_width, keys[index]);
        };
        unsigned output_begin = min(begin + diagonal, end);
        unsigned cursor_sum = output_begin + middle;
        unsigned left = max(begin, cursor_sum - min(cursor_sum, end));
        for (unsigned high = min(output_begin, middle); left < high;) {
            unsigned probe = (left + high) / 2;
            if (load_key(probe) <= load_key(cursor_sum - 1 - probe))
                left = probe + 1;
            else
                high = probe;
        }
        unsigned right = cursor_sum - left;
        Key merged_keys[ITEMS_PER_THREAD];
        Value merged_values[ITEMS_PER_THREAD];
        Key left_key = load_key(left);
        Key right_key = load_key(right);
#pragma unroll
        for (unsigned j = 0; j < ITEMS_PER_THREAD; j++) {
            bool use_left = (right >= end) | ((left < middle) & (left_key <= right_key));
            unsigned index = use_left ? left : right;
            merged_keys[j] = use_left ? left_key : right_key;
            if (value_width) merged_values[j] = values[index];
            Key next_key = load_key(index + 1);
            left_key = use_left ? next_key : left_key;
            right_key = use_left ? right_key : next_key;
            left += use_left;
            right += !use_left;
        }
        __syncthreads();
#pragma unroll
        for (unsigned j = 0; j < ITEMS_PER_THREAD; j++) {
            if (j >= end - output_begin) break;
            keys[output_begin + j] = msti_decode_sort_key(order, key_width, merged_keys[j]);
            if (value_width) values[output_begin + j] = merged_values[j];
        }
        __syncthreads();
    }

    __device__ __forceinline__ void store_striped(msti_items output) {
#pragma unroll
        for (unsigned j = 0; j < ITEMS_PER_THREAD; j++) {
            unsigned i = j * BLOCK_THREADS + threadIdx.x;
            if (i < (unsigned)output.count) ((Key *)output.keys)[i] = keys[i];
            if (i < (unsigned)output.count && value_width) ((Value *)output.values)[i] = values[i];
        }
    }
};

/* Each block merges one tile. If `splits` is null, it searches for its own two splits. */
template <unsigned key_width, unsigned value_width, unsigned way_count>
static __global__ __launch_bounds__(BLOCK_THREADS,
                                    BLOCKS_PER_SM) void merge_tiles_kernel(msti_merge_pass pass,
                                                                           const size_t *splits) {
    __shared__ shared_tile<key_width, value_width> shared;
    __shared__ size_t local_splits[2 * way_count];
    static_assert(sizeof shared + sizeof local_splits <= MSTI_MAX_SHARED_BYTES);
    constexpr unsigned ITEMS_PER_THREAD = shared.ITEMS_PER_THREAD;
    constexpr unsigned TILE_SIZE = get_tile_size(key_width, value_width, way_count);
    msti_merge_tile tile = msti_get_merge_tile(&pass, TILE_SIZE, blockIdx.x);
    if (!splits) {
        if (threadIdx.x < 2 - tile.is_last)
            find_tile_split<key_width, way_count>(pass, TILE_SIZE, blockIdx.x + threadIdx.x,
                                                  local_splits + threadIdx.x * way_count);
        __syncthreads();
    }
    const size_t *split = splits ? splits + (size_t)blockIdx.x * way_count : local_splits;
    msti_items inputs[way_count];
    unsigned offsets[way_count + 1] = {}; /* of the inputs in `shared` */
#pragma unroll
    for (unsigned way = 0; way < way_count; way++) {
        msti_items run = msti_get_merge_input(&pass, tile.merge_index, way);
        size_t end = tile.is_last ? run.count : split[way_count + way];
        /* Unsorted input can make consecutive splits cross. The tile must not overflow then. */
        size_t count = MSTI_MIN(end - MSTI_MIN(split[way], end), tile.output.count - offsets[way]);
        inputs[way] = msti_slice_items(run, split[way], count);
        offsets[way + 1] = offsets[way] + (unsigned)count;
    }
#pragma unroll
    for (unsigned way = 0; way < way_count; way++)
        shared.load_async(inputs[way], offsets[way]);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    unsigned diagonal = threadIdx.x * ITEMS_PER_THREAD;
    if constexpr (way_count == 4) {
        /* The low threads merge inputs 0 and 1, and the others inputs 2 and 3. */
        unsigned boundary =
            (offsets[2] + ITEMS_PER_THREAD - 1) / ITEMS_PER_THREAD * ITEMS_PER_THREAD;
        bool is_low = diagonal < boundary;
        shared.merge_runs(pass.order, is_low ? 0 : offsets[2], is_low ? offsets[1] : offsets[3],
                          is_low ? offsets[2] : offsets[4],
                          is_low ? diagonal : diagonal - boundary);
    }
    shared.merge_runs(pass.order, 0, offsets[way_count / 2], offsets[way_count], diagonal);
    shared.store_striped(tile.output);
}

template <unsigned key_width, unsigned value_width, unsigned way_count>
static void launch_merge(const msti_gpu *gpu, msti_merge_pass pass, size_t *splits) {
    constexpr unsigned TILE_SIZE = get_tile_size(key_width, value_width, way_count);
    size_t tile_count = msti_count_merge_tiles(&pass, TILE_SIZE);
    /* If all blocks are resident at once, their searches overlap without a separate kernel. */
    if (tile_count <= BLOCKS_PER_SM * gpu->multiprocessor_count)
        splits = nullptr;
    else
        msti_launch(gpu, find_splits_kernel<key_width, way_count>,
                    msti_divide_up(tile_count, SPLIT_BLOCK_THREADS), SPLIT_BLOCK_THREADS, pass,
                    TILE_SIZE, tile_count, splits);
    msti_launch(gpu, merge_tiles_kernel<key_width, value_width, way_count>, tile_count,
                BLOCK_THREADS, pass, splits);
}

/* Each merge of a pass is longer than a tile and ends in at most one partial tile. */
size_t msti_get_merge_split_bytes(msti_items output) {
    size_t tile_size = get_tile_size(output.key_width, output.value_width, MSTI_MAX_MERGE_WAYS);
    return 2 * (output.count / tile_size + 1) * MSTI_MAX_MERGE_WAYS * sizeof(size_t);
}

void msti_merge_on_gpu(const msti_gpu *gpu, const msti_merge_pass *pass, size_t *splits) {
#define LAUNCH_MERGE(...) launch_merge<__VA_ARGS__>(gpu, *pass, splits)
    if (pass->way_count == 2)
        MSTI_DISPATCH_WIDTHS(pass->output, LAUNCH_MERGE, 2);
    else
        MSTI_DISPATCH_WIDTHS(pass->output, LAUNCH_MERGE, MSTI_MAX_MERGE_WAYS);
}
