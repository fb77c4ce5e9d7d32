#include "core/device/arena.h"

#include <stdlib.h>

enum { ALIGNMENT = 256, SLAB_UNIT = 2 << 20 };

/* The regions of a slab follow each other in the list, in address order. */
struct msti_region {
    msti_region *next;
    char *start;
    size_t bytes;
    size_t slab_bytes; /* 0 unless the region is the first of its slab */
    bool is_allocated;
};

static msti_region *find_free_region(const msti_arena *arena, size_t bytes) {
    msti_region *best = nullptr;
    for (msti_region *region = arena->regions; region; region = region->next) {
        if (region->is_allocated || region->bytes < bytes) continue;
        if (arena->uses_first_fit) return region;
        if (!best || region->bytes < best->bytes) best = region;
    }
    return best;
}

static bool is_unused_slab(const msti_region *region) {
    return !region->is_allocated && region->bytes == region->slab_bytes;
}

static size_t count_unused_bytes(const msti_arena *arena) {
    size_t bytes = 0;
    for (const msti_region *region = arena->regions; region; region = region->next)
        if (is_unused_slab(region)) bytes += region->bytes;
    return bytes;
}

static msti_region *add_slab(msti_arena *arena, size_t bytes) {
    /* If the unused slabs total at least `bytes`, the cache is fragmented, so free them. */
    if (count_unused_bytes(arena) >= bytes ||
        (arena->max_reserved_bytes && arena->reserved_bytes + bytes > arena->max_reserved_bytes))
        msti_arena_trim(arena);
    msti_region *region = malloc(sizeof *region);
    if (!region) return nullptr;
    char *start = arena->alloc_slab(arena->gpu, bytes);
    if (!start && count_unused_bytes(arena) > 0) {
        msti_arena_trim(arena);
        start = arena->alloc_slab(arena->gpu, bytes);
    }
    if (!start) {
        free(region);
        return nullptr;
    }
    *region = (msti_region){arena->regions, start, bytes, bytes, false};
    arena->regions = region;
    arena->reserved_bytes += bytes;
    arena->peak_bytes = MSTI_MAX(arena->peak_bytes, arena->reserved_bytes);
    return region;
}

void *msti_arena_alloc(msti_arena *arena, size_t bytes) {
    if (!arena->is_caching_disabled) bytes = msti_round_up(bytes, ALIGNMENT);
    msti_region *region = find_free_region(arena, bytes);
    if (!region)
        region =
            add_slab(arena, arena->is_caching_disabled ? bytes : msti_round_up(bytes, SLAB_UNIT));
    if (!region) return nullptr;
    msti_region *remainder = region->bytes > bytes ? malloc(sizeof *remainder) : nullptr;
    if (remainder) {
        *remainder =
            (msti_region){region->next, region->start + bytes, region->bytes - bytes, 0, false};
        region->next = remainder;
        region->bytes = bytes;
    }
    region->is_allocated = true;
    return region->start;
}

static void coalesce_with_next(msti_region *region) {
    msti_region *next = region->next;
    if (region->is_allocated || !next || next->is_allocated || next->slab_bytes) return;
    region->bytes += next->bytes;
    region->next = next->next;
    free(next);
}

bool msti_arena_free(msti_arena *arena, void *block) {
    msti_region *previous = nullptr;
    msti_region *region = arena->regions;
    for (; region && region->start != block; region = region->next)
        previous = region;
    if (!region) return false;
    region->is_allocated = false;
    coalesce_with_next(region);
    if (previous) coalesce_with_next(previous);
    if (arena->is_caching_disabled) msti_arena_trim(arena);
    return true;
}

void msti_arena_trim(msti_arena *arena) {
    for (msti_region **link = &arena->regions; *link;) {
        msti_region *region = *link;
        if (!is_unused_slab(region)) {
            link = &region->next;
            continue;
        }
        arena->free_slab(arena->gpu, region->start, region->bytes);
        arena->reserved_bytes -= region->bytes;
        *link = region->next;
        free(region);
    }
}

void msti_arena_begin_first_fit(msti_arena *arena, size_t bytes) {
    msti_arena_trim(arena);
    arena->uses_first_fit = true;
    if (!arena->is_caching_disabled) add_slab(arena, msti_round_up(bytes, SLAB_UNIT));
}

void msti_arena_end_first_fit(msti_arena *arena) {
    msti_arena_trim(arena);
    arena->uses_first_fit = false;
}
