/* An instance of the Steiner tree problem: symmetric adjacency lists on the host, and terminals. */
#pragma once

#include "graph/csr.h"

/* An absent vertex, parent or array index, throughout mst/steiner/. */
#define MSTI_NO_INDEX UINT32_MAX

typedef struct {
    msti_device *host;
    uint32_t vertex_count;
    size_t *offsets; /* vertex_count + 1 offsets of the arcs; each edge is two arcs */
    uint32_t *targets;
    double *weights; /* not negative, and small enough that no sum overflows */
    bool *is_terminal;
    uint32_t *terminals; /* distinct */
    uint32_t terminal_count;
} msti_steiner_instance;

/* Allocates the arrays of `instance`, of which only `is_terminal` is initialized. The caller frees
 * `instance`, even on failure. */
bool msti_alloc_steiner_instance(msti_device *host, uint32_t vertex_count, size_t arc_count,
                                 uint32_t max_terminal_count, msti_steiner_instance *instance);
/* Accepts a zeroed `instance`. */
void msti_free_steiner_instance(msti_steiner_instance *instance);

/* Does nothing if `vertex` is a terminal already. */
static inline void msti_add_terminal(msti_steiner_instance *instance, uint32_t vertex) {
    if (instance->is_terminal[vertex]) return;
    instance->is_terminal[vertex] = true;
    instance->terminals[instance->terminal_count++] = vertex;
}

/* Builds `instance` from `graph`, which is on the host, and from `terminals`, which are rows of its
 * CSR. A vertex of `instance` is such a row. It fails if a weight is negative or infinite. The
 * caller frees `instance`, even on failure. */
bool msti_build_steiner_instance(const msti_csr *graph, const uint32_t *terminals,
                                 uint32_t terminal_count, msti_steiner_instance *instance);
