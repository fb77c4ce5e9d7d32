/* The kernels that replace each id by its rank among the ids that occur. */
#pragma once

#include "core/atomics.h"
#include "core/device/primitives.h"
#include "graph/build/pack.h"

/* ---- Dense ids: a lookup table, indexed by id, stores first a flag and then the row ---- */

typedef struct {
    uint64_t *pairs;
    uint32_t *table;
} msti_flag_ids_args;

/* Testing first lets threads share a cache line that is already flagged. */
MSTI_HD void msti_set_id_flag(uint32_t *flag) {
    if (!msti_atomic_load_u32(flag)) msti_atomic_store_u32(flag, 1);
}

MSTI_HD void msti_flag_ids_item(const msti_flag_ids_args *args, size_t i) {
    msti_set_id_flag(&args->table[args->pairs[i] >> 32]);
    msti_set_id_flag(&args->table[(uint32_t)args->pairs[i]]);
}
MSTI_DEFINE_FOR_EACH(msti_flag_ids)

typedef struct {
    uint32_t *table;
    uint64_t *ids;
} msti_rank_ids_args;

MSTI_HD bool msti_rank_ids_predicate(const msti_rank_ids_args *args, size_t id, uint64_t *sums) {
    return args->table[id] != 0;
}

MSTI_HD void msti_rank_ids_item(const msti_rank_ids_args *args, size_t id, bool is_selected,
                                size_t row) {
    args->table[id] = (uint32_t)row;
    if (is_selected) args->ids[row] = id;
}
MSTI_DEFINE_SELECT(msti_rank_ids, 1)

typedef msti_flag_ids_args msti_look_up_rows_args;

MSTI_HD void msti_look_up_rows_item(const msti_look_up_rows_args *args, size_t i) {
    uint64_t pair = args->pairs[i];
    args->pairs[i] = msti_pack_pair(args->table[pair >> 32], args->table[(uint32_t)pair]);
}
MSTI_DEFINE_FOR_EACH(msti_look_up_rows)

/* ---- Sparse ids: sort the endpoints, with their addresses in `pairs` as values ---- */

typedef uint32_t __attribute__((may_alias)) msti_pair_half;

typedef struct {
    uint64_t *pairs;
    const uint64_t *high_pairs; /* the ids' upper 32 bits; null if all are 0 */
    uint64_t *endpoints;
    msti_pair_half **addresses;
} msti_list_endpoints_args;

MSTI_HD void msti_list_endpoints_item(const msti_list_endpoints_args *args, size_t i) {
    const msti_pair_half *high_halves = (const msti_pair_half *)args->high_pairs;
    args->addresses[i] = (msti_pair_half *)args->pairs + i;
    args->endpoints[i] = msti_pack_pair(high_halves ? high_halves[i] : 0, *args->addresses[i]);
}
MSTI_DEFINE_FOR_EACH(msti_list_endpoints)

typedef struct {
    const uint64_t *endpoints; /* sorted */
    msti_pair_half *const *addresses;
    uint64_t *ids;
} msti_rank_endpoints_args;

MSTI_HD bool msti_rank_endpoints_predicate(const msti_rank_endpoints_args *args, size_t i,
                                           uint64_t *sums) {
    return i == 0 || args->endpoints[i] != args->endpoints[i - 1];
}

MSTI_HD void msti_rank_endpoints_item(const msti_rank_endpoints_args *args, size_t i,
                                      bool is_selected, size_t rank) {
    *args->addresses[i] = (uint32_t)(rank + is_selected - 1);
    if (is_selected) args->ids[rank] = args->endpoints[i];
}
MSTI_DEFINE_SELECT(msti_rank_endpoints, 1)
