/* Local contraction: Borůvka rounds on *tiles* of consecutive vertices, each within a core's cache
 * or a block's shared memory. Sanders and Schimek (2023) do the same on each MPI rank.
 *
 * If vertex indices have spatial locality, most edges have both endpoints in one tile. The others
 * are *boundary edges*. A component whose minimum edge is a boundary edge does not hook, although
 * others may still hook onto it. Every edge that a tile adds to the forest is therefore the minimum
 * edge of a component in the whole graph.
 *
 * Not hooking is always correct, so an edge that exceeds the tile's capacity, and a tie between
 * inexact keys, also count as boundary edges. The candidate of a boundary edge has slot 0, which
 * wins ties; the slots of local edges start at 1. */
#pragma once

#include "mst/boruvka/boruvka.h"

enum {
    MSTI_HOST_TILE_BITS = 15,
    MSTI_GPU_TILE_BITS = 12,
    /* The GPU packs a candidate into 32 bits, for which shared memory has a native atomicMin. */
    MSTI_GPU_TILE_KEY_BITS = 31 - MSTI_GPU_TILE_BITS,
};

/* On entry, solver->labels has the result of msti_find_boundary_keys. On return it has each
 * vertex's component, and solver->counters->tiles has the root and hook counts. */
MSTI_EXTERN bool msti_contract_tiles_on_host(msti_device *host, const msti_solver *solver);
MSTI_EXTERN void msti_contract_tiles_on_gpu(const msti_gpu *gpu, const msti_solver *solver);
