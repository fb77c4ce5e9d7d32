/* The serial and the parallel gzip decoder against zlib. Chunks are tiny, so that their boundaries
 * fall on every kind of block and member. */
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "tests/support/check.h"
#include "tests/support/inflation.h"

enum {
    TEXT_BYTES = 1 << 18,
    MAX_FILE_BYTES = 1 << 21,
    CHUNK_BYTES = 1 << 14,
    TINY_BLOCKS = 1, /* zlib's memLevel: 127 symbols in a block */
    HUGE_BLOCKS = 9, /* 32,767 symbols */
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

static char text[TEXT_BYTES];
static Bytef file[MAX_FILE_BYTES];
static size_t file_size;

/* Empties the file, and fills `text` with lines whose prefixes are copied from chunk to chunk. */
static void generate_text() {
    file_size = 0;
    for (size_t size = 0; size < TEXT_BYTES;)
        size += (size_t)snprintf(text + size, TEXT_BYTES - size, "a %zu %zu %zu\n",
                                 100000 + size / 50, 100000 + (size_t)get_random_below(3000),
                                 (size_t)get_random_below(900));
}

static void begin_member(z_stream *stream, int level, int memory_level, int strategy) {
    *stream = (z_stream){.next_out = file + file_size, .avail_out = MAX_FILE_BYTES - file_size};
    CHECK_EQUAL(deflateInit2(stream, level, Z_DEFLATED, GZIP_WINDOW_BITS, memory_level, strategy),
                Z_OK);
}

static void append_data(z_stream *stream, const void *data, size_t size, int flush) {
    stream->next_in = (Bytef *)data;
    stream->avail_in = (uInt)size;
    CHECK_EQUAL(deflate(stream, flush), flush == Z_FINISH ? Z_STREAM_END : Z_OK);
    file_size = (size_t)(stream->next_out - file);
    if (flush == Z_FINISH) deflateEnd(stream);
}

static void append_member(const void *data, size_t size, int level, int memory_level) {
    z_stream stream;
    begin_member(&stream, level, memory_level, Z_DEFAULT_STRATEGY);
    append_data(&stream, data, size, Z_FINISH);
}

static inflation_config draw_config() {
    return (inflation_config){.thread_count = 1 + get_random_below(5),
                              .chunk_bytes = (CHUNK_BYTES / 4 << get_random_below(6)) + 1,
                              .serial_bytes = get_random_below(2) * get_random_below(50000),
                              .read_bytes = 100 + get_random_below(8 << get_random_below(15))};
}

typedef struct {
    bool is_valid;
    double worker_fraction; /* of the output */
} comparison;

/* Checks that zlib and both decoders agree on the file. */
static comparison compare_decoders(inflation_config config) {
    inflation_result expected = inflate_with_zlib(file, file_size);
    inflation_result results[] = {
        inflate_with_mstool(file, file_size, (inflation_config){.read_bytes = 1 << 16}),
        inflate_with_mstool(file, file_size, config)};
    CHECK_STRING(results[1].message, results[0].message);
    comparison outcome = {!*results[0].message,
                          (double)results[1].worker_size / (double)MSTI_MAX(expected.size, 1)};
    for (size_t i = 0; i < MSTI_LENGTH(results); i++) {
        if (!*expected.message) {
            CHECK_STRING(results[i].message, "");
            CHECK_EQUAL(results[i].size, expected.size);
            CHECK_MEMORY(results[i].bytes, expected.bytes, expected.size);
        } else if (outcome.is_valid && strstr(expected.message, " set")) {
            /* ISA-L accepts an incomplete code, so a bit flip may only remove an unused symbol.
             * zlib reports an "invalid ... set". */
            CHECK_MEMORY(results[i].bytes, text, results[i].size);
        } else {
            CHECK_CONTAINS(results[i].message, "the gzip data is");
        }
        free(results[i].bytes);
    }
    free(expected.bytes);
    return outcome;
}

/* Returns the fraction of the valid file that a single worker inflates. With several, the chunk
 * sizes adapt in the order in which chunks finish, so the fraction depends on scheduling. */
static double check_valid_file(size_t chunk_bytes) {
    for (int trial = 0; trial < 3; trial++)
        CHECK(compare_decoders(draw_config()).is_valid);
    CHECK(compare_decoders((inflation_config){4, chunk_bytes, 0, 5000}).is_valid);
    return compare_decoders((inflation_config){1, chunk_bytes, 0, 5000}).worker_fraction;
}

static void workers_inflate_a_single_member(test_fixture *fixture) {
    for (int level = 1; level <= 9; level += 4) {
        describe_case("level %d", level);
        generate_text();
        append_member(text, TEXT_BYTES, level, 2);
        CHECK_GREATER(check_valid_file(CHUNK_BYTES), 0.9);
    }
}

/* Every output byte is copied from the window, at nearly the maximum distance. */
static void references_propagate_through_chunks(test_fixture *fixture) {
    enum { PERIOD = 32500 };
    generate_text();
    for (size_t i = PERIOD; i < TEXT_BYTES; i++)
        if (get_random_below(20)) text[i] = text[i - PERIOD];
    append_member(text, TEXT_BYTES, 9, 2);
    CHECK_GREATER(check_valid_file(CHUNK_BYTES), 0.8);
}

/* Geometric distributions give the longest codes, and matches of every length that overlap. */
static void workers_inflate_long_codes(test_fixture *fixture) {
    generate_text();
    for (size_t i = 1 << 15; i < TEXT_BYTES;) {
        size_t distance = 1 + get_random_below(2 << __builtin_ctzll(get_random_bits() | 1 << 14));
        size_t length = get_random_below(4 << __builtin_ctzll(get_random_bits() | 1 << 7));
        for (; length > 0 && i < TEXT_BYTES - 1; length--, i++)
            text[i] = text[i - distance];
        text[i++] =
            (char)(8ULL * __builtin_ctzll(get_random_bits() | 1 << 15) + get_random_below(8));
    }
    for (int i = 0; i < 4; i++)
        append_member(text, TEXT_BYTES, 6, 8);
    CHECK_GREATER(check_valid_file((size_t)4 * TEXT_BYTES), 0.6);
}

/* As in bgzip's files, each member has one block, and an extra field. */
static void workers_inflate_small_members(test_fixture *fixture) {
    enum { MEMBER_BYTES = TEXT_BYTES / 128 };
    generate_text();
    for (size_t offset = 0; offset < TEXT_BYTES; offset += MEMBER_BYTES) {
        z_stream stream;
        gz_header header = {.extra = (Bytef *)"BC\2\0\0", .extra_len = 6};
        begin_member(&stream, 6, 8, Z_DEFAULT_STRATEGY);
        deflateSetHeader(&stream, &header);
        append_data(&stream, text + offset, MEMBER_BYTES, Z_FINISH);
    }
    CHECK_GREATER(check_valid_file(CHUNK_BYTES), 0.9);
}

static void blocks_without_a_dynamic_header_are_inflated_serially(test_fixture *fixture) {
    for (int level = 0; level <= 6; level += 6) {
        describe_case("%s blocks", level ? "fixed" : "stored");
        generate_text();
        z_stream stream;
        begin_member(&stream, level, TINY_BLOCKS, Z_FIXED);
        append_data(&stream, text, TEXT_BYTES, Z_FINISH);
        CHECK_EQUAL(check_valid_file(CHUNK_BYTES), 0);
    }
}

static void blocks_may_exceed_a_chunk(test_fixture *fixture) {
    generate_text();
    append_member(text, TEXT_BYTES, 6, HUGE_BLOCKS);
    append_member(text, TEXT_BYTES, 6, 2);
    double fraction = check_valid_file(CHUNK_BYTES);
    CHECK_GREATER(fraction, 0.4);
    CHECK_AT_MOST(fraction, 0.5);
}

/* A chunk's output is limited, whatever its compression ratio. */
static void highly_compressible_data_is_inflated_serially(test_fixture *fixture) {
    static char newlines[TEXT_BYTES];
    memset(newlines, '\n', sizeof newlines);
    generate_text();
    z_stream stream;
    begin_member(&stream, 6, 2, Z_DEFAULT_STRATEGY);
    for (int i = 0; i < 8; i++)
        append_data(&stream, newlines, sizeof newlines, Z_NO_FLUSH);
    append_data(&stream, text, TEXT_BYTES, Z_FINISH);
    double fraction = check_valid_file(CHUNK_BYTES);
    CHECK_GREATER(fraction, 0.08);
    CHECK_LESS(fraction, 0.13);
}

/* The stored data is itself a gzip file, so it is full of valid blocks that decode and link. */
static void block_headers_in_stored_data_are_ignored(test_fixture *fixture) {
    generate_text();
    append_member(text, TEXT_BYTES, 6, 2);
    size_t size = file_size;
    memcpy(text, file, size);
    file_size = 0;
    append_member(text, size, 0, 8);
    CHECK_EQUAL(check_valid_file(CHUNK_BYTES), 0);
}

/* Members with random headers, padding, block types and flushes. */
static void generate_mixed_file(size_t text_bytes) {
    static const int strategies[] = {Z_DEFAULT_STRATEGY, Z_FIXED, Z_HUFFMAN_ONLY, Z_RLE};
    static const int flushes[] = {Z_BLOCK, Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_FULL_FLUSH};
    file_size = 0;
    for (size_t offset = 0; offset < text_bytes;) {
        z_stream stream;
        gz_header header = {.extra = get_random_below(2) ? (Bytef *)text : nullptr,
                            .extra_len = (uInt)get_random_below(300),
                            .name = get_random_below(2) ? (Bytef *)"road.gr" : nullptr,
                            .comment = get_random_below(2) ? (Bytef *)"" : nullptr,
                            .hcrc = (int)get_random_below(2)};
        begin_member(&stream, 1, 1 + (int)get_random_below(3), Z_DEFAULT_STRATEGY);
        deflateSetHeader(&stream, &header);
        for (uint64_t count = get_random_below(8); count > 0 && offset < text_bytes; count--) {
            size_t size = 1 + get_random_below(8 << get_random_below(13));
            size = MSTI_MIN(size, text_bytes - offset);
            deflateParams(&stream, (int)get_random_below(7),
                          strategies[get_random_below(2) * get_random_below(4)]);
            append_data(&stream, text + offset, size, flushes[get_random_below(4)]);
            offset += size;
        }
        append_data(&stream, "", 0, Z_FINISH);
        size_t padding_size = get_random_below(4) ? 0 : get_random_below(2000);
        memset(file + file_size, 0, padding_size);
        file_size += padding_size;
    }
}

static void mixed_files_match_zlib(test_fixture *fixture) {
    generate_text();
    for (int trial = 0; trial < 10; trial++) {
        describe_case("trial %d", trial);
        generate_mixed_file(TEXT_BYTES);
        CHECK_GREATER(check_valid_file(CHUNK_BYTES), 0.2);
    }
}

static void truncation_is_rejected(test_fixture *fixture) {
    generate_text();
    append_member(text, TEXT_BYTES / 4, 6, 2);
    size_t full_size = file_size;
    for (size_t trial = 1; trial < 60; trial++) {
        file_size = trial < 20 ? full_size - trial : 1 + get_random_below(full_size - 1);
        describe_case("%zu of %zu bytes", file_size, full_size);
        inflation_result result = inflate_with_mstool(file, file_size, draw_config());
        CHECK_CONTAINS(result.message, "truncated");
        free(result.bytes);
    }
}

static void bit_flips_match_zlib(test_fixture *fixture) {
    size_t invalid_count = 0;
    generate_text();
    for (int trial = 0; trial < 300; trial++) {
        if (trial % 30 == 0) generate_mixed_file(TEXT_BYTES / 4);
        size_t bit = get_random_below(8 * file_size);
        describe_case("trial %d, bit %zu", trial, bit);
        file[bit / 8] ^= 1 << bit % 8;
        invalid_count += !compare_decoders(draw_config()).is_valid;
        file[bit / 8] ^= 1 << bit % 8;
    }
    CHECK_GREATER(invalid_count, 200);
}

static void every_trailer_is_verified(test_fixture *fixture) {
    size_t member_ends[16];
    generate_text();
    for (size_t i = 0; i < MSTI_LENGTH(member_ends); i++) {
        append_member(text, i % 4 ? 500 : 30000, 6, 2);
        member_ends[i] = file_size;
    }
    for (size_t i = 0; i < 2 * MSTI_LENGTH(member_ends); i++) {
        describe_case("the %s of member %zu", i % 2 ? "CRC" : "size", i / 2);
        Bytef *field = file + member_ends[i / 2] - (i % 2 ? 8 : 4);
        *field ^= 1;
        CHECK(!compare_decoders((inflation_config){3, CHUNK_BYTES, 0, 5000}).is_valid);
        *field ^= 1;
    }
}

/* The second member uses the first as a dictionary, and its trailer is correct for that. */
static void references_to_an_earlier_member_are_rejected(test_fixture *fixture) {
    enum { PART_BYTES = 10000, HEADER_BYTES = 10 };
    static char output[2 * PART_BYTES];
    generate_text();
    for (size_t i = 0; i < PART_BYTES; i++)
        output[i] = (char)('A' + get_random_below(20));
    memcpy(output + PART_BYTES, text, PART_BYTES);
    append_member(text, PART_BYTES, 6, 2);
    memcpy(file + file_size, file, HEADER_BYTES);
    file_size += HEADER_BYTES;
    z_stream stream = {.next_out = file + file_size, .avail_out = MAX_FILE_BYTES - file_size};
    CHECK_EQUAL(deflateInit2(&stream, 6, Z_DEFLATED, -MAX_WBITS, 2, Z_DEFAULT_STRATEGY), Z_OK);
    CHECK_EQUAL(deflateSetDictionary(&stream, (const Bytef *)text, PART_BYTES), Z_OK);
    append_data(&stream, output, sizeof output, Z_FINISH);
    uint64_t trailer = crc32(0, (const Bytef *)output, sizeof output) | sizeof output << 32;
    for (int i = 0; i < 8; i++)
        file[file_size++] = (Bytef)(trailer >> 8 * i);
    append_member(text, TEXT_BYTES / 4, 6, 2);
    CHECK(!compare_decoders((inflation_config){3, (size_t)2 * CHUNK_BYTES, 0, 5000}).is_valid);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(workers_inflate_a_single_member),
        TEST(references_propagate_through_chunks),
        TEST(workers_inflate_long_codes),
        TEST(workers_inflate_small_members),
        TEST(blocks_without_a_dynamic_header_are_inflated_serially),
        TEST(blocks_may_exceed_a_chunk),
        TEST(highly_compressible_data_is_inflated_serially),
        TEST(block_headers_in_stored_data_are_ignored),
        TEST(mixed_files_match_zlib),
        TEST(truncation_is_rejected),
        TEST(bit_flips_match_zlib),
        TEST(every_trailer_is_verified),
        TEST(references_to_an_earlier_member_are_rejected),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
