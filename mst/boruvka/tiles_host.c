/* One thread contracts each tile, with no atomics and almost no branches. */
#include "core/atomics.h"
#include "mst/boruvka/tiles.h"

enum { MAX_EDGES_PER_VERTEX = 4 };

/* The minimum edge of a component that will not hook again; less than every local candidate. */
#define INACTIVE 0

typedef struct {
    uint16_t u;
    uint16_t v;
    uint32_t edge_index;
} tile_edge;

/* Vertices are relative to `first_vertex`, and a component is identified by its root vertex. */
typedef struct {
    uint32_t first_vertex;
    uint32_t vertex_count;
    uint32_t *boundary_keys; /* the minimum key of each component's boundary edges */
    uint64_t *min_edges;
    uint16_t *parents;
    uint16_t *active_components; /* those that may still hook */
    uint32_t active_count;
    uint16_t *hooked_components; /* in the order in which they hooked */
    uint32_t *forest_edges;      /* the edge through which each of those hooked */
    uint32_t hook_count;
    tile_edge *edges; /* in slots [1, end_slot) */
    uint32_t end_slot;
} tile_state;

typedef struct {
    const msti_solver *solver;
    char *scratch;
    size_t scratch_bytes; /* per worker */
} tile_job;

static size_t get_edge_capacity(const msti_solver *solver) {
    return (size_t)MAX_EDGES_PER_VERTEX << solver->tile_bits;
}

static size_t get_scratch_bytes(const msti_solver *solver) {
    size_t bytes_per_vertex = sizeof(uint64_t) + sizeof(uint32_t) + 3 * sizeof(uint16_t);
    size_t edge_bytes = (get_edge_capacity(solver) + 2) * sizeof(tile_edge);
    return msti_round_up((bytes_per_vertex << solver->tile_bits) + edge_bytes, 64);
}

static tile_state make_tile(const msti_solver *solver, char *scratch, size_t tile_index) {
    size_t capacity = (size_t)1 << solver->tile_bits;
    tile_state tile = {.first_vertex = (uint32_t)(tile_index * capacity)};
    tile.vertex_count = (uint32_t)MSTI_MIN(capacity, solver->vertex_count - tile.first_vertex);
    tile.boundary_keys = solver->labels + tile.first_vertex;
    tile.min_edges = (uint64_t *)scratch;
    tile.edges = (tile_edge *)(tile.min_edges + capacity);
    tile.forest_edges = (uint32_t *)(tile.edges + get_edge_capacity(solver) + 2);
    tile.parents = (uint16_t *)(tile.forest_edges + capacity);
    tile.active_components = tile.parents + capacity;
    tile.hooked_components = tile.active_components + capacity;
    return tile;
}

static void update_boundary_key(tile_state *tile, uint32_t component, uint32_t key) {
    tile->boundary_keys[component] = MSTI_MIN(tile->boundary_keys[component], key);
}

static void load_tile(tile_state *tile, const msti_solver *solver) {
    size_t capacity = get_edge_capacity(solver);
    uint32_t slot = 1;
    tile->edges[0] = (tile_edge){};
    uint32_t end = solver->offsets[tile->first_vertex + tile->vertex_count];
    for (uint32_t edge_index = solver->offsets[tile->first_vertex]; edge_index < end;
         edge_index++) {
        uint32_t u = solver->sources[edge_index] - tile->first_vertex;
        uint32_t v = solver->targets[edge_index] - tile->first_vertex;
        if (v < tile->vertex_count && slot <= capacity) {
            tile->edges[slot++] = (tile_edge){(uint16_t)u, (uint16_t)v, edge_index};
            continue;
        }
        update_boundary_key(tile, u, solver->keys[edge_index]);
        if (v < tile->vertex_count) update_boundary_key(tile, v, solver->keys[edge_index]);
    }
    tile->end_slot = slot;
    tile->active_count = tile->vertex_count;
    for (uint32_t vertex = 0; vertex < tile->vertex_count; vertex++)
        tile->active_components[vertex] = (uint16_t)vertex;
}

/* A tie between inexact keys stores the key with slot 0, as a boundary edge would. */
MSTI_HD void update_min_edge(uint64_t *min_edge, uint64_t candidate, bool is_quantized) {
    if (is_quantized && (*min_edge ^ candidate) >> 32 == 0 && msti_is_inexact(candidate >> 32))
        candidate = candidate >> 32 << 32;
    *min_edge = MSTI_MIN(*min_edge, candidate);
}

MSTI_HD void find_min_edges(const tile_state *tile, const uint32_t *keys, bool is_quantized) {
    uint64_t *min_edges = tile->min_edges;
    for (uint32_t i = 0; i < tile->active_count; i++) {
        uint16_t component = tile->active_components[i];
        min_edges[component] = msti_pack_candidate(tile->boundary_keys[component], 0);
    }
    for (uint32_t slot = 1, end = tile->end_slot; slot < end; slot++) {
        tile_edge edge = tile->edges[slot];
        uint64_t candidate = msti_pack_candidate(keys[edge.edge_index], slot);
        update_min_edge(&min_edges[edge.u], candidate, is_quantized);
        update_min_edge(&min_edges[edge.v], candidate, is_quantized);
    }
}

/* Only the roots stay active. A component whose minimum is a boundary edge becomes INACTIVE. */
static void hook_components(tile_state *state) {
    tile_state tile = *state; /* a copy, which the stores below cannot alias */
    uint32_t root_count = 0;
    for (uint32_t i = 0; i < tile.active_count; i++) {
        uint16_t component = tile.active_components[i];
        uint64_t candidate = tile.min_edges[component];
        tile_edge edge = tile.edges[(uint32_t)candidate];
        uint16_t neighbor = edge.u ^ edge.v ^ component; /* `component` itself for slot 0 */
        bool is_root = (tile.min_edges[neighbor] == candidate) & (component < neighbor);
        bool is_hooked = !is_root & (neighbor != component);
        tile.min_edges[component] = candidate & -(uint64_t)(neighbor != component);
        tile.parents[component] = component ^ ((component ^ neighbor) & -(uint16_t)is_hooked);
        tile.active_components[root_count] = component;
        root_count += is_root;
        tile.hooked_components[tile.hook_count] = component;
        tile.forest_edges[tile.hook_count] = edge.edge_index;
        tile.hook_count += is_hooked;
    }
    state->active_count = root_count;
    state->hook_count = tile.hook_count;
}

/* Points the components from hook number `first_hook` on at their roots. Four unconditional jumps
 * reach most roots, and path halving keeps longer paths from being traversed often. */
static void jump_pointers(tile_state *tile, uint32_t first_hook) {
    uint16_t *parents = tile->parents;
    for (uint32_t i = first_hook, end = tile->hook_count; i < end; i++) {
        uint16_t component = tile->hooked_components[i];
        uint16_t root = parents[parents[parents[parents[component]]]];
        while (MSTI_UNLIKELY(parents[root] != root))
            root = parents[root] = parents[parents[root]];
        parents[component] = root;
        update_boundary_key(tile, root, tile->boundary_keys[component]);
    }
}

/* Drops the internal edges, and those between two inactive components. */
static void contract_edges(tile_state *tile) {
    uint32_t output_slot = 1;
    for (uint32_t slot = 1, end = tile->end_slot; slot < end; slot++) {
        tile_edge edge = tile->edges[slot];
        edge.u = tile->parents[edge.u];
        edge.v = tile->parents[edge.v];
        tile->edges[output_slot] = edge;
        output_slot +=
            (edge.u != edge.v) & ((tile->min_edges[edge.u] | tile->min_edges[edge.v]) != INACTIVE);
    }
    tile->end_slot = output_slot;
}

/* Appends the tile's edges to the forest, and labels its vertices. */
static void store_tile(tile_state *tile, const msti_solver *solver) {
    uint32_t root_count = tile->vertex_count - tile->hook_count;
    uint64_t offsets = msti_atomic_add_u64(&solver->counters->tiles.roots_and_hooks,
                                           (uint64_t)root_count << 32 | tile->hook_count);
    memcpy(solver->forest_edges + (uint32_t)offsets, tile->forest_edges,
           tile->hook_count * sizeof *tile->forest_edges);
    uint32_t *labels = tile->boundary_keys;
    uint32_t next_label = (uint32_t)(offsets >> 32);
    for (uint32_t vertex = 0; vertex < tile->vertex_count; vertex++) {
        labels[vertex] = next_label;
        next_label += tile->parents[vertex] == vertex;
    }
    /* In reverse, because a parent hooked later than its children, if at all. */
    for (uint32_t i = tile->hook_count; i-- > 0;)
        labels[tile->hooked_components[i]] = labels[tile->parents[tile->hooked_components[i]]];
}

static void contract_tile(void *argument, size_t tile_index, unsigned worker) {
    const tile_job *job = argument;
    const msti_solver solver = *job->solver;
    tile_state tile = make_tile(&solver, job->scratch + worker * job->scratch_bytes, tile_index);
    load_tile(&tile, &solver);
    while (tile.active_count > 0) {
        uint32_t first_hook = tile.hook_count;
        if (solver.wide_keys)
            find_min_edges(&tile, solver.keys, true);
        else
            find_min_edges(&tile, solver.keys, false);
        hook_components(&tile);
        jump_pointers(&tile, first_hook);
        contract_edges(&tile);
    }
    store_tile(&tile, &solver);
}

bool msti_contract_tiles_on_host(msti_device *host, const msti_solver *solver) {
    size_t tile_count = msti_divide_up(solver->vertex_count, (size_t)1 << solver->tile_bits);
    size_t worker_count = tile_count > 1 ? msti_pool_get_size(host->pool) : 1;
    tile_job job = {.solver = solver, .scratch_bytes = get_scratch_bytes(solver)};
    job.scratch = msti_alloc(host, worker_count, job.scratch_bytes);
    if (!job.scratch) return false;
    msti_pool_run(host->pool, tile_count, contract_tile, &job);
    msti_free(host, job.scratch);
    return true;
}
