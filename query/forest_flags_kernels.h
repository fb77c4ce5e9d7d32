#pragma once

#include "core/device/primitives.h"

typedef struct {
    const uint32_t *edge_indices;
    uint8_t *flags;
} msti_set_edge_flags_args;

MSTI_HD void msti_set_edge_flags_item(const msti_set_edge_flags_args *args, size_t i) {
    args->flags[args->edge_indices[i]] = 1;
}
MSTI_DEFINE_FOR_EACH(msti_set_edge_flags)
