/* The minimum spanning forest of a CSR graph, as indices of the graph's edges.
 *
 * The *edge order* is (key, edge index), which equals (weight, smaller id, larger id). It is total,
 * so a graph has exactly one minimum spanning forest. */
#pragma once

#include "graph/csr.h"

typedef struct {
    const msti_csr *graph;
    uint32_t *edge_indices; /* indices of edges of `graph`, on its device */
    uint32_t edge_count;
    bool is_sorted; /* in edge order; the solver's order is unspecified */
} msti_forest;

/* Accepts a zeroed `forest`, and zeroes it. */
MSTI_EXTERN void msti_free_forest(msti_forest *forest);

/* Sorts the edges of `forest` into edge order, unless they are sorted already. */
MSTI_EXTERN bool msti_sort_forest(msti_forest *forest);

typedef struct {
    __int128_t integer; /* the exact sum of integer weights; 0 for real weights */
    double real;        /* the exact sum, rounded once; NaN if both infinities occur */
} msti_weight_sum;

/* Sums the weights of `forest`. The result does not depend on the order of its edges. */
MSTI_EXTERN bool msti_sum_forest_weights(const msti_forest *forest, msti_weight_sum *total);
