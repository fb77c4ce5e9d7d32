/* The control flow of Borůvka's algorithm, shared by both back ends.
 *
 * On the host, one thread runs it and each step is a parallel loop. On the GPU, every thread of one
 * cooperative kernel runs it, so no round waits for the host. Before including this file, a back
 * end defines the type `solver_backend`, with a member `solver`, and these steps. Each takes the
 * back end as its first argument, and ends in a barrier.
 *
 * clear_min_edges(round)                 sets every minimum edge to MSTI_NO_CANDIDATE
 * find_min_edges_in_csr(round)           sets the minimum edges without copying the CSR
 * filter_edges(round, labels, filter)    creates the active edges, and sets the minimum edges
 * break_key_ties(round, is_csr_round)    corrects the minimum edges for the wide keys
 * hook_components(round, is_csr_round)   sets the parents and the counters, appends to the forest,
 *                                        and clears the next round's minimum edges
 * jump_pointers(round, iteration)        moves each parent towards its root
 * contract_edges(round, parents, merge_segments)
 *                                        relabels and compacts the active edges, and sets the
 *                                        minimum edges
 * compose_labels(parents, count, next_count)
 *                                        applies msti_get_final_label to one round's parents
 * label_vertices(next_count, largest_component)
 *                                        sets the vertices' labels, and the bitmap */
#pragma once

#include "core/atomics.h"
#include "mst/boruvka/boruvka.h"

#ifdef __CUDACC__
#define MSTI_BACKEND_FUNCTION MSTI_DEVICE
#else
#define MSTI_BACKEND_FUNCTION static
#endif

MSTI_BACKEND_FUNCTION uint32_t get_root_count(const msti_round_counters *counters) {
    return (uint32_t)(counters->roots_and_hooks >> 32);
}

/* Hooks and jumps, and advances `round`. Returns the parents of the completed round, which are
 * resolved if a later step reads them. */
MSTI_BACKEND_FUNCTION const uint32_t *merge_components(solver_backend *backend, msti_round *round,
                                                       bool is_csr_round) {
    if (backend->solver->wide_keys) break_key_ties(backend, round, is_csr_round);
    hook_components(backend, round, is_csr_round);
    uint32_t root_count = get_root_count(round->counters);
    round->forest_edge_count += (uint32_t)round->counters->roots_and_hooks;
    round->finished_count += (uint32_t)round->counters->finished_count;
    bool needs_parents = root_count > 1 || backend->solver->initial_phase == MSTI_PHASE_LIGHT_EDGES;
    /* A GPU thread that has entered an iteration may increment the counter while others still test
     * it. Both values pass the test, so a stale load is harmless. */
    for (uint32_t iteration = 0;
         needs_parents &&
         iteration <= msti_atomic_load_cached_u32(&round->counters->last_jump_iteration);
         iteration++)
        jump_pointers(backend, round, iteration);

    const uint32_t *parents = round->parents;
    uint64_t *old_min_edges = round->min_edges;
    round->min_edges = round->next_min_edges;
    round->next_min_edges = old_min_edges;
    round->parents += round->component_count;
    round->component_count = root_count;
    round->counters++;
    return parents;
}

/* Runs rounds on the active edges until every component is finished. */
MSTI_BACKEND_FUNCTION void run_rounds(solver_backend *backend, msti_round *round) {
    while (round->component_count > 0) {
        const uint32_t *parents = merge_components(backend, round, false);
        if (round->component_count < 2) continue;
        bool merge_segments = round->segment_stride >> backend->solver->merge_round_count == 0;
        contract_edges(backend, round, parents, merge_segments);
        if (merge_segments) round->segment_stride *= 2;
    }
}

/* Composes the parents of the light range's rounds, last to first, into a label for each vertex.
 * `end` is the state after those rounds. The component that finished last is assumed to be the
 * largest; if it is not, only speed suffers. */
MSTI_BACKEND_FUNCTION void label_components(solver_backend *backend, const msti_round *end) {
    const msti_round_counters *first = backend->solver->counters->rounds[MSTI_LIGHT_RANGE];
    uint32_t *parents = end->parents;
    uint32_t next_count = 0;
    for (const msti_round_counters *counters = end->counters - 1; counters > first; counters--) {
        uint32_t count = get_root_count(counters - 1);
        parents -= count;
        compose_labels(backend, parents, count, next_count);
        next_count = count;
    }
    label_vertices(backend, next_count, end->finished_count - 1);
}

/* Resets `round` for `key_range`, and creates the range's active edges. */
MSTI_BACKEND_FUNCTION void begin_key_range(solver_backend *backend, msti_round *round,
                                           unsigned key_range) {
    const msti_solver *solver = backend->solver;
    round->counters = solver->counters->rounds[key_range];
    round->min_edges = solver->min_edges[0];
    round->next_min_edges = solver->min_edges[1];
    round->parents = solver->parents;
    round->finished_count = 0;
    round->segment_stride = 1;
    clear_min_edges(backend, round);

    const uint32_t *labels = solver->labels;
    if (solver->initial_phase == MSTI_PHASE_CSR_ROUND) {
        find_min_edges_in_csr(backend, round);
        labels = merge_components(backend, round, true);
        if (round->component_count < 2) round->component_count = 0;
    }
    if (round->component_count == 0) return;
    /* Each call has a constant filter, so that the GPU gets a specialized copy. */
    if (solver->initial_phase != MSTI_PHASE_LIGHT_EDGES)
        filter_edges(backend, round, labels, MSTI_FILTER_ALL);
    else if (key_range == MSTI_LIGHT_RANGE)
        filter_edges(backend, round, labels, MSTI_FILTER_LIGHT);
    else
        filter_edges(backend, round, labels, MSTI_FILTER_HEAVY);
}

/* Returns the number of forest edges. Without MSTI_PHASE_LIGHT_EDGES, the first key range has every
 * edge. The loop keeps the GPU from inlining the rounds twice. */
MSTI_BACKEND_FUNCTION uint32_t run_boruvka(solver_backend *backend) {
    const msti_solver *solver = backend->solver;
    msti_round round;
    round.component_count = solver->initial_phase == MSTI_PHASE_TILES
                                ? get_root_count(&solver->counters->tiles)
                                : solver->vertex_count;
    round.forest_edge_count = (uint32_t)solver->counters->tiles.roots_and_hooks;
    for (unsigned key_range = MSTI_LIGHT_RANGE;; key_range++) {
        begin_key_range(backend, &round, key_range);
        run_rounds(backend, &round);
        if (solver->initial_phase != MSTI_PHASE_LIGHT_EDGES || key_range == MSTI_HEAVY_RANGE ||
            round.finished_count == 1)
            return round.forest_edge_count;
        label_components(backend, &round);
        round.component_count = round.finished_count;
    }
}
