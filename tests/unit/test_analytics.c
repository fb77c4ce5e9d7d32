/* Replacement edges, paths and statistics, compared with serial references on random graphs. */
#include <math.h>
#include <stdlib.h>

#include "tests/support/random_forest.h"

/* The forest, rooted by removing leaves. */
typedef struct {
    uint64_t parent; /* the vertex itself at a root */
    size_t edge;     /* the rank of the edge to the parent */
    size_t depth;
} tree_node;

static tree_node *root_forest(const test_forest *test) {
    tree_node *nodes = alloc_or_fail(test->vertex_count + 1, sizeof *nodes);
    size_t *degrees = alloc_or_fail(test->vertex_count + 1, sizeof *degrees);
    uint64_t *order = alloc_or_fail(test->vertex_count + 1, sizeof *order);
    size_t removed_count = 0;
    for (size_t i = 0; i < 2 * test->edge_count; i++) {
        uint64_t vertex = i % 2 ? test->edges[i / 2].u : test->edges[i / 2].v;
        degrees[vertex]++;
        nodes[vertex].edge ^= i / 2;
    }
    for (uint64_t vertex = 0; vertex < test->vertex_count; vertex++)
        nodes[vertex].parent = vertex;
    for (uint64_t first = 0; first < test->vertex_count; first++)
        for (uint64_t leaf = first; degrees[leaf] == 1; leaf = nodes[leaf].parent) {
            reference_edge edge = test->edges[nodes[leaf].edge];
            uint64_t parent = nodes[leaf].parent = edge.u ^ edge.v ^ leaf;
            nodes[parent].edge ^= nodes[leaf].edge;
            degrees[parent]--;
            degrees[leaf] = 0;
            order[removed_count++] = leaf;
        }
    for (size_t i = removed_count; i-- > 0;)
        nodes[order[i]].depth = nodes[nodes[order[i]].parent].depth + 1;
    free(degrees);
    free(order);
    return nodes;
}

static mst_edge convert_edge(const test_forest *test, reference_edge edge) {
    return (mst_edge){test->ids[edge.u], test->ids[edge.v], {.integer = edge.integer}};
}

static long double get_weight(const test_forest *test, mst_weight weight) {
    return test->spec.is_real ? weight.real : (long double)weight.integer;
}

static int compare_values(long double first, long double second) {
    return (first > second) - (first < second);
}

static int compare_edges(const void *first_pointer, const void *second_pointer, void *state) {
    const reference_edge *first = first_pointer;
    const reference_edge *second = second_pointer;
    const test_forest *test = state;
    int order = compare_values(get_weight(test, (mst_weight){first->integer}),
                               get_weight(test, (mst_weight){second->integer}));
    if (order != 0) return test->spec.maximum ? -order : order;
    return first->u != second->u ? compare_values(first->u, second->u)
                                 : compare_values(first->v, second->v);
}

static uint64_t find_top(uint64_t *tops, uint64_t vertex) {
    while (tops[vertex] != vertex)
        vertex = tops[vertex] = tops[tops[vertex]];
    return vertex;
}

/* Takes the other edges in order, and gives each to the edges on its path that have none yet. */
static mst_replacement *find_expected_rows(test_forest *test, const tree_node *nodes) {
    mst_replacement *rows = alloc_or_fail(test->edge_count + 1, sizeof *rows);
    uint64_t *tops = alloc_or_fail(test->vertex_count + 1, sizeof *tops);
    for (uint64_t vertex = 0; vertex < test->vertex_count; vertex++)
        tops[vertex] = vertex;
    for (size_t i = 0; i < test->edge_count; i++) {
        rows[i].edge = convert_edge(test, test->edges[i]);
        rows[i].is_bridge = true;
    }
    qsort_r(test->graph_edges, test->graph_edge_count, sizeof(reference_edge), compare_edges, test);
    for (size_t i = 0; i < test->graph_edge_count; i++) {
        uint64_t u = test->graph_edges[i].u;
        uint64_t v = test->graph_edges[i].v;
        if (nodes[u].parent == v || nodes[v].parent == u) continue;
        while ((u = find_top(tops, u)) != (v = find_top(tops, v))) {
            uint64_t lower = nodes[u].depth > nodes[v].depth ? u : v;
            mst_replacement *row = &rows[nodes[lower].edge];
            row->replacement = convert_edge(test, test->graph_edges[i]);
            row->is_bridge = false;
            long double before = get_weight(test, row->edge.weight);
            long double after = get_weight(test, row->replacement.weight);
            row->increase = after == before ? 0 : (double)(after - before);
            tops[lower] = nodes[lower].parent;
        }
    }
    free(tops);
    return rows;
}

static void check_rows(const mst_replacement *actual, const mst_replacement *expected,
                       size_t count) {
    for (size_t i = 0; i < count; i++)
        CHECK_MEMORY(&actual[i], &expected[i], offsetof(mst_replacement, is_bridge) + 1);
}

/* The costliest row comes first, and of equal ones the last in the edge order. */
static int compare_costs(const void *first_pointer, const void *second_pointer, void *test) {
    const mst_replacement *first = first_pointer;
    const mst_replacement *second = second_pointer;
    if (first->is_bridge != second->is_bridge) return first->is_bridge ? 1 : -1;
    int order = compare_values(fabs(second->increase), fabs(first->increase));
    reference_edge first_edge = {first->edge.u, first->edge.v, {first->edge.weight.integer}};
    reference_edge second_edge = {second->edge.u, second->edge.v, {second->edge.weight.integer}};
    return order != 0 ? order : compare_edges(&second_edge, &first_edge, test);
}

static void check_replacements(test_forest *test, const tree_node *nodes) {
    mst_replacement *expected = find_expected_rows(test, nodes);
    uint64_t expected_bridge_count = 0;
    for (size_t i = 0; i < test->edge_count; i++)
        expected_bridge_count += expected[i].is_bridge;
    mst_replacement *rows = alloc_user_array(&test->client, test->edge_count, sizeof *rows);
    uint64_t bridge_count = UINT64_MAX;
    CHECK_EQUAL(
        mst_forest_fill_replacements(test->forest, nullptr, rows, &bridge_count, &test->location),
        MST_OK);
    CHECK_EQUAL(bridge_count, expected_bridge_count);
    mst_replacement *actual =
        download_user_array(&test->client, rows, test->edge_count, sizeof *rows);
    check_rows(actual, expected, test->edge_count);

    mst_replacement_options options = {sizeof options, true,
                                       get_random_below(test->edge_count + 3)};
    mst_table *table = nullptr;
    qsort_r(expected, test->edge_count, sizeof *expected, compare_costs, test);
    CHECK_EQUAL(mst_forest_replacements(test->forest, &options, &table), MST_OK);
    const mst_table_info *info = mst_table_describe(table);
    CHECK_EQUAL(info->bridge_count, expected_bridge_count);
    CHECK_EQUAL(info->rows, MSTI_MIN(options.top_count, test->edge_count - expected_bridge_count));
    check_rows(info->replacements, expected, info->rows);
    mst_table_free(table);
    free(actual);
    free(expected);
}

static void check_path(test_forest *test, const tree_node *nodes, uint64_t u, uint64_t v) {
    mst_table *table = nullptr;
    CHECK_EQUAL(mst_forest_path(test->forest, (mst_pair){test->ids[u], test->ids[v]}, &table),
                MST_OK);
    /* The first half grows from the front of `expected`, and the second from its back. */
    mst_edge *expected = alloc_or_fail(test->edge_count + 1, sizeof *expected);
    size_t front_count = 0;
    size_t back_count = 0;
    while (u != v && nodes[u].depth + nodes[v].depth > 0) {
        bool is_u_lower = nodes[u].depth > nodes[v].depth;
        uint64_t *lower = is_u_lower ? &u : &v;
        tree_node node = nodes[*lower];
        mst_weight weight = {test->edges[node.edge].integer};
        if (is_u_lower)
            expected[front_count++] = (mst_edge){test->ids[u], test->ids[node.parent], weight};
        else
            expected[test->edge_count - ++back_count] =
                (mst_edge){test->ids[node.parent], test->ids[v], weight};
        *lower = node.parent;
    }
    memmove(expected + front_count, expected + test->edge_count - back_count,
            back_count * sizeof *expected);
    const mst_table_info *info = mst_table_describe(table);
    CHECK_EQUAL(info->rows, u == v ? front_count + back_count : 0);
    CHECK_MEMORY(info->path_edges, expected, info->rows * sizeof *expected);
    mst_table_free(table);
    free(expected);
}

static int compare_doubles(const void *first, const void *second) {
    return compare_values(*(const double *)first, *(const double *)second);
}

/* Sorts and frees `values`. */
static void check_distribution(mst_distribution actual, bool is_real, double *values,
                               size_t count) {
    static const size_t percentages[MST_QUANTILE_COUNT] = {0, 25, 50, 75, 90, 99, 100};
    qsort(values, count, sizeof *values, compare_doubles);
    CHECK_EQUAL(actual.count, count);
    long double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    CHECK_EQUAL(actual.mean, count ? (double)total / (double)count : 0);
    for (size_t i = 0, rank = 0; count > 0 && i < MST_QUANTILE_COUNT; i++) {
        while (100 * (rank + 1) < percentages[i] * count)
            rank++;
        CHECK_EQUAL(is_real ? actual.quantiles[i].real : (double)actual.quantiles[i].integer,
                    values[rank]);
    }
    free(values);
}

/* Returns the number of vertices with each degree below 2 in `small_counts`. */
static void check_edges(const test_forest *test, const reference_edge *edges, size_t edge_count,
                        mst_distribution actual_degrees, mst_distribution actual_weights,
                        uint64_t small_counts[2]) {
    double *degrees = alloc_or_fail(test->vertex_count + 1, sizeof *degrees);
    double *weights = alloc_or_fail(edge_count + 1, sizeof *weights);
    for (size_t i = 0; i < edge_count; i++) {
        degrees[edges[i].u]++;
        degrees[edges[i].v]++;
        weights[i] = (double)get_weight(test, (mst_weight){edges[i].integer});
    }
    small_counts[0] = small_counts[1] = 0;
    for (size_t vertex = 0; vertex < test->vertex_count; vertex++)
        if (degrees[vertex] < 2) small_counts[(size_t)degrees[vertex]]++;
    check_distribution(actual_degrees, false, degrees, test->vertex_count);
    check_distribution(actual_weights, test->spec.is_real, weights, edge_count);
}

static void check_statistics(const test_forest *test, const tree_node *nodes) {
    mst_statistics actual = {.size = sizeof actual};
    uint64_t small_counts[2];
    CHECK_EQUAL(mst_forest_statistics(test->forest, &actual), MST_OK);
    check_edges(test, test->graph_edges, test->graph_edge_count, actual.graph_degrees,
                actual.graph_weights, small_counts);
    CHECK_EQUAL(actual.isolated_vertices, small_counts[0]);
    check_edges(test, test->edges, test->edge_count, actual.forest_degrees, actual.forest_weights,
                small_counts);
    CHECK_EQUAL(actual.forest_leaves, small_counts[1]);

    uint64_t *tops = alloc_or_fail(test->vertex_count + 1, sizeof *tops);
    double *sizes = alloc_or_fail(test->vertex_count + 1, sizeof *sizes);
    size_t component_count = 0;
    for (uint64_t vertex = 0; vertex < test->vertex_count; vertex++)
        tops[vertex] = nodes[vertex].parent;
    for (uint64_t vertex = 0; vertex < test->vertex_count; vertex++)
        sizes[find_top(tops, vertex)]++;
    for (uint64_t vertex = 0; vertex < test->vertex_count; vertex++)
        if (sizes[vertex] > 0) sizes[component_count++] = sizes[vertex];
    check_distribution(actual.component_sizes, false, sizes, component_count);
    free(tops);
}

static void check_analytics(test_fixture *fixture, forest_spec spec) {
    test_forest test = create_forest(fixture, spec);
    tree_node *nodes = root_forest(&test);
    check_statistics(&test, nodes);
    for (int i = 0; i < 2 && test.vertex_count > 0; i++) {
        uint64_t u = get_random_below(test.vertex_count);
        check_path(&test, nodes, u, get_random_below(test.vertex_count));
    }
    check_replacements(&test, nodes);
    free(nodes);
    destroy_forest(&test);
}

static void random_graphs_match_the_reference(test_fixture *fixture) {
    static const unsigned extra_periods[] = {0, 3, 30};
    for (int trial = 0; trial < (fixture->is_small ? 12 : 150); trial++) {
        forest_spec spec = choose_forest_spec(trial % 3 ? 500 : 9);
        spec.id_stride = MSTI_MIN(spec.id_stride, 20);
        spec.extra_degree = (unsigned)get_random_below(trial % 2 ? 3 : 9);
        spec.extra_period = extra_periods[get_random_below(MSTI_LENGTH(extra_periods))];
        check_analytics(fixture, spec);
    }
}

/* The paths have long cycles, which would take quadratic time to walk. */
static void large_graphs_match_the_reference(test_fixture *fixture) {
    static const forest_spec specs[] = {
        {.shape = PATH, .pattern = ASCENDING, .extra_period = 4},
        {.shape = PATH, .pattern = RANDOM, .extra_period = 5000, .is_real = true, .is_wide = true},
        {.shape = STAR, .pattern = ASCENDING, .extra_period = 3},
        {.shape = RANDOM_TREE,
         .pattern = FEW_VALUES,
         .cut_period = 3,
         .extra_period = 9,
         .is_shuffled = true,
         .maximum = true}};
    for (size_t i = 0; i < MSTI_LENGTH(specs); i++) {
        forest_spec spec = specs[i];
        spec.tree_size = fixture->is_small ? 5000 : 70001;
        spec.extra_degree = 1;
        spec.id_stride = 1;
        check_analytics(fixture, spec);
    }
}

static void invalid_arguments_are_rejected(test_fixture *fixture) {
    test_forest test = create_forest(fixture, (forest_spec){.tree_size = 4, .id_stride = 2});
    mst_context *context = test.client.context;
    mst_table *table = (mst_table *)&test;
    CHECK_EQUAL(mst_forest_path(test.forest, (mst_pair){2, 5}, &table), MST_BAD_INPUT);
    CHECK_STRING(mst_error_message(context), "the graph has no vertex 5 (in the pair 2 5)");
    CHECK(!table);
    CHECK_EQUAL(mst_forest_fill_replacements(test.forest, nullptr, nullptr, nullptr, nullptr),
                MST_BAD_ARGUMENT);
    CHECK_STRING(mst_error_message(context), "replacements is NULL");
    CHECK_EQUAL(mst_forest_replacements(test.forest, &(mst_replacement_options){}, &table),
                MST_BAD_ARGUMENT);
    CHECK_CONTAINS(mst_error_message(context), "mst_replacement_options.size");
    CHECK_EQUAL(mst_forest_statistics(test.forest, nullptr), MST_BAD_ARGUMENT);
    CHECK_EQUAL(mst_forest_statistics(test.forest, &(mst_statistics){}), MST_BAD_ARGUMENT);
    CHECK_CONTAINS(mst_error_message(context), "mst_statistics.size");
    destroy_forest(&test);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(random_graphs_match_the_reference),
                                      TEST(large_graphs_match_the_reference),
                                      TEST(invalid_arguments_are_rejected)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
