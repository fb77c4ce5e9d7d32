/* Solved random graphs whose forests have many shapes, for the tests of the queries. */
#pragma once

#include "tests/support/kruskal.h"
#include "tests/support/user_arrays.h"

typedef enum { RANDOM_TREE, PATH, STAR, CATERPILLAR, BINARY_TREE, SHAPE_COUNT } tree_shape;
typedef enum { RANDOM, FEW_VALUES, ASCENDING, DESCENDING, RULER, PATTERN_COUNT } weight_pattern;

typedef struct {
    uint32_t tree_size;
    tree_shape shape;
    weight_pattern pattern;
    unsigned cut_period; /* each edge is omitted with the probability 1 / this; 0 for none */
    /* The number of further edges from each vertex to random earlier ones. With
     * `extra_period`, only one in that many vertices has them. */
    unsigned extra_degree;
    unsigned extra_period;
    uint64_t id_stride;
    bool is_declared; /* the ids between the multiples of `id_stride` are isolated vertices */
    bool is_shuffled;
    bool is_real;
    bool is_wide; /* weights need 64 bits */
    bool maximum;
} forest_spec;

typedef struct {
    forest_spec spec;
    test_client client;
    mst_location location;
    mst_graph *graph;
    mst_forest *forest;
    reference_edge *edges; /* of the forest, in edge order, with vertex indices as endpoints */
    size_t edge_count;
    reference_edge *graph_edges; /* all edges, in no particular order, also with vertex indices */
    size_t graph_edge_count;
    uint64_t *ids;
    size_t vertex_count;
} test_forest;

/* Returns a spec without extra edges, of up to `max_size` tree vertices. */
forest_spec choose_forest_spec(uint32_t max_size);

test_forest create_forest(test_fixture *fixture, forest_spec spec);
void destroy_forest(test_forest *test);
