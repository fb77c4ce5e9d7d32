/* The host's traversals for AVX2. */
#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push([[gnu::target("avx2,bmi,bmi2,popcnt")]], apply_to = function)
#else
#pragma GCC target("avx2,bmi,bmi2,popcnt")
#endif

#define MSTI_VECTOR_BYTES 32
#include "mst/spatial/tree/traversal_item.h"

void msti_traverse_avx2(const msti_leaf_batch *batch, uint32_t item, void *heap_memory) {
    msti_traverse_on_host(batch, item, heap_memory);
}

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
