/* Speculative decoding, after pugz (Kerbiriou and Chikhi, 2019) and rapidgzip (Knespel and Brunst,
 * 2023).
 *
 * A chunk extends from one probable block start to another. Its window, the preceding 32 KiB of
 * output, is unknown, so a worker inflates it to symbols that may stand for bytes of the window.
 * The workers then link their chunks in file order: a chunk is accepted only if its predecessor
 * ended exactly at its start, and it passes its last 32 KiB on. Each worker resolves the rest of
 * its chunk concurrently.
 *
 * The reader inflates every other chunk serially: one with a false or missing block start, with too
 * much output, or with an error. Wrong speculation therefore costs only time. */
#include "io/stream/parallel_gzip.h"

#include <stdlib.h>

#include "core/thread_pool.h"
#include "io/stream/block_finder.h"
#include "io/stream/symbol_inflater.h"

enum { RESOLVE_SYMBOLS = 64 };

/* The state of the stream between two chunks. */
typedef struct {
    uint64_t block_bit; /* the start of the next block; 0 if no chunk may be linked here */
    uint64_t member_size;
    uint64_t output_size;           /* since the threads started */
    char window[MSTI_WINDOW_BYTES]; /* the latest output is at its end */
} chunk_boundary;

/* The head of a chunk is the output that continues the predecessor's member. */
typedef struct {
    size_t index;
    uint64_t begin_bit; /* 0 if no block was found */
    uint64_t end_bit;   /* 0 for the end of the file */
    size_t size;
    size_t head_size;
    bool has_trailer; /* the head's member ends in this chunk */
    msti_checksum trailer;
    msti_checksum head_checksum;
    bool is_accepted;
} gzip_chunk;

/* A worker has one chunk at a time, until the reader has consumed it. */
typedef struct {
    msti_parallel_gzip *gzip;
    pthread_t thread;
    pthread_cond_t condition;
    bool is_ready; /* the reader owns `chunk` */
    gzip_chunk chunk;
    msti_error error; /* never reported */
    msti_input file;
    msti_inflater inflater;
    char symbol_values[MSTI_LITERAL_COUNT + MSTI_WINDOW_BYTES];
    /* The symbols of the window, those of the head, and then the bytes of any later members. The
     * chunk's final bytes overwrite them, from the start of the head. */
    uint16_t symbols[];
} gzip_worker;

struct msti_parallel_gzip {
    size_t chunk_bytes;
    chunk_boundary boundary; /* owned by whoever decodes chunk number `linked_count` */

    /* The reader's state. */
    msti_inflater *inflater;
    bool is_inflater_stale; /* accepted chunks have followed its position */
    gzip_worker *current;
    size_t output_offset;

    pthread_mutex_t mutex; /* protects the rest, and each worker's `is_ready` and chunk index */
    pthread_cond_t chunk_ready;
    bool is_closing;
    uint64_t next_offset; /* of the first compressed byte that no worker has claimed */
    size_t range_bytes;   /* the compressed size of the next chunk */
    size_t claimed_count;
    size_t linked_count;
    size_t consumed_count;
    size_t worker_count;
    gzip_worker *workers[];
};

static size_t get_window_size(const chunk_boundary *boundary) {
    return MSTI_MIN(boundary->member_size, MSTI_WINDOW_BYTES);
}

static void append_to_window(chunk_boundary *boundary, const char *output, size_t size) {
    size_t new_size = MSTI_MIN(size, MSTI_WINDOW_BYTES);
    size_t kept_size = MSTI_WINDOW_BYTES - new_size;
    memmove(boundary->window, boundary->window + new_size, kept_size);
    memcpy(boundary->window + kept_size, output + size - new_size, new_size);
    boundary->output_size += size;
}

/* Returns the worker that has chunk number `index`, or null. Requires the mutex. */
static gzip_worker *find_worker(const msti_parallel_gzip *gzip, size_t index) {
    for (size_t i = 0; i < gzip->worker_count; i++)
        if (gzip->workers[i]->chunk.index == index) return gzip->workers[i];
    return nullptr;
}

static void release_boundary(msti_parallel_gzip *gzip) {
    pthread_mutex_lock(&gzip->mutex);
    gzip_worker *next = find_worker(gzip, ++gzip->linked_count);
    pthread_mutex_unlock(&gzip->mutex);
    if (next) pthread_cond_signal(&next->condition);
}

/* ---- Workers ---- */

static uint16_t *get_head(gzip_worker *worker) {
    return worker->symbols + MSTI_WINDOW_BYTES;
}

/* Returns the bit offset of the first probable block after the byte `offset`, or 0. */
static uint64_t find_block(gzip_worker *worker, uint64_t offset) {
    return msti_find_deflate_block(&worker->file, offset, worker->gzip->chunk_bytes / 8);
}

/* Inflates until a block starts at or after `min_bit`, or the member ends. */
static bool inflate_blocks(msti_symbol_inflater *inflater, uint64_t min_bit) {
    msti_seek(inflater->input, inflater->bit / 8);
    while (inflater->bit < min_bit && !inflater->is_member_end)
        if (!msti_inflate_symbols(inflater)) return false;
    return true;
}

/* Inflates from the first block after the byte offset `begin` to the first one after `end`. Returns
 * true if that succeeds and fits the buffer. Sets the chunk's `end_bit` in any case. */
static bool inflate_chunk(gzip_worker *worker, uint64_t begin, uint64_t end) {
    gzip_chunk *chunk = &worker->chunk;
    size_t capacity = worker->gzip->chunk_bytes;
    uint16_t *head = get_head(worker);
    chunk->begin_bit = find_block(worker, begin);
    msti_symbol_inflater head_inflater = {.input = &worker->file,
                                          .bit = chunk->begin_bit,
                                          .output = head,
                                          .output_end = head + capacity};
    bool is_valid = chunk->begin_bit && inflate_blocks(&head_inflater, 8 * end);
    /* The search usually succeeds at once. It skips the blocks that the successor cannot find. */
    uint64_t end_bit = find_block(worker, is_valid ? MSTI_MAX(end, head_inflater.bit / 8) : end);
    chunk->end_bit = end_bit ? end_bit : 8 * end;
    is_valid = is_valid && inflate_blocks(&head_inflater, chunk->end_bit);
    chunk->size = chunk->head_size = (size_t)(head_inflater.output - head);
    chunk->has_trailer = head_inflater.is_member_end;
    if (!is_valid || !chunk->has_trailer) return is_valid && head_inflater.bit == chunk->end_bit;

    /* Later members start with an empty window, so the library can inflate them. */
    msti_inflater *inflater = &worker->inflater;
    inflater->end_bit = chunk->end_bit;
    if (!msti_resume_at_trailer(inflater, msti_divide_up(head_inflater.bit, 8))) return false;
    chunk->trailer = inflater->trailer;
    for (char *output = (char *)head_inflater.output; chunk->size < capacity;) {
        ssize_t count = msti_inflate(inflater, output, capacity - chunk->size);
        if (count <= 0) return count == 0 && msti_is_at_end_bit(inflater);
        chunk->size += (size_t)count;
        output += count;
    }
    return false;
}

/* `output` may be the address of `symbols`. */
static void resolve_symbols(const char *values, const uint16_t *symbols, size_t count,
                            char *output) {
    size_t i = 0;
    for (; i + RESOLVE_SYMBOLS <= count; i += RESOLVE_SYMBOLS) {
        char bytes[RESOLVE_SYMBOLS];
        uint16_t symbol_bits = 0;
        for (size_t j = 0; j < RESOLVE_SYMBOLS; j++) {
            bytes[j] = (char)symbols[i + j];
            symbol_bits |= symbols[i + j];
        }
        if (symbol_bits < MSTI_LITERAL_COUNT) {
            memcpy(output + i, bytes, sizeof bytes);
            continue;
        }
        MSTI_UNROLL
        for (size_t j = 0; j < RESOLVE_SYMBOLS; j++)
            output[i + j] = values[symbols[i + j]];
    }
    for (; i < count; i++)
        output[i] = values[symbols[i]];
}

/* Returns false if the chunk refers to output from before the start of its member. */
static bool has_valid_references(gzip_worker *worker, size_t window_size) {
    size_t invalid_count = MSTI_WINDOW_BYTES - window_size;
    const uint16_t *head = get_head(worker);
    for (size_t i = 0; i < MSTI_MIN(worker->chunk.head_size, invalid_count); i++)
        if (head[i] >= MSTI_LITERAL_COUNT && head[i] < MSTI_LITERAL_COUNT + invalid_count)
            return false;
    return true;
}

/* Returns true if the chunk continues the stream. Its output is then complete. */
static bool link_chunk(gzip_worker *worker) {
    msti_parallel_gzip *gzip = worker->gzip;
    gzip_chunk *chunk = &worker->chunk;
    chunk_boundary *boundary = &gzip->boundary;
    pthread_mutex_lock(&gzip->mutex);
    while (gzip->linked_count != chunk->index && !gzip->is_closing)
        pthread_cond_wait(&worker->condition, &gzip->mutex);
    bool is_closing = gzip->is_closing;
    pthread_mutex_unlock(&gzip->mutex);
    if (is_closing || boundary->block_bit != chunk->begin_bit ||
        !has_valid_references(worker, get_window_size(boundary)))
        return false;

    uint16_t *head = get_head(worker);
    const char *later_members = (char *)(head + chunk->head_size);
    size_t later_size = chunk->size - chunk->head_size;
    memcpy(worker->symbol_values + MSTI_LITERAL_COUNT, boundary->window, MSTI_WINDOW_BYTES);
    if (chunk->has_trailer) {
        append_to_window(boundary, later_members, later_size);
        boundary->member_size = worker->inflater.member.size;
    } else {
        resolve_symbols(worker->symbol_values, worker->symbols + chunk->size, MSTI_WINDOW_BYTES,
                        boundary->window);
        boundary->output_size += chunk->size;
        boundary->member_size += chunk->size;
    }
    boundary->block_bit = chunk->end_bit;
    release_boundary(gzip);

    char *output = (char *)head;
    resolve_symbols(worker->symbol_values, head, chunk->head_size, output);
    msti_update_checksum(&chunk->head_checksum, output, chunk->head_size);
    memmove(output + chunk->head_size, later_members, later_size);
    return true;
}

/* Sizes later chunks to fill half of the buffer, at the ratio of the chunk's size to `range_bytes`.
 * After an overflow, that halves the range. It grows by at most half, to avoid one. */
static void adapt_range_bytes(gzip_worker *worker, size_t range_bytes) {
    msti_parallel_gzip *gzip = worker->gzip;
    if (worker->chunk.size == 0 || worker->chunk.index == 0) return;
    size_t size = MSTI_MAX(worker->chunk.size, gzip->chunk_bytes / 3);
    range_bytes = range_bytes * gzip->chunk_bytes / 2 / size;
    pthread_mutex_lock(&gzip->mutex);
    gzip->range_bytes = MSTI_MAX(range_bytes, gzip->chunk_bytes / 128);
    gzip->range_bytes = MSTI_MIN(gzip->range_bytes, gzip->chunk_bytes / 2);
    pthread_mutex_unlock(&gzip->mutex);
}

static void *run_worker(void *argument) {
    gzip_worker *worker = argument;
    msti_parallel_gzip *gzip = worker->gzip;
    pthread_mutex_lock(&gzip->mutex);
    while (!gzip->is_closing && gzip->next_offset < worker->file.size) {
        uint64_t begin = gzip->next_offset;
        /* The reader decodes the first chunk, so that one is as short as possible. */
        uint64_t end = gzip->next_offset += gzip->claimed_count ? gzip->range_bytes : 1;
        worker->chunk = (gzip_chunk){.index = gzip->claimed_count++};
        pthread_mutex_unlock(&gzip->mutex);
        if (end < worker->file.size) {
            bool is_inflated = inflate_chunk(worker, begin, end);
            adapt_range_bytes(worker, end - begin);
            worker->chunk.is_accepted = is_inflated && link_chunk(worker);
        }
        pthread_mutex_lock(&gzip->mutex);
        worker->is_ready = true;
        if (worker->chunk.index == gzip->consumed_count) pthread_cond_signal(&gzip->chunk_ready);
        while (worker->is_ready && !gzip->is_closing)
            pthread_cond_wait(&worker->condition, &gzip->mutex);
    }
    pthread_mutex_unlock(&gzip->mutex);
    return nullptr;
}

/* ---- The reader ---- */

static bool begin_chunk(msti_parallel_gzip *gzip) {
    pthread_mutex_lock(&gzip->mutex);
    while (!(gzip->current = find_worker(gzip, gzip->consumed_count)) || !gzip->current->is_ready)
        pthread_cond_wait(&gzip->chunk_ready, &gzip->mutex);
    pthread_mutex_unlock(&gzip->mutex);

    const gzip_chunk *chunk = &gzip->current->chunk;
    msti_inflater *inflater = gzip->inflater;
    bool was_stale = gzip->is_inflater_stale;
    gzip->is_inflater_stale = chunk->is_accepted;
    gzip->output_offset = 0;
    if (!chunk->is_accepted) {
        inflater->end_bit = chunk->end_bit;
        if (!was_stale) return true;
        const char *window_end = gzip->boundary.window + MSTI_WINDOW_BYTES;
        msti_span window = {window_end - get_window_size(&gzip->boundary), window_end};
        return msti_resume_at_block(inflater, gzip->boundary.block_bit, window);
    }
    msti_seek(inflater->input, chunk->end_bit / 8); /* for progress reports */
    inflater->member.crc = (uint32_t)crc32_combine(inflater->member.crc, chunk->head_checksum.crc,
                                                   (z_off_t)chunk->head_size);
    inflater->member.size += chunk->head_size;
    if (!chunk->has_trailer) return true;
    inflater->trailer = chunk->trailer;
    if (!msti_verify_trailer(inflater)) return false;
    inflater->member = gzip->current->inflater.member;
    return true;
}

static void end_chunk(msti_parallel_gzip *gzip) {
    gzip_worker *worker = gzip->current;
    if (!worker->chunk.is_accepted) {
        chunk_boundary *boundary = &gzip->boundary;
        boundary->member_size = gzip->inflater->member.size;
        bool can_link = msti_is_at_end_bit(gzip->inflater) &&
                        boundary->output_size >= get_window_size(boundary);
        boundary->block_bit = can_link ? worker->chunk.end_bit : 0;
        release_boundary(gzip);
    }
    gzip->current = nullptr;
    pthread_mutex_lock(&gzip->mutex);
    gzip->consumed_count++;
    worker->is_ready = false;
    pthread_mutex_unlock(&gzip->mutex);
    pthread_cond_signal(&worker->condition);
}

ssize_t msti_read_parallel_gzip(msti_parallel_gzip *gzip, char *buffer, size_t size) {
    for (;; end_chunk(gzip)) {
        if (!gzip->current && !begin_chunk(gzip)) return -1;
        const gzip_chunk *chunk = &gzip->current->chunk;
        if (!chunk->is_accepted) {
            ssize_t count = msti_inflate(gzip->inflater, buffer, size);
            if (count > 0) append_to_window(&gzip->boundary, buffer, (size_t)count);
            if (count != 0 || !chunk->end_bit) return count;
        } else if (gzip->output_offset < chunk->size) {
            size_t count = MSTI_MIN(size, chunk->size - gzip->output_offset);
            memcpy(buffer, (char *)get_head(gzip->current) + gzip->output_offset, count);
            gzip->output_offset += count;
            return (ssize_t)count;
        }
    }
}

bool msti_is_worker_output(const msti_parallel_gzip *gzip) {
    return gzip->is_inflater_stale;
}

/* ---- Starting and stopping ---- */

static bool start_worker(msti_parallel_gzip *gzip) {
    size_t symbol_count = MSTI_WINDOW_BYTES + gzip->chunk_bytes + MSTI_SYMBOL_PADDING;
    gzip_worker *worker = malloc(sizeof *worker + symbol_count * sizeof(uint16_t));
    if (!worker) return false;
    memset(worker, 0, sizeof *worker);
    worker->gzip = gzip;
    worker->condition = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    worker->chunk.index = SIZE_MAX;
    worker->file = msti_share_file(gzip->inflater->input, &worker->error);
    worker->inflater.input = &worker->file;
    for (unsigned i = 0; i < MSTI_LITERAL_COUNT; i++)
        worker->symbol_values[i] = (char)i;
    for (unsigned i = 0; i < MSTI_WINDOW_BYTES; i++)
        worker->symbols[i] = (uint16_t)(MSTI_LITERAL_COUNT + i);
    /* The worker must be listed before it claims a chunk. */
    pthread_mutex_lock(&gzip->mutex);
    bool is_started = msti_start_thread(&worker->thread, run_worker, worker);
    if (is_started) gzip->workers[gzip->worker_count++] = worker;
    pthread_mutex_unlock(&gzip->mutex);
    if (!is_started) free(worker);
    return is_started;
}

msti_parallel_gzip *msti_start_parallel_gzip(msti_inflater *inflater, size_t thread_count,
                                             size_t chunk_bytes) {
    uint64_t offset = msti_get_position(inflater->input);
    if (offset >= inflater->input->size) return nullptr;
    msti_parallel_gzip *gzip = calloc(1, sizeof *gzip + thread_count * sizeof(gzip_worker *));
    if (!gzip) return nullptr;
    gzip->chunk_bytes = chunk_bytes;
    gzip->inflater = inflater;
    gzip->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    gzip->chunk_ready = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    gzip->next_offset = offset;
    gzip->range_bytes = chunk_bytes / 32;
    for (size_t i = 0; i < thread_count; i++)
        if (!start_worker(gzip)) break;
    if (gzip->worker_count > 0) return gzip;
    free(gzip);
    return nullptr;
}

void msti_stop_parallel_gzip(msti_parallel_gzip *gzip) {
    if (!gzip) return;
    pthread_mutex_lock(&gzip->mutex);
    gzip->is_closing = true;
    pthread_mutex_unlock(&gzip->mutex);
    for (size_t i = 0; i < gzip->worker_count; i++)
        pthread_cond_signal(&gzip->workers[i]->condition);
    /* A running worker may access any other. */
    for (size_t i = 0; i < gzip->worker_count; i++)
        pthread_join(gzip->workers[i]->thread, nullptr);
    for (size_t i = 0; i < gzip->worker_count; i++) {
        msti_close_inflater(&gzip->workers[i]->inflater);
        free(gzip->workers[i]->file.lookahead);
        free(gzip->workers[i]);
    }
    free(gzip);
}
