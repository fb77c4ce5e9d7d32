/* Bit counting, hashing, and arrays whose word width is a run-time value. */
#pragma once

#include "core/portable.h"

/* Returns the number of bits that `value` needs; 0 for 0. */
MSTI_HD unsigned msti_get_bit_length(uint64_t value) {
#ifdef __CUDA_ARCH__
    return 64 - __clzll(value);
#else
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
#endif
}

/* `value` must not be 0. */
MSTI_HD unsigned msti_count_trailing_zeros(uint64_t value) {
#ifdef __CUDA_ARCH__
    return __ffsll(value) - 1;
#else
    return (unsigned)__builtin_ctzll(value);
#endif
}

MSTI_HD unsigned msti_count_set_bits(uint64_t value) {
#ifdef __CUDA_ARCH__
    return __popcll(value);
#else
    return (unsigned)__builtin_popcountll(value);
#endif
}

/* Returns output number `value` of SplitMix64 (Steele, Lea and Flood, 2014). */
MSTI_HD uint64_t msti_hash_u64(uint64_t value) {
    uint64_t bits = (value + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Returns words[index], for a `width` of 4 or 8 bytes. A constant `width` costs no branch. */
MSTI_HD uint64_t msti_get_word(const void *words, unsigned width, size_t index) {
    return width == 4 ? ((const uint32_t *)words)[index] : ((const uint64_t *)words)[index];
}

/* Sets words[index]. With a `width` of 0, the array is absent and nothing is stored. */
MSTI_HD void msti_set_word(void *words, unsigned width, size_t index, uint64_t value) {
    if (width == 4) ((uint32_t *)words)[index] = (uint32_t)value;
    if (width == 8) ((uint64_t *)words)[index] = value;
}

/* Loads a value that is read only once, so that it does not evict others from the GPU's caches. */
MSTI_HD uint32_t msti_load_streaming(const uint32_t *address) {
#ifdef __CUDA_ARCH__
    return __ldcs(address);
#else
    return *address;
#endif
}
