/* Inputs for the tests of sorting, merging and top-k, with qsort as the reference. */
#pragma once

#include "tests/support/check.h"
#include "tests/support/keys.h"

/* An item, whose value is its original index. */
typedef struct {
    uint64_t key;
    uint64_t index;
} sort_record;

typedef struct {
    test_fixture *fixture;
    mst_context *context;
    mst_sort_options options;
    unsigned key_width;
    sort_record *records;
    size_t count;
} sort_case;

/* Creates a context and `count` records. A third of the cases are descending. */
sort_case create_sort_case(test_fixture *fixture, key_distribution distribution, size_t count,
                           mst_type key_type, unsigned value_width);
void free_sort_case(sort_case *test);

/* Calls `check` for every distribution and for counts around every tile size. */
void for_each_sort_case(test_fixture *fixture, mst_sort_method method,
                        void (*check)(sort_case *test));

/* The reference: sorts `records` by (key, index), in the key order of `test`. */
void sort_records(const sort_case *test, sort_record *records, size_t count);

/* Returns `records`, or zeros if that is null, as items on the device under test. */
mst_items upload_records(const sort_case *test, const sort_record *records, size_t count);
/* Returns `items` as records, for the caller to free. */
sort_record *download_records(const sort_case *test, mst_items items);
void free_device_items(const sort_case *test, mst_items items);

/* Checks `items` against `expected`, and frees them. Unless `is_stable`, equal keys may be in any
 * order. */
void check_and_free_items(const sort_case *test, mst_items items, const sort_record *expected,
                          bool is_stable);

/* In half of the calls, sets the options' scratch to a misaligned buffer of exactly `bytes`. */
void attach_random_scratch(sort_case *test, size_t bytes);
/* Checks that a call that had scratch allocated no GPU memory, and frees the scratch. */
void check_and_free_scratch(sort_case *test);
