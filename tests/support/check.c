#include "tests/support/check.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/bits.h"

enum { THREAD_COUNT = 3, STATUS_SKIPPED = 77, VALUE_TEXT_BYTES = 80 };

static test_fixture global_fixture;
static char current_case[512];
static uint64_t random_counter;

void fail_check(const char *file, int line, const char *expression, const char *expected,
                const char *actual) {
    printf("%s:%d: check failed: %s\n  expected: %s\n  actual: %s\n  case: %s\n  last error: %s\n",
           file, line, expression, expected, actual, current_case, global_fixture.error.message);
    fflush(stdout);
    _exit(1);
}

void fail_comparison(const char *file, int line, const char *expression, const char *operation,
                     long double expected, long double actual) {
    char expected_text[VALUE_TEXT_BYTES];
    char actual_text[VALUE_TEXT_BYTES];
    snprintf(expected_text, sizeof expected_text, "%s %.20Lg", operation, expected);
    snprintf(actual_text, sizeof actual_text, "%.20Lg", actual);
    fail_check(file, line, expression, expected_text, actual_text);
}

void check_string(const char *file, int line, const char *expression, const char *actual,
                  const char *expected, bool is_substring) {
    if (!actual) fail_check(file, line, expression, expected, "NULL");
    bool matches =
        is_substring ? strstr(actual, expected) != nullptr : strcmp(actual, expected) == 0;
    if (!matches) fail_check(file, line, expression, expected, actual);
}

static void format_word(char text[VALUE_TEXT_BYTES], const char *array, size_t offset,
                        size_t bytes) {
    uint64_t word = 0;
    memcpy(&word, array + offset, MSTI_MIN(sizeof word, bytes - offset));
    snprintf(text, VALUE_TEXT_BYTES, "0x%016" PRIx64 " at byte offset %zu", word, offset);
}

void check_memory(const char *file, int line, const char *expression, const void *actual,
                  const void *expected, size_t bytes) {
    if (bytes == 0 || memcmp(actual, expected, bytes) == 0) return;
    size_t offset = 0;
    while (((const char *)actual)[offset] == ((const char *)expected)[offset])
        offset++;
    offset -= offset % sizeof(uint64_t);
    char expected_text[VALUE_TEXT_BYTES];
    char actual_text[VALUE_TEXT_BYTES];
    format_word(expected_text, expected, offset, bytes);
    format_word(actual_text, actual, offset, bytes);
    fail_check(file, line, expression, expected_text, actual_text);
}

void describe_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

uint64_t get_random_bits() {
    return msti_hash_u64(random_counter++);
}

uint64_t get_random_below(uint64_t bound) {
    return get_random_bits() % bound;
}

void *alloc_or_fail(size_t count, size_t size) {
    void *array = calloc(count + 1, size);
    CHECK(array);
    return array;
}

void *copy_to_device(msti_device *device, const void *array, size_t bytes) {
    void *copy = msti_alloc(device, bytes, 1);
    CHECK(copy);
    msti_copy(device, copy, array, bytes);
    return copy;
}

int run_tests(int argc, char **argv, const test_case *tests, size_t test_count) {
    test_fixture *fixture = &global_fixture;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    fixture->on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    fixture->is_small = argc > 2 && strcmp(argv[2], "small") == 0;
    msti_error gpu_error = {.message = "this build has no CUDA"};
    fixture->gpu.error = &fixture->error;
    if (fixture->on_gpu &&
        !(MSTI_HAVE_CUDA && msti_gpu_open(&fixture->gpu, &gpu_error) == MSTI_GPU_READY)) {
        printf("skipped: %s\n", gpu_error.message);
        return STATUS_SKIPPED;
    }
    fixture->pool = msti_pool_create(THREAD_COUNT, &fixture->error);
    CHECK(fixture->pool);
    fixture->host = msti_make_host_device(fixture->pool, &fixture->error);
    fixture->gpu_device = msti_make_gpu_device(&fixture->gpu, fixture->pool);
    fixture->device = fixture->on_gpu ? &fixture->gpu_device : &fixture->host;
    fixture->gpu_device.arena.is_caching_disabled = fixture->is_small;
    if (fixture->is_small)
        fixture->gpu.multiprocessor_count = MSTI_MIN(fixture->gpu.multiprocessor_count, 2);
#ifdef __SANITIZE_ADDRESS__
    fixture->host.arena.is_caching_disabled = true;
#endif
    size_t passed_count = 0;
    for (size_t i = 0; i < test_count; i++) {
        if (argc > 3 && strcmp(argv[3], tests[i].name) != 0) continue;
        random_counter = 0;
        describe_case("%s", tests[i].name);
        tests[i].run(fixture);
        describe_case("after %s", tests[i].name);
        CHECK(msti_synchronize(fixture->device));
        msti_close_device(&fixture->host);
        msti_close_device(&fixture->gpu_device);
        CHECK_EQUAL(fixture->host.arena.reserved_bytes, 0);
        CHECK_EQUAL(fixture->gpu_device.arena.reserved_bytes, 0);
        printf("ok %s\n", tests[i].name);
        passed_count++;
    }
    describe_case("no test has that name");
    CHECK_GREATER(passed_count, 0);
    if (MSTI_HAVE_CUDA && fixture->on_gpu) msti_gpu_close(&fixture->gpu);
    msti_pool_destroy(fixture->pool);
    return 0;
}
