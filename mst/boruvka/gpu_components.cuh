/* The GPU's steps over components. rounds.h has their contracts. */
#pragma once

#include "core/atomics.h"
#include "mst/boruvka/gpu_grid.cuh"

constexpr unsigned HOOKS_PER_LANE = 4;
constexpr unsigned PARENTS_PER_LANE = 8;
constexpr unsigned GROUP_WARPS = 8; /* the warps that share one atomic addition */

MSTI_DEVICE void clear_min_edges(solver_backend *, const msti_round *round) {
    for (size_t i = get_global_thread_index(); i < round->component_count;
         i += get_grid_thread_count())
        round->min_edges[i] = MSTI_NO_CANDIDATE;
    sync_grid();
}

/* A count, or an output offset, for each outcome of hooking. */
struct outcome_counts {
    uint32_t root;
    uint32_t hooked;
    uint32_t finished;
};

static __shared__ uint64_t warp_counts[BLOCK_WARPS]; /* outcome_counts, packed */
static __shared__ outcome_counts warp_offsets[BLOCK_WARPS];

/* A named barrier for this warp's group. Barrier 0 is that of __syncthreads. */
MSTI_DEVICE void sync_warp_group() {
    asm volatile("bar.sync %0, %1;" ::"r"(1 + threadIdx.x / (GROUP_WARPS * WARP)),
                 "n"(GROUP_WARPS * WARP)
                 : "memory");
}

/* Adds this warp's `counts` to the round's counters. Returns the warp's first root label, forest
 * index and finished index. All warps of a group must call it: an atomic on one address takes 2 ns,
 * which would bound the whole step, so the group's first warp adds for all of them. */
MSTI_DEVICE outcome_counts reserve_outputs(const msti_round *round, outcome_counts counts) {
    constexpr unsigned BITS = 21;
    constexpr uint64_t MASK = (1U << BITS) - 1;
    unsigned warp = threadIdx.x / WARP;
    if (get_lane_index() == 0)
        warp_counts[warp] =
            counts.root | (uint64_t)counts.hooked << BITS | (uint64_t)counts.finished << 2 * BITS;
    sync_warp_group();
    if (warp % GROUP_WARPS == 0) {
        uint64_t total = 0;
        uint64_t prefix = 0; /* in lane i, the sum over the group's first i warps */
        for (unsigned i = 0; i < GROUP_WARPS; i++) {
            if (i == get_lane_index()) prefix = total;
            total += warp_counts[warp + i];
        }
        /* Lane 0 adds to roots_and_hooks, and lane 1 to finished_count. */
        uint64_t amount =
            get_lane_index() ? total >> 2 * BITS : (total & MASK) << 32 | (total >> BITS & MASK);
        uint64_t previous = 0;
        if (get_lane_index() < 2 && amount)
            previous = msti_atomic_add_u64(get_lane_index() ? &round->counters->finished_count
                                                            : &round->counters->roots_and_hooks,
                                           amount);
        uint64_t roots_and_hooks = __shfl_sync(ALL_LANES, previous, 0);
        uint64_t finished_count = __shfl_sync(ALL_LANES, previous, 1);
        if (get_lane_index() < GROUP_WARPS)
            warp_offsets[warp + get_lane_index()] = {
                (uint32_t)((roots_and_hooks >> 32) + (prefix & MASK)),
                (uint32_t)(round->forest_edge_count + roots_and_hooks + (prefix >> BITS & MASK)),
                (uint32_t)(round->finished_count + finished_count + (prefix >> 2 * BITS))};
    }
    sync_warp_group();
    return warp_offsets[warp];
}

/* So few components are all hooked by block 0, which also resolves them, to save a grid barrier. */
constexpr uint32_t MAX_SINGLE_BLOCK_COMPONENTS = GROUP_WARPS * HOOKS_PER_LANE * WARP;
static_assert(MAX_SINGLE_BLOCK_COMPONENTS <= BLOCK_THREADS);

MSTI_DEVICE void resolve_in_block(const msti_solver *solver, const msti_round *round) {
    __syncthreads();
    if (threadIdx.x >= round->component_count) return;
    uint32_t parent = threadIdx.x;
    while (!(parent & MSTI_RESOLVED))
        parent = solver->labels[parent];
    round->parents[threadIdx.x] = parent;
}

/* The parents go to `labels`, which no step needs between a filter and label_vertices. */
MSTI_DEVICE void hook_components(solver_backend *backend, const msti_round *round,
                                 bool is_csr_round) {
    constexpr unsigned CHUNK_SIZE = HOOKS_PER_LANE * WARP;
    const msti_solver *solver = backend->solver;
    uint32_t count = round->component_count;
    for_each_chunk<HOOKS_PER_LANE, GROUP_WARPS>(count, [&](uint32_t first) {
        msti_hook_decision decisions[HOOKS_PER_LANE];
#pragma unroll
        for (unsigned j = 0; j < HOOKS_PER_LANE; j++)
            decisions[j] = msti_decide_hook(solver, round->min_edges,
                                            get_clamped_index(first, j, count), is_csr_round);
        outcome_counts counts = {};
#pragma unroll
        for (unsigned j = 0; j < HOOKS_PER_LANE; j++) {
            bool is_valid = get_striped_index(first, j) < count;
            get_compacted_index(is_valid && decisions[j].is_root, counts.root);
            get_compacted_index(is_valid && decisions[j].is_finished, counts.finished);
        }
        counts.hooked = min(count - min(first, count), CHUNK_SIZE) - counts.root - counts.finished;
        outcome_counts offsets = reserve_outputs(round, counts);
        for (uint32_t i = get_lane_index(); i < counts.root; i += WARP)
            round->next_min_edges[offsets.root + i] = MSTI_NO_CANDIDATE;
#pragma unroll
        for (unsigned j = 0; j < HOOKS_PER_LANE; j++) {
            msti_hook_decision decision = decisions[j];
            bool is_valid = get_striped_index(first, j) < count;
            bool is_hooked = is_valid && !decision.is_root && !decision.is_finished;
            uint32_t root_label = get_compacted_index(is_valid && decision.is_root, offsets.root);
            uint32_t finished_index =
                get_compacted_index(is_valid && decision.is_finished, offsets.finished);
            uint32_t forest_index = get_compacted_index(is_hooked, offsets.hooked);
            uint32_t resolved = decision.is_root ? MSTI_RESOLVED | root_label : ~finished_index;
            if (is_hooked) solver->forest_edges[forest_index] = decision.edge_index;
            if (is_valid)
                solver->labels[get_striped_index(first, j)] =
                    is_hooked ? decision.neighbor : resolved;
        }
    });
    if (count <= MAX_SINGLE_BLOCK_COMPONENTS && blockIdx.x == 0) resolve_in_block(solver, round);
    sync_grid();
}

/* Follows each component's chain in `input`, and stores the ancestor in round->parents. In place,
 * another thread may be storing a word that this one loads, but a stale value is an ancestor too.
 * Returns whether any of this thread's components is still unresolved. */
template <bool is_in_place>
MSTI_DEVICE bool follow_parents(const msti_round *round, const uint32_t *input) {
    auto load_parent = [&](uint32_t component) {
        return is_in_place ? msti_atomic_load_cached_u32(&input[component]) : input[component];
    };
    uint32_t count = round->component_count;
    bool has_unresolved = false;
    for_each_chunk<PARENTS_PER_LANE>(count, [&](uint32_t first) {
        uint32_t parents[PARENTS_PER_LANE];
#pragma unroll
        for (unsigned j = 0; j < PARENTS_PER_LANE; j++) {
            uint32_t component = get_striped_index(first, j);
            parents[j] = component < count ? load_parent(component) : MSTI_RESOLVED;
        }
        uint32_t all_resolved = 0;
        for (unsigned jump = 0; jump < MSTI_JUMPS_PER_ITERATION && !(all_resolved & MSTI_RESOLVED);
             jump++) {
            all_resolved = MSTI_RESOLVED;
#pragma unroll
            for (unsigned j = 0; j < PARENTS_PER_LANE; j++) {
                if (!(parents[j] & MSTI_RESOLVED)) parents[j] = load_parent(parents[j]);
                all_resolved &= parents[j];
            }
        }
        has_unresolved |= !(all_resolved & MSTI_RESOLVED);
#pragma unroll
        for (unsigned j = 0; j < PARENTS_PER_LANE; j++) {
            uint32_t component = get_striped_index(first, j);
            if (component >= count) continue;
            if (is_in_place)
                msti_atomic_store_u32(&round->parents[component], parents[j]);
            else
                round->parents[component] = parents[j];
        }
    });
    return has_unresolved;
}

/* The first iteration usually resolves every component. It reads one array and writes another,
 * because atomic loads would make the whole solve 5% slower. */
MSTI_DEVICE void jump_pointers(solver_backend *backend, const msti_round *round,
                               uint32_t iteration) {
    if (round->component_count <= MAX_SINGLE_BLOCK_COMPONENTS) return;
    bool has_unresolved = iteration == 0 ? follow_parents<false>(round, backend->solver->labels)
                                         : follow_parents<true>(round, round->parents);
    if (__syncthreads_or(has_unresolved) && threadIdx.x == 0)
        msti_atomic_store_u32(&round->counters->last_jump_iteration, iteration + 1);
    sync_grid();
}

/* Sets array[i] = compute(i) for i in [0, count); compute(i) may read array[i]. Then all lanes,
 * including those past `count`, call on_result(i, result). */
template <class Compute, class OnResult>
MSTI_DEVICE void generate_array_elements(uint32_t *array, uint32_t count, Compute compute,
                                         OnResult on_result) {
    for_each_chunk<PARENTS_PER_LANE>(count, [&](uint32_t first) {
        uint32_t results[PARENTS_PER_LANE];
#pragma unroll
        for (unsigned j = 0; j < PARENTS_PER_LANE; j++)
            results[j] = compute(get_clamped_index(first, j, count));
        __syncwarp();
#pragma unroll
        for (unsigned j = 0; j < PARENTS_PER_LANE; j++) {
            uint32_t i = get_striped_index(first, j);
            if (i < count) array[i] = results[j];
            on_result(i, results[j]);
        }
    });
    sync_grid();
}

MSTI_DEVICE void compose_labels(solver_backend *, uint32_t *parents, uint32_t count,
                                uint32_t next_count) {
    generate_array_elements(
        parents, count,
        [&](uint32_t i) { return msti_get_final_label(parents[i], parents + count, next_count); },
        [](uint32_t, uint32_t) {});
}

MSTI_DEVICE void label_vertices(solver_backend *backend, uint32_t next_count,
                                uint32_t largest_component) {
    const msti_solver *solver = backend->solver;
    generate_array_elements(
        solver->labels, solver->vertex_count,
        [&](uint32_t vertex) {
            return msti_get_final_label(solver->parents[vertex],
                                        solver->parents + solver->vertex_count, next_count);
        },
        [&](uint32_t vertex, uint32_t label) {
            unsigned bits = __ballot_sync(ALL_LANES, label == largest_component);
            if (get_lane_index() == 0 && vertex < solver->vertex_count)
                solver->largest_component_bitmap[vertex / 32] = bits;
        });
}
