/* The data-parallel operations that precede the Borůvka rounds. */
#pragma once

#include "core/atomics.h"
#include "core/bits.h"
#include "core/device/primitives.h"
#include "mst/boruvka/boruvka.h"

/* Replaces the rounds for a graph that is known to be a forest. */
typedef struct {
    uint32_t *edge_indices;
} msti_select_all_edges_args;

MSTI_HD void msti_select_all_edges_item(const msti_select_all_edges_args *args, size_t i) {
    args->edge_indices[i] = (uint32_t)i;
}
MSTI_DEFINE_FOR_EACH(msti_select_all_edges)

/* Stratified sampling: item i is a pseudorandom edge among the i-th `stride` edges. */
typedef struct {
    msti_csr graph;
    uint32_t stride;
    uint32_t hub_degree_threshold; /* a longer row belongs to a hub */
    uint64_t *keys;
    uint32_t *endpoint_xors; /* source ^ target, with MSTI_HUB_FLAG if the source is a hub */
} msti_sample_edges_args;

#define MSTI_HUB_FLAG MSTI_SIGN32

MSTI_HD void msti_sample_edges_item(const msti_sample_edges_args *args, size_t i) {
    const msti_csr *graph = &args->graph;
    size_t edge_index = i * args->stride + (uint32_t)msti_hash_u64(i) % args->stride;
    args->keys[i] = msti_get_word(graph->keys, msti_get_key_width(graph->encoding), edge_index);
    uint32_t source = graph->sources[edge_index];
    bool is_hub = graph->offsets[source + 1] - graph->offsets[source] > args->hub_degree_threshold;
    args->endpoint_xors[i] = (source ^ graph->targets[edge_index]) | (is_hub ? MSTI_HUB_FLAG : 0);
}
MSTI_DEFINE_FOR_EACH(msti_sample_edges)

typedef struct {
    const uint64_t *wide_keys;
    msti_quantizer quantizer;
    uint32_t *keys;
} msti_quantize_keys_args;

MSTI_HD void msti_quantize_keys_item(const msti_quantize_keys_args *args, size_t i) {
    args->keys[i] = msti_quantize_key(args->wide_keys[i], args->quantizer, 32);
}
MSTI_DEFINE_FOR_EACH_SPECIALIZED(msti_quantize_keys, !args.quantizer.splitters)

/* Finds, for each vertex, the minimum key of its edges from earlier tiles. A tile cannot find those
 * edges itself, because a CSR row lists only the edges to later vertices. */
typedef struct {
    const uint32_t *sources;
    const uint32_t *targets;
    const uint32_t *keys;
    uint32_t edge_count;
    unsigned tile_bits;
    uint32_t *min_keys; /* initially UINT32_MAX */
} msti_find_boundary_keys_args;

enum { MSTI_BOUNDARY_EDGES_PER_ITEM = 4 };

MSTI_HD void msti_find_boundary_keys_item(const msti_find_boundary_keys_args *args, size_t i) {
    uint32_t sources[MSTI_BOUNDARY_EDGES_PER_ITEM];
    uint32_t targets[MSTI_BOUNDARY_EDGES_PER_ITEM];
    uint32_t edge_indices[MSTI_BOUNDARY_EDGES_PER_ITEM];
    for (unsigned j = 0; j < MSTI_BOUNDARY_EDGES_PER_ITEM; j++) {
        edge_indices[j] =
            MSTI_MIN((uint32_t)i * MSTI_BOUNDARY_EDGES_PER_ITEM + j, args->edge_count - 1);
        sources[j] = args->sources[edge_indices[j]];
        targets[j] = args->targets[edge_indices[j]];
    }
    for (unsigned j = 0; j < MSTI_BOUNDARY_EDGES_PER_ITEM; j++)
        if ((sources[j] ^ targets[j]) >> args->tile_bits)
            msti_atomic_min_u32(&args->min_keys[targets[j]], args->keys[edge_indices[j]]);
}
MSTI_DEFINE_FOR_EACH(msti_find_boundary_keys)
