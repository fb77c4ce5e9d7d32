/* Graphs from the caller's arrays, compared with Kruskal's algorithm. On the GPU, the random cases
 * alternate between arrays in host memory and in GPU memory. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/bits.h"
#include "graph/arrays/export.h"
#include "mst/boruvka/solve.h"
#include "tests/support/random_arrays.h"

static mst_forest *solve_arrays(test_client *client, const mst_arrays *arrays, mst_graph **graph) {
    mst_forest *forest = nullptr;
    CHECK_EQUAL(mst_graph_from_arrays(client->context, arrays, graph), MST_OK);
    CHECK_EQUAL(mst_solve(*graph, &forest), MST_OK);
    return forest;
}

/* ---- Random cases ---- */

/* Returns a host copy of the columns u, v, weights and indices, one after the other. */
static uint64_t *get_columns(test_client *client, mst_forest *forest, const random_arrays *input,
                             bool unsorted) {
    size_t count = mst_forest_describe(forest)->edges;
    uint64_t *output = alloc_user_array(client, 4 * count, sizeof *output);
    mst_columns columns = {.size = sizeof columns,
                           .u = output,
                           .v = output + count,
                           .weights = (mst_weight *)output + 2 * count,
                           .indices = output + 3 * count,
                           .input = &input->arrays,
                           .on_gpu = input->arrays.on_gpu,
                           .stream = input->arrays.stream,
                           .unsorted = unsorted};
    CHECK_EQUAL(mst_forest_columns(forest, &columns), MST_OK);
    return download_user_array(client, output, 4 * count, sizeof *output);
}

static void check_columns(test_client *client, mst_forest *forest, const random_arrays *input,
                          const expected_forest *expected, bool unsorted) {
    size_t count = expected->edge_count;
    uint64_t *actual = get_columns(client, forest, input, unsorted);
    size_t *rows_by_input_index = alloc_or_fail(input->entry_count, sizeof(size_t));
    for (size_t row = 0; row < count; row++) {
        CHECK_LESS(actual[3 * count + row], input->entry_count);
        rows_by_input_index[actual[3 * count + row]] = row;
    }
    for (size_t i = 0; i < count; i++) {
        size_t row = unsorted ? rows_by_input_index[expected->input_indices[i]] : i;
        CHECK_EQUAL(actual[row], expected->edges[i].u * input->id_scale);
        CHECK_EQUAL(actual[count + row], expected->edges[i].v * input->id_scale);
        CHECK_EQUAL((int64_t)actual[2 * count + row], expected->edges[i].integer);
        CHECK_EQUAL(actual[3 * count + row], expected->input_indices[i]);
    }
    free(rows_by_input_index);
    free(actual);
}

/* Checks that `output` contains the `output_count` elements of `input` whose flag is set. */
static void check_compacted(test_client *client, mst_array input, size_t input_count,
                            const bool *flags, const void *output, size_t output_count) {
    if (!input.data || output_count == 0) return;
    size_t width = msti_get_type_width(input.type);
    size_t stride = input.stride ? input.stride : width;
    char *elements = download_user_array(client, input.data, (input_count - 1) * stride + width, 1);
    char *actual = download_user_array(client, output, output_count, width);
    for (size_t i = 0, output_index = 0; i < input_count; i++)
        if (flags[i]) CHECK_MEMORY(actual + output_index++ * width, elements + i * stride, width);
    free(elements);
    free(actual);
}

static void check_extraction(test_client *client, const mst_forest *forest,
                             const random_arrays *input, const expected_forest *expected) {
    const mst_arrays *arrays = &input->arrays;
    size_t count = expected->edge_count;
    size_t offset_count = input->is_csr ? input->vertex_count + 1 : 0;
    unsigned row_width =
        msti_get_type_width((input->is_csr ? arrays->offsets : arrays->sources).type);
    void *rows = alloc_user_array(client, input->is_csr ? offset_count : count, row_width);
    void *targets = alloc_user_array(client, count, msti_get_type_width(arrays->targets.type));
    void *weights = alloc_user_array(client, count, msti_get_type_width(input->weight_type));
    CHECK_EQUAL(mst_forest_extract(forest, arrays, rows, targets, weights), MST_OK);
    bool *flags = alloc_or_fail(input->entry_count, sizeof *flags);
    for (size_t i = 0; i < count; i++)
        flags[expected->input_indices[i]] = true;
    check_compacted(client, arrays->sources, input->entry_count, flags, rows, count);
    check_compacted(client, arrays->targets, input->entry_count, flags, targets, count);
    check_compacted(client, arrays->weights, input->entry_count, flags, weights, count);
    void *offsets = download_user_array(client, rows, offset_count, row_width);
    for (size_t row = 0, i = 0, expected_offset = 0; row < offset_count; row++) {
        for (; i < input->entry_count && input->entries[i].u < row; i++)
            expected_offset += flags[i];
        CHECK_EQUAL(msti_get_word(offsets, row_width, row), expected_offset);
    }
    free(offsets);
    free(flags);
}

static void check_same_words(msti_device *device, const void *actual, const void *expected,
                             size_t bytes) {
    char *copies = alloc_or_fail(2, bytes);
    CHECK(msti_download(device, copies, actual, bytes));
    CHECK(msti_download(device, copies + bytes, expected, bytes));
    CHECK_MEMORY(copies, copies + bytes, bytes);
    free(copies);
}

/* Checks that canonical input is not sorted, and that `actual` is what sorting gives. */
static void check_against_builder(test_client *client, const random_arrays *input,
                                  const msti_csr *actual) {
    msti_device *device = client->fixture->device;
    mst_arrays options;
    msti_arrays arrays;
    msti_staged_arrays staged;
    msti_csr expected;
    CHECK(msti_validate_arrays(client->context, &input->arrays, &options, &arrays));
    CHECK(msti_stage_arrays(device, &arrays, &staged));
    CHECK(msti_build_by_sorting(&staged, options.maximum, &expected));
    bool has_dense_ids = options.vertices
                             ? !expected.ids
                             : input->is_symmetric &&
                                   input->id_scale * input->vertex_count <= 4 * input->entry_count;
    if (input->is_canonical && input->entry_count > 0 && has_dense_ids && !options.magnitudes &&
        !options.drop_zeros && input->id_scale * input->vertex_count < 1 << 16)
        CHECK(actual->is_input_triangle);
    CHECK_EQUAL(actual->vertices.count, expected.vertices.count);
    CHECK_EQUAL(actual->edge_count, expected.edge_count);
    CHECK_EQUAL(actual->self_loop_count, expected.self_loop_count);
    CHECK_EQUAL(actual->zero_edge_count, expected.zero_edge_count);
    CHECK_EQUAL(actual->conflict_count, expected.conflict_count);
    CHECK_EQUAL(actual->encoding.is_32_bit, expected.encoding.is_32_bit);
    if (!expected.ids || !options.vertices) { /* the builder may omit isolated vertices */
        CHECK_EQUAL(actual->row_count, expected.row_count);
        size_t count = expected.edge_count;
        if (expected.ids)
            check_same_words(device, actual->ids, expected.ids,
                             expected.row_count * sizeof(uint64_t));
        check_same_words(device, actual->offsets, expected.offsets,
                         (expected.row_count + 1) * sizeof(uint32_t));
        check_same_words(device, actual->sources, expected.sources, count * sizeof(uint32_t));
        check_same_words(device, actual->targets, expected.targets, count * sizeof(uint32_t));
        check_same_words(device, actual->keys, expected.keys,
                         count * msti_get_key_width(expected.encoding));
    }
    msti_free_csr(&expected);
}

/* Calls the internal functions, because the public API cannot set the batch size. */
static void check_small_batches(test_client *client, const random_arrays *input,
                                const expected_forest *expected, size_t batch_size) {
    msti_device *device = client->fixture->device;
    mst_arrays options;
    msti_arrays arrays;
    msti_csr graph;
    msti_forest forest;
    msti_staged_arrays staged;
    CHECK(msti_validate_arrays(client->context, &input->arrays, &options, &arrays));
    arrays.max_batch_size = batch_size;
    CHECK(msti_stage_arrays(device, &arrays, &staged));
    CHECK(msti_build_by_sorting(&staged, options.maximum, &graph));
    CHECK(msti_compute_forest(&graph, nullptr, &forest));
    CHECK(msti_sort_forest(&forest));
    CHECK_EQUAL(forest.edge_count, expected->edge_count);
    CHECK(msti_stage_arrays(device, &arrays, &staged));
    size_t bytes = expected->edge_count * sizeof(uint64_t);
    uint64_t *input_indices = msti_alloc(device, bytes, 1);
    uint64_t *actual = alloc_or_fail(bytes, 1);
    CHECK(input_indices);
    CHECK(msti_find_input_indices(&staged, &graph, forest.edge_indices, forest.edge_count,
                                  input_indices));
    CHECK(msti_download(device, actual, input_indices, bytes));
    CHECK_MEMORY(actual, expected->input_indices, bytes);
    free(actual);
    msti_free(device, input_indices);
    msti_free_staged_arrays(&staged);
    msti_free_forest(&forest);
    msti_free_csr(&graph);
}

static void check_random_case(test_client *client, size_t entry_count) {
    random_arrays input = generate_random_arrays(client, entry_count);
    expected_forest expected = compute_expected_forest(&input);
    mst_graph *graph = nullptr;
    mst_forest *forest = solve_arrays(client, &input.arrays, &graph);
    const mst_graph_info *info = mst_graph_describe(graph);
    CHECK_EQUAL(info->device, input.arrays.device);
    CHECK_EQUAL(info->entries, input.entry_count);
    CHECK_EQUAL(info->real, expected.is_real);
    if (input.arrays.vertices) CHECK_EQUAL(info->vertices, input.arrays.vertices);
    CHECK_EQUAL(mst_forest_describe(forest)->edges, expected.edge_count);
    check_against_builder(client, &input, &graph->csr);
    check_extraction(client, forest, &input, &expected);
    check_columns(client, forest, &input, &expected, true);
    check_columns(client, forest, &input, &expected, false);
    check_small_batches(client, &input, &expected, 1 + entry_count / (2 + get_random_below(12)));
    mst_forest_free(forest);
    mst_graph_free(graph);
    free(input.entries);
    free(expected.edges);
    free(expected.input_indices);
    free_user_arrays(client);
}

static void forests_and_indices_match_kruskal(test_fixture *fixture) {
    test_client client = create_client(fixture);
    size_t case_count = fixture->is_small ? 40 : fixture->on_gpu ? 400 : 1200;
    for (size_t i = 0; i < case_count; i++) {
        describe_case("case %zu", i);
        client.device = i % 3 ? fixture->device : &fixture->host;
        size_t max_count = i % 4 == 0                          ? 12
                           : i % 80 == 1 && !fixture->is_small ? 300000
                           : i % 8 == 2                        ? 20000
                                                               : 3000;
        check_random_case(&client, i < 3 ? 0 : get_random_below(max_count));
    }
    destroy_client(&client);
}

/* ---- Invalid input ---- */

static void check_rejected(test_client *client, mst_arrays arrays, mst_status status,
                           const char *message) {
    mst_graph *graph = nullptr;
    describe_case("%s", message);
    CHECK_EQUAL(mst_graph_from_arrays(client->context, &arrays, &graph), status);
    CHECK(!graph);
    CHECK_CONTAINS(mst_error_message(client->context), message);
}

static mst_arrays make_triangle(test_client *client) {
    mst_arrays arrays = make_arrays(client, 3, 3);
    arrays.sources = USER_ARRAY(client, MST_INT32, int32_t, 0, 1, 2);
    arrays.targets = USER_ARRAY(client, MST_INT32, int32_t, 1, 2, 0);
    arrays.weights = USER_ARRAY(client, MST_INT32, int32_t, 5, 9, 4);
    return arrays;
}

static void first_invalid_entry_is_reported(test_fixture *fixture) {
    test_client client = create_client(fixture);
    const mst_arrays valid = make_triangle(&client);
    mst_arrays arrays = valid;
    arrays.targets = USER_ARRAY(&client, MST_INT32, int32_t, 1, 3, -1);
    check_rejected(&client, arrays, MST_BAD_INPUT, "entry 1: vertex 3 is outside 0..2");
    arrays.vertices = 0;
    check_rejected(&client, arrays, MST_BAD_INPUT,
                   "entry 2: vertex -1 is outside 0..9223372036854775807");
    arrays.sources = USER_ARRAY(&client, MST_UINT64, uint64_t, UINT64_MAX, 1, 2);
    check_rejected(&client, arrays, MST_BAD_INPUT,
                   "entry 0: vertex 18446744073709551615 is outside");
    arrays = valid;
    arrays.weights = USER_ARRAY(&client, MST_FLOAT32, float, 1, NAN, NAN);
    check_rejected(&client, arrays, MST_BAD_INPUT, "entry 1: the weight is NaN");
    arrays.weights = USER_ARRAY(&client, MST_UINT64, uint64_t, INT64_MAX, 0, (uint64_t)1 << 63);
    check_rejected(&client, arrays, MST_BAD_INPUT,
                   "entry 2: the weight 9223372036854775808 does not fit");
    arrays.weights = USER_ARRAY(&client, MST_INT64, int64_t, 1, INT64_MIN, 2);
    arrays.magnitudes = true;
    check_rejected(&client, arrays, MST_BAD_INPUT,
                   "entry 1: the magnitude of -9223372036854775808 does not fit");
    destroy_client(&client);
}

/* Each entry of a sorted symmetric CSR is made invalid in turn, on and off the diagonal. */
static void invalid_entry_of_a_sorted_csr_is_reported(test_fixture *fixture) {
    enum { VERTEX_COUNT = 3, ENTRY_COUNT = VERTEX_COUNT * VERTEX_COUNT };
    const int64_t invalid_offsets[] = {VERTEX_COUNT, -VERTEX_COUNT, (int64_t)1 << 32, 0};
    test_client client = create_client(fixture);
    for (size_t i = 0; i < ENTRY_COUNT * MSTI_LENGTH(invalid_offsets); i++) {
        int64_t targets[ENTRY_COUNT] = {0, 1, 2, 0, 1, 2, 0, 1, 2};
        float weights[ENTRY_COUNT] = {};
        size_t index = i % ENTRY_COUNT;
        int64_t offset = invalid_offsets[i / ENTRY_COUNT];
        targets[index] += offset;
        if (offset == 0) weights[index] = NAN;
        mst_arrays arrays = make_arrays(&client, ENTRY_COUNT, VERTEX_COUNT);
        arrays.offsets = USER_ARRAY(&client, MST_INT32, int32_t, 0, 3, 6, 9);
        arrays.targets = upload_user_array(&client, targets, sizeof targets, MST_INT64);
        arrays.weights = upload_user_array(&client, weights, sizeof weights, MST_FLOAT32);
        char message[32];
        snprintf(message, sizeof message, "entry %zu: %s", index, offset ? "vertex" : "the weight");
        check_rejected(&client, arrays, MST_BAD_INPUT, message);
        free_user_arrays(&client);
    }
    destroy_client(&client);
}

static void first_invalid_offset_is_reported(test_fixture *fixture) {
    test_client client = create_client(fixture);
    mst_arrays arrays = make_triangle(&client);
    arrays.sources.data = nullptr;
    arrays.offsets = USER_ARRAY(&client, MST_INT32, int32_t, 1, 1, 2, 3);
    check_rejected(&client, arrays, MST_BAD_INPUT, "offsets[0] is 1, but");
    arrays.offsets = USER_ARRAY(&client, MST_INT64, int64_t, 0, 2, 1, 3);
    check_rejected(&client, arrays, MST_BAD_INPUT, "offsets[2] is 1, but");
    arrays.offsets = USER_ARRAY(&client, MST_INT32, int32_t, 0, -4, 2, 3);
    check_rejected(&client, arrays, MST_BAD_INPUT, "offsets[1] is -4, but");
    arrays.offsets = USER_ARRAY(&client, MST_UINT32, uint32_t, 0, 1, 2, 2);
    check_rejected(
        &client, arrays, MST_BAD_INPUT,
        "offsets[3] is 2, but the offsets must be nondecreasing from 0 to the entry count, 3");
    arrays.offsets = USER_ARRAY(&client, MST_UINT32, uint32_t, 0, 1, 2, 3);
    arrays.targets = USER_ARRAY(&client, MST_INT64, int64_t, 1, -7, 0);
    check_rejected(&client, arrays, MST_BAD_INPUT, "entry 1: vertex -7 is outside 0..2");
    destroy_client(&client);
}

static void invalid_arguments_are_reported(test_fixture *fixture) {
    test_client client = create_client(fixture);
    const mst_arrays valid = make_triangle(&client);
    mst_arrays cases[] = {valid, valid, valid, valid, valid, valid, valid};
    cases[0].size = 0;
    check_rejected(&client, cases[0], MST_BAD_ARGUMENT, "size is not set");
    cases[1].offsets = valid.sources;
    check_rejected(&client, cases[1], MST_BAD_ARGUMENT, "cannot go together");
    cases[2].targets.data = nullptr;
    check_rejected(&client, cases[2], MST_BAD_ARGUMENT, "entries need targets");
    cases[3].sources.type = MST_FLOAT32;
    check_rejected(&client, cases[3], MST_BAD_ARGUMENT, "sources must have an integer type");
    cases[4].weights.stride = 6;
    check_rejected(&client, cases[4], MST_BAD_ARGUMENT, "weights is not aligned");
    cases[5].on_gpu = true;
    cases[5].device = MST_CPU;
    check_rejected(&client, cases[5], MST_BAD_ARGUMENT, "cannot be solved on the CPU");
    cases[6].targets.data = (int32_t[]){1, 2, 0};
    if (fixture->on_gpu)
        check_rejected(&client, cases[6], MST_BAD_ARGUMENT, "targets is in host memory");
    destroy_client(&client);
}

static void indices_require_the_original_arrays(test_fixture *fixture) {
    test_client client = create_client(fixture);
    mst_arrays arrays = make_triangle(&client);
    mst_graph *graph = nullptr;
    mst_forest *forest = solve_arrays(&client, &arrays, &graph);
    uint64_t indices[2];
    mst_columns columns = {.size = sizeof columns, .indices = indices, .input = &arrays};
    CHECK_EQUAL(mst_forest_columns(forest, &columns), MST_OK);
    CHECK_EQUAL(indices[0], 2);
    CHECK_EQUAL(indices[1], 0);
    columns.on_gpu = true;
    CHECK_EQUAL(mst_forest_columns(forest, &columns), MST_BAD_ARGUMENT);
    CHECK_CONTAINS(mst_error_message(client.context),
                   fixture->on_gpu ? "in host memory" : "on the CPU");
    columns.on_gpu = false;
    arrays.weights = USER_ARRAY(&client, MST_INT32, int32_t, 6, 9, 4);
    CHECK_EQUAL(mst_forest_columns(forest, &columns), MST_BAD_ARGUMENT);
    CHECK_CONTAINS(mst_error_message(client.context), "have changed");
    arrays.entries--;
    CHECK_EQUAL(mst_forest_extract(forest, &arrays, nullptr, nullptr, nullptr), MST_BAD_ARGUMENT);
    CHECK_CONTAINS(mst_error_message(client.context), "not made from these arrays");
    mst_forest_free(forest);
    mst_graph_free(graph);
    destroy_client(&client);
}

static void null_arrays_are_rejected(test_fixture *fixture) {
    test_client client = create_client(fixture);
    mst_arrays arrays = make_triangle(&client);
    mst_graph *graph = nullptr;
    mst_forest *forest = solve_arrays(&client, &arrays, &graph);
    mst_table *table = nullptr;
    CHECK_EQUAL(mst_forest_edges(forest, nullptr), MST_BAD_ARGUMENT);
    CHECK_EQUAL(mst_forest_top(forest, 1, nullptr), MST_BAD_ARGUMENT);
    CHECK_EQUAL(mst_graph_top(graph, 1, nullptr), MST_BAD_ARGUMENT);
    CHECK_EQUAL(mst_forest_bottlenecks(forest, nullptr, 1, &table), MST_BAD_ARGUMENT);
    CHECK(!table);
    CHECK_EQUAL(mst_forest_top(forest, 0, nullptr), MST_OK);
    mst_forest_free(forest);
    mst_graph_free(graph);
    destroy_client(&client);
}

/* The budget is checked before any entry is read, so the arrays can be shorter than declared. */
static void arrays_that_exceed_memory_are_rejected(test_fixture *fixture) {
    test_client client = create_client(fixture);
    mst_arrays arrays = make_triangle(&client);
    arrays.entries = (uint64_t)1 << 44;
    check_rejected(&client, arrays, fixture->on_gpu ? MST_GPU_ERROR : MST_NO_MEMORY,
                   " memory, but only ");
    destroy_client(&client);
}

/* ---- Devices ---- */

static void auto_does_not_start_cuda_for_a_small_graph(test_fixture *fixture) {
    test_fixture full_size_fixture = *fixture;
    full_size_fixture.is_small = false; /* otherwise create_test_context starts CUDA */
    test_client client = create_client(&full_size_fixture);
    client.device = &fixture->host;
    mst_arrays arrays = make_triangle(&client);
    arrays.device = MST_AUTO;
    mst_graph *graph = nullptr;
    CHECK_EQUAL(mst_graph_from_arrays(client.context, &arrays, &graph), MST_OK);
    CHECK_EQUAL(mst_graph_describe(graph)->device, MST_CPU);
    CHECK_EQUAL(client.context->runtime.cuda_state, MSTI_CUDA_NOT_STARTED);
    mst_graph_free(graph);
    destroy_client(&client);
}

/* The targets become valid only after many other operations on the stream. The first iteration is
 * a warm-up, because loading a kernel also synchronizes with that stream. */
static void library_waits_for_the_user_stream(test_fixture *fixture) {
    size_t filler_bytes = fixture->is_small ? 1 << 16 : 1 << 28;
    test_client client = create_client(fixture);
    mst_arrays arrays = make_triangle(&client);
    mst_array valid_targets = USER_ARRAY(&client, MST_INT32, int32_t, 1, 2, 0);
    void *filler = alloc_user_array(&client, filler_bytes, 1);
    for (int iteration = 0; iteration < 2; iteration++) {
        void *targets = (void *)arrays.targets.data;
        msti_fill(client.device, targets, 0xff, 3 * sizeof(int32_t));
        for (int i = 0; i < 100; i++)
            msti_fill(client.device, filler, i, filler_bytes);
        msti_copy(client.device, targets, valid_targets.data, 3 * sizeof(int32_t));
        mst_graph *graph = nullptr;
        CHECK_EQUAL(mst_graph_from_arrays(client.context, &arrays, &graph), MST_OK);
        CHECK_EQUAL(mst_graph_describe(graph)->edges, 3);
        mst_graph_free(graph);
    }
    destroy_client(&client);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(forests_and_indices_match_kruskal),
        TEST(first_invalid_entry_is_reported),
        TEST(invalid_entry_of_a_sorted_csr_is_reported),
        TEST(first_invalid_offset_is_reported),
        TEST(invalid_arguments_are_reported),
        TEST(indices_require_the_original_arrays),
        TEST(null_arrays_are_rejected),
        TEST(arrays_that_exceed_memory_are_rejected),
        TEST(auto_does_not_start_cuda_for_a_small_graph),
        TEST(library_waits_for_the_user_stream), /* runs only on the GPU */
    };
    bool on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests) - !on_gpu);
}
