/* The GPU's radix sort is one cooperative kernel, so the host never waits. It samples the keys
 * (gpu_sampling.cuh), partitions them by MSD until the buckets fit a tile (gpu_msd.cuh), and sorts
 * the tiles (gpu_tile_sort.cuh). */
#include "sort/radix/radix_gpu.h"

#include "sort/radix/gpu_msd.cuh"
#include "sort/radix/gpu_rank_sort.cuh"
#include "sort/radix/gpu_sampling.cuh"
#include "sort/radix/gpu_tile_sort.cuh"

/* Sorts the batches from MSD partitioning if `has_batches`, and otherwise each tile of the input.
 */
template <unsigned key_width, unsigned value_width>
MSTI_DEVICE void sort_tiles(const sort_params &params, bool has_batches) {
    constexpr unsigned TILE_SIZE = get_tile_size(key_width, value_width);
    __shared__ work_queue queue;
    auto get_count = [&] {
        return msti_get_item_count(params.buffers[INPUT], params.deferred_count);
    };
    if (get_thread_index() == 0)
        queue = has_batches ? work_queue{&params.counters->batch_tickets,
                                         (unsigned)params.counters->batch_count}
                            : work_queue{nullptr, (unsigned)msti_divide_up(get_count(), TILE_SIZE)};
    auto make_task = [&](unsigned index) {
        item_range range = queue.ticket_counter
                               ? params.batches[index]
                               : get_tile_range(index, TILE_SIZE, get_count(), INPUT);
        return sort_state<key_width, value_width>::make_output_io(params, range);
    };
    for_each_task(queue, make_task, [&](const tile_io &io) {
        tile_sorter<key_width, value_width>::sort_tile(io, params.order);
    });
}

template <unsigned key_width, unsigned value_width>
static __global__
__launch_bounds__(BLOCK_THREADS,
                  2) void radix_sort_kernel(const __grid_constant__ sort_params params) {
    size_t count = msti_get_item_count(params.buffers[INPUT], params.deferred_count);
    bool needs_partitioning = params.counters && count > get_tile_size(key_width, value_width);
    if (needs_partitioning) {
        if (blockIdx.x == 0) key_sampler<key_width, value_width>::initialize_sort(params, count);
        sync_grid();
        msd_partitioner<key_width, value_width>::partition_into_batches(params);
    }
    sort_tiles<key_width, value_width>(params, needs_partitioning);
}

/* An upper bound on the kernel's __shared__ variables. The last two terms are those of
 * reduce_key_range, and of block_exclusive_scan for 32 and 64 bits. */
constexpr size_t STATIC_SHARED_BYTES =
    MSD_SHARED_BYTES + sizeof(work_queue) + TASK_SHARED_BYTES<tile_io> +
    BLOCK_WARPS * sizeof(key_range<uint64_t>) + WARP * (sizeof(uint32_t) + sizeof(uint64_t));

template <unsigned key_width, unsigned value_width>
static void launch_radix_sort(const msti_gpu *gpu, sort_params params) {
    using Tile = block_tile<key_width, value_width>;
    auto kernel = radix_sort_kernel<key_width, value_width>;
    constexpr size_t shared_bytes = sizeof(typename Tile::shared_storage);
    static_assert(STATIC_SHARED_BYTES + shared_bytes <= MSTI_MAX_SHARED_BYTES);
    size_t tile_count = msti_divide_up(params.buffers[INPUT].count, Tile::SIZE);
    if (!params.counters)
        return msti_launch_with_shared_memory(gpu, kernel, tile_count, BLOCK_THREADS, shared_bytes,
                                              params);
    if (!msti_enable_shared_memory(gpu, kernel, shared_bytes)) return;
    int blocks_per_sm = 0;
    cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel,
                                                                       BLOCK_THREADS, shared_bytes);
    if (!msti_check_cuda(gpu, status)) return;
    /* At least a warp for each digit in scan_single_segment, and a block to plan the segment. */
    size_t useful_blocks = MSTI_MAX(2 * tile_count, DIGIT_COUNT / BLOCK_WARPS + 1);
    unsigned block_count =
        MSTI_MIN(MSTI_MIN(useful_blocks, MAX_BLOCKS), blocks_per_sm * gpu->multiprocessor_count);
    msti_launch_cooperative(gpu, kernel, block_count, BLOCK_THREADS, shared_bytes, params);
}

#define LAUNCH_RADIX_SORT(key_width, value_width, ...)                                             \
    launch_radix_sort<key_width, value_width>(__VA_ARGS__)

size_t msti_get_radix_tile_size(msti_items items) {
    return get_tile_size(items.key_width, items.value_width);
}

/* Sets the metadata arrays of `params` to consecutive ranges from `base`, and returns their size.
 */
static size_t assign_metadata(sort_params *params, msti_items items, uintptr_t base) {
    size_t max_segments = items.count / msti_get_radix_tile_size(items);
    size_t offset = 0;
    auto assign_array = [&](auto *&array, size_t count) {
        array = (std::remove_reference_t<decltype(array)>)(base + offset);
        offset += msti_round_up(count * sizeof *array, MSTI_SCRATCH_ALIGNMENT);
    };
    assign_array(params->counters, 1);
    assign_array(params->global_histogram, DIGIT_COUNT);
    assign_array(params->adaptive_digit, 1);
    assign_array(params->segments[0], max_segments);
    assign_array(params->segments[1], max_segments);
    assign_array(params->bucket_offsets, max_segments);
    /* A segment has at least one full tile, and at most one partial tile. */
    assign_array(params->tiles, 2 * max_segments);
    assign_array(params->chunks, MSTI_MIN(2 * max_segments + 2, MAX_BLOCKS) + max_segments);
    /* Two consecutive batches exceed a tile, unless a segment begins or ends between them. */
    assign_array(params->batches, (2 + 2 * MAX_PARTITION_DEPTH) * (max_segments + 1));
    return offset;
}

size_t msti_get_radix_metadata_bytes(msti_items items) {
    sort_params params;
    return assign_metadata(&params, items, 0);
}

void msti_sort_tiles_on_gpu(msti_sorter *sorter, msti_items input, msti_items output) {
    sort_params params = {{input, output}, sorter->order};
    MSTI_DISPATCH_WIDTHS(input, LAUNCH_RADIX_SORT, sorter->device->gpu, params);
}

bool msti_sort_by_radix_on_gpu(msti_sorter *sorter, msti_items input, msti_items output) {
    const msti_gpu *gpu = sorter->device->gpu;
    if (!sorter->deferred_count && try_rank_sort(gpu, {{input, output}, sorter->order}))
        return true;
    sort_params params = {{input, output, input}, sorter->order, sorter->deferred_count};
    if (input.count > msti_get_radix_tile_size(input)) {
        void *metadata = msti_alloc_scratch(sorter, msti_get_radix_metadata_bytes(input));
        if (!metadata) return false;
        if (!msti_alloc_scratch_items(sorter, &params.buffers[TEMPORARY])) return false;
        assign_metadata(&params, input, (uintptr_t)metadata);
    }
    MSTI_DISPATCH_WIDTHS(input, LAUNCH_RADIX_SORT, gpu, params);
    return true;
}
