/* A buffered byte stream with lookahead: a file, a pipe, or a decoder on top of another input. */
#pragma once

#include <sys/types.h>

#include "core/error.h"
#include "core/span.h"

typedef struct msti_input msti_input;

/* Reads 1 to `size` bytes into `buffer`, bypassing the lookahead, and returns their number. Returns
 * 0 at the end of the input, and -1 after setting `input->error`. */
typedef ssize_t msti_read_function(msti_input *input, char *buffer, size_t size);
/* Releases the resources of `input`, other than its own memory and the input that it decodes. */
typedef void msti_close_function(msti_input *input);

struct msti_input {
    msti_read_function *read;
    msti_close_function *close; /* may be null */
    /* Implements msti_start_decoder_threads; null for a file. */
    bool (*start_threads)(msti_input *input, size_t thread_count, size_t max_bytes);
    msti_error *error;
    uint64_t estimated_size; /* in bytes; 0 if unknown */

    /* A regular file can be read at any offset, by many threads concurrently. */
    bool is_seekable;
    int descriptor;
    uint64_t offset;
    uint64_t size;

    /* lookahead[lookahead_begin..lookahead_end) has been read, but not consumed. */
    char *lookahead;
    size_t lookahead_begin;
    size_t lookahead_end;
    size_t lookahead_capacity;
    bool is_at_end; /* `read` has returned 0 */
};

/* Opens `path`, where "-" is standard input. Returns null on failure. */
msti_input *msti_open_file(const char *path, msti_error *error);
/* The same for a duplicate of `descriptor`. */
msti_input *msti_open_descriptor(int descriptor, msti_error *error);
/* Accepts null. Closing a decoder leaves its inner input open. */
void msti_close_input(msti_input *input);

/* Sets `lookahead` to the next bytes without consuming them: at least `min_size`, unless the input
 * ends first. The span is valid until the next call that reads from `input`. */
bool msti_peek_input(msti_input *input, size_t min_size, msti_span *lookahead);
/* Consumes `size` bytes that msti_peek_input has returned. */
void msti_skip_input(msti_input *input, size_t size);
/* Consumes all consecutive occurrences of `byte`, and adds their number to `*count`. */
bool msti_skip_run(msti_input *input, char byte, uint64_t *count);
/* Reads `size` bytes, or fewer at the end of the input. Returns their number, or -1 on failure. */
ssize_t msti_read_bytes(msti_input *input, char *buffer, size_t size);
/* Pushes back `bytes`, which must be the last `size` bytes that msti_read_bytes returned. */
bool msti_unread_input(msti_input *input, const char *bytes, size_t size);
/* Discards the rest of a decoded input, so that the decoder verifies its checksum. Stops after
 * about `max_size` bytes. */
bool msti_drain_input(msti_input *input, uint64_t max_size);

/* Empties the lookahead of a seekable input, so that `offset` is that of the next byte. */
void msti_discard_lookahead(msti_input *input);
/* Returns the offset of the next byte to be consumed from a seekable input. */
uint64_t msti_get_position(const msti_input *input);
/* Continues a seekable input at `offset`, which is at most its size. */
void msti_seek(msti_input *input, uint64_t offset);
/* Returns a second reader of the seekable `file`, with its own position and `error`. The caller
 * frees its `lookahead`, and does not close it. */
msti_input msti_share_file(const msti_input *file, msti_error *error);
/* Reads exactly `size` bytes at `offset` of a seekable input. Thread-safe. */
bool msti_read_at(const msti_input *input, char *buffer, size_t size, uint64_t offset);

/* Lets the decoders below `input` run ahead on up to `thread_count` threads of their own, with up
 * to `max_bytes` of buffers. Returns true if one does. */
bool msti_start_decoder_threads(msti_input *input, size_t thread_count, size_t max_bytes);

/* The first member of every decoder's struct. */
typedef struct {
    msti_input input;
    msti_input *inner;
} msti_decoder;

/* Allocates a zeroed decoder struct of `struct_size` bytes that reads from `inner`, or returns
 * null.
 */
void *msti_create_decoder(msti_input *inner, size_t struct_size, msti_read_function *read_function,
                          msti_close_function *close_function);
