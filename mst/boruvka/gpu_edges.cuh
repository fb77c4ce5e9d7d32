/* The GPU's steps over edges, in which one warp processes each segment. rounds.h has their
 * contracts. */
#pragma once

#include "mst/boruvka/gpu_min_edge.cuh"

constexpr unsigned EDGES_PER_LANE = 4;
constexpr unsigned FILTER_EDGES_PER_LANE = 8;
constexpr unsigned QUEUE_SIZE = 512;
static_assert(QUEUE_SIZE >= (EDGES_PER_LANE + FILTER_EDGES_PER_LANE) * WARP);

/* With fewer components, or with locality, a load of a minimum edge usually hits the cache. */
constexpr uint32_t MAX_CACHE_RESIDENT_COMPONENTS = 1 << 20;
/* In a smaller graph, the latency of that load exceeds the cost of the atomics that it saves. */
constexpr uint32_t MAX_LATENCY_BOUND_EDGES = 1 << 20;

/* Ring buffers of the edges that passed the filter, as offsets into the warp's segment. */
static __shared__ uint16_t warp_queues[BLOCK_WARPS][QUEUE_SIZE];

MSTI_DEVICE void find_min_edges_in_csr(solver_backend *backend, const msti_round *round) {
    uint32_t count = backend->solver->edge_count;
    for_each_chunk<EDGES_PER_LANE>(count, [&](uint32_t first) {
        msti_active_edge edges[EDGES_PER_LANE];
#pragma unroll
        for (unsigned j = 0; j < EDGES_PER_LANE; j++)
            edges[j] = msti_load_csr_edge(backend->solver, get_clamped_index(first, j, count));
        uint32_t slots[EDGES_PER_LANE];
#pragma unroll
        for (unsigned j = 0; j < EDGES_PER_LANE; j++)
            slots[j] = get_striped_index(first, j) < count ? get_striped_index(first, j) : NO_SLOT;
        update_min_edges(round, edges, slots, false);
    });
    flush_min_edge_cache(round);
    sync_grid();
}

/* Of the edges load_edge(i) for i in [0, count), appends those between two components at
 * `output_slot`, advancing it, and updates the minimum edges. The output may overlap the input, as
 * long as it does not start after it. */
template <class LoadEdge>
MSTI_DEVICE void append_active_edges(const msti_solver *solver, const msti_round *round,
                                     uint32_t count, uint32_t &output_slot, LoadEdge load_edge) {
    for (uint32_t first = 0; first < count; first += EDGES_PER_LANE * WARP) {
        msti_active_edge edges[EDGES_PER_LANE];
#pragma unroll
        for (unsigned j = 0; j < EDGES_PER_LANE; j++)
            edges[j] = load_edge(get_clamped_index(first, j, count));
        __syncwarp();
        uint32_t slots[EDGES_PER_LANE];
#pragma unroll
        for (unsigned j = 0; j < EDGES_PER_LANE; j++) {
            bool is_active = get_striped_index(first, j) < count && edges[j].u != edges[j].v;
            uint32_t slot = get_compacted_index(is_active, output_slot);
            if (is_active) solver->active_edges[slot] = edges[j];
            slots[j] = is_active ? slot : NO_SLOT;
        }
        update_min_edges(
            round, edges, slots,
            solver->edge_count > MAX_LATENCY_BOUND_EDGES &&
                (solver->has_locality || round->component_count < MAX_CACHE_RESIDENT_COMPONENTS));
    }
}

struct word_vector {
    uint32_t words[FILTER_EDGES_PER_LANE];
};

/* Loads consecutive words of `array` from `first`, which must be a multiple of 4 for the 16-byte
 * loads. Words from `end` on are 0. */
MSTI_DEVICE word_vector load_word_vector(const uint32_t *array, uint32_t first, uint32_t end) {
    word_vector result;
    if (first + FILTER_EDGES_PER_LANE <= end) {
#pragma unroll
        for (unsigned j = 0; j < FILTER_EDGES_PER_LANE; j += 4) {
            uint4 words = __ldg((const uint4 *)(array + first + j));
            memcpy(&result.words[j], &words, sizeof words);
        }
    } else {
#pragma unroll
        for (unsigned j = 0; j < FILTER_EDGES_PER_LANE; j++)
            result.words[j] = first + j < end ? array[first + j] : 0;
    }
    return result;
}

/* Returns a mask in which bit j is set if CSR edge first + j is below `end` and passes `filter`,
 * which is MSTI_FILTER_LIGHT or MSTI_FILTER_HEAVY. An internal edge may still pass. */
MSTI_DEVICE unsigned compute_filter_mask(const msti_solver *solver, uint32_t first, uint32_t end,
                                         msti_edge_filter filter) {
    unsigned mask = (1U << min(end - min(first, end), FILTER_EDGES_PER_LANE)) - 1;
    if (filter == MSTI_FILTER_LIGHT) {
        word_vector keys = load_word_vector(solver->keys, first, end);
#pragma unroll
        for (unsigned j = 0; j < FILTER_EDGES_PER_LANE; j++)
            if (keys.words[j] >= msti_get_light_key_bound(solver, first)) mask &= ~(1U << j);
        return mask;
    }
    word_vector sources = load_word_vector(solver->sources, first, end);
    word_vector targets = load_word_vector(solver->targets, first, end);
    unsigned internal_mask = 0;
#pragma unroll
    for (unsigned j = 0; j < FILTER_EDGES_PER_LANE; j++)
        internal_mask |=
            (unsigned)msti_are_in_largest_component(solver, sources.words[j], targets.words[j])
            << j;
    return mask & ~internal_mask;
}

/* Filters the `count` CSR edges from `begin`. Few of them pass, so those are queued until there are
 * enough to occupy every lane. */
MSTI_DEVICE void filter_segment(const msti_solver *solver, const msti_round *round, uint32_t begin,
                                uint32_t count, uint32_t &output_slot, msti_edge_filter filter) {
    uint16_t *queue = warp_queues[threadIdx.x / WARP];
    uint32_t head = 0;
    uint32_t tail = 0;
    for (uint32_t first = 0; first < count; first += FILTER_EDGES_PER_LANE * WARP) {
        uint32_t lane_first = first + get_lane_index() * FILTER_EDGES_PER_LANE;
        unsigned mask = compute_filter_mask(solver, begin + lane_first, begin + count, filter);
        uint32_t lane_tail = tail + warp_inclusive_scan(__popc(mask));
        for (uint32_t index = lane_tail - __popc(mask); mask; mask &= mask - 1)
            queue[index++ % QUEUE_SIZE] = lane_first + __ffs(mask) - 1;
        tail = __shfl_sync(ALL_LANES, lane_tail, WARP - 1);
        __syncwarp();
        uint32_t dequeue_count = tail - head;
        if (first + FILTER_EDGES_PER_LANE * WARP < count)
            dequeue_count -= dequeue_count % (EDGES_PER_LANE * WARP);
        append_active_edges(solver, round, dequeue_count, output_slot, [&](uint32_t i) {
            msti_active_edge edge =
                msti_load_csr_edge(solver, begin + queue[(head + i) % QUEUE_SIZE]);
            return filter == MSTI_FILTER_LIGHT ? edge : msti_relabel_edge(edge, solver->labels);
        });
        head += dequeue_count;
    }
}

MSTI_DEVICE void filter_edges(solver_backend *backend, const msti_round *round,
                              const uint32_t *labels, msti_edge_filter filter) {
    const msti_solver *solver = backend->solver;
    for (uint32_t segment = get_grid_warp_index(); segment < solver->segment_count;
         segment += get_grid_warp_count()) {
        uint32_t begin = segment * solver->segment_size;
        uint32_t count =
            begin < solver->edge_count ? min(solver->segment_size, solver->edge_count - begin) : 0;
        uint32_t output_slot = begin;
        if (filter == MSTI_FILTER_ALL)
            append_active_edges(solver, round, count, output_slot, [&](uint32_t i) {
                return msti_relabel_edge(msti_load_csr_edge(solver, begin + i), labels);
            });
        else
            filter_segment(solver, round, begin, count, output_slot, filter);
        if (get_lane_index() == 0) solver->active_counts[segment] = output_slot - begin;
    }
    flush_min_edge_cache(round);
    sync_grid();
}

/* With `merge_segments`, each warp also appends the next segment to its own, so that segments stay
 * long enough as their edges are dropped. */
MSTI_DEVICE void contract_edges(solver_backend *backend, const msti_round *round,
                                const uint32_t *parents, bool merge_segments) {
    const msti_solver *solver = backend->solver;
    uint32_t stride = merge_segments ? 2 * round->segment_stride : round->segment_stride;
    for (uint32_t segment = get_grid_warp_index() * stride; segment < solver->segment_count;
         segment += get_grid_warp_count() * stride) {
        uint32_t begin = segment * solver->segment_size;
        uint32_t count = solver->active_counts[segment];
        uint32_t next_count =
            merge_segments ? solver->active_counts[segment + round->segment_stride] : 0;
        __syncwarp(); /* lane 0 overwrites the count below */
        uint32_t gap = round->segment_stride * solver->segment_size - count;
        uint32_t output_slot = begin;
        append_active_edges(solver, round, count + next_count, output_slot, [&](uint32_t i) {
            uint32_t slot = begin + i + (i < count ? 0 : gap);
            return msti_relabel_edge(msti_load_edge(solver, slot, false), parents);
        });
        if (get_lane_index() == 0) solver->active_counts[segment] = output_slot - begin;
    }
    flush_min_edge_cache(round);
    sync_grid();
}

MSTI_DEVICE void break_key_ties(solver_backend *backend, const msti_round *round,
                                bool is_csr_round) {
    const msti_solver *solver = backend->solver;
    if (round->component_count < 2) return;
    for (uint32_t segment = get_grid_warp_index() * round->segment_stride;
         segment < solver->segment_count;
         segment += get_grid_warp_count() * round->segment_stride) {
        uint32_t begin = segment * solver->segment_size;
        uint32_t end = is_csr_round ? min(begin + solver->segment_size, solver->edge_count)
                                    : begin + solver->active_counts[segment];
        for (uint32_t slot = begin + get_lane_index(); slot < end; slot += WARP)
            msti_break_endpoint_ties(solver, round->min_edges, slot, is_csr_round);
    }
    sync_grid();
}
