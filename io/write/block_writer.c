#include "io/write/block_writer.h"

#include <stdlib.h>

#include "core/atomics.h"

enum { MAX_GZIP_BYTES = MSTI_OUTPUT_BLOCK_BYTES + MSTI_OUTPUT_BLOCK_BYTES / 8 };

/* Each block becomes one gzip member; gzip readers concatenate them. compress_block stores at most
 * MAX_GZIP_BYTES at `compressed`, and returns their number, or 0 on failure. */
#if MSTI_HAVE_ISAL
#include <isa-l/igzip_lib.h>

static size_t compress_block(char *block, size_t size, char *compressed) {
    struct {
        struct isal_zstream stream;
        alignas(16) uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
    } *deflater = malloc(sizeof *deflater);
    if (!deflater) return 0;
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_stateless_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = 1;
    stream->level_buf = deflater->level_buffer;
    stream->level_buf_size = sizeof deflater->level_buffer;
    stream->end_of_stream = 1;
    stream->next_in = (uint8_t *)block;
    stream->avail_in = (uint32_t)size;
    stream->next_out = (uint8_t *)compressed;
    stream->avail_out = MAX_GZIP_BYTES;
    size_t compressed_size = isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
    free(deflater);
    return compressed_size;
}
#else
#include <zlib.h>

static size_t compress_block(char *block, size_t size, char *compressed) {
    enum { LEVEL = 1, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (Bytef *)block,
                       .avail_in = (uInt)size,
                       .next_out = (Bytef *)compressed,
                       .avail_out = MAX_GZIP_BYTES};
    int status =
        deflateInit2(&stream, LEVEL, Z_DEFLATED, 16 + MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (status == Z_OK) status = deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return status == Z_STREAM_END ? stream.total_out : 0;
}
#endif

typedef struct msti_block_job {
    msti_block_writer *writer;
    size_t block_count;
    msti_block_function *print_block;
    const void *state;
    uint64_t next_block_index;
    size_t current_ticket; /* the block that is written next */
} block_job;

/* Empties `block`, and returns the bytes to be written for it. */
static msti_span encode_block(msti_block *block) {
    const msti_block_writer *writer = block->job->writer;
    msti_span text = {block->buffer, block->cursor};
    block->cursor = block->buffer;
    if (!writer->is_gzip) return text;
    char *compressed = block->buffer + MSTI_OUTPUT_BLOCK_BYTES;
    size_t size = compress_block(block->buffer, msti_get_span_length(text), compressed);
    if (size == 0)
        msti_set_error(writer->host->error, MST_NO_MEMORY, "out of memory while compressing");
    return (msti_span){compressed, compressed + size};
}

void msti_flush_block(msti_block *block) {
    msti_span bytes = encode_block(block);
    msti_wait_for_ticket(&block->job->current_ticket, block->index);
    msti_write_bytes(&block->job->writer->output, bytes.begin, msti_get_span_length(bytes));
}

static void run_worker(void *argument, size_t task_index, unsigned worker) {
    block_job *job = argument;
    msti_error *error = job->writer->host->error;
    size_t buffer_size = MSTI_OUTPUT_BLOCK_BYTES + (job->writer->is_gzip ? MAX_GZIP_BYTES : 0);
    char *buffer = msti_realloc(error, nullptr, buffer_size, 1);
    if (!buffer) return;
    while (!msti_has_error(error)) {
        msti_block block = {buffer, buffer, job, msti_atomic_add_u64(&job->next_block_index, 1)};
        if (block.index >= job->block_count) break;
        job->print_block(&block, job->state);
        msti_span bytes = encode_block(&block);
        msti_write_in_order(&job->writer->output, &job->current_ticket, block.index, bytes.begin,
                            msti_get_span_length(bytes));
    }
    free(buffer);
}

bool msti_open_block_writer(msti_device *host, msti_destination destination,
                            msti_block_writer *writer) {
    writer->host = host;
    writer->is_gzip = destination.is_gzip;
    return msti_open_output(destination.path, destination.temp_file, host->error, &writer->output);
}

bool msti_write_blocks(msti_block_writer *writer, size_t block_count,
                       msti_block_function *print_block, const void *state) {
    msti_pool *pool = writer->host->pool;
    block_job job = {
        .writer = writer, .block_count = block_count, .print_block = print_block, .state = state};
    msti_pool_run(pool, MSTI_MIN(block_count, msti_pool_get_size(pool)), run_worker, &job);
    return !msti_has_error(writer->host->error);
}
