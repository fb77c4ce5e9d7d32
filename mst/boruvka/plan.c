#include "mst/boruvka/plan.h"

#include <math.h>
#include <stdlib.h>

#include "core/bits.h"
#include "mst/boruvka/setup_kernels.h"
#include "mst/boruvka/tiles.h"

enum {
    MIN_SAMPLE_SIZE = 512,
    MAX_SAMPLE_SIZE = 2048,
    NEARBY_VERTEX_BITS = 15, /* two vertices are nearby if they differ only in these low bits */
    HUB_DEGREE_FACTOR = 8,   /* a hub's row is this many times longer than the mean */
    /* With fewer edges, latency bounds every GPU step, and sampling costs more than it saves. */
    GPU_MIN_EDGES_TO_SAMPLE = 1 << 20,
    GPU_ACTIVE_EDGES_PER_SEGMENT = 512,
    GPU_MAX_SEGMENT_SIZE = 1 << 16, /* a warp's queue has 16-bit offsets into the segment */
    HOST_MIN_SEGMENT_SIZE = 1 << 13,
    HOST_SEGMENTS_PER_THREAD = 16,
};

typedef struct {
    size_t count;
    bool has_locality; /* most edges join nearby vertices */
    bool has_one_key;
    bool on_gpu;
    bool has_hubs;              /* most edges are in the row of a hub */
    double tile_local_fraction; /* of the edges that have both endpoints in one tile */
    /* `count` keys, followed by as many 32-bit `endpoint_xors`, so that one download gets both. */
    union {
        uint64_t keys[MAX_SAMPLE_SIZE];
        uint32_t words[3 * MAX_SAMPLE_SIZE];
    };
} edge_sample;

static double get_edges_per_vertex(const msti_csr *graph) {
    return (double)graph->edge_count / graph->row_count;
}

static bool sample_edges(const msti_csr *graph, unsigned tile_bits, edge_sample *sample) {
    msti_device *device = graph->device;
    size_t count = MSTI_MAX((size_t)(384 * get_edges_per_vertex(graph)), MIN_SAMPLE_SIZE);
    count = MSTI_MIN(MSTI_MIN(count, MAX_SAMPLE_SIZE), graph->edge_count);
    size_t bytes = count * (sizeof(uint64_t) + sizeof(uint32_t));
    uint64_t *keys = msti_alloc(device, bytes, 1);
    if (!keys) return false;
    msti_sample_edges_args args = {.graph = *graph,
                                   .stride = (uint32_t)(graph->edge_count / count),
                                   .hub_degree_threshold =
                                       (uint32_t)(HUB_DEGREE_FACTOR * get_edges_per_vertex(graph)),
                                   .keys = keys,
                                   .endpoint_xors = (uint32_t *)(keys + count)};
    msti_sample_edges(device, args, count);
    bool ok = msti_download(device, sample->words, keys, bytes);
    msti_free(device, keys);
    if (!ok) return false;

    size_t tile_local_count = 0;
    size_t nearby_count = 0;
    size_t hub_edge_count = 0;
    sample->has_one_key = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t endpoint_xor = sample->words[2 * count + i];
        tile_local_count += (endpoint_xor & ~MSTI_HUB_FLAG) >> tile_bits == 0;
        nearby_count += (endpoint_xor & ~MSTI_HUB_FLAG) >> NEARBY_VERTEX_BITS == 0;
        hub_edge_count += (endpoint_xor & MSTI_HUB_FLAG) != 0;
        sample->has_one_key &= sample->keys[i] == sample->keys[0];
    }
    sample->count = count;
    sample->on_gpu = msti_is_gpu(device);
    sample->has_hubs = 2 * hub_edge_count > count;
    sample->has_locality = 2 * nearby_count > count;
    sample->tile_local_fraction = (double)tile_local_count / (double)count;
    return true;
}

/* Returns the sampled key of the given `rank`, by quickselect with a branch-free partition. Sorting
 * the sample would take 10% of the solve time. */
static uint64_t select_key(const edge_sample *sample, size_t rank) {
    uint64_t buffer[MAX_SAMPLE_SIZE];
    const uint64_t *keys = sample->keys;
    for (size_t count = sample->count;; keys = buffer) {
        uint64_t pivot = keys[count / 2];
        size_t less_count = 0;
        size_t greater_count = 0;
        for (size_t i = 0; i < count; i++) {
            less_count += keys[i] < pivot;
            greater_count += keys[i] > pivot;
        }
        if (rank >= less_count && rank < count - greater_count) return pivot;
        uint64_t flip_mask = rank < less_count ? 0 : UINT64_MAX;
        if (flip_mask) rank -= count - greater_count;
        size_t selected_count = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t key = keys[i];
            buffer[selected_count] = key;
            selected_count += (key ^ flip_mask) < (pivot ^ flip_mask);
        }
        count = selected_count;
    }
}

/* Maps the sampled key range into `bits` bits, with a margin on both sides for unsampled keys. */
static msti_quantizer fit_linear_quantizer(const edge_sample *sample, unsigned bits) {
    uint64_t min_key = UINT64_MAX;
    uint64_t max_key = 0;
    for (size_t i = 0; i < sample->count; i++) {
        min_key = MSTI_MIN(min_key, sample->keys[i]);
        max_key = MSTI_MAX(max_key, sample->keys[i]);
    }
    unsigned value_bits = bits - 1; /* without the sticky bit */
    unsigned required_bits = MSTI_MIN(msti_get_bit_length(max_key - min_key) + 1, 64);
    unsigned shift = required_bits > value_bits ? required_bits - value_bits : 0;
    uint64_t margin = (uint64_t)1 << (value_bits + shift - 3);
    return (msti_quantizer){.min_key = (min_key - MSTI_MIN(min_key, margin)) >> shift << shift,
                            .shift = shift};
}

/* Returns whether many sampled keys share inexact codes. Equal keys count for less than distinct
 * ones, because splitters make only the most frequent keys exact. On the host they count only if
 * there are few codes, because a search among more splitters costs more than the ties do. */
static bool has_inexact_ties(const edge_sample *sample, msti_quantizer quantizer, unsigned bits) {
    enum { TABLE_BITS = 9, DISTINCT_KEY_COST = 16, HOST_MAX_CODE_COUNT = 4 };
    uint32_t codes[1 << TABLE_BITS] = {}; /* a direct-mapped hash table */
    uint64_t keys[1 << TABLE_BITS] = {};
    size_t count = MSTI_MIN(sample->count, MIN_SAMPLE_SIZE);
    size_t code_count = 0;
    size_t equal_count = 0;
    size_t distinct_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = sample->keys[i * sample->count / count];
        uint32_t code = msti_quantize_key(key, quantizer, bits);
        size_t index = msti_hash_u64(code) >> (64 - TABLE_BITS);
        bool is_tie = codes[index] == code && msti_is_inexact(code);
        code_count += codes[index] != code;
        equal_count += is_tie && keys[index] == key;
        distinct_count += is_tie && keys[index] != key;
        codes[index] = code;
        keys[index] = key;
    }
    if (!sample->on_gpu && code_count > HOST_MAX_CODE_COUNT) equal_count = 0;
    return 2 * (equal_count + DISTINCT_KEY_COST * distinct_count) > count;
}

static int compare_keys(const void *left, const void *right) {
    uint64_t left_key = *(const uint64_t *)left;
    uint64_t right_key = *(const uint64_t *)right;
    return (left_key > right_key) - (left_key < right_key);
}

/* Returns the fastest quantizer whose codes separate the sampled keys in `bits` bits. It may store
 * up to MSTI_MAX_SPLITTERS `splitters`. */
static msti_quantizer fit_quantizer(const edge_sample *sample, unsigned bits, uint64_t *splitters) {
    msti_quantizer quantizer = fit_linear_quantizer(sample, bits);
    if (quantizer.shift == 0 || !has_inexact_ties(sample, quantizer, bits)) return quantizer;
    uint64_t sorted_keys[MSTI_MAX_SPLITTERS];
    for (size_t i = 0; i < MSTI_MAX_SPLITTERS; i++)
        sorted_keys[i] = sample->keys[i * sample->count / MSTI_MAX_SPLITTERS];
    qsort(sorted_keys, MSTI_MAX_SPLITTERS, sizeof *sorted_keys, compare_keys);
    for (unsigned splitter_bits = 0;; splitter_bits++) {
        size_t stride = MSTI_MAX_SPLITTERS >> splitter_bits;
        for (size_t i = 0; i < (size_t)1 << splitter_bits; i++)
            splitters[i] = sorted_keys[i * stride + stride / 2];
        quantizer = (msti_quantizer){.splitter_bits = splitter_bits, .splitters = splitters};
        if (stride == 1 || !has_inexact_ties(sample, quantizer, bits)) return quantizer;
    }
}

/* The light edges should just reach the percolation threshold, where one large component forms.
 * More of them mostly close cycles, and stay active until the last round; fewer leave too many
 * heavy edges outside that component. A lattice needs half of its edges. Hubs merge early, and
 * most edges are incident to them. */
static double choose_light_edges_per_vertex(double edges_per_vertex, const edge_sample *sample) {
    if (sample->has_hubs) return 0.6;
    double random_graph_optimum = 0.25 + 0.35 * log2(edges_per_vertex);
    return MSTI_MAX(random_graph_optimum, sample->has_locality ? 1.15 : 0.9);
}

static msti_strategy choose_strategy(const msti_csr *graph, const edge_sample *sample) {
    double edges_per_vertex = get_edges_per_vertex(graph);
    if (sample->tile_local_fraction > 0.7 && edges_per_vertex < (graph->device->gpu ? 1.5 : 2.5))
        return (msti_strategy){.initial_phase = MSTI_PHASE_TILES};
    /* With one weight, the first round leaves few components. */
    if (edges_per_vertex < 1.8 || sample->has_one_key)
        return (msti_strategy){.initial_phase = MSTI_PHASE_CSR_ROUND};
    return (msti_strategy){.initial_phase = MSTI_PHASE_LIGHT_EDGES,
                           .light_edges_per_vertex =
                               choose_light_edges_per_vertex(edges_per_vertex, sample)};
}

static void plan_light_edges(const msti_csr *graph, double light_edges_per_vertex,
                             edge_sample *sample, msti_solver *solver) {
    size_t rank =
        (size_t)(light_edges_per_vertex / get_edges_per_vertex(graph) * (double)sample->count);
    if (rank >= sample->count) {
        solver->initial_phase = MSTI_PHASE_CSR_ROUND;
        return;
    }
    /* The edge index divides equal keys, so that frequent weights do not make most edges light.
     * Edges with the same inexact key are not in index order, and must stay in one range. */
    size_t stride = graph->edge_count / sample->count;
    for (size_t i = 0; i < sample->count; i++)
        sample->keys[i] = msti_pack_candidate((uint32_t)sample->keys[i], (uint32_t)(i * stride));
    solver->max_light_edge = select_key(sample, rank);
    if (!graph->encoding.is_32_bit && msti_is_inexact(solver->max_light_edge >> 32))
        solver->max_light_edge |= UINT32_MAX;
}

static void plan_segments(const msti_csr *graph, msti_solver *solver) {
    const msti_device *device = graph->device;
    size_t count = (size_t)msti_pool_get_size(device->pool) * HOST_SEGMENTS_PER_THREAD;
    count = MSTI_MIN(count, msti_divide_up(graph->edge_count, HOST_MIN_SEGMENT_SIZE));
    solver->merge_round_count = 0;
    if (msti_is_gpu(device)) {
        double estimated_active_count = solver->initial_phase == MSTI_PHASE_LIGHT_EDGES
                                            ? graph->row_count
                                            : graph->edge_count / 2.0;
        count = msti_get_boruvka_warp_count(device->gpu);
        while (estimated_active_count > (double)count * GPU_ACTIVE_EDGES_PER_SEGMENT ||
               graph->edge_count > count * GPU_MAX_SEGMENT_SIZE) {
            count *= 2;
            solver->merge_round_count++;
        }
    }
    solver->segment_count = (uint32_t)count;
    /* Segments start on cache lines unless the padding would be a large fraction of `size`. */
    size_t size = msti_divide_up(graph->edge_count, count);
    solver->segment_size = (uint32_t)msti_round_up(size, size < 512 ? 4 : 32);
}

bool msti_plan_solve(const msti_csr *graph, const msti_strategy *strategy, msti_solver *solver,
                     msti_key_plan *key_plan) {
    bool on_gpu = msti_is_gpu(graph->device);
    solver->tile_bits = strategy && strategy->tile_bits ? strategy->tile_bits : MSTI_HOST_TILE_BITS;
    if (on_gpu) solver->tile_bits = MSTI_GPU_TILE_BITS;
    if (!strategy && on_gpu && graph->encoding.is_32_bit &&
        graph->edge_count < GPU_MIN_EDGES_TO_SAMPLE) {
        solver->initial_phase = MSTI_PHASE_CSR_ROUND;
        plan_segments(graph, solver);
        return true;
    }

    edge_sample sample;
    if (!sample_edges(graph, solver->tile_bits, &sample)) return false;
    msti_strategy chosen = strategy ? *strategy : choose_strategy(graph, &sample);
    solver->initial_phase = chosen.initial_phase;
    solver->has_locality = sample.has_locality;
    if (!graph->encoding.is_32_bit) {
        key_plan->quantizer = fit_quantizer(&sample, 32, key_plan->splitters[0]);
        for (size_t i = 0; i < sample.count; i++)
            sample.keys[i] = msti_quantize_key(sample.keys[i], key_plan->quantizer, 32);
    }
    if (on_gpu && chosen.initial_phase == MSTI_PHASE_TILES)
        solver->tile_quantizer =
            fit_quantizer(&sample, MSTI_GPU_TILE_KEY_BITS, key_plan->splitters[1]);
    if (chosen.initial_phase == MSTI_PHASE_LIGHT_EDGES)
        plan_light_edges(graph, chosen.light_edges_per_vertex, &sample, solver);
    plan_segments(graph, solver);
    return true;
}
