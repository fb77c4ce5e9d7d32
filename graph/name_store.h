/* Distinct names in arrival order, as the interner stores them. A name is identified by its key. */
#pragma once

#include "core/span.h"

enum { MSTI_INLINE_NAME_BYTES = 16, MSTI_NAME_SHARD_COUNT = 64 };

/* A short name is stored inline and padded with zeros, so that reading it costs one cache miss.
 * The first byte is 0 only in the record of a long name. */
typedef union {
    uint64_t words[2];
    char bytes[MSTI_INLINE_NAME_BYTES];
    struct {
        uint32_t zero;
        uint32_t length;
        const char *text;
    };
} msti_name_record;

/* The key of a name is its index in its shard times MSTI_NAME_SHARD_COUNT, plus the shard's. */
typedef struct {
    const msti_name_record *records[MSTI_NAME_SHARD_COUNT];
    size_t counts[MSTI_NAME_SHARD_COUNT];
    size_t name_count;
    size_t byte_count;
    size_t key_limit; /* every key is below it, but not every such number is a key */
} msti_name_store;

static inline uint32_t msti_make_name_key(size_t shard, size_t index) {
    return (uint32_t)(index * MSTI_NAME_SHARD_COUNT + shard);
}

static inline const msti_name_record *msti_get_name_record(const msti_name_store *store,
                                                           uint32_t key) {
    return &store->records[key % MSTI_NAME_SHARD_COUNT][key / MSTI_NAME_SHARD_COUNT];
}

static inline msti_span msti_get_record_name(const msti_name_record *record) {
    if (!record->bytes[0]) return (msti_span){record->text, record->text + record->length};
    size_t bit_count = record->words[1] ? 64 + msti_get_bit_length(record->words[1])
                                        : msti_get_bit_length(record->words[0]);
    return (msti_span){record->bytes, record->bytes + msti_divide_up(bit_count, 8)};
}

/* The record of a long name refers to the bytes of `name`, which must be a valid name. A short one
 * is read as two little-endian loads that may overlap. */
static inline msti_name_record msti_make_name_record(msti_span name) {
    size_t length = msti_get_span_length(name);
    msti_name_record record = {};
    if (length > MSTI_INLINE_NAME_BYTES) {
        record.length = (uint32_t)length;
        record.text = name.begin;
    } else if (length > 8) {
        memcpy(&record.words[0], name.begin, 8);
        memcpy(&record.words[1], name.end - 8, 8);
        record.words[1] >>= 8 * (16 - length);
    } else if (length >= 4) {
        uint32_t halves[2];
        memcpy(&halves[0], name.begin, 4);
        memcpy(&halves[1], name.end - 4, 4);
        record.words[0] = halves[0] | (uint64_t)halves[1] << 8 * (length - 4);
    } else {
        for (size_t i = 0; i < length; i++)
            record.words[0] |= (uint64_t)(unsigned char)name.begin[i] << 8 * i;
    }
    return record;
}
