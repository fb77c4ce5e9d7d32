/* The harness of the C tests. A test program runs on the back end that its first argument names,
 * "cpu" or "gpu". It needs no library, so it builds wherever mstool does. */
#pragma once

#include "core/device/device.h"

typedef struct {
    msti_error error;
    msti_pool *pool; /* has several threads, whatever the core count */
    msti_gpu gpu;
    msti_device host;
    msti_device gpu_device;
    msti_device *device; /* the device under test */
    bool on_gpu;
    /* Set by the second argument "small": use sizes that compute-sanitizer finishes. */
    bool is_small;
} test_fixture;

typedef struct {
    const char *name;
    void (*run)(test_fixture *fixture);
} test_case;

#define TEST(function) {#function, function}

/* Runs `tests`, or only the one that a third argument names. Returns the exit status: 77, which
 * CTest reports as skipped, if the GPU is requested and absent. */
int run_tests(int argc, char **argv, const test_case *tests, size_t test_count);

/* A failed check prints its location, both values and the current case, and exits. Use CHECK only
 * for a condition that compares no values. The comparisons take integers of up to 64 bits, doubles
 * and enumerations, and compare their mathematical values. */
#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : fail_check(__FILE__, __LINE__, #condition, "true", "false"))
#define CHECK_EQUAL(actual, expected) CHECK_COMPARISON(actual, ==, expected)
#define CHECK_NOT_EQUAL(actual, expected) CHECK_COMPARISON(actual, !=, expected)
#define CHECK_LESS(actual, bound) CHECK_COMPARISON(actual, <, bound)
#define CHECK_AT_MOST(actual, bound) CHECK_COMPARISON(actual, <=, bound)
#define CHECK_GREATER(actual, bound) CHECK_COMPARISON(actual, >, bound)
#define CHECK_AT_LEAST(actual, bound) CHECK_COMPARISON(actual, >=, bound)
#define CHECK_STRING(actual, expected)                                                             \
    check_string(__FILE__, __LINE__, #actual, actual, expected, false)
#define CHECK_CONTAINS(actual, expected)                                                           \
    check_string(__FILE__, __LINE__, #actual, actual, expected, true)
/* Compares `bytes` bytes of host memory, and reports the first 8-byte word that differs. */
#define CHECK_MEMORY(actual, expected, bytes)                                                      \
    check_memory(__FILE__, __LINE__, #actual, actual, expected, bytes)

/* A long double represents every 64-bit integer and every double exactly. */
#define CHECK_COMPARISON(actual, operation, expected)                                              \
    do {                                                                                           \
        long double actual_value = (actual);                                                       \
        long double expected_value = (expected);                                                   \
        if (!(actual_value operation expected_value))                                              \
            fail_comparison(__FILE__, __LINE__, #actual, #operation, expected_value,               \
                            actual_value);                                                         \
    } while (false)

[[noreturn]] void fail_check(const char *file, int line, const char *expression,
                             const char *expected, const char *actual);
[[noreturn]] void fail_comparison(const char *file, int line, const char *expression,
                                  const char *operation, long double expected, long double actual);
void check_string(const char *file, int line, const char *expression, const char *actual,
                  const char *expected, bool is_substring);
void check_memory(const char *file, int line, const char *expression, const void *actual,
                  const void *expected, size_t bytes);

/* Sets the description of the current case, which a failed check prints. */
[[gnu::format(printf, 1, 2)]]
void describe_case(const char *format, ...);

/* One pseudorandom sequence, which restarts with each test. */
uint64_t get_random_bits();
uint64_t get_random_below(uint64_t bound);

/* Returns `count` zeroed items of `size` bytes, for the caller to free. */
void *alloc_or_fail(size_t count, size_t size);
/* Returns a copy of `array` on `device`, for the caller to release with msti_free. */
void *copy_to_device(msti_device *device, const void *array, size_t bytes);
