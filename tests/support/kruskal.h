/* The reference solver: Kruskal's algorithm, sharing no code with the library. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t u;
    uint64_t v;
    union {
        int64_t integer;
        double real;
    };
} reference_edge;

/* Moves the spanning forest to the front of `edges`, with u < v and in the edge order (weight, u,
 * v), and returns its edge count. No id may exceed `max_id`. */
size_t run_kruskal(reference_edge *edges, size_t count, uint64_t max_id, bool is_real,
                   bool maximum);
