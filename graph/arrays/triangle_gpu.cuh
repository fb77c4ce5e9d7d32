/* The single-pass compaction of the upper triangle. A block processes one tile, and finds the
 * number of earlier edges by decoupled look-back (Merrill and Garland, 2016). Each warp compacts a
 * segment of the tile in shared memory, so that all lanes take part in writing the edges. */
#pragma once

#include <type_traits>

#include "graph/arrays/triangle_kernels.h"

constexpr unsigned BLOCK_THREADS = 256;
#if __CUDA_ARCH__ == 750
constexpr unsigned MAX_BLOCKS_PER_SM = 4; /* Turing has 1,024 threads per multiprocessor */
#else
constexpr unsigned MAX_BLOCKS_PER_SM = 5;
#endif
constexpr int LOOK_BACK_WINDOWS = 3; /* of 32 tiles each, loaded together */
constexpr unsigned SEGMENT_COUNT = BLOCK_THREADS / WARP;
constexpr unsigned SEGMENT_SIZE = MSTI_TRIANGLE_TILE_SIZE / SEGMENT_COUNT;
constexpr unsigned SLOTS_PER_THREAD = SEGMENT_SIZE / WARP;
constexpr unsigned WORD_COUNT = MSTI_TRIANGLE_TILE_SIZE / WARP;
/* A tile's status is 0, or one of these flags with a count of edges in the low 32 bits. */
constexpr uint64_t HAS_AGGREGATE = 1ULL << 32;
constexpr uint64_t HAS_INCLUSIVE_PREFIX = 1ULL << 33;

/* A word of the bitmap of row starts, with the number of rows that start before it. */
struct alignas(8) ranked_word {
    uint32_t bits;
    uint32_t rank;
};

/* An edge or a row start in shared memory. Its numbers are relative to the segment. */
struct alignas(8) staged_item {
    uint32_t value; /* an edge's target, or the number of edges before a row */
    uint16_t slot;
    uint16_t row_rank; /* the number of rows that start before the slot */
};

/* The slots of one warp. Slot numbers wrap around, but the entry indices derived from them do not.
 */
struct segment {
    const ranked_word *words;
    staged_item *items; /* edges from the front, and rows from the back */
    uint32_t first_row;
    uint32_t first_entry;
    uint32_t edge_count;
};

/* Keeps the address in a register. The compiler would otherwise recompute it for each slot. */
MSTI_DEVICE staged_item *pin_shared_address(staged_item *items) {
    return (staged_item *)__cvta_shared_to_generic(
        make_opaque((uint32_t)__cvta_generic_to_shared(items)));
}

/* Fills the bitmap of the block's tile. The slots past the last row count as further row starts. */
MSTI_DEVICE void find_row_starts(const msti_triangle &args, ranked_word *words) {
    constexpr unsigned UNROLL = 6;
    constexpr unsigned WORDS_PER_LANE = WORD_COUNT / WARP;
    uint32_t first_row = args.tiles[blockIdx.x].first_row;
    uint32_t end_row = args.tiles[blockIdx.x + 1].first_row;
    int64_t remaining_slots = args.arrays.entry_count + args.graph.row_count + 1 -
                              (size_t)blockIdx.x * MSTI_TRIANGLE_TILE_SIZE - threadIdx.x * WARP;
    if (threadIdx.x < WORD_COUNT)
        words[threadIdx.x].bits =
            remaining_slots < WARP ? ALL_LANES << MSTI_MAX(remaining_slots, 0) : 0;
    __syncthreads();
    for (uint32_t base = first_row + threadIdx.x; base < end_row; base += UNROLL * BLOCK_THREADS) {
        uint32_t slots[UNROLL];
        MSTI_UNROLL
        for (uint32_t k = 0, row = base; k < UNROLL; k++, row += BLOCK_THREADS)
            slots[k] = msti_load_low_word(args.arrays.offsets, min(row, end_row - 1)) + row;
        MSTI_UNROLL
        for (unsigned k = 0; k < UNROLL; k++)
            if (base + k * BLOCK_THREADS < end_row)
                atomicOr(&words[slots[k] / WARP % WORD_COUNT].bits, 1U << slots[k] % WARP);
    }
    __syncthreads();
    if (threadIdx.x < WARP) {
        words += threadIdx.x * WORDS_PER_LANE;
        uint32_t count = 0;
        for (unsigned k = 0; k < WORDS_PER_LANE; k++)
            count += __popc(words[k].bits);
        uint32_t rank = first_row + warp_inclusive_scan(count) - count;
        for (unsigned k = 0; k < WORDS_PER_LANE; k++) {
            words[k].rank = rank;
            rank += __popc(words[k].bits);
        }
    }
    __syncthreads();
}

/* Checks the targets of `segment`, and sets its `items` and `edge_count`. */
MSTI_DEVICE void compact_segment(const msti_triangle &args, segment &segment, uint32_t *sums) {
    constexpr int32_t NO_ENTRY = -1; /* less than any valid target */
    const msti_arrays &arrays = args.arrays;
    unsigned lane = get_lane_index();
    uint32_t first_slot = segment.first_row + segment.first_entry + lane;
    auto is_entry = [&](unsigned k) { return !(segment.words[k].bits & 1U << lane); };
    auto get_rank = [&](unsigned k) {
        return segment.words[k].rank + count_lower_lanes(segment.words[k].bits);
    };
    auto get_index = [&](unsigned k) { return first_slot + k * WARP - get_rank(k); };

    int32_t targets[SLOTS_PER_THREAD];
    MSTI_UNROLL
    for (unsigned k = 0; k < SLOTS_PER_THREAD; k++)
        targets[k] =
            is_entry(k) ? (int32_t)msti_load_low_word(arrays.targets, get_index(k)) : NO_ENTRY;
    int32_t previous_word_target = NO_ENTRY;
    if (segment.first_row <= args.graph.row_count &&
        msti_continues_row(&arrays, {segment.first_row, segment.first_entry}))
        previous_word_target = (int32_t)msti_load_low_word(arrays.targets, segment.first_entry - 1);
    if (msti_get_type_width(arrays.targets.type) == 8) {
#pragma unroll 4
        for (unsigned k = 0; k < SLOTS_PER_THREAD; k++)
            if (is_entry(k))
                sums[MSTI_TRIANGLE_REJECTED] |=
                    msti_load_bits(arrays.targets, get_index(k)) > UINT32_MAX;
    }

    int32_t max_target = NO_ENTRY;
    uint32_t is_unsorted = 0;
    uint32_t has_self_loop = 0;
    MSTI_UNROLL
    for (unsigned k = 0; k < SLOTS_PER_THREAD; k++) {
        bool has_entry = is_entry(k);
        uint32_t rank = get_rank(k);
        int32_t previous =
            __shfl_sync(ALL_LANES, lane == WARP - 1 ? previous_word_target : targets[k], lane - 1);
        previous_word_target = targets[k];
        max_target = max(max_target, targets[k]);
        if (has_entry & (targets[k] <= previous)) is_unsorted = 1;
        if (has_entry & ((uint32_t)targets[k] + 1 == rank)) has_self_loop = 1;
        bool is_edge = has_entry & ((uint32_t)targets[k] >= rank);
        uint32_t edge = get_compacted_index(is_edge, segment.edge_count);
        rank -= segment.first_row;
        staged_item item = {has_entry ? (uint32_t)targets[k] : edge, uint16_t(k * WARP + lane),
                            (uint16_t)rank};
        staged_item *destination = segment.items + (has_entry ? edge : SEGMENT_SIZE - 1 - rank);
        if (is_edge | !has_entry) *destination = item;
    }
    sums[MSTI_TRIANGLE_REJECTED] |= is_unsorted || max_target >= (int32_t)args.graph.row_count;
#pragma unroll 1
    for (unsigned k = 0; has_self_loop && k < SLOTS_PER_THREAD; k++)
        if (is_entry(k) && msti_load_low_word(arrays.targets, get_index(k)) + 1 == get_rank(k))
            msti_add_self_loop(&arrays, get_index(k), sums);
    __syncwarp();
}

/* Returns the fingerprint of the entries of `segment`. */
MSTI_DEVICE uint64_t compute_fingerprint(const msti_triangle &args, const segment &segment) {
    uint32_t first_slot = segment.first_row + segment.first_entry + get_lane_index();
    uint32_t last_index = (uint32_t)args.arrays.entry_count - 1;
    uint64_t sum = 0;
#pragma unroll 8
    for (unsigned k = 0; k < SLOTS_PER_THREAD; k++) {
        ranked_word word = segment.words[k];
        uint32_t rank = word.rank + count_lower_lanes(word.bits);
        uint32_t index = min(first_slot + k * WARP - rank, last_index);
        uint64_t fingerprint = msti_get_entry_fingerprint(&args, rank - 1, index);
        sum += word.bits >> get_lane_index() & 1 ? 0 : fingerprint;
    }
    return warp_sum(sum);
}

/* One warp publishes the `edge_count` of the block's tile, and returns that of all earlier ones. */
MSTI_DEVICE uint32_t look_back(const msti_triangle &args, uint32_t edge_count) {
    volatile uint64_t &own_status = args.tiles[blockIdx.x].prefix;
    if (get_lane_index() == 0) own_status = HAS_AGGREGATE | edge_count;
    uint32_t prefix = 0;
    unsigned inclusive_lanes = 0;
    for (int tile = (int)blockIdx.x - 1 - (int)get_lane_index(); !inclusive_lanes;) {
        auto load_status = [&](int index) {
            return index < 0 ? HAS_INCLUSIVE_PREFIX
                             : msti_atomic_load_u64(&args.tiles[index].prefix);
        };
        uint64_t statuses[LOOK_BACK_WINDOWS];
        MSTI_UNROLL
        for (int k = 0; k < LOOK_BACK_WINDOWS; k++)
            statuses[k] = load_status(tile - k * (int)WARP);
        MSTI_UNROLL
        for (int k = 0; k < LOOK_BACK_WINDOWS && !inclusive_lanes; k++, tile -= WARP) {
            while (__any_sync(ALL_LANES, statuses[k] == 0))
                statuses[k] = load_status(tile);
            inclusive_lanes = __ballot_sync(ALL_LANES, statuses[k] >= HAS_INCLUSIVE_PREFIX);
            if (count_lower_lanes(inclusive_lanes) == 0) prefix += (uint32_t)statuses[k];
        }
    }
    prefix = warp_sum(prefix);
    if (get_lane_index() == 0) {
        own_status = HAS_INCLUSIVE_PREFIX | (prefix + edge_count);
        if (blockIdx.x == gridDim.x - 1) args.sums[MSTI_TRIANGLE_EDGES] = prefix + edge_count;
    }
    return prefix;
}

/* Returns the number of edges before the calling warp's, given its own `edge_count`. */
MSTI_DEVICE uint32_t get_first_edge(const msti_triangle &args, uint32_t edge_count) {
    __shared__ uint32_t counts[SEGMENT_COUNT];
    if (get_lane_index() == 0) counts[threadIdx.x / WARP] = edge_count;
    __syncthreads();
    if (threadIdx.x < WARP) {
        uint32_t count = threadIdx.x < SEGMENT_COUNT ? counts[threadIdx.x] : 0;
        uint32_t end = warp_inclusive_scan(count);
        end += look_back(args, __shfl_sync(ALL_LANES, end, WARP - 1));
        if (threadIdx.x < SEGMENT_COUNT) counts[threadIdx.x] = end - count;
    }
    __syncthreads();
    return counts[threadIdx.x / WARP];
}

/* Adds each thread's `sums` to the global ones, with one atomic for each block and nonzero sum. */
MSTI_DEVICE void add_sums(const uint32_t *sums, uint32_t *block_sums, uint64_t *global_sums) {
    for (unsigned k = 0; k < MSTI_TRIANGLE_EDGES; k++) {
        if (!__any_sync(ALL_LANES, sums[k])) continue;
        uint32_t sum = warp_sum(sums[k]);
        if (get_lane_index() == 0) atomicAdd(&block_sums[k], sum);
    }
    __syncthreads();
    if (threadIdx.x < MSTI_TRIANGLE_EDGES && block_sums[threadIdx.x])
        msti_atomic_add_u64(&global_sums[threadIdx.x], block_sums[threadIdx.x]);
}

template <unsigned weight_type>
static __global__ void __launch_bounds__(BLOCK_THREADS,
                                         weight_type < MST_INT64 ? MAX_BLOCKS_PER_SM : 4)
    copy_triangle_kernel(msti_triangle args) {
    __shared__ ranked_word words[WORD_COUNT];
    __shared__ staged_item items[MSTI_TRIANGLE_TILE_SIZE];
    __shared__ uint32_t block_sums[MSTI_TRIANGLE_EDGES];
    __shared__ uint64_t fingerprints[SEGMENT_COUNT];
    /* The last term is get_first_edge's. */
    static_assert(sizeof words + sizeof items + sizeof block_sums + sizeof fingerprints +
                      SEGMENT_COUNT * sizeof(uint32_t) <=
                  MSTI_MAX_SHARED_BYTES);
    msti_assume_weight_type(&args, weight_type);
    const msti_csr &graph = args.graph;
    const mst_array weights = args.arrays.weights;
    uint32_t sums[MSTI_TRIANGLE_EDGES] = {};
    if (threadIdx.x < MSTI_TRIANGLE_EDGES) block_sums[threadIdx.x] = 0;
    find_row_starts(args, words);

    unsigned first_slot = threadIdx.x / WARP * SEGMENT_SIZE;
    segment segment = {words + first_slot / WARP, pin_shared_address(items + first_slot),
                       words[first_slot / WARP].rank};
    segment.first_entry = blockIdx.x * MSTI_TRIANGLE_TILE_SIZE + first_slot - segment.first_row;
    uint64_t fingerprint = args.arrays.symmetric ? 0 : compute_fingerprint(args, segment);
    if (get_lane_index() == 0) fingerprints[threadIdx.x / WARP] = fingerprint;
    compact_segment(args, segment, sums);

    /* These loads complete during the look-back. */
    std::conditional_t<(weight_type < MST_INT64), uint32_t, uint64_t> weight_bits[SLOTS_PER_THREAD];
    MSTI_UNROLL
    for (unsigned k = 0, i = get_lane_index(); k < SLOTS_PER_THREAD; k++, i += WARP) {
        if (i >= segment.edge_count || !weights.data) break;
        staged_item item = segment.items[i];
        weight_bits[k] = msti_load_bits(weights, segment.first_entry + item.slot - item.row_rank);
    }
    uint32_t first_edge = get_first_edge(args, segment.edge_count);

    if (first_edge + segment.edge_count > graph.edge_count) segment.edge_count = 0;
    MSTI_UNROLL
    for (unsigned k = 0, i = get_lane_index(); k < SLOTS_PER_THREAD; k++, i += WARP) {
        if (i >= segment.edge_count) break;
        staged_item item = segment.items[i];
        size_t edge = (size_t)first_edge + get_lane_index() + k * WARP;
        graph.sources[edge] = segment.first_row + item.row_rank - 1;
        graph.targets[edge] = item.value;
        msti_store_edge_weight(&args, edge, msti_convert_weight(weights, weight_bits[k]), sums);
    }
    ranked_word last_word = segment.words[SLOTS_PER_THREAD - 1];
    uint32_t end_row = min(last_word.rank + __popc(last_word.bits), graph.row_count + 1);
    for (uint32_t i = get_lane_index(); segment.first_row + i < end_row; i += WARP)
        graph.offsets[segment.first_row + i] =
            first_edge + segment.items[SEGMENT_SIZE - 1 - i].value;
    add_sums(sums, block_sums, args.sums);
    if (threadIdx.x >= WARP || args.arrays.symmetric) return;
    fingerprint = warp_sum(threadIdx.x < SEGMENT_COUNT ? fingerprints[threadIdx.x] : 0);
    if (threadIdx.x == 0) msti_atomic_add_u64(&args.sums[MSTI_TRIANGLE_FINGERPRINT], fingerprint);
}

#define LAUNCH_COPY(weight_type, gpu, args)                                                        \
    msti_launch(gpu, copy_triangle_kernel<weight_type>, (args).tile_count, BLOCK_THREADS, args)

void msti_copy_triangle_on_gpu(const msti_gpu *gpu, const msti_triangle *args) {
    MSTI_DISPATCH_WEIGHT_TYPE(args->arrays.weights, LAUNCH_COPY, gpu, *args);
}
