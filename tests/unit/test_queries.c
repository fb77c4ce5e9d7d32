/* Clusters, the linkage and bottlenecks, compared with serial references on random forests. */
#include <math.h>
#include <stdlib.h>

#include "tests/support/random_forest.h"

static void check_user_array(test_forest *test, const void *array, const void *expected,
                             size_t bytes) {
    void *actual = download_user_array(&test->client, array, bytes, 1);
    CHECK_MEMORY(actual, expected, bytes);
    free(actual);
    free_user_arrays(&test->client);
}

/* A union-find by size, without path compression. */
typedef struct {
    uint64_t parent;
    uint64_t size;
    uint64_t cluster;    /* at a root: its index in the linkage matrix */
    uint64_t merge_rank; /* of the edge that set `parent`; UINT64_MAX at a root */
} set_node;

static uint64_t find_root(const set_node *nodes, uint64_t vertex) {
    while (nodes[vertex].parent != vertex)
        vertex = nodes[vertex].parent;
    return vertex;
}

static mst_merge merge_sets(const test_forest *test, set_node *nodes, uint64_t u, uint64_t v,
                            uint64_t rank) {
    u = find_root(nodes, u);
    v = find_root(nodes, v);
    set_node *larger = &nodes[nodes[u].size < nodes[v].size ? v : u];
    set_node *smaller = &nodes[nodes[u].size < nodes[v].size ? u : v];
    smaller->parent = larger->parent;
    smaller->merge_rank = rank;
    larger->size += smaller->size;
    mst_merge merge = {(double)MSTI_MIN(smaller->cluster, larger->cluster),
                       (double)MSTI_MAX(smaller->cluster, larger->cluster), INFINITY,
                       (double)larger->size};
    larger->cluster = test->vertex_count + rank;
    return merge;
}

/* Returns the sets after the first `edge_count` edges. `merges` may be null. */
static set_node *merge_edges(const test_forest *test, size_t edge_count, mst_merge *merges) {
    set_node *nodes = alloc_or_fail(test->vertex_count, sizeof *nodes);
    for (uint64_t vertex = 0; vertex < test->vertex_count; vertex++)
        nodes[vertex] = (set_node){vertex, 1, vertex, UINT64_MAX};
    for (size_t rank = 0; rank < edge_count; rank++) {
        reference_edge edge = test->edges[rank];
        mst_merge merge = merge_sets(test, nodes, edge.u, edge.v, rank);
        merge.height = test->spec.is_real ? edge.real : (double)edge.integer;
        if (merges) merges[rank] = merge;
    }
    return nodes;
}

static void check_labels(test_forest *test, mst_cluster_options options,
                         size_t surviving_entry_count) {
    size_t bytes = test->vertex_count * sizeof(uint32_t);
    set_node *nodes = merge_edges(test, surviving_entry_count, nullptr);
    uint32_t *expected = alloc_or_fail(bytes, 1);
    memset(expected, 0xff, bytes);
    for (uint32_t vertex = 0, label_count = 0; vertex < test->vertex_count; vertex++) {
        uint32_t *root_label = &expected[find_root(nodes, vertex)];
        if (*root_label == UINT32_MAX) *root_label = label_count++;
        expected[vertex] = *root_label;
    }
    options.size = sizeof options;
    uint32_t *labels = alloc_user_array(&test->client, bytes, 1);
    uint64_t cluster_count = 0;
    CHECK_EQUAL(
        mst_forest_fill_labels(test->forest, &options, labels, &cluster_count, &test->location),
        MST_OK);
    CHECK_EQUAL(cluster_count, test->vertex_count - surviving_entry_count);
    check_user_array(test, labels, expected, bytes);
    free(expected);
    free(nodes);
}

static void check_clusters(test_forest *test) {
    uint64_t *ids = alloc_user_array(&test->client, test->vertex_count, sizeof *ids);
    CHECK_EQUAL(mst_graph_fill_ids(test->graph, ids, &test->location), MST_OK);
    check_user_array(test, ids, test->ids, test->vertex_count * sizeof *ids);
    CHECK_EQUAL(mst_graph_describe_source(test->graph)->max_id,
                test->vertex_count ? test->ids[test->vertex_count - 1] : 0);
    check_labels(test, (mst_cluster_options){}, test->edge_count);
    if (test->edge_count == 0) return;

    size_t rank = get_random_below(test->edge_count);
    check_labels(test, (mst_cluster_options){.count = test->vertex_count - rank}, rank);
    mst_cluster_options options = {.has_threshold = true,
                                   .real_threshold = test->spec.is_real,
                                   .threshold.integer = test->edges[rank].integer};
    while (rank < test->edge_count && test->edges[rank].integer == options.threshold.integer)
        rank++;
    check_labels(test, options, rank);
    options.real_threshold = true;
    options.threshold.real = test->spec.maximum ? -INFINITY : INFINITY;
    check_labels(test, options, test->edge_count);
    options.threshold.real = -0.5;
    check_labels(test, options, test->spec.maximum ? test->edge_count : 0);
}

static void check_linkage(test_forest *test) {
    size_t row_count = MSTI_MAX(test->vertex_count, 1) - 1;
    mst_merge *expected = alloc_or_fail(row_count, sizeof *expected);
    set_node *nodes = merge_edges(test, test->edge_count, expected);
    for (uint64_t vertex = 0, row = test->edge_count, first = UINT64_MAX; row < row_count;
         vertex++) {
        if (nodes[vertex].parent != vertex) continue;
        first = MSTI_MIN(first, vertex);
        if (vertex == first) continue;
        expected[row] = merge_sets(test, nodes, first, vertex, row);
        row++;
    }
    double max_height = 0;
    double expected_height = 0;
    for (size_t row = 0; row < row_count; row++) {
        if (isinf(expected[row].height))
            expected[row].height = expected_height = max_height > 0 ? 2 * max_height : 1;
        else
            max_height = expected[row].height;
    }
    mst_merge *merges = alloc_user_array(&test->client, row_count, sizeof *merges);
    double height = -1;
    CHECK_EQUAL(mst_forest_fill_linkage(test->forest, merges, &height, &test->location), MST_OK);
    CHECK_EQUAL(height, expected_height);
    check_user_array(test, merges, expected, row_count * sizeof *merges);
    free(expected);
    free(nodes);
}

static void find_bottleneck(const test_forest *test, const set_node *nodes, uint64_t u, uint64_t v,
                            mst_bottleneck *result) {
    result->pair = (mst_pair){test->ids[u], test->ids[v]};
    result->connected = find_root(nodes, u) == find_root(nodes, v);
    result->has_edge = result->connected && u != v;
    while (result->connected && u != v) {
        uint64_t *earlier = nodes[u].merge_rank < nodes[v].merge_rank ? &u : &v;
        reference_edge edge = test->edges[nodes[*earlier].merge_rank];
        result->edge = (mst_edge){test->ids[edge.u], test->ids[edge.v], {edge.integer}};
        *earlier = nodes[*earlier].parent;
    }
}

static void check_bottlenecks(test_forest *test) {
    enum { PAIR_COUNT = 300 };
    if (test->vertex_count == 0) return;
    set_node *nodes = merge_edges(test, test->edge_count, nullptr);
    mst_pair pairs[PAIR_COUNT];
    mst_bottleneck *expected = alloc_or_fail(PAIR_COUNT, sizeof *expected);
    for (size_t i = 0; i < PAIR_COUNT; i++) {
        uint64_t u = get_random_below(test->vertex_count);
        uint64_t v = get_random_below(test->vertex_count);
        if (i % 2 && test->edge_count > 0) { /* a vertex without edges would decide the result */
            u = test->edges[u % test->edge_count].u;
            v = test->edges[v % test->edge_count].v;
        }
        find_bottleneck(test, nodes, u, v, &expected[i]);
        pairs[i] = expected[i].pair;
    }
    mst_table *table = nullptr;
    CHECK_EQUAL(mst_forest_bottlenecks(test->forest, pairs, PAIR_COUNT, &table), MST_OK);
    CHECK_MEMORY(mst_table_describe(table)->bottlenecks, expected, PAIR_COUNT * sizeof *expected);
    mst_table_free(table);

    const void *input = upload_user_array(&test->client, pairs, sizeof pairs, MST_UINT64).data;
    mst_bottleneck *results = alloc_user_array(&test->client, PAIR_COUNT, sizeof *results);
    CHECK_EQUAL(
        mst_forest_fill_bottlenecks(test->forest, input, PAIR_COUNT, results, &test->location),
        MST_OK);
    check_user_array(test, results, expected, PAIR_COUNT * sizeof *results);
    free(expected);
    free(nodes);
}

static void check_queries(test_fixture *fixture, forest_spec spec) {
    test_forest test = create_forest(fixture, spec);
    check_clusters(&test);
    check_bottlenecks(&test);
    if (!spec.maximum) {
        check_linkage(&test);
        check_bottlenecks(&test); /* on the merge tree that the linkage left */
    }
    destroy_forest(&test);
}

static void random_forests_match_the_reference(test_fixture *fixture) {
    for (int trial = 0; trial < (fixture->is_small ? 20 : 300); trial++)
        check_queries(fixture, choose_forest_spec(trial % 3 ? 700 : 9));
}

/* These have the longest chains and the deepest hierarchies, over several host tasks. */
static void large_trees_match_the_reference(test_fixture *fixture) {
    static const forest_spec specs[] = {
        {.shape = PATH, .pattern = ASCENDING},
        {.shape = PATH, .pattern = DESCENDING},
        {.shape = PATH, .pattern = RULER},
        {.shape = STAR, .pattern = RANDOM},
        {.shape = CATERPILLAR, .pattern = DESCENDING, .is_shuffled = true},
        {.shape = RANDOM_TREE, .pattern = FEW_VALUES, .cut_period = 5, .is_shuffled = true}};
    for (size_t i = 0; i < MSTI_LENGTH(specs); i++) {
        forest_spec spec = specs[i];
        spec.tree_size = fixture->is_small ? 5000 : 150001;
        spec.id_stride = 1;
        check_queries(fixture, spec);
    }
}

static void invalid_arguments_are_rejected(test_fixture *fixture) {
    test_forest test = create_forest(fixture, (forest_spec){.tree_size = 4, .id_stride = 2});
    test_client *client = &test.client;
    const char *pairs = USER_ARRAY(client, MST_UINT64, uint64_t, 0, 2, 4, 5, 7, 0).data;
    mst_bottleneck *results = alloc_user_array(client, 3, sizeof *results);
    CHECK_EQUAL(
        mst_forest_fill_bottlenecks(test.forest, (const void *)pairs, 3, results, &test.location),
        MST_BAD_INPUT);
    CHECK_STRING(mst_error_message(client->context), "the graph has no vertex 5 (in the pair 4 5)");
    CHECK_EQUAL(mst_forest_fill_bottlenecks(test.forest, nullptr, 3, results, &test.location),
                MST_BAD_ARGUMENT);
    CHECK_EQUAL(mst_forest_fill_linkage(test.forest, nullptr, nullptr, &test.location),
                MST_BAD_ARGUMENT);
    CHECK_STRING(mst_error_message(client->context), "merges is NULL");

    uint32_t host_labels[4];
    mst_location location = {sizeof location, .on_gpu = true};
    CHECK_EQUAL(mst_forest_fill_labels(test.forest, nullptr, host_labels, nullptr, &location),
                MST_BAD_ARGUMENT);
    CHECK_EQUAL(mst_forest_fill_bottlenecks(test.forest, &(mst_pair){0, 2}, 1, results, &location),
                MST_BAD_ARGUMENT);
    location.size = 0;
    CHECK_EQUAL(mst_forest_fill_labels(test.forest, nullptr, host_labels, nullptr, &location),
                MST_BAD_ARGUMENT);
    CHECK_CONTAINS(mst_error_message(client->context), "mst_location.size");
    destroy_forest(&test);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(random_forests_match_the_reference),
                                      TEST(large_trees_match_the_reference),
                                      TEST(invalid_arguments_are_rejected)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
