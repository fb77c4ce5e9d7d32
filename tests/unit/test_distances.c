/* mst_graph_from_distances gives the forest of Kruskal's algorithm on the complete graph. */
#include <math.h>
#include <stdlib.h>

#include "graph/arrays/strided_array.h"
#include "tests/support/context.h"
#include "tests/support/kruskal.h"

typedef enum { FEW_VALUES, MANY_VALUES, SORTED_LINE, CLUSTERS, PATTERN_COUNT } value_pattern;

static int64_t generate_value(value_pattern pattern, uint64_t u, uint64_t v) {
    switch (pattern) {
    case FEW_VALUES:
        return (int64_t)get_random_below(4) - 1;
    case MANY_VALUES:
        return (int64_t)get_random_below(1 << 20) - 1000;
    case SORTED_LINE:
        return llabs((int64_t)u - (int64_t)v);
    default:
        return (int64_t)get_random_below(50) + (u % 3 == v % 3 ? 0 : 100);
    }
}

/* Stores `value` in the element at `address`, and returns what the library must read there. */
static reference_edge store_value(void *address, mst_type type, int64_t value, bool is_missing) {
    if (type == MST_UINT32 || type == MST_UINT64) value = llabs(value);
    if (type == MST_INT64) value += value > 0 ? (int64_t)1 << 60 : 0; /* not exact as a double */
    double real = is_missing ? NAN : (double)value / 4;
    if (type == MST_FLOAT32)
        *(float *)address = (float)real;
    else if (type == MST_FLOAT64)
        *(double *)address = real;
    else
        memcpy(address, &value, msti_get_type_width(type));
    return msti_is_real_type(type) ? (reference_edge){.real = real}
                                   : (reference_edge){.integer = value};
}

/* Fills the matrix of `distances`, and returns the number of its edges, which go to `edges`. */
static size_t fill_matrix(const mst_distances *distances, reference_edge *edges) {
    value_pattern pattern = (value_pattern)get_random_below(PATTERN_COUNT);
    uint64_t missing_percent = (uint64_t[]){0, 30, 99}[get_random_below(3)];
    mst_array values = distances->values;
    bool is_real = msti_is_real_type(values.type);
    size_t edge_count = 0;
    size_t cell_count = 0;
    for (uint64_t u = 0; u < distances->vertices; u++) {
        for (uint64_t v = distances->condensed ? u + 1 : 0; v < distances->vertices; v++) {
            size_t offset = distances->condensed ? cell_count++ * values.stride
                                                 : u * distances->row_stride + v * values.stride;
            reference_edge edge =
                store_value((char *)values.data + offset, values.type,
                            generate_value(pattern, u, v), get_random_below(100) < missing_percent);
            if (u == v || (distances->symmetric && u > v) || (is_real && isnan(edge.real)))
                continue;
            if (distances->drop_zeros && edge.integer == 0) continue;
            if (distances->magnitudes && is_real) edge.real = fabs(edge.real);
            if (distances->magnitudes && !is_real) edge.integer = llabs(edge.integer);
            edge.u = distances->ids ? distances->ids[u] : u;
            edge.v = distances->ids ? distances->ids[v] : v;
            edges[edge_count++] = edge;
        }
    }
    return edge_count;
}

static void check_forest(mst_context *context, const mst_distances *distances) {
    size_t size = distances->vertices;
    reference_edge *expected = alloc_or_fail(size * size + 1, sizeof *expected);
    mst_edge *actual = alloc_or_fail(size + 1, sizeof *actual);
    size_t edge_count = run_kruskal(expected, fill_matrix(distances, expected), size,
                                    msti_is_real_type(distances->values.type), distances->maximum);
    mst_graph *graph = nullptr;
    mst_forest *forest = nullptr;
    CHECK_EQUAL(mst_graph_from_distances(context, distances, &graph), MST_OK);
    CHECK_EQUAL(mst_graph_describe(graph)->vertices, size);
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    CHECK_EQUAL(mst_forest_describe(forest)->edges, edge_count);
    CHECK_EQUAL(mst_forest_edges(forest, actual), MST_OK);
    CHECK_MEMORY(actual, expected, edge_count * sizeof *actual);
    mst_forest_free(forest);
    mst_graph_free(graph);
    free(actual);
    free(expected);
}

static void forest_matches_kruskal(test_fixture *fixture) {
    mst_context *context = create_test_context(fixture, 3);
    for (size_t trial = 0; trial < (fixture->is_small ? 40 : 400); trial++) {
        size_t size = trial % 80 == 39 ? 600 : trial < 12 ? trial / 4 : get_random_below(70);
        describe_case("trial %zu, %zu vertices", trial, size);
        mst_type type = (mst_type)get_random_below(MSTI_TYPE_COUNT);
        size_t stride = msti_get_type_width(type) * (1 + get_random_below(2));
        bool is_condensed = get_random_below(2);
        bool is_transposed = !is_condensed && get_random_below(2);
        void *values = alloc_or_fail((size + 1) * (size + 1), stride);
        uint32_t *ids = alloc_or_fail(size + 1, sizeof *ids);
        for (uint32_t i = 0; i < size; i++) {
            uint64_t other = get_random_below(i + 1);
            ids[i] = ids[other];
            ids[other] = i;
        }
        check_forest(context, &(mst_distances){
                                  .size = sizeof(mst_distances),
                                  .vertices = size,
                                  .values = {values, type, stride * (is_transposed ? size + 1 : 1)},
                                  .row_stride = stride * (is_transposed ? 1 : size + 1),
                                  .condensed = is_condensed,
                                  .symmetric = get_random_below(2),
                                  .ids = get_random_below(2) ? ids : nullptr,
                                  .device = fixture->on_gpu ? MST_GPU : MST_CPU,
                                  .maximum = get_random_below(3) == 0,
                                  .magnitudes = get_random_below(3) == 0,
                                  .drop_zeros = get_random_below(3) == 0});
        free(ids);
        free(values);
    }
    mst_context_free(context);
}

static void check_error(mst_context *context, mst_distances distances, mst_status status,
                        const char *message) {
    mst_graph *graph = nullptr;
    distances.size = sizeof distances;
    CHECK_EQUAL(mst_graph_from_distances(context, &distances, &graph), status);
    CHECK(!graph);
    CHECK_CONTAINS(mst_error_message(context), message);
}

static bool stop_computation(void *state, const char *stage, double fraction) {
    return false;
}

static void invalid_arguments_are_rejected(test_fixture *fixture) {
    mst_context *context = create_test_context(fixture, 1);
    uint64_t words[100] = {[58] = UINT64_MAX};
    mst_array values = {words, MST_UINT64, 0};
    check_error(context, (mst_distances){.vertices = 2}, MST_BAD_ARGUMENT, "NULL");
    check_error(context, (mst_distances){.vertices = 1ULL << 31, .values = values}, MST_BAD_INPUT,
                "exceed the limit");
    check_error(context, (mst_distances){.vertices = 2, .values = values, .row_stride = 20},
                MST_BAD_ARGUMENT, "aligned");
    check_error(context,
                (mst_distances){.vertices = 2, .values = values, .ids = (uint32_t[]){1, 1}},
                MST_BAD_ARGUMENT, "ids[1] is 1");
    check_error(context, (mst_distances){.vertices = 10, .values = values}, MST_BAD_INPUT,
                "indices 5 and 8");
    mst_context_free(context);

    context = mst_context_create(
        &(mst_context_options){sizeof(mst_context_options), .on_step = stop_computation});
    check_error(context, (mst_distances){.vertices = 3, .values = values}, MST_INTERRUPTED, "");
    mst_context_free(context);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(forest_matches_kruskal),
                                      TEST(invalid_arguments_are_rejected)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
