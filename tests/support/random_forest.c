#include "tests/support/random_forest.h"

#include <math.h>
#include <stdlib.h>

forest_spec choose_forest_spec(uint32_t max_size) {
    static const unsigned cut_periods[] = {0, 2, 5, 40};
    static const uint64_t id_strides[] = {1, 1, 2, 300};
    forest_spec spec = {.tree_size = 1 + (uint32_t)get_random_below(max_size)};
    spec.shape = (tree_shape)get_random_below(SHAPE_COUNT);
    spec.pattern = (weight_pattern)get_random_below(PATTERN_COUNT);
    spec.cut_period = cut_periods[get_random_below(MSTI_LENGTH(cut_periods))];
    spec.id_stride = id_strides[get_random_below(MSTI_LENGTH(id_strides))];
    uint64_t flags = get_random_bits();
    spec.is_declared = flags & 1;
    spec.is_shuffled = flags & 2;
    spec.is_real = flags & 4;
    spec.is_wide = flags & 8;
    spec.maximum = (flags & 48) == 0;
    return spec;
}

static uint32_t choose_parent(tree_shape shape, uint32_t vertex) {
    switch (shape) {
    case PATH:
        return vertex - 1;
    case STAR:
        return 0;
    case CATERPILLAR:
        return (vertex - 1) & ~1U;
    case BINARY_TREE:
        return (vertex - 1) / 2;
    default:
        return (uint32_t)get_random_below(vertex);
    }
}

static int64_t choose_weight(forest_spec spec, uint32_t vertex) {
    switch (spec.pattern) {
    case FEW_VALUES:
        return (int64_t)get_random_below(3);
    case ASCENDING:
        return vertex;
    case DESCENDING:
        return spec.tree_size - vertex;
    case RULER:
        return __builtin_ctz(vertex); /* on a path, this gives the most levels */
    default:
        return (int64_t)get_random_below(spec.tree_size);
    }
}

static void add_edge(test_forest *test, uint64_t u, uint64_t v, uint32_t vertex) {
    forest_spec spec = test->spec;
    reference_edge *edge = &test->graph_edges[test->graph_edge_count++];
    edge->u = MSTI_MIN(u, v) * spec.id_stride;
    edge->v = MSTI_MAX(u, v) * spec.id_stride;
    edge->integer = choose_weight(spec, vertex) * (spec.is_wide ? ((int64_t)1 << 40) + 1 : 1);
    if (spec.is_real) edge->real = get_random_below(50) ? (double)edge->integer / 2 : INFINITY;
}

static void generate_edges(test_forest *test) {
    forest_spec spec = test->spec;
    uint32_t *permutation = alloc_or_fail(spec.tree_size, sizeof *permutation);
    for (uint32_t i = 0; i < spec.tree_size; i++) {
        uint32_t other = spec.is_shuffled ? (uint32_t)get_random_below(i + 1) : i;
        permutation[i] = permutation[other];
        permutation[other] = i;
    }
    test->graph_edges =
        alloc_or_fail((size_t)spec.tree_size * (1 + spec.extra_degree), sizeof *test->graph_edges);
    for (uint32_t vertex = 1; vertex < spec.tree_size; vertex++) {
        if (spec.cut_period && get_random_below(spec.cut_period) == 0) continue;
        uint32_t parent = choose_parent(spec.shape, vertex);
        add_edge(test, permutation[vertex], permutation[parent], vertex);
        if (spec.extra_period && get_random_below(spec.extra_period) != 0) continue;
        /* The ascending offsets from `parent` keep the neighbors distinct. */
        for (uint32_t i = 0, offset = 0; i < spec.extra_degree; i++) {
            offset += 1 + (uint32_t)get_random_below(vertex / spec.extra_degree + 1);
            if (offset < vertex)
                add_edge(test, permutation[vertex], permutation[(parent + offset) % vertex],
                         spec.tree_size - 1 - (uint32_t)get_random_below(vertex));
        }
    }
    free(permutation);
}

/* Lists the ids, replaces each endpoint by its vertex index, and finds the reference forest. */
static void index_vertices(test_forest *test, size_t id_count) {
    reference_edge *edges = test->graph_edges;
    size_t edge_count = test->graph_edge_count;
    uint64_t *indices = alloc_or_fail(id_count, sizeof *indices);
    test->ids = alloc_or_fail(id_count, sizeof *test->ids);
    for (size_t i = 0; i < edge_count; i++)
        indices[edges[i].u] = indices[edges[i].v] = 1;
    for (uint64_t id = 0; id < id_count; id++) {
        if (!indices[id] && !test->spec.is_declared) continue;
        indices[id] = test->vertex_count;
        test->ids[test->vertex_count++] = id;
    }
    for (size_t i = 0; i < edge_count; i++) {
        edges[i].u = indices[edges[i].u];
        edges[i].v = indices[edges[i].v];
    }
    test->edges = alloc_or_fail(edge_count + 1, sizeof *edges);
    memcpy(test->edges, edges, edge_count * sizeof *edges);
    test->edge_count = run_kruskal(test->edges, edge_count, test->vertex_count, test->spec.is_real,
                                   test->spec.maximum);
    free(indices);
}

test_forest create_forest(test_fixture *fixture, forest_spec spec) {
    test_forest test = {spec, create_client(fixture),
                        .location = {sizeof(mst_location), fixture->on_gpu, fixture->gpu.stream}};
    describe_case("%u vertices, shape %d, pattern %d, cut period %u, id stride %zu", spec.tree_size,
                  spec.shape, spec.pattern, spec.cut_period, spec.id_stride);
    generate_edges(&test);
    size_t id_count = spec.tree_size * spec.id_stride;
    mst_arrays arrays =
        make_arrays(&test.client, test.graph_edge_count, spec.is_declared ? id_count : 0);
    size_t stride = sizeof *test.edges;
    arrays.on_gpu = false;
    arrays.maximum = spec.maximum;
    arrays.sources = (mst_array){&test.graph_edges->u, MST_UINT64, stride};
    arrays.targets = (mst_array){&test.graph_edges->v, MST_UINT64, stride};
    arrays.weights =
        (mst_array){&test.graph_edges->real, spec.is_real ? MST_FLOAT64 : MST_INT64, stride};
    CHECK_EQUAL(mst_graph_from_arrays(test.client.context, &arrays, &test.graph), MST_OK);
    CHECK_EQUAL(mst_solve(test.graph, &test.forest), MST_OK);
    index_vertices(&test, id_count);
    return test;
}

void destroy_forest(test_forest *test) {
    mst_forest_free(test->forest);
    mst_graph_free(test->graph);
    destroy_client(&test->client);
    free(test->edges);
    free(test->graph_edges);
    free(test->ids);
}
