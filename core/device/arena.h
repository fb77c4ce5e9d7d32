/* A caching allocator for large blocks. New memory is slow on both devices: the host faults in and
 * zeroes each page, and cudaMalloc and cudaFree stall the GPU. So the arena keeps the slabs that it
 * gets from the system, and splits them into regions. Its metadata is on the host. It is not
 * thread-safe. */
#pragma once

#include "core/device/gpu.h"

typedef struct msti_region msti_region;

typedef struct {
    /* The system allocator, which is passed `gpu`. `alloc_slab` returns null on failure. */
    void *(*alloc_slab)(const msti_gpu *gpu, size_t bytes);
    void (*free_slab)(const msti_gpu *gpu, void *slab, size_t bytes);
    const msti_gpu *gpu;

    msti_region *regions;
    size_t reserved_bytes; /* the sum of all slabs */
    size_t peak_bytes;
    /* Give each block its own slab and cache none, so that memory checkers see its true bounds. */
    bool is_caching_disabled;
    size_t max_reserved_bytes; /* unused slabs are freed before `reserved_bytes` exceeds this; 0 for
                                  no limit */
    bool uses_first_fit;       /* and not best fit */
} msti_arena;

/* Returns a block that is aligned to 256 bytes, or null. */
MSTI_EXTERN void *msti_arena_alloc(msti_arena *arena, size_t bytes);
/* Returns false if `block` does not belong to `arena`. */
MSTI_EXTERN bool msti_arena_free(msti_arena *arena, void *block);
/* Returns the unused slabs to the system. */
MSTI_EXTERN void msti_arena_trim(msti_arena *arena);

/* Replaces the unused slabs by one of `bytes`, if the system has it. Until
 * msti_arena_end_first_fit, allocation is first-fit, so the same sequence of requests always gives
 * the same layout. */
MSTI_EXTERN void msti_arena_begin_first_fit(msti_arena *arena, size_t bytes);
MSTI_EXTERN void msti_arena_end_first_fit(msti_arena *arena);
