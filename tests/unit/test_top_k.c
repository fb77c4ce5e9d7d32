/* mst_top_k, and the library's selection and sorting of indices, against qsort. */
#include <stdlib.h>

#include "sort/sort.h"
#include "sort/top_k/candidates.h"
#include "tests/support/sort_case.h"

/* Returns the records in the reverse order of a stable sort, for the caller to free. */
static sort_record *compute_expected_top(const sort_case *test) {
    size_t count = test->count;
    sort_record *sorted = alloc_or_fail(count, sizeof *sorted);
    sort_record *reversed = alloc_or_fail(count, sizeof *reversed);
    memcpy(sorted, test->records, count * sizeof *sorted);
    sort_records(test, sorted, count);
    for (size_t i = 0; i < count; i++)
        reversed[i] = sorted[count - 1 - i];
    free(sorted);
    return reversed;
}

static void check_top_k(sort_case *test) {
    size_t count = test->count;
    bool is_small = test->fixture->is_small;
    mst_items input = upload_records(test, test->records, count);
    sort_record *expected = compute_expected_top(test);
    size_t k_values[] = {0, MSTI_MIN(count, 1), MSTI_MIN(count, 100), count / 3, count};
    for (size_t i = is_small ? 2 : 0; i < MSTI_LENGTH(k_values); i += 1 + is_small) {
        mst_items top = upload_records(test, nullptr, k_values[i]);
        attach_random_scratch(test, mst_top_k_scratch(count, top.count, &test->options));
        CHECK_EQUAL(mst_top_k(test->context, input.keys, count, top, &test->options), MST_OK);
        check_and_free_items(test, top, expected, true);
        check_and_free_scratch(test);
    }
    check_and_free_items(test, input, test->records, true);
    free(expected);
}

static void shuffle_records(sort_record *records, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t j = get_random_below(i + 1);
        sort_record record = records[j];
        records[j] = records[i];
        records[i] = record;
    }
}

/* Selects from, and sorts, a shuffled subset of the indices. */
static void check_index_order(sort_case *test) {
    msti_device *device = test->fixture->device;
    bool is_descending = test->options.descending;
    test->options.key_type = test->key_width == 4 ? MST_UINT32 : MST_UINT64;
    test->options.value_bytes = 4;
    mst_items input = upload_records(test, test->records, test->count);
    msti_index_order order = {input.keys, test->key_width,
                              is_descending ? UINT64_MAX >> (64 - 8 * test->key_width) : 0};
    shuffle_records(test->records, test->count);
    test->count -= test->count / 8;
    size_t count = test->count;
    size_t k = count / 5;
    mst_items subset = upload_records(test, test->records, count);
    sort_record *expected = compute_expected_top(test);

    mst_items top = upload_records(test, expected, k);
    msti_fill(device, top.values, 0xff, k * sizeof(uint32_t));
    CHECK(msti_select_top_indices(device, order, subset.values, count, k, top.values));
    check_and_free_items(test, top, expected, true);

    CHECK(msti_sort_indices(device, order, subset.values, count));
    sort_record *actual = download_records(test, subset);
    for (size_t i = 0; i < count; i++)
        CHECK_EQUAL(actual[i].index, expected[count - 1 - i].index);
    free_device_items(test, subset);
    free_device_items(test, input);
    free(actual);
    free(expected);
}

static void top_k_matches_a_stable_sort(test_fixture *fixture) {
    for_each_sort_case(fixture, MST_RADIX, check_top_k);
}

static void indices_are_ordered_by_key_then_index(test_fixture *fixture) {
    for_each_sort_case(fixture, MST_RADIX, check_index_order);
}

/* Large enough that each pivot sample is the maximum of several runs. */
static void top_k_filters_large_arrays(test_fixture *fixture) {
    void (*const checks[])(sort_case *) = {check_top_k, check_index_order};
    for (unsigned distribution = 0; distribution < KEY_DISTRIBUTION_COUNT; distribution++)
        for (unsigned i = 0; i < MSTI_LENGTH(checks); i++) {
            unsigned rotation = distribution + i + 2;
            if (fixture->is_small && (distribution != KEYS_LOG_UNIFORM || i > 0)) continue;
            if (!fixture->on_gpu && rotation % 4) continue;
            sort_case test =
                create_sort_case(fixture, distribution, 600011, rotation % 6, distribution % 3 * 4);
            checks[i](&test);
            free_sort_case(&test);
        }
}

/* The extreme keys are exactly at the sampled positions. So the first pivot selects too few items
 * or, in the other order, too many, and the correct pivot is among equal keys. */
static void top_k_bisects_after_a_biased_sample(test_fixture *fixture) {
    size_t count = fixture->is_small ? 20000 : 200000;
    for (unsigned i = 0; i < (fixture->is_small ? 1 : 4); i++) {
        sort_case test =
            create_sort_case(fixture, KEYS_FEW_DISTINCT, count, i / 2 ? MST_UINT64 : MST_UINT32, 4);
        test.options.descending = i % 2;
        for (size_t run = 0; run < (size_t)4 * MSTI_PIVOT_SAMPLE_COUNT; run++)
            test.records[msti_get_sample_run_begin(run, count)].key = UINT32_MAX - run;
        check_top_k(&test);
        free_sort_case(&test);
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(top_k_matches_a_stable_sort), TEST(indices_are_ordered_by_key_then_index),
        TEST(top_k_filters_large_arrays), TEST(top_k_bisects_after_a_biased_sample)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
