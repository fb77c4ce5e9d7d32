/* Updating the components' minimum edges on the GPU.
 *
 * An update is one atomicMin in L2. It costs about as much as a store, unless its address is
 * contended: that of a hub, of the largest component, or of any component once few remain. Each
 * block therefore combines the updates of contended components in a direct-mapped cache in shared
 * memory, and writes back only their minima. */
#pragma once

#include "core/atomics.h"
#include "mst/boruvka/gpu_grid.cuh"

constexpr unsigned CACHE_SIZE = 1024;
constexpr uint32_t NO_COMPONENT = UINT32_MAX;
constexpr uint32_t NO_SLOT = UINT32_MAX;

static __shared__ uint32_t cache_tags[CACHE_SIZE]; /* components; set once between flushes */
static __shared__ uint64_t cached_min_edges[CACHE_SIZE];

/* A relaxed atomic load from shared memory, which is what PTX defines a volatile load to be.
 * msti_atomic_load_* would compile to a load with generic addressing, and need more registers. */
template <class Word>
MSTI_DEVICE Word load_shared_relaxed(const Word *address) {
    return *(const volatile Word *)address;
}

MSTI_DEVICE void clear_min_edge_cache() {
    for (unsigned i = threadIdx.x; i < CACHE_SIZE; i += blockDim.x) {
        cache_tags[i] = NO_COMPONENT;
        cached_min_edges[i] = MSTI_NO_CANDIDATE;
    }
    __syncthreads();
}

/* The load bypasses L1 in order to see the flushes of other blocks, and skip more atomics. */
MSTI_DEVICE void flush_min_edge_cache(const msti_round *round) {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < CACHE_SIZE; i += blockDim.x)
        if (cache_tags[i] != NO_COMPONENT &&
            cached_min_edges[i] < msti_atomic_load_u64(&round->min_edges[cache_tags[i]]))
            msti_atomic_min_u64(&round->min_edges[cache_tags[i]], cached_min_edges[i]);
    clear_min_edge_cache();
}

/* Returns whether another lane of this lane's group of four has a smaller key for `component`.
 * Consecutive edges often share an endpoint. */
MSTI_DEVICE bool has_smaller_key_in_quad(uint32_t component, uint32_t key) {
    bool has_smaller_key = false;
#pragma unroll
    for (unsigned lane_mask = 1; lane_mask < 4; lane_mask++)
        has_smaller_key |= (__shfl_xor_sync(ALL_LANES, component, lane_mask) == component) &
                           (__shfl_xor_sync(ALL_LANES, key, lane_mask) < key);
    return has_smaller_key;
}

/* All lanes must call it; a lane without a candidate passes NO_COMPONENT. A component counts as
 * contended if two lanes half a warp apart update it at once, or if all fit the cache. */
MSTI_DEVICE void update_min_edge(const msti_round *round, uint32_t component, uint64_t candidate) {
    bool is_contended = __shfl_xor_sync(ALL_LANES, component, WARP / 2) == component ||
                        round->component_count <= CACHE_SIZE;
    if (has_smaller_key_in_quad(component, candidate >> 32) || component == NO_COMPONENT) return;
    unsigned index = component % CACHE_SIZE;
    uint32_t tag = load_shared_relaxed(&cache_tags[index]);
    if (tag == NO_COMPONENT && is_contended) {
        tag = atomicCAS(&cache_tags[index], NO_COMPONENT, component);
        if (tag == NO_COMPONENT) tag = component;
    }
    if (tag != component)
        msti_atomic_min_u64(&round->min_edges[component], candidate);
    else if (candidate < load_shared_relaxed(&cached_min_edges[index]))
        msti_atomic_min_u64(&cached_min_edges[index], candidate);
}

/* Updates both endpoints of each edge whose slot is not NO_SLOT. With `test_first`, it skips an
 * endpoint whose minimum edge already has a smaller key. That test loads only the high half of the
 * candidate, and a stale value is harmless, because minima only decrease. */
template <unsigned count>
MSTI_DEVICE void update_min_edges(const msti_round *round, const msti_active_edge (&edges)[count],
                                  const uint32_t (&slots)[count], bool test_first) {
    auto *high_halves = (const uint32_t *)round->min_edges + 1;
    uint32_t min_keys[count][2];
#pragma unroll
    for (unsigned j = 0; j < count; j++) {
        bool should_load = test_first && slots[j] != NO_SLOT;
        min_keys[j][0] =
            should_load ? msti_atomic_load_cached_u32(&high_halves[2 * edges[j].u]) : UINT32_MAX;
        min_keys[j][1] =
            should_load ? msti_atomic_load_cached_u32(&high_halves[2 * edges[j].v]) : UINT32_MAX;
    }
#pragma unroll
    for (unsigned j = 0; j < count; j++) {
        bool is_valid = slots[j] != NO_SLOT;
        uint32_t key = edges[j].key;
        uint64_t candidate = msti_pack_candidate(key, slots[j]);
        update_min_edge(round, is_valid && key <= min_keys[j][0] ? edges[j].u : NO_COMPONENT,
                        candidate);
        update_min_edge(round, is_valid && key <= min_keys[j][1] ? edges[j].v : NO_COMPONENT,
                        candidate);
    }
}
