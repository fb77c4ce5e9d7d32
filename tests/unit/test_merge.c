/* mst_merge_sorted against qsort. */
#include "tests/support/sort_case.h"

static void check_merge(sort_case *test) {
    size_t count = test->count;
    size_t splits[] = {0, count, count / 2, get_random_below(count + 1),
                       get_random_below(count + 1)};
    size_t split = splits[get_random_below(MSTI_LENGTH(splits))];
    sort_records(test, test->records, split);
    sort_records(test, test->records + split, count - split);
    mst_items first = upload_records(test, test->records, split);
    mst_items second = upload_records(test, test->records + split, count - split);
    mst_items output = upload_records(test, nullptr, count);
    attach_random_scratch(test, mst_merge_scratch(count, &test->options));
    CHECK_EQUAL(mst_merge_sorted(test->context, first, second, output, &test->options), MST_OK);
    sort_records(test, test->records, count);
    check_and_free_items(test, output, test->records, true);
    check_and_free_scratch(test);
    free_device_items(test, first);
    free_device_items(test, second);
}

/* The output is unspecified, but the inputs must be intact and all accesses in bounds. */
static void check_unsorted_merge(sort_case *test) {
    size_t split = test->count / 2;
    mst_items first = upload_records(test, test->records, split);
    mst_items second = upload_records(test, test->records + split, test->count - split);
    mst_items output = upload_records(test, nullptr, test->count);
    CHECK_EQUAL(mst_merge_sorted(test->context, first, second, output, &test->options), MST_OK);
    check_and_free_items(test, first, test->records, true);
    check_and_free_items(test, second, test->records + split, true);
    free_device_items(test, output);
}

static void merge_is_stable(test_fixture *fixture) {
    for_each_sort_case(fixture, MST_RADIX, check_merge);
}

static void merge_of_unsorted_input_is_memory_safe(test_fixture *fixture) {
    for_each_sort_case(fixture, MST_RADIX, check_unsorted_merge);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(merge_is_stable), TEST(merge_of_unsorted_input_is_memory_safe)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
