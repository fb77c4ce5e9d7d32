/* Three filters of ascending cost, as in rapidgzip (Knespel and Brunst, 2023): the header's fixed
 * fields, the completeness of its precode, and that of the other two codes. */
#include "io/stream/block_finder.h"

#include <endian.h>
#include <pthread.h>

#include "core/bits.h"
#include "io/stream/symbol_inflater.h"

enum {
    STEP_BYTES = 6,
    PRECODE_COUNT_BIT = 13, /* the offset of HCLEN, which the 3-bit precode lengths follow */
    COMPLETE_KRAFT_SUM = 1 << 7,
    GROUP_BITS = 12,
};

/* The Kraft sum of each group of four precode lengths. */
static uint16_t kraft_sums[1 << GROUP_BITS];

static void compute_kraft_sums() {
    for (unsigned group = 1; group < MSTI_LENGTH(kraft_sums); group++)
        kraft_sums[group] =
            kraft_sums[group / 8] + (group % 8 ? COMPLETE_KRAFT_SUM >> group % 8 : 0);
}

/* Returns at least 57 bits. */
static uint64_t load_bits(const char *bytes, size_t bit) {
    uint64_t word;
    memcpy(&word, bytes + bit / 8, sizeof word);
    return le64toh(word) >> bit % 8;
}

/* Returns a mask of the offsets in the first STEP_BYTES of `bits` that have a dynamic block type,
 * and at most 286 literal and 30 distance codes. A last block counts only at a byte boundary, where
 * it may be a member's only block. */
static uint64_t match_fixed_fields(uint64_t bits) {
    uint64_t too_many_codes = bits >> 1 & bits >> 2 & bits >> 3 & bits >> 4;
    uint64_t matches = (~bits | 0x0101010101010101U) & ~bits >> 1 & bits >> 2;
    return matches & ~(too_many_codes >> 3 | too_many_codes >> 8) & ((1ULL << 8 * STEP_BYTES) - 1);
}

static bool has_complete_precode(const char *bytes, size_t bit) {
    unsigned length_count = 4 + load_bits(bytes, bit + PRECODE_COUNT_BIT) % 16;
    uint64_t lengths =
        load_bits(bytes, bit + PRECODE_COUNT_BIT + 4) & ((1ULL << 3 * length_count) - 1);
    unsigned sum = 0;
    MSTI_UNROLL
    for (unsigned shift = 0; shift < 5 * GROUP_BITS; shift += GROUP_BITS)
        sum += kraft_sums[(lengths >> shift) % MSTI_LENGTH(kraft_sums)];
    return sum == COMPLETE_KRAFT_SUM;
}

uint64_t msti_find_deflate_block(msti_input *input, uint64_t offset, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compute_kraft_sums);
    msti_seek(input, offset);
    msti_span rest = {};
    for (size_t i = 0; i < size; i += STEP_BYTES, rest.begin += STEP_BYTES) {
        if (msti_get_span_length(rest) < MSTI_BLOCK_HEADER_BYTES) {
            msti_skip_input(input, offset + i - msti_get_position(input));
            if (!msti_peek_input(input, MSTI_BLOCK_HEADER_BYTES, &rest)) break;
            if (msti_get_span_length(rest) < MSTI_BLOCK_HEADER_BYTES) break;
        }
        uint64_t matches = match_fixed_fields(load_bits(rest.begin, 0));
        for (; matches; matches &= matches - 1) {
            unsigned bit = msti_count_trailing_zeros(matches);
            if (has_complete_precode(rest.begin, bit) && msti_has_valid_codes(rest.begin, bit))
                return 8 * (offset + i) + bit;
        }
    }
    return 0;
}
