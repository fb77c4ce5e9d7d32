/* Formats and compresses blocks of output on all threads, and writes them in order. */
#pragma once

#include "core/device/device.h"
#include "core/span.h"
#include "io/write/destination.h"

enum { MSTI_OUTPUT_BLOCK_BYTES = 160 << 14 };

typedef struct {
    msti_device *host;
    bool is_gzip;
    msti_output output;
} msti_block_writer;

/* One thread's buffer for one block. It starts with MSTI_OUTPUT_BLOCK_BYTES free at `cursor`. */
typedef struct {
    char *cursor;
    char *buffer;
    struct msti_block_job *job;
    size_t index;
} msti_block;

/* Appends the bytes of `block->index`. Many threads call it concurrently. */
typedef void msti_block_function(msti_block *block, const void *state);

/* Waits for the earlier blocks, and then writes and empties the buffer of `block`. */
void msti_flush_block(msti_block *block);

/* Returns `block->cursor`, with at least `size` bytes free; `size` is at most
 * MSTI_OUTPUT_BLOCK_BYTES. */
static inline char *msti_reserve_bytes(msti_block *block, size_t size) {
    if ((size_t)(block->cursor - block->buffer) + size > MSTI_OUTPUT_BLOCK_BYTES)
        msti_flush_block(block);
    return block->cursor;
}

/* These append text of any length. */

static inline void msti_append_span(msti_block *block, msti_span text) {
    while (!msti_is_empty(text)) {
        size_t size = MSTI_MIN(msti_get_span_length(text), MSTI_OUTPUT_BLOCK_BYTES);
        block->cursor = mempcpy(msti_reserve_bytes(block, size), text.begin, size);
        text.begin += size;
    }
}

static inline void msti_append_string(msti_block *block, const char *text) {
    msti_append_span(block, msti_make_span(text));
}

static inline void msti_append_char(msti_block *block, char c) {
    *msti_reserve_bytes(block, 1) = c;
    block->cursor++;
}

/* On success, the caller must close `writer->output`. */
bool msti_open_block_writer(msti_device *host, msti_destination destination,
                            msti_block_writer *writer);

/* Appends blocks 0 to `block_count` - 1. Does nothing and returns false once the host has an error.
 */
bool msti_write_blocks(msti_block_writer *writer, size_t block_count,
                       msti_block_function *print_block, const void *state);
