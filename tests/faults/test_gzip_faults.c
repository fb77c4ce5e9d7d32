/* Whichever request for memory or a thread fails, parallel inflation gives the correct bytes or a
 * clear error, and leaks nothing. */
#include <stdlib.h>
#include <unistd.h>

#include "io/stream/parallel_gzip.h"
#include "tests/faults/fault_injection.h"
#include "tests/support/check.h"
#include "tests/support/read_result.h"

enum { TEXT_BYTES = 1 << 17, THREAD_COUNT = 3, CHUNK_BYTES = 1 << 14 };

static char text[TEXT_BYTES];

static memory_file create_gzip_file() {
    static Bytef compressed[TEXT_BYTES];
    for (size_t i = 0; i < TEXT_BYTES; i++)
        text[i] = (char)('0' + get_random_below(10));
    z_stream stream = {.next_in = (Bytef *)text,
                       .avail_in = sizeof text,
                       .next_out = compressed,
                       .avail_out = sizeof compressed};
    CHECK_EQUAL(deflateInit2(&stream, 6, Z_DEFLATED, 16 + MAX_WBITS, 2, Z_DEFAULT_STRATEGY), Z_OK);
    CHECK_EQUAL(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return make_memory_file(compressed, stream.total_out);
}

/* Reads until the end or `max_size`, and returns false if the error is set. */
static bool inflate_file(const char *path, size_t max_size) {
    msti_error error = {};
    msti_inflater inflater = {.input = msti_open_file(path, &error)};
    msti_parallel_gzip *gzip =
        inflater.input ? msti_start_parallel_gzip(&inflater, THREAD_COUNT, CHUNK_BYTES) : nullptr;
    size_t size = 0;
    while (inflater.input && size < max_size) {
        char buffer[4096];
        ssize_t count = gzip ? msti_read_parallel_gzip(gzip, buffer, sizeof buffer)
                             : msti_inflate(&inflater, buffer, sizeof buffer);
        if (count <= 0) break;
        CHECK_AT_MOST(size + (size_t)count, TEXT_BYTES);
        CHECK_MEMORY(buffer, text + size, (size_t)count);
        size += (size_t)count;
    }
    msti_stop_parallel_gzip(gzip);
    msti_close_inflater(&inflater);
    msti_close_input(inflater.input);
    if (msti_has_error(&error))
        CHECK_EQUAL(error.status, MST_NO_MEMORY);
    else
        CHECK_AT_LEAST(size, MSTI_MIN(max_size, TEXT_BYTES));
    return !msti_has_error(&error);
}

static void inflation_handles_every_failed_request(test_fixture *fixture) {
    memory_file file = create_gzip_file();
    size_t resource_count = count_resources();
    size_t recovery_count = 0;
    for (int is_persistent = 0; is_persistent <= 1; is_persistent++) {
        fault_plan plan = {.is_persistent = is_persistent};
        for (bool was_triggered = true; was_triggered;) {
            describe_case("request %zu, is_persistent %d", ++plan.request_number, is_persistent);
            begin_faults(plan);
            bool ok = inflate_file(file.path, SIZE_MAX);
            was_triggered = end_faults();
            CHECK(ok || was_triggered);
            recovery_count += ok && was_triggered;
            CHECK_EQUAL(count_resources(), resource_count);
        }
    }
    CHECK_AT_LEAST(recovery_count, 2 * THREAD_COUNT);
    close(file.descriptor);
}

static void workers_stop_before_the_end(test_fixture *fixture) {
    memory_file file = create_gzip_file();
    size_t resource_count = count_resources();
    for (size_t size = 0; size < TEXT_BYTES; size += 5000) {
        CHECK(inflate_file(file.path, size));
        CHECK_EQUAL(count_resources(), resource_count);
    }
    close(file.descriptor);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(inflation_handles_every_failed_request),
        TEST(workers_stop_before_the_end),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
