/* A lock-free union-find for the host and the GPU. `parents` starts with parents[v] == v. A parent
 * is never greater than its child, so each root is the smallest vertex of its set. */
#pragma once

#include "core/atomics.h"

/* Returns the root of `vertex`, with path halving. Concurrent calls may overwrite each other's
 * stores, which is correct because each one stores an ancestor. */
MSTI_HD uint32_t msti_find_root(uint32_t *parents, uint32_t vertex) {
    for (;;) {
        uint32_t parent = msti_atomic_load_u32(&parents[vertex]);
        uint32_t grandparent = msti_atomic_load_u32(&parents[parent]);
        if (parent == grandparent) return parent;
        msti_atomic_store_u32(&parents[vertex], grandparent);
        vertex = grandparent;
    }
}

/* Merges the sets of `u` and `v`. */
MSTI_HD void msti_union_sets(uint32_t *parents, uint32_t u, uint32_t v) {
    uint32_t larger_root = 0;
    do {
        u = msti_find_root(parents, u);
        v = msti_find_root(parents, v);
        larger_root = MSTI_MAX(u, v);
    } while (u != v && msti_atomic_cas_u32(&parents[larger_root], larger_root, MSTI_MIN(u, v)) !=
                           larger_root);
}
