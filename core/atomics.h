/* Relaxed atomic operations, for the host and the GPU. Barriers and kernel boundaries provide all
 * the ordering that their callers need. */
#pragma once

#include "core/portable.h"

#ifdef __CUDA_ARCH__
#define MSTI_ATOMIC_LOAD(Word, address, scope)                                                     \
    __nv_atomic_load_n(const_cast<Word *>(address), __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_##scope)
#else
#define MSTI_ATOMIC_LOAD(Word, address, scope) __atomic_load_n(address, __ATOMIC_RELAXED)
#endif

MSTI_HD uint32_t msti_atomic_load_u32(const uint32_t *address) {
    return MSTI_ATOMIC_LOAD(uint32_t, address, DEVICE);
}

MSTI_HD uint64_t msti_atomic_load_u64(const uint64_t *address) {
    return MSTI_ATOMIC_LOAD(uint64_t, address, DEVICE);
}

/* On the GPU these two have block scope, so they may return a stale value from the L1 cache. Use
 * them only where any earlier value is correct, as in a test that avoids an atomic minimum. */

MSTI_HD uint32_t msti_atomic_load_cached_u32(const uint32_t *address) {
    return MSTI_ATOMIC_LOAD(uint32_t, address, BLOCK);
}

MSTI_HD uint64_t msti_atomic_load_cached_u64(const uint64_t *address) {
    return MSTI_ATOMIC_LOAD(uint64_t, address, BLOCK);
}

MSTI_HD void msti_atomic_store_u32(uint32_t *address, uint32_t value) {
#ifdef __CUDA_ARCH__
    __nv_atomic_store_n(address, value, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
#else
    __atomic_store_n(address, value, __ATOMIC_RELAXED);
#endif
}

MSTI_HD void msti_atomic_store_u64(uint64_t *address, uint64_t value) {
#ifdef __CUDA_ARCH__
    __nv_atomic_store_n(address, value, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
#else
    __atomic_store_n(address, value, __ATOMIC_RELAXED);
#endif
}

/* Returns the previous value. */
MSTI_HD uint64_t msti_atomic_add_u64(uint64_t *address, uint64_t amount) {
#ifdef __CUDA_ARCH__
    return atomicAdd((unsigned long long *)address, amount);
#else
    return __atomic_fetch_add(address, amount, __ATOMIC_RELAXED);
#endif
}

/* Compare-and-swap. Returns the previous value, which equals `expected` if `value` was stored. */
MSTI_HD uint32_t msti_atomic_cas_u32(uint32_t *address, uint32_t expected, uint32_t value) {
#ifdef __CUDA_ARCH__
    return atomicCAS(address, expected, value);
#else
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
#endif
}

MSTI_HD uint64_t msti_atomic_cas_u64(uint64_t *address, uint64_t expected, uint64_t value) {
#ifdef __CUDA_ARCH__
    return atomicCAS((unsigned long long *)address, expected, value);
#else
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
#endif
}

MSTI_HD void msti_atomic_min_u32(uint32_t *address, uint32_t value) {
#ifdef __CUDA_ARCH__
    atomicMin(address, value);
#else
    uint32_t current = msti_atomic_load_u32(address);
    while (value < current && !__atomic_compare_exchange_n(address, &current, value, true,
                                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
}

MSTI_HD void msti_atomic_min_u64(uint64_t *address, uint64_t value) {
#ifdef __CUDA_ARCH__
    atomicMin((unsigned long long *)address, value);
#else
    uint64_t current = msti_atomic_load_u64(address);
    while (value < current && !__atomic_compare_exchange_n(address, &current, value, true,
                                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
}
