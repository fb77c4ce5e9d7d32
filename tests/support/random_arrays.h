/* Random graphs as COO or CSR arrays of random types and strides, and their expected forests. */
#pragma once

#include "tests/support/kruskal.h"
#include "tests/support/user_arrays.h"

typedef struct {
    size_t entry_count;
    uint64_t vertex_count;
    uint64_t id_scale; /* `arrays` contains the ids of `entries` times this */
    bool is_csr;
    bool is_canonical; /* sorted, without duplicates, and symmetric or an upper triangle */
    bool is_symmetric; /* valid only if `is_canonical` is set */
    mst_type weight_type;
    reference_edge *entries;
    mst_arrays arrays;
} random_arrays;

typedef struct {
    bool is_real;
    size_t edge_count;
    reference_edge *edges;   /* in edge order */
    uint64_t *input_indices; /* of the first entry that matches each edge */
} expected_forest;

/* Generates at most `entry_count` entries. The caller frees the result's `entries`. `client` owns
 * its arrays. */
random_arrays generate_random_arrays(test_client *client, size_t entry_count);
/* Solves `input` with Kruskal's algorithm. The caller frees both arrays of the result. */
expected_forest compute_expected_forest(const random_arrays *input);
