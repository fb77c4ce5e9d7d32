/* The host's traversals for AVX-512. */
#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(                                                                      \
    [[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,bmi,bmi2,popcnt")]], apply_to = function)
#else
#pragma GCC target("avx512f,avx512vl,avx512bw,avx512dq,bmi,bmi2,popcnt")
#endif

#define MSTI_VECTOR_BYTES 64
#include "mst/spatial/tree/traversal_item.h"

void msti_traverse_avx512(const msti_leaf_batch *batch, uint32_t item, void *heap_memory) {
    msti_traverse_on_host(batch, item, heap_memory);
}

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
