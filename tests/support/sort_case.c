#include "tests/support/sort_case.h"

#include <stdlib.h>

#include "api/context.h"
#include "core/bits.h"
#include "tests/support/context.h"

static const size_t item_counts[] = {0,    1,     2,     15,    16,    17,    33,    257,
                                     1785, 1792,  1793,  2805,  2817,  3825,  3840,  3841,
                                     4095, 4096,  4097,  5631,  5632,  5633,  8191,  8192,
                                     8193, 11265, 16385, 22529, 32767, 32768, 32769, 70001};

static sort_case create_empty_case(test_fixture *fixture) {
    sort_case test = {.fixture = fixture, .context = create_test_context(fixture, 3)};
    test.options = (mst_sort_options){.size = sizeof test.options,
                                      .memory = fixture->on_gpu ? MST_GPU : MST_CPU,
                                      .stream = fixture->gpu.stream};
    disable_arena_reuse(fixture, test.context);
    return test;
}

static void generate_records(sort_case *test, key_distribution distribution, size_t count,
                             mst_type key_type, unsigned value_width) {
    test->options.key_type = key_type;
    test->options.value_bytes = value_width;
    test->options.descending = get_random_below(3) == 0;
    test->key_width = key_type >= MST_INT64 ? 8 : 4;
    test->count = count;
    free(test->records);
    test->records = alloc_or_fail(count, sizeof *test->records);
    for (size_t i = 0; i < count; i++)
        test->records[i] = (sort_record){generate_key(distribution, i, count, test->key_width), i};
    describe_case("count %zu, distribution %d, key type %d, value width %u, descending %d", count,
                  distribution, key_type, value_width, test->options.descending);
}

sort_case create_sort_case(test_fixture *fixture, key_distribution distribution, size_t count,
                           mst_type key_type, unsigned value_width) {
    sort_case test = create_empty_case(fixture);
    generate_records(&test, distribution, count, key_type, value_width);
    return test;
}

void free_sort_case(sort_case *test) {
    free(test->records);
    mst_context_free(test->context);
}

/* The types rotate, so that each count gets every pair of widths and each distribution every type.
 */
void for_each_sort_case(test_fixture *fixture, mst_sort_method method,
                        void (*check)(sort_case *test)) {
    sort_case test = create_empty_case(fixture);
    test.options.method = method;
    for (unsigned i = 0; i < MSTI_LENGTH(item_counts); i++)
        for (unsigned distribution = 0; distribution < KEY_DISTRIBUTION_COUNT; distribution++) {
            size_t count = item_counts[i];
            bool uses_adaptive_digit = distribution == KEYS_SIGNED_LOG_UNIFORM && count == 11265;
            bool is_in_small_subset = count <= 12000 && (i + 3 * distribution) % 16 == 0;
            if (fixture->is_small && !uses_adaptive_digit && !is_in_small_subset) continue;
            mst_type key_type = (i + distribution) % 2 * 3 + (i / 2 + distribution) % 3;
            generate_records(&test, distribution, count, key_type, (i + distribution) / 2 % 3 * 4);
            check(&test);
        }
    free_sort_case(&test);
}

/* Maps `key` to an integer with the same order. Floats are in sign-magnitude form, which also
 * orders the NaNs and zeros. */
static __int128_t get_reference_rank(const sort_case *test, uint64_t key) {
    __int128_t sign = (__int128_t)1 << (8 * test->key_width - 1);
    mst_type type = test->options.key_type;
    __int128_t rank = key;
    if (rank >= sign && (type == MST_INT32 || type == MST_INT64)) rank -= 2 * sign;
    if (rank >= sign && (type == MST_FLOAT32 || type == MST_FLOAT64)) rank = sign - rank - 1;
    return test->options.descending ? -rank : rank;
}

static int compare_records(const void *left_record, const void *right_record, void *test) {
    const sort_record *left = left_record;
    const sort_record *right = right_record;
    if (left->key == right->key) return (left->index > right->index) - (left->index < right->index);
    return get_reference_rank(test, left->key) < get_reference_rank(test, right->key) ? -1 : 1;
}

void sort_records(const sort_case *test, sort_record *records, size_t count) {
    qsort_r(records, count, sizeof *records, compare_records, (void *)test);
}

mst_items upload_records(const sort_case *test, const sort_record *records, size_t count) {
    unsigned value_width = test->options.value_bytes;
    uint64_t *keys = alloc_or_fail(count, sizeof *keys);
    uint64_t *values = alloc_or_fail(count, sizeof *values);
    for (size_t i = 0; records && i < count; i++) {
        msti_set_word(keys, test->key_width, i, records[i].key);
        msti_set_word(values, value_width, i, records[i].index);
    }
    msti_device *device = test->fixture->device;
    mst_items items = {copy_to_device(device, keys, count * test->key_width), nullptr, count};
    if (value_width) items.values = copy_to_device(device, values, count * value_width);
    free(keys);
    free(values);
    return items;
}

sort_record *download_records(const sort_case *test, mst_items items) {
    msti_device *device = test->fixture->device;
    unsigned value_width = test->options.value_bytes;
    sort_record *records = alloc_or_fail(items.count, sizeof *records);
    uint64_t *words = alloc_or_fail(items.count, sizeof *words);
    CHECK(msti_download(device, words, items.keys, items.count * test->key_width));
    for (size_t i = 0; i < items.count; i++)
        records[i].key = msti_get_word(words, test->key_width, i);
    if (value_width) CHECK(msti_download(device, words, items.values, items.count * value_width));
    for (size_t i = 0; value_width && i < items.count; i++)
        records[i].index = msti_get_word(words, value_width, i);
    free(words);
    return records;
}

void free_device_items(const sort_case *test, mst_items items) {
    msti_free(test->fixture->device, items.keys);
    msti_free(test->fixture->device, items.values);
}

void check_and_free_items(const sort_case *test, mst_items items, const sort_record *expected,
                          bool is_stable) {
    sort_record *actual = download_records(test, items);
    for (size_t i = 0; i < items.count; i++)
        CHECK_EQUAL(actual[i].key, expected[i].key);
    if (!is_stable) sort_records(test, actual, items.count);
    for (size_t i = 0; test->options.value_bytes && i < items.count; i++)
        CHECK_EQUAL(actual[i].index, expected[i].index);
    free(actual);
    free_device_items(test, items);
}

void attach_random_scratch(sort_case *test, size_t bytes) {
    char *buffer = get_random_below(2) ? msti_alloc(test->fixture->device, bytes + 1, 1) : nullptr;
    test->options.scratch = buffer ? buffer + 1 : nullptr;
    test->options.scratch_bytes = buffer ? bytes : 0;
    msti_close_device(&test->context->runtime.gpu_device);
    test->context->runtime.gpu_device.arena.peak_bytes = 0;
}

void check_and_free_scratch(sort_case *test) {
    if (!test->options.scratch) return;
    CHECK_EQUAL(test->context->runtime.gpu_device.arena.peak_bytes, 0);
    msti_free(test->fixture->device, (char *)test->options.scratch - 1);
}
