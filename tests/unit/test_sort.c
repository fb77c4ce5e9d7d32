/* Every method of mst_sort against qsort. */
#include "tests/support/sort_case.h"

static void check_sort(sort_case *test) {
    bool is_in_place = get_random_below(2);
    mst_items input = upload_records(test, test->records, test->count);
    mst_items output = is_in_place ? input : upload_records(test, nullptr, test->count);
    attach_random_scratch(test, mst_sort_scratch(test->count, &test->options));
    CHECK_EQUAL(mst_sort(test->context, input, output, &test->options), MST_OK);
    if (!is_in_place) check_and_free_items(test, input, test->records, true);
    sort_records(test, test->records, test->count);
    check_and_free_items(test, output, test->records, test->options.method <= MST_MERGE);
    check_and_free_scratch(test);
}

static void check_and_free_case(sort_case test, mst_sort_method method) {
    test.options.method = method;
    check_sort(&test);
    free_sort_case(&test);
}

static void radix_sort_is_stable(test_fixture *fixture) {
    for_each_sort_case(fixture, MST_RADIX, check_sort);
}

static void merge_sort_is_stable(test_fixture *fixture) {
    for_each_sort_case(fixture, MST_MERGE, check_sort);
}

static void bitonic_network_sorts(test_fixture *fixture) {
    for_each_sort_case(fixture, MST_BITONIC, check_sort);
}

static void odd_even_network_sorts(test_fixture *fixture) {
    for_each_sort_case(fixture, MST_ODD_EVEN, check_sort);
}

/* Large enough for several MSD levels and several merge passes. */
static void large_arrays_sort(test_fixture *fixture) {
    if (fixture->is_small) return;
    for (unsigned distribution = 0; distribution < KEY_DISTRIBUTION_COUNT; distribution++)
        for (unsigned method = MST_RADIX; method <= MST_MERGE; method++) {
            if (!fixture->on_gpu && (distribution + method) % 4) continue;
            mst_type key_type = (distribution + method) % 6;
            check_and_free_case(
                create_sort_case(fixture, distribution, 600011, key_type, distribution % 3 * 4),
                method);
        }
}

/* Every digit of these keys is skewed, and the masks add constant bits between the varying ones. */
static void low_entropy_keys_sort(test_fixture *fixture) {
    const uint32_t masks[] = {~0U, ~0xffU, ~0xff0f00U, ~0xff00ffU, 0xffffff, ~0U};
    size_t count = fixture->is_small ? 40001 : 100003;
    for (unsigned i = 0; i < (fixture->is_small ? 2 : MSTI_LENGTH(masks)); i++) {
        sort_case test =
            create_sort_case(fixture, KEYS_SPARSE_BITS, count, i % 3, (i + i / 3) % 3 * 4);
        for (size_t j = 0; j < count; j++)
            test.records[j].key &= masks[i];
        check_and_free_case(test, MST_RADIX);
    }
}

/* Large enough that the buckets of the GPU's adaptive digit are partitioned further. */
static void millions_of_skewed_keys_sort(test_fixture *fixture) {
    const key_distribution distributions[] = {KEYS_SPARSE_BITS,        KEYS_LOG_UNIFORM,
                                              KEYS_SIGNED_LOG_UNIFORM, KEYS_REPEATED,
                                              KEYS_SPECIAL_FLOATS,     KEYS_ONE_OUTLIER};
    if (fixture->is_small) return;
    for (unsigned i = 0; i < (fixture->on_gpu ? MSTI_LENGTH(distributions) : 1); i++) {
        unsigned value_width = (i + 1 + i / 3) % 3 * 4;
        check_and_free_case(
            create_sort_case(fixture, distributions[i], 4300001, (i + 1) % 3, value_width),
            MST_RADIX);
    }
}

/* The host writes whole cache lines where it can, so the arrays start at many offsets in a line. */
static void arrays_need_only_natural_alignment(test_fixture *fixture) {
    size_t count = fixture->is_small ? 9000 : 150001;
    for (size_t offset = 1; offset < (fixture->is_small ? 2 : 16); offset += 3) {
        mst_type key_type = offset % 2 ? MST_UINT32 : MST_UINT64;
        sort_case test = create_sort_case(fixture, KEYS_SPARSE_BITS, count, key_type, 4);
        mst_items items = upload_records(&test, test.records, count);
        mst_items slice = {(char *)items.keys + offset * test.key_width,
                           (uint32_t *)items.values + offset, count - 2 * offset};
        CHECK_EQUAL(mst_sort(test.context, slice, slice, &test.options), MST_OK);
        sort_records(&test, test.records + offset, slice.count);
        check_and_free_items(&test, items, test.records, true);
        free_sort_case(&test);
    }
}

/* With more tiles than resident blocks, a separate kernel finds the merge-path splits. */
static void merge_sort_handles_many_tiles(test_fixture *fixture) {
    if (fixture->is_small) return;
    check_and_free_case(create_sort_case(fixture, KEYS_UNIFORM, 1500007, MST_UINT64, 8), MST_MERGE);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(radix_sort_is_stable),
                               TEST(merge_sort_is_stable),
                               TEST(bitonic_network_sorts),
                               TEST(odd_even_network_sorts),
                               TEST(large_arrays_sort),
                               TEST(low_entropy_keys_sort),
                               TEST(millions_of_skewed_keys_sort),
                               TEST(arrays_need_only_natural_alignment),
                               TEST(merge_sort_handles_many_tiles)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
