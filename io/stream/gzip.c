#include "io/stream/gzip.h"

#include "io/stream/parallel_gzip.h"

enum {
    TYPICAL_COMPRESSION_RATIO = 4,
    MIN_THREADS = 4, /* speculation doubles the work */
    MAX_THREADS = 32,
    MIN_CHUNK_BYTES = 1 << 20, /* a chunk must contain several blocks */
    MAX_CHUNK_BYTES = 2 << 20,
    MIN_FILE_BYTES_PER_THREAD = 256 << 10,
};

typedef struct {
    msti_decoder decoder;
    msti_inflater inflater;
    msti_parallel_gzip *parallel;
} gzip_decoder;

static ssize_t read_gzip(msti_input *input, char *buffer, size_t size) {
    gzip_decoder *gzip = (gzip_decoder *)input;
    if (msti_has_error(input->error)) return -1;
    return gzip->parallel ? msti_read_parallel_gzip(gzip->parallel, buffer, size)
                          : msti_inflate(&gzip->inflater, buffer, size);
}

static void close_gzip(msti_input *input) {
    gzip_decoder *gzip = (gzip_decoder *)input;
    msti_stop_parallel_gzip(gzip->parallel);
    msti_close_inflater(&gzip->inflater);
}

static size_t get_thread_bytes(size_t chunk_bytes) {
    return 2 * chunk_bytes + MSTI_GZIP_THREAD_BYTES;
}

size_t msti_get_max_gzip_bytes(size_t thread_count) {
    if (thread_count < MIN_THREADS) return 0;
    return MSTI_MIN(thread_count, MAX_THREADS) * get_thread_bytes(MAX_CHUNK_BYTES);
}

static bool start_gzip_threads(msti_input *input, size_t thread_count, size_t max_bytes) {
    gzip_decoder *gzip = (gzip_decoder *)input;
    const msti_input *file = gzip->decoder.inner;
    if (gzip->parallel) return true;
    if (!file->is_seekable) return false;
    thread_count = MSTI_MIN(thread_count, MAX_THREADS);
    thread_count = MSTI_MIN(thread_count, (file->size - file->offset) / MIN_FILE_BYTES_PER_THREAD);
    thread_count = MSTI_MIN(thread_count, max_bytes / get_thread_bytes(MIN_CHUNK_BYTES));
    if (thread_count < MIN_THREADS) return false;
    size_t chunk_bytes = (max_bytes / thread_count - MSTI_GZIP_THREAD_BYTES) / 2;
    chunk_bytes = MSTI_MIN(chunk_bytes, MAX_CHUNK_BYTES);
    gzip->parallel = msti_start_parallel_gzip(&gzip->inflater, thread_count, chunk_bytes);
    return gzip->parallel != nullptr;
}

msti_input *msti_open_gzip(msti_input *inner) {
    gzip_decoder *gzip = msti_create_decoder(inner, sizeof *gzip, read_gzip, close_gzip);
    if (!gzip) return nullptr;
    gzip->inflater.input = inner;
    gzip->decoder.input.start_threads = start_gzip_threads;
    gzip->decoder.input.estimated_size *= TYPICAL_COMPRESSION_RATIO;
    return &gzip->decoder.input;
}
