/* The kernel of msti_relabel_entries. */
#pragma once

#include "core/device/primitives.h"
#include "graph/build/pack.h"

typedef struct {
    uint64_t *pairs;
    const uint32_t *new_ids;
} msti_relabel_pairs_args;

MSTI_HD void msti_relabel_pairs_item(const msti_relabel_pairs_args *args, size_t i) {
    uint32_t u = args->new_ids[args->pairs[i] >> 32];
    uint32_t v = args->new_ids[(uint32_t)args->pairs[i]];
    args->pairs[i] = msti_pack_pair(MSTI_MIN(u, v), MSTI_MAX(u, v));
}
MSTI_DEFINE_FOR_EACH(msti_relabel_pairs)
