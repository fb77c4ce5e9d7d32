#include "io/parse/chunker.h"

#include <stdlib.h>

#include "io/parse/record.h"
#include "io/parse/tokens.h"

enum { TAIL_BYTES = 512 };

/* Returns the length of a regular file's next chunk if its tail has a newline, and otherwise 0. */
static size_t probe_chunk_length(const msti_chunker *chunker) {
    const msti_input *input = chunker->input;
    char tail[TAIL_BYTES];
    if (chunker->chunk_bytes < TAIL_BYTES || input->size - input->offset <= chunker->chunk_bytes)
        return 0;
    size_t tail_offset = chunker->chunk_bytes - TAIL_BYTES;
    if (!msti_read_at(input, tail, TAIL_BYTES, input->offset + tail_offset)) return 0;
    const char *newline = memrchr(tail, '\n', TAIL_BYTES);
    return newline ? tail_offset + (size_t)(newline + 1 - tail) : 0;
}

/* Returns the length of the longest prefix of `text` that is a valid chunk, which may be 0. */
static size_t find_chunk_length(const msti_chunker *chunker, const char *text, size_t size) {
    const char *newline = memrchr(text, '\n', size);
    if (newline) return (size_t)(newline + 1 - text);
    if (!chunker->splits_lines) return 0;
    msti_span tokens = msti_trim_span((msti_span){text, text + size});
    if (!chunker->is_mid_line && (msti_is_empty(tokens) || *tokens.begin == MSTI_TOKENIZER_COMMENT))
        return 0;
    while (size > 0 && !msti_is_whitespace(text[size - 1]))
        size--;
    return text + size > tokens.begin || chunker->is_mid_line ? size : 0;
}

/* Reads, under the lock, until the text contains a chunk, and pushes back the rest. */
static bool read_sequentially(msti_chunker *chunker, msti_chunk_buffer *buffer, msti_chunk *chunk) {
    char *text = buffer->fixed;
    size_t size = 0;
    size_t length = 0;
    for (size_t step = chunker->chunk_bytes; length == 0;
         step = MSTI_MIN(size, chunker->chunk_bytes * 8)) {
        if (size >= MSTI_MAX_LINE_BYTES) {
            chunker->is_finished = true;
            msti_set_chunk_error(chunk, 0, MSTI_LONG_LINE_MESSAGE);
            return true;
        }
        if (size > 0) {
            char *resized = msti_realloc(chunker->input->error, buffer->overflow,
                                         size + step + MSTI_CHUNK_PADDING, 1);
            if (!resized) return false;
            if (text == buffer->fixed) memcpy(resized, text, size);
            text = buffer->overflow = resized;
        }
        ssize_t bytes_read = msti_read_bytes(chunker->input, text + size, step);
        if (bytes_read < 0) return false;
        size += (size_t)bytes_read;
        if ((size_t)bytes_read == step) {
            length = find_chunk_length(chunker, text, size);
            continue;
        }
        chunker->is_finished = true;
        if (size == 0 && !chunker->is_mid_line) return false;
        if (size == 0 || text[size - 1] != '\n') text[size++] = '\n';
        length = size;
    }
    chunk->text = (msti_span){text, text + length};
    return msti_unread_input(chunker->input, text + length, size - length);
}

/* Moves the carry to the front of the chunk's text, which is left empty on failure. */
static void prepend_carry(msti_chunker *chunker, msti_chunk_buffer *buffer, msti_chunk *chunk) {
    size_t length = msti_get_span_length(chunk->text);
    chunk->text.end = chunk->text.begin;
    if (chunker->carry_bytes > MSTI_MAX_LINE_BYTES)
        msti_set_chunk_error(chunk, 0, "a quoted field is not closed within the limit of 4 MiB");
    if (msti_has_error(&chunk->error)) return;
    char *joined = msti_realloc(chunker->input->error, chunker->carry,
                                chunker->carry_bytes + length + MSTI_CHUNK_PADDING, 1);
    if (!joined) return;
    chunk->text =
        (msti_span){joined, mempcpy(joined + chunker->carry_bytes, chunk->text.begin, length)};
    free(buffer->overflow);
    buffer->overflow = joined;
    chunker->carry = nullptr;
}

/* Returns the end of the last complete record of `chunk`. */
static const char *find_tail(const msti_chunker *chunker, msti_chunk *chunk) {
    chunk->has_quotes = msti_find_char(chunk->text, '"');
    if (!chunk->has_quotes) return chunk->text.end;
    return msti_find_incomplete_record(chunk->text, chunker->record_separator);
}

/* A chunk may end at a newline inside a quoted field. Each thread scans its chunk on the assumption
 * that it starts with a record, and then passes any incomplete record on, in file order. Only a
 * chunk that receives one is scanned again, and no field is parsed in the serial section. */
static void align_to_records(msti_chunker *chunker, msti_chunk_buffer *buffer, msti_chunk *chunk) {
    const char *tail = find_tail(chunker, chunk);
    msti_wait_for_ticket(&chunker->carry_ticket, chunk->ticket);
    if (chunker->carry_bytes) {
        prepend_carry(chunker, buffer, chunk);
        tail = find_tail(chunker, chunk);
    }
    size_t tail_bytes = (size_t)(chunk->text.end - tail);
    free(chunker->carry);
    chunker->carry =
        tail_bytes ? msti_realloc(chunker->input->error, nullptr, tail_bytes, 1) : nullptr;
    chunker->carry_bytes = chunker->carry ? tail_bytes : 0;
    if (chunker->carry) memcpy(chunker->carry, tail, tail_bytes);
    chunk->text.end = tail;
    msti_advance_ticket(&chunker->carry_ticket);
}

bool msti_next_chunk(msti_chunker *chunker, msti_chunk_buffer *buffer, msti_chunk *chunk) {
    msti_input *input = chunker->input;
    chunk->text = (msti_span){buffer->fixed, buffer->fixed};
    size_t length = 0;
    pthread_mutex_lock(&chunker->lock);
    bool has_chunk = !chunker->is_finished && !msti_has_error(input->error);
    if (has_chunk && input->is_seekable) {
        msti_discard_lookahead(input);
        length = probe_chunk_length(chunker);
    }
    uint64_t offset = input->offset;
    input->offset += length;
    if (has_chunk && length == 0) has_chunk = read_sequentially(chunker, buffer, chunk);
    chunk->starts_mid_line = chunker->is_mid_line;
    chunker->is_mid_line = !msti_is_empty(chunk->text) && chunk->text.end[-1] != '\n';
    chunk->file_offset = chunker->file->offset;
    if (has_chunk) chunk->ticket = chunker->next_ticket++;
    pthread_mutex_unlock(&chunker->lock);
    if (!has_chunk) return false;

    if (length > 0 && msti_read_at(input, buffer->fixed, length, offset)) {
        if (buffer->fixed[length - 1] == '\n')
            chunk->text.end += length;
        else
            msti_set_input_error(input->error, 0, "the file changed while being read");
    }
    if (chunker->record_separator) align_to_records(chunker, buffer, chunk);
    memset((char *)chunk->text.end, 0, MSTI_CHUNK_PADDING / 2);
    return true;
}

void msti_stop_chunker(msti_chunker *chunker) {
    pthread_mutex_lock(&chunker->lock);
    chunker->is_finished = true;
    pthread_mutex_unlock(&chunker->lock);
}
