/* The table entries and the branchless refill follow libdeflate's design. */
#include "io/stream/symbol_inflater.h"

#include <endian.h>

enum {
    TABLE_BITS = 11,
    MAX_CODE_BITS = 15,
    END_OF_BLOCK = 256,
    LENGTH_CODE_COUNT = 286,
    DISTANCE_CODE_COUNT = 30,
    PRECODE_COUNT = 19,
    MAX_SYMBOL_COUNT = 288,
    COPY_SYMBOLS = 16,
};

/* A table entry has the number of code bits plus extra bits in byte 0, the number of code bits and
 * these flags in byte 1, and a base value above. */
enum { IS_LITERAL = 1 << 15, IS_END = 1 << 14, IS_LONG = 1 << 13, IS_INVALID = 1 << 12 };

typedef struct {
    uint32_t table[1 << TABLE_BITS];
    uint16_t counts[MAX_CODE_BITS + 1]; /* of each code length */
    uint32_t sorted_entries[MAX_SYMBOL_COUNT];
} huffman_code;

typedef struct {
    const char *next;
    uint64_t bits;
    unsigned count;
} bit_reader;

MSTI_HD void refill_bits(bit_reader *reader) {
    uint64_t word;
    memcpy(&word, reader->next, sizeof word);
    reader->bits |= le64toh(word) << reader->count;
    reader->next += (63 - reader->count) / 8;
    reader->count |= 56;
}

MSTI_HD unsigned read_bits(bit_reader *reader, unsigned count) {
    unsigned value = (unsigned)(reader->bits & ((1ULL << count) - 1));
    reader->bits >>= count;
    reader->count -= count;
    return value;
}

/* Starts `reader` at `inflater->bit`. Returns the end of the lookahead, or null. */
MSTI_HD const char *open_reader(msti_symbol_inflater *inflater, bit_reader *reader) {
    msti_span lookahead;
    msti_skip_input(inflater->input, inflater->bit / 8 - msti_get_position(inflater->input));
    if (!msti_peek_input(inflater->input, MSTI_BLOCK_HEADER_BYTES, &lookahead)) return nullptr;
    if (msti_get_span_length(lookahead) < MSTI_BLOCK_HEADER_BYTES) return nullptr;
    *reader = (bit_reader){.next = lookahead.begin};
    refill_bits(reader);
    read_bits(reader, inflater->bit % 8);
    return lookahead.end;
}

MSTI_HD void close_reader(msti_symbol_inflater *inflater, bit_reader reader, const char *end) {
    inflater->bit = 8 * (inflater->input->offset - (uint64_t)(end - reader.next)) - reader.count;
}

static uint32_t make_length_entry(unsigned symbol) {
    if (symbol < END_OF_BLOCK) return symbol << 16 | IS_LITERAL;
    if (symbol == END_OF_BLOCK) return IS_END;
    if (symbol >= LENGTH_CODE_COUNT) return IS_INVALID;
    unsigned index = symbol - END_OF_BLOCK - 1;
    if (index < 4 || index == 28) return (index < 4 ? 3 + index : 258) << 16;
    unsigned extra_bits = index / 4 - 1;
    return (3 + ((4 + index % 4) << extra_bits)) << 16 | extra_bits;
}

static uint32_t make_distance_entry(unsigned symbol) {
    if (symbol >= DISTANCE_CODE_COUNT) return IS_INVALID;
    if (symbol < 2) return (1 + symbol) << 16;
    unsigned extra_bits = symbol / 2 - 1;
    return (1 + ((2 + symbol % 2) << extra_bits)) << 16 | extra_bits;
}

/* Returns false unless the code is complete. */
static bool build_code(huffman_code *code, const uint8_t *lengths, unsigned symbol_count,
                       uint32_t (*make_entry)(unsigned symbol)) {
    unsigned offsets[MAX_CODE_BITS + 2] = {};
    unsigned kraft_sum = 0;
    memset(code->counts, 0, sizeof code->counts);
    for (unsigned symbol = 0; symbol < symbol_count; symbol++)
        code->counts[lengths[symbol]]++;
    for (unsigned length = 1; length <= MAX_CODE_BITS; length++) {
        offsets[length + 1] = offsets[length] + code->counts[length];
        kraft_sum = 2 * kraft_sum + code->counts[length];
    }
    if (kraft_sum != 1 << MAX_CODE_BITS) return false;
    for (unsigned symbol = 0; symbol < symbol_count; symbol++)
        if (lengths[symbol])
            code->sorted_entries[offsets[lengths[symbol]]++] =
                make_entry(symbol) + lengths[symbol] * 0x101U;

    /* The table doubles with each length. Its indices are bit-reversed codewords. */
    const uint32_t *entry = code->sorted_entries;
    code->table[0] = IS_LONG;
    for (unsigned length = 1, size = 1, index = 0; length <= TABLE_BITS; length++, size *= 2) {
        memcpy(code->table + size, code->table, size * sizeof *code->table);
        for (unsigned i = 0; i < code->counts[length]; i++) {
            code->table[index] = *entry++;
            unsigned bit = size;
            for (; index & bit; bit /= 2)
                index ^= bit;
            index |= bit;
        }
    }
    return true;
}

/* Decodes a canonical code one bit at a time. */
[[gnu::cold]] static uint32_t find_long_entry(const huffman_code *code, uint64_t bits) {
    const uint32_t *entries = code->sorted_entries;
    for (unsigned length = 1, index = 0;; length++, bits /= 2) {
        index = 2 * index + (unsigned)(bits % 2);
        if (index < code->counts[length]) return entries[index];
        index -= code->counts[length];
        entries += code->counts[length];
    }
}

MSTI_HD uint32_t get_entry(const huffman_code *code, uint64_t bits) {
    return code->table[bits % (1 << TABLE_BITS)];
}

MSTI_HD unsigned read_value(bit_reader *reader, uint32_t entry) {
    return (entry >> 16) + (read_bits(reader, entry % 64) >> (entry >> 8) % 16);
}

static bool read_dynamic_codes(bit_reader *reader, huffman_code codes[2]) {
    static const uint8_t order[PRECODE_COUNT] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                 11, 4,  12, 3, 13, 2, 14, 1, 15};
    unsigned length_count = 257 + read_bits(reader, 5);
    unsigned distance_count = 1 + read_bits(reader, 5);
    unsigned precode_count = 4 + read_bits(reader, 4);
    if (length_count > LENGTH_CODE_COUNT || distance_count > DISTANCE_CODE_COUNT) return false;
    uint8_t lengths[LENGTH_CODE_COUNT + DISTANCE_CODE_COUNT] = {};
    for (unsigned i = 0; i < precode_count; i++) {
        refill_bits(reader);
        lengths[order[i]] = (uint8_t)read_bits(reader, 3);
    }
    if (!build_code(codes, lengths, PRECODE_COUNT, make_length_entry)) return false;
    for (unsigned i = 0; i < length_count + distance_count;) {
        refill_bits(reader);
        unsigned symbol = read_value(reader, get_entry(codes, reader->bits));
        unsigned repeat_count = symbol < 16    ? 1
                                : symbol == 18 ? 11 + read_bits(reader, 7)
                                               : 3 + read_bits(reader, symbol - 14);
        if ((symbol == 16 && i == 0) || i + repeat_count > length_count + distance_count)
            return false;
        memset(lengths + i,
               symbol == 16  ? lengths[i - 1]
               : symbol < 16 ? (int)symbol
                             : 0,
               repeat_count);
        i += repeat_count;
    }
    return lengths[END_OF_BLOCK] > 0 &&
           build_code(&codes[0], lengths, length_count, make_length_entry) &&
           build_code(&codes[1], lengths + length_count, distance_count, make_distance_entry);
}

bool msti_has_valid_codes(const char *bytes, unsigned bit) {
    huffman_code codes[2];
    bit_reader reader = {.next = bytes};
    refill_bits(&reader);
    read_bits(&reader, bit + 3);
    refill_bits(&reader);
    return read_dynamic_codes(&reader, codes);
}

static void build_fixed_codes(huffman_code codes[2]) {
    uint8_t lengths[MAX_SYMBOL_COUNT];
    for (unsigned i = 0; i < MAX_SYMBOL_COUNT; i++)
        lengths[i] = i < 144 || i >= 280 ? 8 : i < 256 ? 9 : 7;
    build_code(&codes[0], lengths, MAX_SYMBOL_COUNT, make_length_entry);
    memset(lengths, 5, 32);
    build_code(&codes[1], lengths, 32, make_distance_entry);
}

MSTI_HD void copy_match(uint16_t *output, size_t distance, size_t length) {
    const uint16_t *source = output - distance;
    if (MSTI_UNLIKELY(distance < COPY_SYMBOLS / 2)) {
        for (size_t i = 0; i < length; i++)
            output[i] = source[i];
        return;
    }
    const uint16_t *end = output + length;
    do {
        memcpy(output, source, COPY_SYMBOLS);
        memcpy(output + COPY_SYMBOLS / 2, source + COPY_SYMBOLS / 2, COPY_SYMBOLS);
        source += COPY_SYMBOLS;
        output += COPY_SYMBOLS;
    } while (MSTI_UNLIKELY(output < end));
}

static bool inflate_coded_block(msti_symbol_inflater *inflater, const huffman_code codes[2]) {
    uint16_t *output = inflater->output;
    const uint16_t *output_end = inflater->output_end;
    for (bool is_block_end = false; !is_block_end;) {
        bit_reader reader;
        const char *end = open_reader(inflater, &reader);
        if (!end) return false;
        refill_bits(&reader);
        uint32_t entry = get_entry(codes, reader.bits);
        /* A refill loads 64 bits, and a match takes at most 48, so the next lookup precedes it. */
        for (; reader.next < end - 2 * sizeof reader.bits; refill_bits(&reader)) {
            if (MSTI_UNLIKELY(output >= output_end)) {
                inflater->output = output;
                return false;
            }
            if (MSTI_UNLIKELY(entry & (IS_LONG | IS_END | IS_INVALID))) {
                if (entry & IS_LONG) entry = find_long_entry(codes, reader.bits);
                if (entry & IS_INVALID) return false;
                is_block_end = entry & IS_END;
                if (is_block_end) {
                    read_bits(&reader, entry % 64);
                    break;
                }
            }
            if (entry & IS_LITERAL) {
                read_bits(&reader, entry % 64);
                *output++ = (uint16_t)(entry >> 16);
                entry = get_entry(codes, reader.bits);
                continue;
            }
            unsigned length = read_value(&reader, entry);
            entry = get_entry(&codes[1], reader.bits);
            if (MSTI_UNLIKELY(entry & (IS_LONG | IS_INVALID))) {
                entry = find_long_entry(&codes[1], reader.bits);
                if (entry & IS_INVALID) return false;
            }
            unsigned distance = read_value(&reader, entry);
            entry = get_entry(codes, reader.bits);
            copy_match(output, distance, length);
            output += length;
        }
        close_reader(inflater, reader, end);
        inflater->output = output;
    }
    return true;
}

static bool inflate_stored_block(msti_symbol_inflater *inflater, size_t size) {
    msti_span bytes;
    msti_skip_input(inflater->input, inflater->bit / 8 - msti_get_position(inflater->input));
    if ((ptrdiff_t)size > inflater->output_end - inflater->output) return false;
    if (!msti_peek_input(inflater->input, size, &bytes) || msti_get_span_length(bytes) < size)
        return false;
    for (size_t i = 0; i < size; i++)
        *inflater->output++ = (uint8_t)bytes.begin[i];
    inflater->bit += 8 * size;
    return true;
}

bool msti_inflate_symbols(msti_symbol_inflater *inflater) {
    enum { STORED, FIXED, DYNAMIC };
    bit_reader reader;
    const char *end = open_reader(inflater, &reader);
    if (!end) return false;
    inflater->is_member_end = read_bits(&reader, 1);
    unsigned type = read_bits(&reader, 2);
    if (type == STORED) {
        read_bits(&reader, reader.count % 8);
        unsigned size = read_bits(&reader, 16);
        if ((size ^ read_bits(&reader, 16)) != UINT16_MAX) return false;
        close_reader(inflater, reader, end);
        return inflate_stored_block(inflater, size);
    }
    huffman_code codes[2];
    if (type == FIXED)
        build_fixed_codes(codes);
    else if (type != DYNAMIC || !read_dynamic_codes(&reader, codes))
        return false;
    close_reader(inflater, reader, end);
    return inflate_coded_block(inflater, codes);
}
