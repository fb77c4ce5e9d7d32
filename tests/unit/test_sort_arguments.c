/* Argument validation in mst_sort, mst_merge_sorted and mst_top_k. */
#include "tests/support/sort_case.h"

#define CHECK_REJECTED(call, expected_message)                                                     \
    do {                                                                                           \
        CHECK_EQUAL(call, MST_BAD_ARGUMENT);                                                       \
        CHECK_CONTAINS(mst_error_message(context), expected_message);                              \
    } while (false)

static void invalid_arrays_are_rejected(test_fixture *fixture) {
    sort_case test = create_sort_case(fixture, KEYS_UNIFORM, 100, MST_UINT32, 4);
    mst_context *context = test.context;
    const mst_sort_options *options = &test.options;
    mst_items items = upload_records(&test, test.records, test.count);
    uint32_t *keys = items.keys;
    mst_items half = {keys, items.values, 50};
    mst_items null_keys = {nullptr, items.values, 50};
    mst_items null_values = {keys, nullptr, 50};
    mst_items shifted = {keys + 1, items.values, 50};
    mst_items misaligned = {(char *)keys + 1, items.values, 50};
    mst_items oversized = {keys, items.values, SIZE_MAX};
    mst_items on_host = {test.records, test.records + 50, 50};
    CHECK_REJECTED(mst_sort(context, items, half, options), "differ in length");
    CHECK_REJECTED(mst_sort(context, half, null_keys, options), "output.keys is NULL");
    CHECK_REJECTED(mst_sort(context, null_values, half, options), "input.values is NULL");
    CHECK_REJECTED(mst_sort(context, half, shifted, options), "overlaps input.keys");
    CHECK_REJECTED(mst_sort(context, misaligned, half, options), "not aligned");
    CHECK_REJECTED(mst_sort(context, oversized, oversized, options), "too many");
    CHECK_REJECTED(mst_merge_sorted(context, half, half, half, options), "as long as both");
    CHECK_REJECTED(mst_merge_sorted(context, half, half, items, options), "overlaps first.keys");
    CHECK_REJECTED(mst_top_k(context, keys, 49, half, options), "more items");
    CHECK_REJECTED(mst_top_k(context, keys, 100, half, options), "overlaps keys");
    CHECK_REJECTED(mst_top_k(context, keys, (size_t)1 << 33, half, options), "value_bytes to be 8");
    if (fixture->on_gpu)
        CHECK_REJECTED(mst_sort(context, on_host, on_host, options), "host memory");
    CHECK_EQUAL(mst_top_k_scratch(1, 2, options), 0);
    CHECK_AT_MOST(mst_top_k_scratch(1 << 30, 0, options), mst_top_k_scratch(1 << 30, 1, options));
    check_and_free_items(&test, items, test.records, true);
    free_sort_case(&test);
}

static void invalid_options_are_rejected(test_fixture *fixture) {
    sort_case test = create_sort_case(fixture, KEYS_UNIFORM, 100, MST_UINT32, 4);
    mst_context *context = test.context;
    mst_items items = upload_records(&test, test.records, test.count);
    const char *messages[] = {"key_type",         "method",          "0, 4 or 8",
                              "value_bytes is 0", "scratch is NULL", "scratch overlaps"};
    mst_sort_options options[MSTI_LENGTH(messages)];
    for (size_t i = 0; i < MSTI_LENGTH(options); i++)
        options[i] = test.options;
    options[0].key_type = (mst_type)6;      /* NOLINT(*EnumCastOutOfRange) */
    options[1].method = (mst_sort_method)4; /* NOLINT(*EnumCastOutOfRange) */
    options[2].value_bytes = 2;
    options[3].value_bytes = 0;
    options[4].scratch_bytes = options[5].scratch_bytes = 8;
    options[5].scratch = items.keys;
    for (size_t i = 0; i < MSTI_LENGTH(options); i++)
        CHECK_REJECTED(mst_sort(context, items, items, &options[i]), messages[i]);
    CHECK_EQUAL(mst_sort_scratch(100, &options[0]), 0);
    check_and_free_items(&test, items, test.records, true);
    free_sort_case(&test);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(invalid_arrays_are_rejected),
                               TEST(invalid_options_are_rejected)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
