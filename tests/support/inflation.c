#include "tests/support/inflation.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/stream/parallel_gzip.h"
#include "tests/support/check.h"
#include "tests/support/read_result.h"

/* Returns space for `size` more bytes. */
static char *reserve_output(inflation_result *result, size_t *capacity, size_t size) {
    if (result->size + size > *capacity) {
        *capacity = 2 * (result->size + size);
        char *resized = realloc(result->bytes, *capacity);
        CHECK(resized);
        result->bytes = resized;
    }
    return result->bytes + result->size;
}

inflation_result inflate_with_mstool(const void *compressed, size_t size, inflation_config config) {
    msti_error error = {};
    msti_input source = {.descriptor = make_memory_file(compressed, size).descriptor, .size = size};
    CHECK_AT_LEAST(source.descriptor, 0);
    msti_input file = msti_share_file(&source, &error);
    msti_inflater inflater = {.input = &file};
    msti_parallel_gzip *gzip = nullptr;
    inflation_result result = {};
    for (size_t capacity = 0;;) {
        if (config.thread_count && result.size >= config.serial_bytes) {
            gzip = msti_start_parallel_gzip(&inflater, config.thread_count, config.chunk_bytes);
            config.thread_count = 0;
        }
        char *buffer = reserve_output(&result, &capacity, config.read_bytes);
        ssize_t count = gzip ? msti_read_parallel_gzip(gzip, buffer, config.read_bytes)
                             : msti_inflate(&inflater, buffer, config.read_bytes);
        CHECK_EQUAL(count < 0, msti_has_error(&error));
        if (count <= 0) break;
        result.size += (size_t)count;
        if (gzip && msti_is_worker_output(gzip)) result.worker_size += (size_t)count;
    }
    snprintf(result.message, sizeof result.message, "%.100s", error.message);
    msti_stop_parallel_gzip(gzip);
    msti_close_inflater(&inflater);
    free(file.lookahead);
    close(source.descriptor);
    return result;
}

inflation_result inflate_with_zlib(const void *compressed, size_t size) {
    enum { STEP_BYTES = 1 << 16 };
    inflation_result result = {};
    size_t capacity = 0;
    z_stream stream = {.next_in = (Bytef *)compressed, .avail_in = (uInt)size};
    CHECK_EQUAL(inflateInit2(&stream, 16 + MAX_WBITS), Z_OK);
    int status = Z_STREAM_END;
    while (status == Z_OK || (status == Z_STREAM_END && stream.avail_in > 0)) {
        if (status == Z_STREAM_END && *stream.next_in == 0) {
            stream.next_in++;
            stream.avail_in--;
            continue;
        }
        if (status == Z_STREAM_END) inflateReset(&stream);
        stream.next_out = (Bytef *)reserve_output(&result, &capacity, STEP_BYTES);
        stream.avail_out = STEP_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        result.size += STEP_BYTES - stream.avail_out;
    }
    if (status != Z_STREAM_END)
        snprintf(result.message, sizeof result.message, "%s",
                 stream.msg ? stream.msg : "truncated");
    inflateEnd(&stream);
    return result;
}
