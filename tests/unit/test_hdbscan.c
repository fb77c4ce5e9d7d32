/* HDBSCAN's results are the same on each device, for any thread count and any vertex ids. The tests
 * of the command and of the Python package compare them with references. */
#include <math.h>
#include <stdlib.h>

#include "tests/support/random_forest.h"

/* Solves `test` again on one thread of the host, with vertex i as `permutation[i]`. The caller
 * frees both arrays of the result. */
static mst_table_info cluster_permuted_forest(const test_forest *test, const uint64_t *permutation,
                                              const mst_hdbscan_options *options) {
    reference_edge *edges = alloc_or_fail(test->edge_count + 1, sizeof *edges);
    for (size_t i = 0; i < test->edge_count; i++)
        edges[i] = (reference_edge){
            permutation[test->edges[i].u], permutation[test->edges[i].v], {test->edges[i].integer}};
    mst_arrays arrays = {
        sizeof arrays,
        test->edge_count,
        test->vertex_count,
        .sources = {&edges->u, MST_UINT64, sizeof *edges},
        .targets = {&edges->v, MST_UINT64, sizeof *edges},
        .weights = {&edges->real, test->spec.is_real ? MST_FLOAT64 : MST_INT64, sizeof *edges},
        .device = MST_CPU};
    mst_context *context =
        mst_context_create(&(mst_context_options){sizeof(mst_context_options), .threads = 1});
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    uint32_t *labels = alloc_or_fail(test->vertex_count + 1, sizeof *labels);
    double *probabilities = alloc_or_fail(test->vertex_count + 1, sizeof *probabilities);
    mst_table_info result = {.labels = labels, .probabilities = probabilities};
    CHECK(context);
    CHECK_EQUAL(mst_graph_from_arrays(context, &arrays, &graph), MST_OK);
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    CHECK_EQUAL(
        mst_forest_fill_hdbscan(forest, options, labels, probabilities, &result.clusters, nullptr),
        MST_OK);
    mst_forest_free(forest);
    mst_graph_free(graph);
    mst_context_free(context);
    free(edges);
    return result;
}

static void check_table(test_forest *test, const mst_hdbscan_options *options,
                        const uint32_t *labels, const double *probabilities) {
    mst_table *table = nullptr;
    CHECK_EQUAL(mst_forest_hdbscan(test->forest, options, &table), MST_OK);
    const mst_table_info *info = mst_table_describe(table);
    CHECK_MEMORY(info->labels, labels, test->vertex_count * sizeof *labels);
    CHECK_MEMORY(info->probabilities, probabilities, test->vertex_count * sizeof *probabilities);
    uint64_t *sizes = alloc_or_fail(info->clusters + 1, sizeof *sizes);
    for (size_t i = 0; i < test->vertex_count; i++)
        sizes[MSTI_MIN(labels[i], info->clusters)]++;
    CHECK_MEMORY(info->cluster_sizes, sizes, info->clusters * sizeof *sizes);
    CHECK_EQUAL(info->noise_count, sizes[info->clusters]);
    mst_table_free(table);
    free(sizes);
}

/* Returns the number of clusters. */
static uint64_t check_invariance(test_fixture *fixture, forest_spec spec,
                                 mst_hdbscan_options options) {
    test_forest test = create_forest(fixture, spec);
    size_t count = test.vertex_count;
    uint64_t *permutation = alloc_or_fail(count + 1, sizeof *permutation);
    for (size_t i = 0; i < count; i++) {
        size_t other = get_random_below(i + 1);
        permutation[i] = permutation[other];
        permutation[other] = i;
    }
    mst_table_info expected = cluster_permuted_forest(&test, permutation, &options);
    uint32_t *user_labels = alloc_user_array(&test.client, count, sizeof *user_labels);
    double *user_probabilities = alloc_user_array(&test.client, count, sizeof *user_probabilities);
    uint64_t cluster_count = UINT64_MAX;
    CHECK_EQUAL(mst_forest_fill_hdbscan(test.forest, &options, user_labels, user_probabilities,
                                        &cluster_count, &test.location),
                MST_OK);
    CHECK_EQUAL(cluster_count, expected.clusters);
    uint32_t *labels = download_user_array(&test.client, user_labels, count, sizeof *labels);
    double *probabilities =
        download_user_array(&test.client, user_probabilities, count, sizeof *probabilities);

    /* Each expected cluster's label in order of first occurrence, plus 1; 0 before it occurs. */
    uint32_t *renumbering = alloc_or_fail(cluster_count + 1, sizeof *renumbering);
    for (uint32_t i = 0, seen_count = 0; i < count; i++) {
        uint32_t label = expected.labels[permutation[i]];
        if (label != MST_NOISE && !renumbering[label]) renumbering[label] = ++seen_count;
        CHECK_EQUAL(labels[i], label == MST_NOISE ? MST_NOISE : renumbering[label] - 1);
        CHECK_EQUAL(probabilities[i], expected.probabilities[permutation[i]]);
    }
    check_table(&test, &options, labels, probabilities);
    void *arrays[] = {permutation,
                      labels,
                      probabilities,
                      renumbering,
                      (void *)expected.labels,
                      (void *)expected.probabilities};
    for (size_t i = 0; i < MSTI_LENGTH(arrays); i++)
        free(arrays[i]);
    destroy_forest(&test);
    return cluster_count;
}

static void random_forests_do_not_depend_on_ids_or_device(test_fixture *fixture) {
    uint64_t cluster_count = 0;
    for (int trial = 0; trial < (fixture->is_small ? 20 : 200); trial++) {
        forest_spec spec = choose_forest_spec(trial % 4 ? 700 : 9);
        mst_hdbscan_options options = {sizeof options, .min_cluster_size = 2 + get_random_below(8)};
        uint64_t flags = get_random_bits();
        spec.maximum = false;
        spec.id_stride = MSTI_MIN(spec.id_stride, 20);
        options.selects_leaves = (flags & 3) == 0;
        options.allow_single_cluster = flags & 4;
        if (flags & 8) options.max_cluster_size = get_random_below(spec.tree_size);
        if ((flags & 48) == 0) options.selection_epsilon = (double)get_random_below(spec.tree_size);
        cluster_count += check_invariance(fixture, spec, options);
    }
    CHECK_GREATER(cluster_count, 20);
}

static void large_forests_do_not_depend_on_ids_or_device(test_fixture *fixture) {
    static const forest_spec specs[] = {
        {.shape = PATH, .pattern = ASCENDING},
        {.shape = PATH, .pattern = RANDOM, .is_real = true},
        {.shape = PATH, .pattern = RULER},
        {.shape = RANDOM_TREE, .pattern = FEW_VALUES, .cut_period = 50}};
    for (size_t i = 0; i < MSTI_LENGTH(specs); i++) {
        forest_spec spec = specs[i];
        spec.tree_size = fixture->is_small ? 5000 : 100001;
        spec.id_stride = 1;
        mst_hdbscan_options options = {sizeof options, .allow_single_cluster = true};
        CHECK_GREATER(check_invariance(fixture, spec, options), 0);
    }
}

static void invalid_arguments_are_rejected(test_fixture *fixture) {
    static const struct {
        mst_hdbscan_options options;
        const char *message;
    } cases[] = {
        {{}, "mst_hdbscan_options.size"},
        {{sizeof(mst_hdbscan_options), .min_cluster_size = 1},
         "min_cluster_size must be at least 2"},
        {{sizeof(mst_hdbscan_options), .selection_epsilon = -1}, "selection_epsilon must be >= 0"},
        {{sizeof(mst_hdbscan_options), .selection_epsilon = NAN},
         "selection_epsilon must be >= 0"}};
    test_forest test = create_forest(fixture, (forest_spec){.tree_size = 4, .id_stride = 1});
    mst_table *table = nullptr;
    for (size_t i = 0; i < MSTI_LENGTH(cases); i++) {
        CHECK_EQUAL(mst_forest_hdbscan(test.forest, &cases[i].options, &table), MST_BAD_ARGUMENT);
        CHECK_CONTAINS(mst_error_message(test.client.context), cases[i].message);
    }
    CHECK_EQUAL(
        mst_forest_fill_hdbscan(test.forest, nullptr, (uint32_t[4]){}, nullptr, nullptr, nullptr),
        MST_BAD_ARGUMENT);
    CHECK_STRING(mst_error_message(test.client.context), "probabilities is NULL");
    destroy_forest(&test);

    test = create_forest(fixture, (forest_spec){.tree_size = 4, .id_stride = 1, .maximum = true});
    CHECK_EQUAL(mst_forest_hdbscan(test.forest, nullptr, &table), MST_BAD_ARGUMENT);
    CHECK_STRING(mst_error_message(test.client.context), "HDBSCAN needs a minimum forest");
    destroy_forest(&test);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(random_forests_do_not_depend_on_ids_or_device),
                                      TEST(large_forests_do_not_depend_on_ids_or_device),
                                      TEST(invalid_arguments_are_rejected)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
