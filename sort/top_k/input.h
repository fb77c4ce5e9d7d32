#pragma once

#include "core/portable.h"

/* The items are keys[indices[i]] for i below `count`, or keys[i] if `indices` is null. */
typedef struct {
    const void *keys;
    const uint32_t *indices;
    size_t count;
} msti_top_k_input;
