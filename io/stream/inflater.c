/* The library decodes raw deflate data. The gzip framing (RFC 1952) is parsed here, because a
 * member's header, blocks and trailer may each be read by a different inflater. */
#include "io/stream/inflater.h"

#include <endian.h>

enum { HEADER_BYTES = 10, TRAILER_BYTES = 8, NOT_AT_BLOCK = -1 };
enum { HAS_HEADER_CRC = 2, HAS_EXTRA = 4, HAS_NAME = 8, HAS_COMMENT = 16, RESERVED_FLAGS = 0xe0 };

#if MSTI_HAVE_ISAL
#define update_crc crc32_gzip_refl
#include <isa-l/crc.h>

/* The deflate data starts with the low `bit_count` bits of `bits`. */
static bool reset_state(struct inflate_state *state, msti_span window, int bit_count, int bits) {
    isal_inflate_init(state);
    if (!msti_is_empty(window))
        isal_inflate_set_dict(state, (uint8_t *)window.begin,
                              (uint32_t)msti_get_span_length(window));
    state->read_in = (uint64_t)bits;
    state->read_in_length = bit_count;
    return true;
}

static mst_status inflate_buffer(struct inflate_state *state, bool *is_member_end) {
    int status = isal_inflate(state);
    *is_member_end = state->block_state == ISAL_BLOCK_FINISH;
    return status == ISAL_DECOMP_OK ? MST_OK : MST_BAD_INPUT;
}

/* Returns the number of bits of the next block that have been consumed, or NOT_AT_BLOCK. */
static int count_block_bits(const struct inflate_state *state) {
    bool is_at_block =
        state->block_state == ISAL_BLOCK_NEW_HDR || state->block_state == ISAL_BLOCK_HDR;
    if (!is_at_block || state->tmp_out_processed != state->tmp_out_valid) return NOT_AT_BLOCK;
    return state->read_in_length + 8 * state->tmp_in_size;
}

/* Copies the bytes that were consumed beyond the last block, and returns their number. */
static size_t copy_excess_bytes(const struct inflate_state *state, char trailer[TRAILER_BYTES]) {
    uint64_t bytes = htole64(state->read_in >> state->read_in_length % 8);
    memcpy(trailer, &bytes, TRAILER_BYTES);
    return (size_t)state->read_in_length / 8;
}

void msti_close_inflater(msti_inflater *inflater) {
}
#else
#define update_crc crc32_z

/* The fields of z_stream.data_type. */
enum { UNUSED_BIT_MASK = 63, IN_LAST_BLOCK = 64, AT_BLOCK_END = 128 };

static bool reset_state(z_stream *state, msti_span window, int bit_count, int bits) {
    if ((state->state ? inflateReset(state) : inflateInit2(state, -MAX_WBITS)) != Z_OK)
        return false;
    inflatePrime(state, bit_count, bits);
    state->data_type = AT_BLOCK_END | bit_count;
    return msti_is_empty(window) ||
           inflateSetDictionary(state, (const Bytef *)window.begin,
                                (uInt)msti_get_span_length(window)) == Z_OK;
}

static mst_status inflate_buffer(z_stream *state, bool *is_member_end) {
    int status = inflate(state, Z_BLOCK);
    *is_member_end = status == Z_STREAM_END;
    if (status == Z_MEM_ERROR) return MST_NO_MEMORY;
    return status == Z_DATA_ERROR ? MST_BAD_INPUT : MST_OK;
}

static int count_block_bits(const z_stream *state) {
    if ((state->data_type & (AT_BLOCK_END | IN_LAST_BLOCK)) != AT_BLOCK_END) return NOT_AT_BLOCK;
    return state->data_type & UNUSED_BIT_MASK;
}

static size_t copy_excess_bytes(const z_stream *state, const char trailer[TRAILER_BYTES]) {
    return 0;
}

void msti_close_inflater(msti_inflater *inflater) {
    inflateEnd(&inflater->state);
}
#endif

static bool set_corrupt_error(const msti_input *input) {
    return msti_set_input_error(input->error, 0, "the gzip data is corrupt; download it again");
}

static bool set_truncated_error(const msti_input *input) {
    return msti_set_input_error(input->error, 0, "the gzip data is truncated; download it again");
}

void msti_update_checksum(msti_checksum *checksum, const char *bytes, size_t size) {
    checksum->crc = (uint32_t)update_crc(checksum->crc, (const uint8_t *)bytes, size);
    checksum->size += size;
}

bool msti_verify_trailer(const msti_inflater *inflater) {
    if (inflater->member.crc == inflater->trailer.crc &&
        (uint32_t)inflater->member.size == inflater->trailer.size)
        return true;
    return set_corrupt_error(inflater->input);
}

/* Consumes `size` bytes and adds them to `checksum`, unless that is null. Returns them, or null. */
static const uint8_t *read_field(msti_input *input, size_t size, msti_checksum *checksum) {
    msti_span lookahead;
    if (!msti_peek_input(input, size, &lookahead)) return nullptr;
    if (msti_get_span_length(lookahead) < size) {
        set_truncated_error(input);
        return nullptr;
    }
    if (checksum) msti_update_checksum(checksum, lookahead.begin, size);
    msti_skip_input(input, size);
    return (const uint8_t *)lookahead.begin;
}

static bool skip_string(msti_input *input, msti_checksum *checksum) {
    for (const uint8_t *byte; (byte = read_field(input, 1, checksum));)
        if (*byte == 0) return true;
    return false;
}

static bool skip_header(msti_input *input) {
    msti_checksum checksum = {};
    const uint8_t *field = read_field(input, HEADER_BYTES, &checksum);
    if (!field) return false;
    unsigned flags = field[3];
    if (memcmp(field, "\x1f\x8b\x08", 3) != 0 || flags & RESERVED_FLAGS)
        return set_corrupt_error(input);
    if (flags & HAS_EXTRA) {
        field = read_field(input, 2, &checksum);
        if (!field || !read_field(input, field[0] | (size_t)field[1] << 8, &checksum)) return false;
    }
    if (flags & HAS_NAME && !skip_string(input, &checksum)) return false;
    if (flags & HAS_COMMENT && !skip_string(input, &checksum)) return false;
    if (flags & HAS_HEADER_CRC) {
        field = read_field(input, 2, nullptr);
        if (!field) return false;
        if ((field[0] | field[1] << 8) != (uint16_t)checksum.crc) return set_corrupt_error(input);
    }
    return true;
}

static bool read_trailer(msti_inflater *inflater, bool follows_inflation) {
    uint32_t words[2] = {};
    size_t size = follows_inflation ? copy_excess_bytes(&inflater->state, (char *)words) : 0;
    const uint8_t *rest = read_field(inflater->input, TRAILER_BYTES - size, nullptr);
    if (!rest) return false;
    memcpy((char *)words + size, rest, TRAILER_BYTES - size);
    inflater->trailer = (msti_checksum){le32toh(words[0]), le32toh(words[1])};
    inflater->is_in_member = false;
    return true;
}

bool msti_resume_at_trailer(msti_inflater *inflater, uint64_t offset) {
    msti_seek(inflater->input, offset);
    return read_trailer(inflater, false);
}

/* If `bit_count` is not 0, the first block starts with that many high bits of the next byte. */
static bool begin_blocks(msti_inflater *inflater, msti_span window, int bit_count) {
    int bits = 0;
    if (bit_count > 0) {
        const uint8_t *byte = read_field(inflater->input, 1, nullptr);
        if (!byte) return false;
        bits = *byte >> (8 - bit_count);
    }
    if (!reset_state(&inflater->state, window, bit_count, bits))
        return msti_set_error(inflater->input->error, MST_NO_MEMORY, "out of memory");
    inflater->is_in_member = true;
    return true;
}

bool msti_resume_at_block(msti_inflater *inflater, uint64_t bit, msti_span window) {
    msti_seek(inflater->input, bit / 8);
    return begin_blocks(inflater, window, (int)(-bit % 8));
}

/* Leaves `is_in_member` false at the end of the input. Tapes and some servers append zeros. */
static bool open_next_member(msti_inflater *inflater) {
    msti_input *input = inflater->input;
    msti_span rest;
    uint64_t padding_size = 0;
    if (!msti_skip_run(input, 0, &padding_size) || !msti_peek_input(input, 1, &rest)) return false;
    if (msti_is_empty(rest)) return true;
    inflater->member = (msti_checksum){};
    return skip_header(input) && begin_blocks(inflater, (msti_span){}, 0);
}

bool msti_is_at_end_bit(const msti_inflater *inflater) {
    if (!inflater->end_bit || !inflater->is_in_member) return false;
    int bit_count = count_block_bits(&inflater->state);
    return bit_count != NOT_AT_BLOCK &&
           8 * msti_get_position(inflater->input) == inflater->end_bit + (uint64_t)bit_count;
}

static uint64_t count_bytes_to_end_bit(const msti_inflater *inflater) {
    if (!inflater->end_bit) return UINT64_MAX;
    uint64_t end = msti_divide_up(inflater->end_bit, 8);
    return end - MSTI_MIN(end, msti_get_position(inflater->input));
}

/* Like msti_inflate, but returns 0 at the end of the member, and does not verify it. */
static ssize_t inflate_member(msti_inflater *inflater, char *buffer, size_t size) {
    msti_input *input = inflater->input;
    auto state = &inflater->state;
    ssize_t count = 0;
    while (count == 0 && inflater->is_in_member && !msti_is_at_end_bit(inflater)) {
        msti_span compressed;
        if (!msti_peek_input(input, 1, &compressed)) return -1;
        uint64_t max_size = count_bytes_to_end_bit(inflater);
        size_t compressed_size = MSTI_MIN(msti_get_span_length(compressed), max_size);
        state->next_in = (uint8_t *)compressed.begin;
        state->avail_in = (uint32_t)compressed_size;
        state->next_out = (uint8_t *)buffer;
        state->avail_out = (uint32_t)MSTI_MIN(size, INT32_MAX);
        bool is_member_end = false;
        mst_status status = inflate_buffer(state, &is_member_end);
        msti_skip_input(input, compressed_size - state->avail_in);
        count = (char *)state->next_out - buffer;

        if (status != MST_OK) {
            if (status == MST_NO_MEMORY) msti_set_error(input->error, status, "out of memory");
            if (status == MST_BAD_INPUT) set_corrupt_error(input);
            return -1;
        }
        if (is_member_end) return read_trailer(inflater, true) ? count : -1;
        if (max_size == 0) break;
        if (count == 0 && compressed_size == 0) {
            set_truncated_error(input);
            return -1;
        }
    }
    return count;
}

ssize_t msti_inflate(msti_inflater *inflater, char *buffer, size_t size) {
    for (;;) {
        if (!inflater->is_in_member && !open_next_member(inflater)) return -1;
        if (!inflater->is_in_member) return 0;
        ssize_t count = inflate_member(inflater, buffer, size);
        if (count < 0) return -1;
        msti_update_checksum(&inflater->member, buffer, (size_t)count);
        if (!inflater->is_in_member && !msti_verify_trailer(inflater)) return -1;
        if (count > 0 || inflater->is_in_member) return count;
    }
}
