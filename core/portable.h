/* Qualifiers and macros that let one header compile as C and as CUDA. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "mstool.h"

/* MSTI_HD declares an inline function for both the host and the GPU. */
#ifdef __CUDACC__
#define MSTI_HD static __forceinline__ __host__ __device__
#else
#define MSTI_HD [[gnu::always_inline]] static inline
#endif

#ifdef __cplusplus
#define MSTI_EXTERN extern "C"
#else
#define MSTI_EXTERN extern
#endif

#ifdef __CUDA_ARCH__
#define MSTI_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define MSTI_UNROLL
#else
#define MSTI_UNROLL _Pragma("GCC unroll 16")
#endif

#define MSTI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MSTI_MAX(a, b) ((a) > (b) ? (a) : (b))
#define MSTI_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MSTI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The dynamic loader selects a clone for the CPU, before ThreadSanitizer's runtime has started. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define MSTI_CLONE_FOR_AVX2 [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define MSTI_CLONE_FOR_AVX2
#endif

MSTI_HD size_t msti_divide_up(size_t count, size_t divisor) {
    return (count + divisor - 1) / divisor;
}

MSTI_HD size_t msti_round_up(size_t count, size_t multiple) {
    return msti_divide_up(count, multiple) * multiple;
}
