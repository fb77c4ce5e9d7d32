/* Software prefetching for the host's loops. A mispredicted branch or an atomic operation keeps a
 * core from overlapping the cache misses of consecutive items; the GPU overlaps them by itself. */
#pragma once

#include "core/portable.h"

/* Returns the index of the item to prefetch for while item `i` of `count` is processed. */
MSTI_HD size_t msti_get_prefetch_index(size_t i, size_t count) {
    enum { PREFETCH_DISTANCE = 16 };
    return MSTI_MIN(i + PREFETCH_DISTANCE, count - 1);
}

/* On the GPU, the compiler also removes the loads that compute `address`. */
MSTI_HD void msti_prefetch(const void *address) {
#ifndef __CUDA_ARCH__
    __builtin_prefetch(address);
#endif
}

/* Prefetches item `index` of `words`, which have `width` bytes each. */
MSTI_HD void msti_prefetch_word(const void *words, unsigned width, size_t index) {
    msti_prefetch((const char *)words + index * width);
}
