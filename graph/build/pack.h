/* The representation of an entry in a run. A pair is a 64-bit sort key that contains the low 32
 * bits of both endpoints' ids, with the smaller id in the upper half. */
#pragma once

#include "graph/entry.h"

MSTI_HD uint64_t msti_pack_pair(uint64_t upper_half, uint64_t lower_half) {
    return upper_half << 32 | (uint32_t)lower_half;
}

/* Stores `entry` at `index`. `high_pairs` receives the ids' high 32 bits. It and `weights` may be
 * null. */
MSTI_HD void msti_pack_entry(mst_edge entry, size_t index, uint64_t *pairs, uint64_t *high_pairs,
                             msti_weight_bits *weights) {
    uint64_t smaller_id = MSTI_MIN(entry.u, entry.v);
    uint64_t larger_id = MSTI_MAX(entry.u, entry.v);
    pairs[index] = msti_pack_pair(smaller_id, larger_id);
    if (high_pairs) high_pairs[index] = msti_pack_pair(smaller_id >> 32, larger_id >> 32);
    if (weights) weights[index] = entry.weight.bits;
}

/* Returns the endpoints at `index`, the smaller first, with a weight of 0. `high_pairs` may be
 * null.
 */
MSTI_HD mst_edge msti_unpack_endpoints(const uint64_t *pairs, const uint64_t *high_pairs,
                                       size_t index) {
    uint64_t high_pair = high_pairs ? high_pairs[index] : 0;
    mst_edge entry = {};
    entry.u = msti_pack_pair(high_pair >> 32, pairs[index] >> 32);
    entry.v = msti_pack_pair((uint32_t)high_pair, pairs[index]);
    return entry;
}
