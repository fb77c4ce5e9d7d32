/* A ring buffer of blocks with one producer and one consumer. */
#include "io/stream/read_ahead.h"

#include "core/thread_pool.h"

enum { BLOCK_COUNT = 4, BLOCK_BYTES = MSTI_READ_AHEAD_BYTES / BLOCK_COUNT };

typedef struct {
    ssize_t size; /* 0 at the end of the input, and -1 after a failure */
    uint64_t file_offset;
    char bytes[BLOCK_BYTES];
} ring_block;

typedef struct {
    msti_decoder decoder;
    const msti_input *file;
    pthread_t producer;
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    size_t produced_count;
    size_t consumed_count;
    bool is_closing;
    size_t block_offset; /* of the consumer, in the oldest block */
    ring_block blocks[BLOCK_COUNT];
} ring_buffer;

static void increment_and_signal(ring_buffer *ring, size_t *counter) {
    pthread_mutex_lock(&ring->mutex);
    ++*counter;
    pthread_mutex_unlock(&ring->mutex);
    pthread_cond_signal(&ring->condition);
}

/* Blocks while exactly `full_count` blocks are full. Returns false if the input is being closed. */
static bool wait_for_change(ring_buffer *ring, size_t full_count) {
    pthread_mutex_lock(&ring->mutex);
    while (ring->produced_count - ring->consumed_count == full_count && !ring->is_closing)
        pthread_cond_wait(&ring->condition, &ring->mutex);
    bool is_open = !ring->is_closing;
    pthread_mutex_unlock(&ring->mutex);
    return is_open;
}

static void *produce_blocks(void *argument) {
    ring_buffer *ring = argument;
    for (bool has_more = true; has_more && wait_for_change(ring, BLOCK_COUNT);) {
        ring_block *block = &ring->blocks[ring->produced_count % BLOCK_COUNT];
        block->size = msti_read_bytes(ring->decoder.inner, block->bytes, BLOCK_BYTES);
        block->file_offset = ring->file->offset;
        has_more = block->size > 0;
        increment_and_signal(ring, &ring->produced_count);
    }
    return nullptr;
}

static ssize_t read_ring(msti_input *input, char *buffer, size_t size) {
    ring_buffer *ring = (ring_buffer *)input;
    wait_for_change(ring, 0);
    const ring_block *block = &ring->blocks[ring->consumed_count % BLOCK_COUNT];
    if (block->size <= 0) return block->size;
    size = MSTI_MIN(size, (size_t)block->size - ring->block_offset);
    memcpy(buffer, block->bytes + ring->block_offset, size);
    input->offset = block->file_offset;
    ring->block_offset = (ring->block_offset + size) % (size_t)block->size;
    if (ring->block_offset == 0) increment_and_signal(ring, &ring->consumed_count);
    return (ssize_t)size;
}

static void close_ring(msti_input *input) {
    ring_buffer *ring = (ring_buffer *)input;
    pthread_mutex_lock(&ring->mutex);
    ring->is_closing = true;
    pthread_mutex_unlock(&ring->mutex);
    pthread_cond_signal(&ring->condition);
    pthread_join(ring->producer, nullptr);
}

msti_input *msti_open_read_ahead(msti_input *inner, const msti_input *file) {
    ring_buffer *ring = msti_create_decoder(inner, sizeof *ring, read_ring, nullptr);
    if (!ring) return nullptr;
    ring->file = file;
    ring->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ring->condition = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    msti_input *input = &ring->decoder.input;
    if (msti_start_thread(&ring->producer, produce_blocks, ring)) {
        input->close = close_ring;
        return input;
    }
    msti_close_input(input);
    return nullptr;
}
