/* Key distributions that exercise the different code paths of the sorts. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    KEYS_UNIFORM,
    KEYS_SORTED,
    KEYS_REVERSED,
    KEYS_EQUAL,
    KEYS_FEW_DISTINCT,
    KEYS_SPECIAL_FLOATS, /* zeros, denormals, infinities and NaNs */
    KEYS_LOG_UNIFORM,
    KEYS_SPARSE_BITS,
    KEYS_VERTEX_PAIRS,
    KEYS_ONE_OUTLIER,
    KEYS_SIGNED_LOG_UNIFORM,
    KEYS_REPEATED, /* about 100 copies of each */
    KEY_DISTRIBUTION_COUNT
} key_distribution;

/* Returns key `index` of `count`, in the low `width` bytes. */
uint64_t generate_key(key_distribution distribution, size_t index, size_t count, unsigned width);
