/* Seeded graph families. Each candidate edge is a pure function of its index, so the graph is the
 * same on any number of threads and is never stored. */
#pragma once

#include "core/error.h"
#include "graph/entry.h"

typedef struct msti_family msti_family;

typedef struct {
    msti_edge_source source; /* ids start at 1 */
    const msti_family *family;
    uint64_t vertex_count;
    uint64_t seed;
    uint64_t density; /* candidate edges per vertex */
    uint64_t lattice_width;
    uint64_t lattice_height;
    unsigned id_bit_count;
} msti_generator;

/* Validates `options`. `generator->source` points to `generator`, which must therefore not move. */
bool msti_init_generator(const mst_generate_options *options, msti_generator *generator,
                         msti_error *error);
