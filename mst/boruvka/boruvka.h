/* Borůvka's algorithm with graph contraction: its data, and its operations on one edge or
 * component. rounds.h has the control flow, and each back end has the loops over the arrays.
 *
 * A round has three steps:
 *  1. Hooking. Each component takes as its parent the other endpoint of its minimum edge, and that
 *     edge joins the forest. Of two components that select the same edge, the smaller becomes a
 *     root. A component without an edge is *finished*.
 *  2. Pointer jumping. Each component finds its root, which has been given a new, dense label.
 *  3. Contraction. The *active* edges, those between two components, are relabeled. Edges that have
 *     become internal are dropped, and the rest are candidates for the next round's minimum edges.
 * Dense labels make the component arrays shrink about 3.5-fold a round, so they soon fit in cache.
 *
 * A *slot* is an index into the array of active edges. A candidate packs (key, slot) into 64 bits,
 * and an atomic minimum selects each component's lightest. The array is divided into segments, each
 * compacted stably in place, so slots are ordered as edge indices are, and candidates compare in
 * edge order. */
#pragma once

#include "core/atomics.h"
#include "core/bits.h"
#include "mst/boruvka/quantizer.h"
#include "mst/boruvka/strategy.h"
#include "mst/forest.h"

typedef struct [[gnu::aligned(16)]] {
    uint32_t u; /* the components of the endpoints */
    uint32_t v;
    uint32_t key;
    uint32_t edge_index; /* in the CSR */
} msti_active_edge;

#define MSTI_NO_CANDIDATE UINT64_MAX

/* An element of `parents` is one of:
 *     c                      the component c of this round, which is closer to the root
 *     MSTI_RESOLVED | label  the root's label in the next round
 *     ~index                 the index among the finished components, which also sets the flag */
#define MSTI_RESOLVED MSTI_SIGN32

enum {
    MSTI_MAX_ROUNDS = 34, /* each round at least halves the number of components */
    /* An iteration of pointer jumping follows at most this many parents and stores the result,
     * which shortens other components' paths. Following every path to its root would take quadratic
     * time on a path graph with descending weights. */
    MSTI_JUMPS_PER_ITERATION = 12,
};

typedef enum { MSTI_LIGHT_RANGE, MSTI_HEAVY_RANGE, MSTI_KEY_RANGE_COUNT } msti_key_range;

/* Counters that all threads of a round update. They start at 0. */
typedef struct {
    uint64_t roots_and_hooks; /* root count << 32 | hook count, so one atomic addition does both */
    uint64_t finished_count;
    uint32_t last_jump_iteration; /* an iteration that leaves a parent unresolved increments it */
} msti_round_counters;

typedef struct {
    msti_round_counters rounds[MSTI_KEY_RANGE_COUNT][MSTI_MAX_ROUNDS];
    msti_round_counters tiles;
    uint32_t forest_edge_count;
} msti_solver_counters;

/* Constant during a solve. Its arrays are on the graph's device. */
typedef struct {
    /* The graph, as in msti_csr. */
    uint32_t vertex_count;
    uint32_t edge_count;
    const uint32_t *offsets;
    const uint32_t *sources;
    const uint32_t *targets;
    const uint32_t *keys;
    const uint64_t *wide_keys; /* if not null, `keys` are quantized, and these break their ties */

    /* The plan. */
    bool has_locality; /* the endpoints of most edges have nearby indices */
    msti_initial_phase initial_phase;
    unsigned tile_bits;
    msti_quantizer tile_quantizer; /* for the GPU's tiles */
    uint64_t max_light_edge;       /* packed (key, edge index) */
    uint32_t segment_size;         /* in slots; a multiple of 4 */
    uint32_t segment_count;        /* a multiple of 2^merge_round_count */
    uint32_t merge_round_count; /* this many contractions also merge pairs of adjacent segments */

    msti_active_edge *active_edges;
    uint32_t *active_counts; /* of each segment */
    uint64_t *min_edges[2];  /* each component's minimum candidate, in this round and the next */
    uint32_t *parents;       /* of all rounds of a key range, concatenated */
    uint32_t *labels;        /* each vertex's component after the tiles or the light edges */
    uint32_t *largest_component_bitmap; /* of its vertices, after the light edges */
    msti_solver_counters *counters;
    uint32_t *forest_edges; /* the output: edge indices */
} msti_solver;

/* The state of the current round. On the GPU, every thread has an identical copy. */
typedef struct {
    msti_round_counters *counters;
    uint32_t component_count;
    uint64_t *min_edges;
    uint64_t *next_min_edges;
    uint32_t *parents;
    uint32_t forest_edge_count; /* from earlier rounds */
    uint32_t finished_count;    /* from earlier rounds of this key range */
    uint32_t segment_stride;    /* the number of original segments in each merged one */
} msti_round;

/* Selects the CSR edges that become active. Every filter also rejects internal edges. */
typedef enum {
    MSTI_FILTER_ALL,
    MSTI_FILTER_LIGHT, /* edges up to max_light_edge; each vertex is still its own component */
    MSTI_FILTER_HEAVY, /* reads no keys to select, because all light edges are internal by then */
} msti_edge_filter;

MSTI_HD uint64_t msti_pack_candidate(uint32_t key, uint32_t slot) {
    return (uint64_t)key << 32 | slot;
}

/* Returns the exclusive bound on light keys, for a run of consecutive edges from `first_edge`. */
MSTI_HD uint64_t msti_get_light_key_bound(const msti_solver *solver, uint32_t first_edge) {
    return (solver->max_light_edge >> 32) + (first_edge <= (uint32_t)solver->max_light_edge);
}

/* Returns CSR edge `edge_index`, with vertices as its endpoints. */
MSTI_HD msti_active_edge msti_load_csr_edge(const msti_solver *solver, uint32_t edge_index) {
    msti_active_edge edge = {msti_load_streaming(&solver->sources[edge_index]),
                             msti_load_streaming(&solver->targets[edge_index]),
                             msti_load_streaming(&solver->keys[edge_index]), edge_index};
    return edge;
}

/* Returns the edge in `slot`, which is an edge index in a round on the CSR. */
MSTI_HD msti_active_edge msti_load_edge(const msti_solver *solver, uint32_t slot,
                                        bool is_csr_round) {
    if (is_csr_round) return msti_load_csr_edge(solver, slot);
#ifdef __CUDA_ARCH__
    uint4 words = __ldcs((const uint4 *)&solver->active_edges[slot]);
    return {words.x, words.y, words.z, words.w};
#else
    return solver->active_edges[slot];
#endif
}

/* A component that is neither finished nor a root hooks onto `neighbor` through `edge_index`. */
typedef struct {
    uint32_t neighbor;
    uint32_t edge_index;
    bool is_finished;
    bool is_root;
} msti_hook_decision;

/* Branch-free, so that the loads of several calls overlap. A finished component reads slot 0. */
MSTI_HD msti_hook_decision msti_decide_hook(const msti_solver *solver, const uint64_t *min_edges,
                                            uint32_t component, bool is_csr_round) {
    msti_hook_decision decision;
    uint64_t candidate = min_edges[component];
    decision.is_finished = candidate == MSTI_NO_CANDIDATE;
    msti_active_edge edge =
        msti_load_edge(solver, decision.is_finished ? 0 : (uint32_t)candidate, is_csr_round);
    decision.neighbor = decision.is_finished ? component : edge.u ^ edge.v ^ component;
    decision.edge_index = edge.edge_index;
    decision.is_root = (min_edges[MSTI_MAX(decision.neighbor, component)] == candidate) &
                       (component < decision.neighbor);
    return decision;
}

/* `labels` may be resolved parents. */
MSTI_HD msti_active_edge msti_relabel_edge(msti_active_edge edge, const uint32_t *labels) {
    edge.u = labels[edge.u] & ~MSTI_RESOLVED;
    edge.v = labels[edge.v] & ~MSTI_RESOLVED;
    return edge;
}

/* Returns the index of the finished component that a resolved `parent` ends in. `next_labels` has
 * those indices for the `next_count` components of the next round. */
MSTI_HD uint32_t msti_get_final_label(uint32_t parent, const uint32_t *next_labels,
                                      uint32_t next_count) {
    uint32_t label = parent & ~MSTI_RESOLVED;
    return label < next_count ? next_labels[label] : ~parent;
}

/* Rejects most heavy edges without loading their labels. The bitmap is 1/32 of the size of the
 * labels, and stays in cache. The idea is from MASTIFF (Koohi Esfahani et al., 2022). */
MSTI_HD bool msti_are_in_largest_component(const msti_solver *solver, uint32_t u, uint32_t v) {
    const uint32_t *bitmap = solver->largest_component_bitmap;
    return (bitmap[u / 32] >> u % 32) & (bitmap[v / 32] >> v % 32) & 1;
}

/* Replaces *min_edge by `edge`, which is in `slot`, if their quantized keys tie and `edge` comes
 * first by (wide key, slot). A stale first load is harmless: *min_edge only decreases in that
 * order, and the compare-and-swap validates it. */
MSTI_HD void msti_break_key_tie(const msti_solver *solver, uint64_t *min_edge,
                                msti_active_edge edge, uint32_t slot, bool is_csr_round) {
    uint64_t current = msti_atomic_load_cached_u64(min_edge);
    while (current >> 32 == edge.key && (uint32_t)current != slot) {
        uint64_t key = solver->wide_keys[edge.edge_index];
        uint64_t current_key =
            solver->wide_keys[msti_load_edge(solver, (uint32_t)current, is_csr_round).edge_index];
        if (key > current_key || (key == current_key && slot > (uint32_t)current)) return;
        uint64_t previous =
            msti_atomic_cas_u64(min_edge, current, msti_pack_candidate(edge.key, slot));
        if (previous == current) return;
        current = previous;
    }
}

MSTI_HD void msti_break_endpoint_ties(const msti_solver *solver, uint64_t *min_edges, uint32_t slot,
                                      bool is_csr_round) {
    msti_active_edge edge = msti_load_edge(solver, slot, is_csr_round);
    if (!msti_is_inexact(edge.key)) return;
    msti_break_key_tie(solver, &min_edges[edge.u], edge, slot, is_csr_round);
    msti_break_key_tie(solver, &min_edges[edge.v], edge, slot, is_csr_round);
}

/* The back ends. Each runs all rounds, and sets counters->forest_edge_count. */
MSTI_EXTERN void msti_run_boruvka_on_host(msti_device *host, const msti_solver *solver);
MSTI_EXTERN void msti_run_boruvka_on_gpu(const msti_gpu *gpu, const msti_solver *solver);
/* Returns the number of warps in the grid of msti_run_boruvka_on_gpu. */
MSTI_EXTERN size_t msti_get_boruvka_warp_count(const msti_gpu *gpu);
