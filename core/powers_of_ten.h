/* The leading 128 bits of the powers of ten, rounded down. The C++ compiler computes them. */
#pragma once

#include "core/portable.h"

/* With any other exponent, no 64-bit significand gives a normal double. */
enum { MSTI_MIN_POWER = -327, MSTI_MAX_POWER = 308 };

typedef struct {
    struct {
        uint64_t high; /* its top bit is set */
        uint64_t low;
    } powers[MSTI_MAX_POWER - MSTI_MIN_POWER + 1];
} msti_power_table;

MSTI_EXTERN const msti_power_table msti_host_power_table;

#ifdef __cplusplus
#include <bit>

/* 10^n and 5^n have the same leading bits. Repeated integer division rounds only once. */
consteval msti_power_table msti_compute_power_table() {
    constexpr int LIMB_COUNT = 16;
    msti_power_table table = {};
    for (int step = -1; step <= 1; step += 2) {
        uint64_t limbs[LIMB_COUNT] = {}; /* the most significant first */
        limbs[step < 0 ? 0 : LIMB_COUNT - 3] = 1;
        for (int exponent = 0; exponent >= MSTI_MIN_POWER && exponent <= MSTI_MAX_POWER;
             exponent += step) {
            const uint64_t *top = limbs;
            while (*top == 0)
                top++;
            int shift = std::countl_zero(*top);
            table.powers[exponent - MSTI_MIN_POWER] = {
                top[0] << shift | top[1] >> 1 >> (63 - shift),
                top[1] << shift | top[2] >> 1 >> (63 - shift)};
            __uint128_t carry = 0;
            for (int i = 0; step < 0 && i < LIMB_COUNT; i++) {
                carry = (carry % 5) << 64 | limbs[i];
                limbs[i] = (uint64_t)(carry / 5);
            }
            for (int i = LIMB_COUNT - 1; step > 0 && i >= 0; i--) {
                carry = (carry >> 64) + (__uint128_t)limbs[i] * 5;
                limbs[i] = (uint64_t)carry;
            }
        }
    }
    return table;
}
#endif

#ifdef __CUDACC__
static __device__ const msti_power_table msti_gpu_power_table = msti_compute_power_table();
#endif

MSTI_HD const msti_power_table *msti_get_power_table() {
#ifdef __CUDA_ARCH__
    return &msti_gpu_power_table;
#else
    return &msti_host_power_table;
#endif
}
