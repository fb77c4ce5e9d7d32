/* Detects crashes, and any difference between the serial and the parallel gzip decoder. Mutated
 * files are rarely valid, so each input is also compressed into tiny blocks and compared. */
#include <stdlib.h>
#include <zlib.h>

#include "core/bits.h"
#include "tests/support/check.h"
#include "tests/support/inflation.h"

static inflation_result inflate_in_parallel(const void *compressed, size_t size) {
    uint64_t entropy = msti_hash_u64(size);
    inflation_config config = {.thread_count = 1 + entropy % 3,
                               .chunk_bytes = 512 + (entropy >> 8) % 4096,
                               .serial_bytes = (entropy >> 24) % 100,
                               .read_bytes = 50 + (entropy >> 32) % 1000};
    return inflate_with_mstool(compressed, size, config);
}

static void compare_with_serial(const void *compressed, size_t size) {
    inflation_result expected =
        inflate_with_mstool(compressed, size, (inflation_config){.read_bytes = 1 << 16});
    inflation_result actual = inflate_in_parallel(compressed, size);
    CHECK_STRING(actual.message, expected.message);
    if (!*expected.message) {
        CHECK_EQUAL(actual.size, expected.size);
        CHECK_MEMORY(actual.bytes, expected.bytes, expected.size);
    }
    free(actual.bytes);
    free(expected.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    compare_with_serial(data, size);

    z_stream stream = {.next_in = (Bytef *)data, .avail_in = (uInt)size};
    CHECK_EQUAL(deflateInit2(&stream, 6, Z_DEFLATED, 16 + MAX_WBITS, 1, Z_DEFAULT_STRATEGY), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, size);
    Bytef *compressed = stream.next_out = alloc_or_fail(stream.avail_out, 1);
    CHECK_EQUAL(deflate(&stream, Z_FINISH), Z_STREAM_END);
    inflation_result actual = inflate_in_parallel(compressed, stream.total_out);
    CHECK_STRING(actual.message, "");
    CHECK_EQUAL(actual.size, size);
    CHECK_MEMORY(actual.bytes, data, size);
    free(actual.bytes);

    compressed[crc32(0, data, (uInt)size) % stream.total_out] ^= 1 << size % 8;
    compare_with_serial(compressed, stream.total_out);
    deflateEnd(&stream);
    free(compressed);
    return 0;
}
