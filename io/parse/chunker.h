/* Splits an input into chunks of whole lines or records, for many threads. They read a regular file
 * concurrently, and a stream one at a time while the others parse. */
#pragma once

#include <pthread.h>

#include "io/parse/reader.h"

enum {
    MSTI_FILE_CHUNK_BYTES = 256 << 10, /* the text and its entries fit in a core's cache */
    MSTI_STREAM_CHUNK_BYTES = 1 << 20, /* amortizes the handoff of the stream between threads */
    MSTI_CHUNK_PADDING = 128,
};

/* The caller sets the members down to `lock`, and frees `carry` at the end. */
typedef struct {
    msti_input *input;
    const msti_input *file; /* the raw input, before decompression and transcoding */
    size_t chunk_bytes;
    bool splits_lines;     /* at whitespace, if no line ends within a chunk */
    char record_separator; /* if not 0, chunks consist of records with this separator */
    pthread_mutex_t lock;
    size_t next_ticket;
    bool is_mid_line;
    bool is_finished;
    /* The incomplete record at the end of the previous chunk. If `carry_bytes` is not 0 after the
     * last chunk, the input ends inside a quoted field. */
    char *carry;
    size_t carry_bytes;
    size_t carry_ticket;
} msti_chunker;

/* One thread's text buffers, which it frees. */
typedef struct {
    char *fixed;    /* chunk_bytes + MSTI_CHUNK_PADDING bytes */
    char *overflow; /* allocated on demand, for a chunk that is longer */
} msti_chunk_buffer;

/* Sets the ticket of `chunk`, and its text or its error. Returns false if no chunk is left. */
bool msti_next_chunk(msti_chunker *chunker, msti_chunk_buffer *buffer, msti_chunk *chunk);
/* Makes later calls of msti_next_chunk return false. */
void msti_stop_chunker(msti_chunker *chunker);
