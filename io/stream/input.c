#include "io/stream/input.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/stream/path.h"

enum { MIN_LOOKAHEAD_BYTES = 1 << 16, PIPE_BYTES = 1 << 20 };

bool msti_read_at(const msti_input *input, char *buffer, size_t size, uint64_t offset) {
    for (size_t total = 0; total < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(input->descriptor, buffer + total, size - total, (off_t)(offset + total)));
        if (count < 0) return msti_set_system_error(input->error, "cannot read: %m");
        if (count == 0)
            return msti_set_input_error(input->error, 0, "the file was truncated while being read");
        total += (size_t)count;
    }
    return true;
}

static ssize_t read_file(msti_input *input, char *buffer, size_t size) {
    size = MSTI_MIN(size, input->size - input->offset);
    if (!msti_read_at(input, buffer, size, input->offset)) return -1;
    input->offset += size;
    return (ssize_t)size;
}

static ssize_t read_pipe(msti_input *input, char *buffer, size_t size) {
    ssize_t count = TEMP_FAILURE_RETRY(read(input->descriptor, buffer, size));
    if (count < 0) msti_set_system_error(input->error, "cannot read: %m");
    return count;
}

static void close_file(msti_input *input) {
    if (input->descriptor >= 0) close(input->descriptor);
}

/* Opens `path` or, if that is null, duplicates `descriptor`. */
static bool open_descriptor(const char *path, int descriptor, msti_input *input) {
    input->descriptor =
        path ? open(path, O_RDONLY | O_CLOEXEC) : fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return msti_set_system_error(input->error, "cannot open: %m");
    if (S_ISDIR(status.st_mode))
        return msti_set_input_error(input->error, 0,
                                    "this is a directory; name the graph file in it");
    if (S_ISFIFO(status.st_mode)) fcntl(input->descriptor, F_SETPIPE_SZ, PIPE_BYTES);

    off_t offset = lseek(input->descriptor, 0, SEEK_CUR);
    input->is_seekable = S_ISREG(status.st_mode) && offset >= 0 && offset < status.st_size;
    if (input->is_seekable) {
        input->read = read_file;
        input->offset = (uint64_t)offset;
        input->size = input->estimated_size = (uint64_t)status.st_size;
    }
    return true;
}

static msti_input *open_input(const char *path, int descriptor, msti_error *error) {
    msti_input *input = msti_calloc(error, 1, sizeof *input);
    if (!input) return nullptr;
    *input = (msti_input){.read = read_pipe, .close = close_file, .error = error};
    if (open_descriptor(path, descriptor, input)) return input;
    msti_close_input(input);
    return nullptr;
}

msti_input *msti_open_file(const char *path, msti_error *error) {
    return open_input(msti_is_standard_stream(path) ? nullptr : path, STDIN_FILENO, error);
}

msti_input *msti_open_descriptor(int descriptor, msti_error *error) {
    return open_input(nullptr, descriptor, error);
}

void msti_close_input(msti_input *input) {
    if (!input) return;
    if (input->close) input->close(input);
    free(input->lookahead);
    free(input);
}

bool msti_start_decoder_threads(msti_input *input, size_t thread_count, size_t max_bytes) {
    return input->start_threads && input->start_threads(input, thread_count, max_bytes);
}

static bool start_inner_threads(msti_input *input, size_t thread_count, size_t max_bytes) {
    return msti_start_decoder_threads(((msti_decoder *)input)->inner, thread_count, max_bytes);
}

void *msti_create_decoder(msti_input *inner, size_t struct_size, msti_read_function *read_function,
                          msti_close_function *close_function) {
    msti_decoder *decoder = msti_calloc(inner->error, 1, struct_size);
    if (!decoder) return nullptr;
    decoder->input = (msti_input){.read = read_function,
                                  .close = close_function,
                                  .start_threads = start_inner_threads,
                                  .error = inner->error,
                                  .estimated_size = inner->estimated_size};
    decoder->inner = inner;
    return decoder;
}

static ssize_t read_unbuffered(msti_input *input, char *buffer, size_t size) {
    ssize_t count = input->read(input, buffer, size);
    input->is_at_end = count == 0;
    return count;
}

static size_t get_lookahead_size(const msti_input *input) {
    return input->lookahead_end - input->lookahead_begin;
}

/* Moves the unconsumed bytes to the front of a buffer of at least `min_capacity` bytes. */
static bool reserve_lookahead(msti_input *input, size_t min_capacity) {
    if (min_capacity > input->lookahead_capacity) {
        size_t capacity = MSTI_MAX(min_capacity, MIN_LOOKAHEAD_BYTES);
        char *lookahead = msti_realloc(input->error, input->lookahead, capacity, 1);
        if (!lookahead) return false;
        input->lookahead = lookahead;
        input->lookahead_capacity = capacity;
    }
    input->lookahead_end -= input->lookahead_begin;
    memmove(input->lookahead, input->lookahead + input->lookahead_begin, input->lookahead_end);
    input->lookahead_begin = 0;
    return true;
}

bool msti_peek_input(msti_input *input, size_t min_size, msti_span *lookahead) {
    if (get_lookahead_size(input) < min_size) {
        if (!reserve_lookahead(input, min_size)) return false;
        while (input->lookahead_end < min_size && !input->is_at_end) {
            ssize_t count = read_unbuffered(input, input->lookahead + input->lookahead_end,
                                            input->lookahead_capacity - input->lookahead_end);
            if (count < 0) return false;
            input->lookahead_end += (size_t)count;
        }
    }
    *lookahead = (msti_span){input->lookahead + input->lookahead_begin,
                             input->lookahead + input->lookahead_end};
    return true;
}

void msti_skip_input(msti_input *input, size_t size) {
    input->lookahead_begin += size;
}

bool msti_skip_run(msti_input *input, char byte, uint64_t *count) {
    for (msti_span lookahead; msti_peek_input(input, 1, &lookahead);) {
        const char *cursor = lookahead.begin;
        while (cursor < lookahead.end && *cursor == byte)
            cursor++;
        msti_skip_input(input, (size_t)(cursor - lookahead.begin));
        *count += (size_t)(cursor - lookahead.begin);
        if (cursor < lookahead.end || msti_is_empty(lookahead)) return true;
    }
    return false;
}

ssize_t msti_read_bytes(msti_input *input, char *buffer, size_t size) {
    size_t total = MSTI_MIN(size, get_lookahead_size(input));
    if (total) memcpy(buffer, input->lookahead + input->lookahead_begin, total);
    msti_skip_input(input, total);
    while (total < size && !input->is_at_end) {
        ssize_t count = read_unbuffered(input, buffer + total, size - total);
        if (count < 0) return -1;
        total += (size_t)count;
    }
    return (ssize_t)total;
}

bool msti_unread_input(msti_input *input, const char *bytes, size_t size) {
    if (size > input->lookahead_begin) {
        /* The read went past the lookahead, which is therefore empty. */
        if (!reserve_lookahead(input, size)) return false;
        memcpy(input->lookahead, bytes, size);
        input->lookahead_end = size;
    } else if (size > 0) {
        input->lookahead_begin -= size;
        memcpy(input->lookahead + input->lookahead_begin, bytes, size);
    }
    return true;
}

bool msti_drain_input(msti_input *input, uint64_t max_size) {
    for (uint64_t total = 0; !input->is_seekable && total < max_size;) {
        msti_span lookahead;
        if (!msti_peek_input(input, 1, &lookahead)) return false;
        if (msti_is_empty(lookahead)) break;
        msti_skip_input(input, msti_get_span_length(lookahead));
        total += msti_get_span_length(lookahead);
    }
    return true;
}

uint64_t msti_get_position(const msti_input *input) {
    return input->offset - get_lookahead_size(input);
}

void msti_seek(msti_input *input, uint64_t offset) {
    input->offset = offset;
    input->lookahead_begin = input->lookahead_end = 0;
    input->is_at_end = false;
}

void msti_discard_lookahead(msti_input *input) {
    msti_seek(input, msti_get_position(input));
}

msti_input msti_share_file(const msti_input *file, msti_error *error) {
    return (msti_input){.read = read_file,
                        .error = error,
                        .is_seekable = true,
                        .descriptor = file->descriptor,
                        .size = file->size};
}
