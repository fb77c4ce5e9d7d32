/* One block contracts each tile, with the edges in registers and the components in shared memory.
 * Barriers separate all reads of shared memory from the writes, so only the minima are atomic. */
#include "core/atomics.h"
#include "core/device/gpu.cuh"
#include "mst/boruvka/tiles.h"

constexpr unsigned TILE_SIZE = 1 << MSTI_GPU_TILE_BITS;
constexpr unsigned VERTICES_PER_THREAD = 8;
constexpr unsigned EDGES_PER_THREAD = 12;
constexpr unsigned BLOCK_THREADS = TILE_SIZE / VERTICES_PER_THREAD;
/* Later rounds would merge too few components to justify a pass over the whole tile. */
constexpr unsigned ROUND_COUNT = 3;

/* A candidate is quantized key << SLOT_BITS | slot. */
constexpr unsigned SLOT_BITS = 32 - MSTI_GPU_TILE_KEY_BITS;
constexpr uint32_t SLOT_MASK = (1U << SLOT_BITS) - 1;
constexpr uint32_t MAX_KEY = (1U << MSTI_GPU_TILE_KEY_BITS) - 1;
constexpr uint32_t NO_CANDIDATE = MAX_KEY << SLOT_BITS;
static_assert(EDGES_PER_THREAD * BLOCK_THREADS <= SLOT_MASK);

static __shared__ uint32_t min_edges[TILE_SIZE];
static __shared__ uint16_t parents[TILE_SIZE];
static __shared__ uint64_t tile_offsets; /* roots_and_hooks before this tile added to it */
/* The last term is block_exclusive_scan's. */
static_assert(sizeof min_edges + sizeof parents + sizeof tile_offsets + WARP * sizeof(uint32_t) <=
              MSTI_MAX_SHARED_BYTES);

struct tile_edge {
    uint32_t endpoints; /* u << 16 | v; 0 if the edge is not active */
    uint32_t candidate;

    __device__ uint32_t u() const {
        return endpoints >> 16;
    }
    __device__ uint32_t v() const {
        return endpoints & 0xffff;
    }
};

/* Returns this thread's j-th vertex. The arrangement is warp-striped, so a warp's vertices are
 * consecutive, and so are the labels of its roots. */
MSTI_DEVICE unsigned get_thread_vertex(unsigned j) {
    return (threadIdx.x / WARP * VERTICES_PER_THREAD + j) * WARP + get_lane_index();
}

/* Selects a specialization of the kernel. With EXACT, only keys out of range have inexact codes. */
enum class quantizer_kind { EXACT, LINEAR, SPLITTERS };

/* A key that is itself an inexact code stays inexact. */
template <quantizer_kind kind>
MSTI_DEVICE uint32_t make_boundary_candidate(const msti_solver &solver, uint32_t key) {
    msti_quantizer quantizer = solver.tile_quantizer;
    if (kind == quantizer_kind::EXACT) quantizer.shift = 0;
    uint32_t code = kind == quantizer_kind::SPLITTERS
                        ? msti_quantize_key(key, quantizer, MSTI_GPU_TILE_KEY_BITS)
                        : msti_quantize_linearly(key, quantizer, MSTI_GPU_TILE_KEY_BITS);
    if (kind != quantizer_kind::EXACT && solver.wide_keys) code |= msti_is_inexact(key);
    return (key == UINT32_MAX ? MAX_KEY : code) << SLOT_BITS;
}

/* Converts a CSR edge to a local one. If it leaves the tile, has `slot` 0 or has a key outside the
 * quantizer's range, records it in `min_edges` as a boundary edge and returns an inactive edge. */
template <quantizer_kind kind>
MSTI_DEVICE tile_edge add_edge(const msti_solver &solver, msti_active_edge edge, uint32_t slot) {
    uint32_t u = edge.u - blockIdx.x * TILE_SIZE;
    uint32_t v = edge.v - blockIdx.x * TILE_SIZE;
    uint32_t candidate = make_boundary_candidate<kind>(solver, edge.key);
    bool is_clamped = candidate == MSTI_UNDERFLOW_CODE << SLOT_BITS || candidate == NO_CANDIDATE;
    if (v < TILE_SIZE && slot && !is_clamped) return {u << 16 | v, candidate | slot};
    atomicMin(&min_edges[u], candidate);
    if (v < TILE_SIZE) atomicMin(&min_edges[v], candidate);
    return {0, 0};
}

/* A tie between inexact keys stores the key with slot 0, as a boundary edge would. */
template <quantizer_kind kind>
MSTI_DEVICE void update_min_edge(uint32_t component, uint32_t candidate) {
    uint32_t previous = atomicMin(&min_edges[component], candidate);
    if (kind != quantizer_kind::EXACT && (previous ^ candidate) <= SLOT_MASK &&
        msti_is_inexact(candidate >> SLOT_BITS))
        atomicMin(&min_edges[component], candidate & ~SLOT_MASK);
}

/* If `edge` is the minimum edge of an endpoint, hooks that onto the other one and returns true. */
MSTI_DEVICE bool hook_edge(tile_edge edge) {
    bool is_min_at_u = min_edges[edge.u()] == edge.candidate;
    bool is_min_at_v = min_edges[edge.v()] == edge.candidate;
    if (is_min_at_u || is_min_at_v)
        parents[is_min_at_v ? edge.v() : edge.u()] = is_min_at_v ? edge.u() : edge.v();
    return is_min_at_u || is_min_at_v;
}

/* Stores each vertex's root in `roots` and in `parents`, and clears `min_edges`. */
MSTI_DEVICE void jump_pointers(uint32_t (&roots)[VERTICES_PER_THREAD]) {
    for (bool any_changed = true; any_changed;) {
        bool has_changed = false;
#pragma unroll
        for (unsigned j = 0; j < VERTICES_PER_THREAD; j++) {
            uint32_t ancestor = parents[parents[parents[roots[j]]]];
            roots[j] = parents[ancestor];
            has_changed |= roots[j] != ancestor;
        }
        any_changed = __syncthreads_or(has_changed);
#pragma unroll
        for (unsigned j = 0; j < VERTICES_PER_THREAD; j++) {
            parents[get_thread_vertex(j)] = roots[j];
            min_edges[get_thread_vertex(j)] = NO_CANDIDATE;
        }
        __syncthreads();
    }
}

/* Labels the vertices, and appends to the forest each edge j of this thread whose bit is set in
 * `forest_mask`. */
MSTI_DEVICE void store_tile(const msti_solver &solver, uint32_t vertex_count,
                            const uint32_t (&roots)[VERTICES_PER_THREAD], uint32_t first_edge,
                            unsigned forest_mask) {
    unsigned root_mask = 0;
#pragma unroll
    for (unsigned j = 0; j < VERTICES_PER_THREAD; j++) {
        unsigned vertex = get_thread_vertex(j);
        root_mask |= (unsigned)(vertex < vertex_count && roots[j] == vertex) << j;
    }
    uint32_t counts = __popc(root_mask) << 16 | __popc(forest_mask);
    uint32_t prefix = block_exclusive_scan(counts);
    if (threadIdx.x == BLOCK_THREADS - 1) {
        uint32_t totals = prefix + counts;
        tile_offsets = msti_atomic_add_u64(&solver.counters->tiles.roots_and_hooks,
                                           (uint64_t)(totals >> 16) << 32 | (totals & 0xffff));
    }
    __syncthreads();
    prefix = __shfl_sync(ALL_LANES, prefix, 0);
    uint32_t next_label = (uint32_t)(tile_offsets >> 32) + (prefix >> 16);
    uint32_t forest_offset = (uint32_t)tile_offsets + (prefix & 0xffff);
    uint32_t *root_labels = min_edges;
#pragma unroll
    for (unsigned j = 0; j < VERTICES_PER_THREAD; j++)
        root_labels[get_thread_vertex(j)] = get_compacted_index(root_mask >> j & 1, next_label);
#pragma unroll
    for (unsigned j = 0; j < EDGES_PER_THREAD; j++) {
        uint32_t index = get_compacted_index(forest_mask >> j & 1, forest_offset);
        if (forest_mask >> j & 1)
            solver.forest_edges[index] = first_edge + j * BLOCK_THREADS + threadIdx.x;
    }
    __syncthreads();
#pragma unroll
    for (unsigned j = 0; j < VERTICES_PER_THREAD; j++)
        if (get_thread_vertex(j) < vertex_count)
            solver.labels[blockIdx.x * TILE_SIZE + get_thread_vertex(j)] = root_labels[roots[j]];
}

template <quantizer_kind kind>
static __global__ __launch_bounds__(BLOCK_THREADS, 1024 / BLOCK_THREADS) void contract_tile(
    const __grid_constant__ msti_solver solver) {
    uint32_t first_vertex = blockIdx.x * TILE_SIZE;
    uint32_t vertex_count = min(TILE_SIZE, solver.vertex_count - first_vertex);
    uint32_t first_edge = solver.offsets[first_vertex];
    uint32_t edge_count = solver.offsets[first_vertex + vertex_count] - first_edge;
    uint32_t roots[VERTICES_PER_THREAD];
#pragma unroll
    for (unsigned j = 0; j < VERTICES_PER_THREAD; j++) {
        unsigned vertex = get_thread_vertex(j);
        roots[j] = parents[vertex] = vertex;
        min_edges[vertex] = make_boundary_candidate<kind>(
            solver, solver.labels[first_vertex + min(vertex, vertex_count - 1)]);
    }
    msti_active_edge csr_edges[EDGES_PER_THREAD];
#pragma unroll
    for (unsigned j = 0; j < EDGES_PER_THREAD; j++) {
        uint32_t edge_index = first_edge + min(j * BLOCK_THREADS + threadIdx.x, edge_count);
        csr_edges[j] = msti_load_csr_edge(&solver, min(edge_index, solver.edge_count - 1));
    }
    __syncthreads();

    tile_edge edges[EDGES_PER_THREAD];
#pragma unroll
    for (unsigned j = 0; j < EDGES_PER_THREAD; j++) {
        unsigned i = j * BLOCK_THREADS + threadIdx.x;
        edges[j] = i < edge_count ? add_edge<kind>(solver, csr_edges[j], i + 1) : tile_edge{0, 0};
    }
    for (uint32_t i = EDGES_PER_THREAD * BLOCK_THREADS + threadIdx.x; i < edge_count;
         i += BLOCK_THREADS)
        add_edge<kind>(solver, msti_load_csr_edge(&solver, first_edge + i), 0);
    __syncthreads();
    uint32_t boundary_candidates[VERTICES_PER_THREAD];
#pragma unroll
    for (unsigned j = 0; j < VERTICES_PER_THREAD; j++)
        boundary_candidates[j] = min_edges[get_thread_vertex(j)];
    __syncthreads();

    unsigned forest_mask = 0;
#pragma unroll 1
    for (unsigned round = 0;; round++) {
#pragma unroll
        for (unsigned j = 0; j < EDGES_PER_THREAD; j++) {
            if (!edges[j].endpoints) continue;
            update_min_edge<kind>(edges[j].u(), edges[j].candidate);
            update_min_edge<kind>(edges[j].v(), edges[j].candidate);
        }
        __syncthreads();
#pragma unroll
        for (unsigned j = 0; j < EDGES_PER_THREAD; j++)
            if (edges[j].endpoints) forest_mask |= (unsigned)hook_edge(edges[j]) << j;
        __syncthreads();
        jump_pointers(roots);
        if (round + 1 == ROUND_COUNT) break;
#pragma unroll
        for (unsigned j = 0; j < VERTICES_PER_THREAD; j++)
            if (boundary_candidates[j] != NO_CANDIDATE)
                atomicMin(&min_edges[roots[j]], boundary_candidates[j]);
#pragma unroll
        for (unsigned j = 0; j < EDGES_PER_THREAD; j++) {
            if (!edges[j].endpoints) continue;
            uint32_t u = parents[edges[j].u()];
            uint32_t v = parents[edges[j].v()];
            edges[j].endpoints = u == v ? 0 : u << 16 | v;
        }
    }
    store_tile(solver, vertex_count, roots, first_edge, forest_mask);
}

void msti_contract_tiles_on_gpu(const msti_gpu *gpu, const msti_solver *solver) {
    auto kernel = contract_tile<quantizer_kind::EXACT>;
    if (solver->wide_keys || solver->tile_quantizer.shift > 0)
        kernel = contract_tile<quantizer_kind::LINEAR>;
    if (solver->tile_quantizer.splitters) kernel = contract_tile<quantizer_kind::SPLITTERS>;
    msti_launch(gpu, kernel, msti_divide_up(solver->vertex_count, TILE_SIZE), BLOCK_THREADS,
                *solver);
}
