/* The host back end: each step of rounds.h as a parallel loop.
 *
 * A branch on whether an item is selected would be unpredictable, so the loops store every item and
 * advance the output index only for the selected ones. That also lets a core overlap many cache
 * misses. Tasks copy the solver into a local, which their stores cannot alias. */
#include "core/device/range_loop.h"
#include "mst/boruvka/boruvka.h"

enum { CHUNK_SIZE = 512 }; /* the edges whose candidates are buffered together */

typedef struct {
    const msti_solver *solver;
    msti_device *host;

    /* The arguments of the current step. */
    const msti_round *round;
    const uint32_t *labels;
    uint32_t *parents;
    uint32_t parent_count;
    uint32_t next_count;
    uint32_t iteration;
    uint32_t largest_component;
    msti_edge_filter filter;
    bool is_csr_round;
} solver_backend;

typedef struct {
    uint32_t begin;
    uint32_t end;
} index_range;

static void for_each_component_range(solver_backend *backend, const msti_round *round,
                                     msti_range_task *task) {
    backend->round = round;
    msti_for_each_range(backend->host, round->component_count, task, backend);
}

static void for_each_segment(solver_backend *backend, const msti_round *round, msti_task *task) {
    backend->round = round;
    msti_pool_run(backend->host->pool, backend->solver->segment_count, task, backend);
}

static index_range get_csr_range(const msti_solver *solver, size_t segment) {
    return (index_range){
        (uint32_t)MSTI_MIN(segment * solver->segment_size, solver->edge_count),
        (uint32_t)MSTI_MIN((segment + 1) * solver->segment_size, solver->edge_count)};
}

static index_range get_active_range(const msti_solver *solver, size_t segment) {
    uint32_t begin = get_csr_range(solver, segment).begin;
    return (index_range){begin, begin + solver->active_counts[segment]};
}

static index_range get_first_chunk(uint32_t begin, uint32_t end) {
    return (index_range){begin, end - begin > CHUNK_SIZE ? begin + CHUNK_SIZE : end};
}

static void clear_range(void *job, size_t begin, size_t end) {
    const solver_backend *backend = job;
    memset(backend->round->min_edges + begin, 0xff, (end - begin) * sizeof(uint64_t));
}

static void clear_min_edges(solver_backend *backend, const msti_round *round) {
    for_each_component_range(backend, round, clear_range);
}

/* Updates both endpoints of the edges in `slots`, of which there are at most CHUNK_SIZE. Most
 * candidates exceed the current minimum, so a first loop filters those out without a write. */
MSTI_HD void update_min_edges(const msti_solver *solver, uint64_t *min_edges, index_range slots,
                              bool is_csr_round) {
    struct {
        uint64_t *min_edge;
        uint64_t candidate;
    } updates[2 * CHUNK_SIZE];
    size_t count = 0;
    for (uint32_t slot = slots.begin; slot < slots.end; slot++) {
        msti_active_edge edge = msti_load_edge(solver, slot, is_csr_round);
        uint64_t candidate = msti_pack_candidate(edge.key, slot);
        for (int endpoint = 0; endpoint < 2; endpoint++) {
            uint64_t *min_edge = &min_edges[endpoint ? edge.v : edge.u];
            updates[count].min_edge = min_edge;
            updates[count].candidate = candidate;
            count += candidate < msti_atomic_load_u64(min_edge);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (i + 16 < count) __builtin_prefetch(updates[i + 16].min_edge, 1);
        msti_atomic_min_u64(updates[i].min_edge, updates[i].candidate);
    }
}

static void update_from_active_edges(const msti_solver *solver, uint64_t *min_edges,
                                     index_range slots) {
    update_min_edges(solver, min_edges, slots, false);
}

static void update_from_csr_segment(void *job, size_t segment, unsigned worker) {
    const solver_backend *backend = job;
    const msti_solver solver = *backend->solver;
    index_range edges = get_csr_range(&solver, segment);
    for (uint32_t begin = edges.begin; begin < edges.end; begin += CHUNK_SIZE)
        update_min_edges(&solver, backend->round->min_edges, get_first_chunk(begin, edges.end),
                         true);
}

static void find_min_edges_in_csr(solver_backend *backend, const msti_round *round) {
    for_each_segment(backend, round, update_from_csr_segment);
}

/* Stores `edge` in `slot`. Returns the next free slot, which is `slot` if the edge is internal. */
MSTI_HD uint32_t append_if_active(const msti_solver *solver, msti_active_edge edge, uint32_t slot) {
    solver->active_edges[slot] = edge;
    return slot + (edge.u != edge.v);
}

/* An internal edge may still pass MSTI_FILTER_HEAVY. */
MSTI_HD bool passes_filter(const msti_solver *solver, const uint32_t *labels, uint32_t edge_index,
                           msti_edge_filter filter, uint64_t light_key_bound) {
    if (filter == MSTI_FILTER_LIGHT) return solver->keys[edge_index] < light_key_bound;
    uint32_t u = solver->sources[edge_index];
    uint32_t v = solver->targets[edge_index];
    if (filter == MSTI_FILTER_ALL) return labels[u] != labels[v];
    return !msti_are_in_largest_component(solver, u, v);
}

/* Buffers the edges that pass until there is at least half a chunk, and then appends them. */
MSTI_HD void filter_segment(const solver_backend *backend, size_t segment,
                            msti_edge_filter filter) {
    const msti_solver solver = *backend->solver;
    const uint32_t *labels = backend->labels;
    index_range edges = get_csr_range(&solver, segment);
    uint32_t output_slot = edges.begin;
    uint32_t selected[CHUNK_SIZE];
    for (uint32_t begin = edges.begin; begin < edges.end;) {
        uint32_t count = 0;
        for (uint32_t end; count < CHUNK_SIZE / 2 && begin < edges.end; begin = end) {
            end = begin + MSTI_MIN(edges.end - begin, CHUNK_SIZE - count);
            uint64_t light_key_bound = msti_get_light_key_bound(&solver, begin);
            for (uint32_t edge_index = begin; edge_index < end; edge_index++) {
                selected[count] = edge_index;
                count += passes_filter(&solver, labels, edge_index, filter, light_key_bound);
            }
        }
        uint32_t first_slot = output_slot;
        for (uint32_t i = 0; i < count; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): count grows by 0 or 1 */
            msti_active_edge edge = msti_load_csr_edge(&solver, selected[i]);
            if (filter != MSTI_FILTER_LIGHT) edge = msti_relabel_edge(edge, labels);
            output_slot = append_if_active(&solver, edge, output_slot);
        }
        update_from_active_edges(&solver, backend->round->min_edges,
                                 (index_range){first_slot, output_slot});
    }
    solver.active_counts[segment] = output_slot - edges.begin;
}

/* Specializes filter_segment for each filter. */
static void dispatch_filter(void *job, size_t segment, unsigned worker) {
    const solver_backend *backend = job;
    if (backend->filter == MSTI_FILTER_ALL) filter_segment(backend, segment, MSTI_FILTER_ALL);
    if (backend->filter == MSTI_FILTER_LIGHT) filter_segment(backend, segment, MSTI_FILTER_LIGHT);
    if (backend->filter == MSTI_FILTER_HEAVY) filter_segment(backend, segment, MSTI_FILTER_HEAVY);
}

static void filter_edges(solver_backend *backend, const msti_round *round, const uint32_t *labels,
                         msti_edge_filter filter) {
    backend->labels = labels;
    backend->filter = filter;
    for_each_segment(backend, round, dispatch_filter);
}

static void contract_segment(void *job, size_t segment, unsigned worker) {
    const solver_backend *backend = job;
    const msti_solver solver = *backend->solver;
    const uint32_t *parents = backend->labels;
    index_range slots = get_active_range(&solver, segment);
    uint32_t output_slot = slots.begin;
    for (uint32_t begin = slots.begin; begin < slots.end; begin += CHUNK_SIZE) {
        uint32_t first_slot = output_slot;
        for (uint32_t slot = begin, end = get_first_chunk(begin, slots.end).end; slot < end; slot++)
            output_slot = append_if_active(
                &solver, msti_relabel_edge(solver.active_edges[slot], parents), output_slot);
        update_from_active_edges(&solver, backend->round->min_edges,
                                 (index_range){first_slot, output_slot});
    }
    solver.active_counts[segment] = output_slot - slots.begin;
}

/* The host's segments are few and long, so its plan never sets `merge_segments`. */
static void contract_edges(solver_backend *backend, const msti_round *round,
                           const uint32_t *parents, bool merge_segments) {
    backend->labels = parents;
    for_each_segment(backend, round, contract_segment);
}

static void break_segment_ties(void *job, size_t segment, unsigned worker) {
    const solver_backend *backend = job;
    const msti_solver solver = *backend->solver;
    index_range slots = backend->is_csr_round ? get_csr_range(&solver, segment)
                                              : get_active_range(&solver, segment);
    for (uint32_t slot = slots.begin; slot < slots.end; slot++)
        msti_break_endpoint_ties(&solver, backend->round->min_edges, slot, backend->is_csr_round);
}

static void break_key_ties(solver_backend *backend, const msti_round *round, bool is_csr_round) {
    backend->is_csr_round = is_csr_round;
    if (round->component_count > 1) for_each_segment(backend, round, break_segment_ties);
}

MSTI_HD void hook_range(const solver_backend *backend, index_range components, bool is_csr_round) {
    const msti_solver solver = *backend->solver;
    const msti_round round = *backend->round;
    uint32_t roots[MSTI_RANGE_SIZE];
    uint32_t finished[MSTI_RANGE_SIZE];
    uint32_t forest_edges[MSTI_RANGE_SIZE];
    size_t root_count = 0;
    uint32_t finished_count = 0;
    uint32_t hook_count = 0;
    for (uint32_t component = components.begin; component < components.end; component++) {
        if (!is_csr_round && component + 32 < components.end) {
            uint32_t slot = (uint32_t)round.min_edges[component + 32];
            __builtin_prefetch(&solver.active_edges[MSTI_MIN(slot, solver.edge_count)]);
        }
        msti_hook_decision decision =
            msti_decide_hook(&solver, round.min_edges, component, is_csr_round);
        round.parents[component] = decision.neighbor;
        roots[root_count] = component;
        root_count += decision.is_root;
        finished[finished_count] = component;
        finished_count += decision.is_finished;
        forest_edges[hook_count] = decision.edge_index;
        hook_count += !(decision.is_root | decision.is_finished);
    }
    uint64_t offsets =
        msti_atomic_add_u64(&round.counters->roots_and_hooks, root_count << 32 | hook_count);
    uint32_t first_label = (uint32_t)(offsets >> 32);
    uint32_t first_finished =
        round.finished_count +
        (uint32_t)msti_atomic_add_u64(&round.counters->finished_count, finished_count);
    memcpy(solver.forest_edges + round.forest_edge_count + (uint32_t)offsets, forest_edges,
           hook_count * sizeof *forest_edges);
    memset(round.next_min_edges + first_label, 0xff, root_count * sizeof *round.next_min_edges);
    for (uint32_t i = 0; i < root_count; i++)
        round.parents[roots[i]] = MSTI_RESOLVED | (first_label + i);
    for (uint32_t i = 0; i < finished_count; i++)
        round.parents[finished[i]] = ~(first_finished + i);
}

/* Specializes hook_range for both kinds of round. */
static void dispatch_hook(void *job, size_t begin, size_t end) {
    const solver_backend *backend = job;
    index_range components = {(uint32_t)begin, (uint32_t)end};
    if (backend->is_csr_round)
        hook_range(backend, components, true);
    else
        hook_range(backend, components, false);
}

static void hook_components(solver_backend *backend, const msti_round *round, bool is_csr_round) {
    backend->is_csr_round = is_csr_round;
    for_each_component_range(backend, round, dispatch_hook);
}

/* Each jump is one loop over the unresolved components. Only this task stores their parents, so it
 * loads those without atomics. */
static void jump_range(void *job, size_t begin, size_t end) {
    const solver_backend *backend = job;
    uint32_t *parents = backend->round->parents;
    uint32_t unresolved[MSTI_RANGE_SIZE];
    uint32_t count = 0;
    for (size_t component = begin; component < end; component++) {
        unresolved[count] = (uint32_t)component;
        count += !(parents[component] & MSTI_RESOLVED);
    }
    for (unsigned jump = 0; count > 0 && jump < MSTI_JUMPS_PER_ITERATION; jump++) {
        uint32_t remaining_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): count grows by 0 or 1 */
            uint32_t component = unresolved[i];
            uint32_t grandparent = msti_atomic_load_u32(&parents[parents[component]]);
            msti_atomic_store_u32(&parents[component], grandparent);
            unresolved[remaining_count] = component;
            remaining_count += !(grandparent & MSTI_RESOLVED);
        }
        count = remaining_count;
    }
    if (count > 0)
        msti_atomic_store_u32(&backend->round->counters->last_jump_iteration,
                              backend->iteration + 1);
}

static void jump_pointers(solver_backend *backend, const msti_round *round, uint32_t iteration) {
    backend->iteration = iteration;
    for_each_component_range(backend, round, jump_range);
}

static void compose_range(void *job, size_t begin, size_t end) {
    const solver_backend backend = *(const solver_backend *)job;
    const uint32_t *next_labels = backend.parents + backend.parent_count;
    for (size_t i = begin; i < end; i++)
        backend.parents[i] =
            msti_get_final_label(backend.parents[i], next_labels, backend.next_count);
}

static void compose_labels(solver_backend *backend, uint32_t *parents, uint32_t count,
                           uint32_t next_count) {
    backend->parents = parents;
    backend->parent_count = count;
    backend->next_count = next_count;
    msti_for_each_range(backend->host, count, compose_range, backend);
}

static void label_range(void *job, size_t begin, size_t end) {
    static_assert(MSTI_RANGE_SIZE % 32 == 0, "no two tasks share a word of the bitmap");
    const solver_backend backend = *(const solver_backend *)job;
    const msti_solver solver = *backend.solver;
    const uint32_t *next_labels = solver.parents + solver.vertex_count;
    for (size_t first = begin; first < end; first += 32) {
        uint32_t bits = 0;
        for (size_t vertex = first; vertex < MSTI_MIN(first + 32, end); vertex++) {
            uint32_t label =
                msti_get_final_label(solver.parents[vertex], next_labels, backend.next_count);
            solver.labels[vertex] = label;
            bits |= (uint32_t)(label == backend.largest_component) << vertex % 32;
        }
        solver.largest_component_bitmap[first / 32] = bits;
    }
}

static void label_vertices(solver_backend *backend, uint32_t next_count,
                           uint32_t largest_component) {
    backend->next_count = next_count;
    backend->largest_component = largest_component;
    msti_for_each_range(backend->host, backend->solver->vertex_count, label_range, backend);
}

#include "core/atomics.h"
#include "mst/boruvka/rounds.h"

void msti_run_boruvka_on_host(msti_device *host, const msti_solver *solver) {
    solver_backend backend = {.solver = solver, .host = host};
    solver->counters->forest_edge_count = run_boruvka(&backend);
}
