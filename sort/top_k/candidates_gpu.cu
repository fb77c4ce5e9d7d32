/* The filter is one cooperative kernel, so the host never waits. A block is a partition, and each
 * of its warps processes a range of tiles. A tile is 32 rows of 32 items. The mark_* functions
 * return to lane r the bit mask of the candidates in row r. */
#include "sort/top_k/candidates_gpu.h"

#include <cooperative_groups.h>

#include "core/bits.h"
#include "core/device/gpu.cuh"

constexpr unsigned BLOCK_THREADS = 1024;
constexpr unsigned BLOCK_WARPS = BLOCK_THREADS / WARP;

/* One warp computes a sample, with a lane for each run. */
template <unsigned key_width>
MSTI_DEVICE void compute_sample(const msti_candidate_filter &filter, unsigned sample) {
    msti_ranked_key run_max =
        get_lane_index() < filter.runs_per_sample
            ? msti_find_run_maximum(&filter, key_width, sample, get_lane_index())
            : 0;
    uint64_t key = warp_max(msti_extract_sort_key(run_max));
    uint64_t low_word = warp_max(msti_extract_sort_key(run_max) == key ? (uint64_t)run_max : 0);
    if (get_lane_index() == 0)
        filter.state->samples[sample] = (msti_ranked_key)key << MSTI_RANKED_INDEX_BITS | low_word;
}

/* One warp ranks a sample, and makes it the initial pivot if its rank is pivot_rank. */
MSTI_DEVICE void rank_sample(const msti_candidate_filter &filter, unsigned sample) {
    msti_ranked_key key = filter.state->samples[sample];
    unsigned greater_count = 0;
#pragma unroll 8
    for (unsigned other = get_lane_index(); other < MSTI_PIVOT_SAMPLE_COUNT; other += WARP)
        greater_count += filter.state->samples[other] >= key + (other >= sample);
    if (warp_sum(greater_count) + 1 == filter.pivot_rank && get_lane_index() == 0)
        filter.state->initial_pivot = key;
}

/* Handles any tile: partial, with indirect indices, or containing the pivot's index. */
template <unsigned key_width>
MSTI_DEVICE unsigned mark_tile_slow_path(const msti_candidate_filter &filter, size_t begin,
                                         msti_ranked_key pivot) {
    constexpr unsigned ROWS_IN_FLIGHT = 8;
    unsigned row_mask = 0;
#pragma unroll 1
    for (unsigned row = 0; row < WARP; row += ROWS_IN_FLIGHT) {
        unsigned column_mask = 0;
#pragma unroll
        for (unsigned j = 0; j < ROWS_IN_FLIGHT; j++) {
            size_t i = begin + (row + j) * WARP + get_lane_index();
            msti_ranked_key key =
                msti_load_ranked_key(&filter, key_width, min(i, filter.input.count - 1));
            column_mask |= ((i < filter.input.count) & (key >= pivot)) << j;
        }
        for (unsigned j = 0; j < ROWS_IN_FLIGHT; j++) {
            unsigned ballot = __ballot_sync(ALL_LANES, column_mask >> j & 1);
            if (get_lane_index() == row + j) row_mask = ballot;
        }
    }
    return row_mask;
}

/* Handles a full tile of consecutive keys, whose candidates are the keys from `min_key` up. */
template <unsigned key_width>
MSTI_DEVICE unsigned mark_tile_fast_path(const msti_candidate_filter &filter, size_t begin,
                                         msti_word<key_width> min_key) {
    using Key = msti_word<key_width>;
    constexpr unsigned ROWS_IN_FLIGHT = 128 / key_width;
    unsigned row_mask = 0;
#pragma unroll 1
    for (unsigned row = 0; row < WARP; row += ROWS_IN_FLIGHT) {
        const Key *column = (const Key *)filter.input.keys + begin + row * WARP + get_lane_index();
        Key keys[ROWS_IN_FLIGHT];
        Key max_key = 0;
#pragma unroll
        for (unsigned j = 0; j < ROWS_IN_FLIGHT; j++) {
            keys[j] = msti_encode_sort_key(filter.order, key_width, __ldcs(column + j * WARP));
            max_key = max(max_key, keys[j]);
        }
        if (!__any_sync(ALL_LANES, max_key >= min_key)) continue;
#pragma unroll
        for (unsigned j = 0; j < ROWS_IN_FLIGHT; j++) {
            unsigned ballot = __ballot_sync(ALL_LANES, keys[j] >= min_key);
            if (get_lane_index() == row + j) row_mask = ballot;
        }
    }
    return row_mask;
}

template <unsigned key_width>
MSTI_DEVICE unsigned mark_tile(const msti_candidate_filter &filter, size_t tile,
                               msti_ranked_key pivot) {
    size_t begin = tile * MSTI_FILTER_TILE_SIZE;
    size_t end = begin + MSTI_FILTER_TILE_SIZE;
    size_t pivot_index = (size_t)pivot % ((size_t)1 << MSTI_RANKED_INDEX_BITS);
    bool is_before_pivot = end <= pivot_index; /* then keys equal to the pivot's are excluded */
    if (filter.input.indices || end > filter.input.count ||
        (!is_before_pivot && begin < pivot_index))
        return mark_tile_slow_path<key_width>(filter, begin, pivot);
    msti_word<key_width> min_key = msti_extract_sort_key(pivot) + is_before_pivot;
    bool has_overflowed = is_before_pivot && min_key == 0;
    return has_overflowed ? 0 : mark_tile_fast_path<key_width>(filter, begin, min_key);
}

/* The tiles of one warp that have candidates, compacted to the start of its range of the bitmap. */
struct marked_tiles {
    uint32_t *row_masks;
    uint32_t *tile_indices;
    unsigned count;
};

MSTI_DEVICE void write_candidates(const msti_candidate_filter &filter, marked_tiles marked,
                                  uint64_t offset) {
    for (unsigned i = 0; i < marked.count; i++) {
        uint32_t row_mask = marked.row_masks[(size_t)i * WARP + get_lane_index()];
        size_t begin = (size_t)marked.tile_indices[i] * MSTI_FILTER_TILE_SIZE;
        for (unsigned rows = __ballot_sync(ALL_LANES, row_mask); rows; rows &= rows - 1) {
            unsigned row = __ffs(rows) - 1;
            unsigned lanes = __shfl_sync(ALL_LANES, row_mask, row);
            if (lanes >> get_lane_index() & 1)
                msti_set_word(
                    filter.candidates.values, filter.candidates.value_width,
                    offset + count_lower_lanes(lanes),
                    msti_get_key_index(filter.input, begin + row * WARP + get_lane_index()));
            offset += __popc(lanes);
        }
    }
}

template <unsigned key_width>
static __global__ __launch_bounds__(BLOCK_THREADS, 1) void filter_candidates_kernel(
    const __grid_constant__ msti_candidate_filter filter) {
    __shared__ msti_pivot_search search;
    constexpr size_t BLOCK_SCAN_BYTES = WARP * sizeof(uint64_t);
    static_assert(sizeof search + BLOCK_SCAN_BYTES <= MSTI_MAX_SHARED_BYTES);
    auto grid = cooperative_groups::this_grid();
    for_each_warp_item(MSTI_PIVOT_SAMPLE_COUNT,
                       [&](unsigned sample) { compute_sample<key_width>(filter, sample); });
    grid.sync();
    for_each_warp_item(MSTI_PIVOT_SAMPLE_COUNT,
                       [&](unsigned sample) { rank_sample(filter, sample); });
    grid.sync();
    if (threadIdx.x == 0) search = msti_start_pivot_search(filter.state->initial_pivot, key_width);
    __syncthreads();

    size_t tile_count = msti_count_filter_tiles(filter.input);
    size_t warp = get_global_thread_index() / WARP;
    unsigned begin = tile_count * warp / (gridDim.x * BLOCK_WARPS);
    unsigned end = tile_count * (warp + 1) / (gridDim.x * BLOCK_WARPS);
    for (;; grid.sync()) { /* one iteration for each pivot */
        marked_tiles marked = {filter.bitmap + (size_t)begin * WARP,
                               filter.bitmap + tile_count * WARP + begin, 0};
        unsigned local_count = 0;
        for (unsigned tile = begin; tile < end; tile++) {
            unsigned row_mask = mark_tile<key_width>(filter, tile, search.pivot);
            if (!__any_sync(ALL_LANES, row_mask)) continue;
            local_count += __popc(row_mask);
            marked.row_masks[(size_t)marked.count * WARP + get_lane_index()] = row_mask;
            if (get_lane_index() == 0) marked.tile_indices[marked.count] = tile;
            marked.count++;
        }
        uint64_t offset_in_block = block_exclusive_scan((uint64_t)local_count);
        if (threadIdx.x == BLOCK_THREADS - 1)
            filter.state->partition_counts[blockIdx.x] = offset_in_block + local_count;
        grid.sync();

        uint64_t total = 0;
        uint64_t partial_offset = get_lane_index() == 0 ? offset_in_block : 0;
        for (unsigned block = get_lane_index(); block < gridDim.x; block += WARP) {
            total += filter.state->partition_counts[block];
            partial_offset += block < blockIdx.x ? filter.state->partition_counts[block] : 0;
        }
        total = warp_sum(total);
        if (!__syncthreads_or(threadIdx.x == 0 &&
                              msti_accept_or_bisect_pivot(&filter, &search, total)))
            continue;
        if (get_global_thread_index() == 0) filter.state->candidate_count = total;
        return write_candidates(filter, marked, warp_sum(partial_offset));
    }
}

void msti_filter_candidates_on_gpu(const msti_gpu *gpu, const msti_candidate_filter *filter) {
    auto kernel = filter->candidates.key_width == 4 ? filter_candidates_kernel<4>
                                                    : filter_candidates_kernel<8>;
    unsigned block_count = MSTI_MIN(gpu->multiprocessor_count, MSTI_MAX_FILTER_PARTITIONS);
    msti_launch_cooperative(gpu, kernel, block_count, BLOCK_THREADS, 0, *filter);
}
