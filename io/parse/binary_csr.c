/* The targets and weights of a regular file are read in place, block by block. Those of a stream
 * must be buffered, since all targets precede the first weight. The buffers grow as data arrives,
 * so a false header costs no memory. */
#include "io/parse/binary_csr.h"

#include <math.h>
#include <stdlib.h>

#include "core/atomics.h"
#include "core/bits.h"
#include "core/search.h"
#include "io/parse/commit.h"
#include "io/parse/partition.h"

enum { BLOCK_ENTRIES = 1 << 15, TARGET_WIDTH = 4, ROWS_PER_TASK = 1 << 18 };

typedef struct {
    char *buffer; /* null if the array stays in the file */
    size_t size;
    uint64_t file_offset;
} input_array;

typedef struct {
    mst_edge entries[BLOCK_ENTRIES];
    uint64_t weights[BLOCK_ENTRIES];
    uint32_t targets[BLOCK_ENTRIES];
    uint32_t row_steps[BLOCK_ENTRIES];
} block_buffer;

typedef struct {
    msti_reader *reader;
    msti_input *input;
    msti_binary_layout layout;
    input_array row_ends;
    char *row_end_data;
    uint64_t first_invalid_row;
    input_array targets;
    input_array weights;
    block_buffer *buffers; /* one for each thread */
    size_t block_entries;
    uint64_t next_block;
    size_t commit_ticket;
} csr_job;

bool msti_parse_weight_type(const char *name, mst_type *type) {
    static const char *const names[] = {[MST_INT32] = "int32",     [MST_UINT32] = "uint32",
                                        [MST_FLOAT32] = "float32", [MST_INT64] = "int64",
                                        [MST_UINT64] = "uint64",   [MST_FLOAT64] = "float64"};
    for (*type = 0; *type < MSTI_LENGTH(names); ++*type)
        if (strcmp(name, names[*type]) == 0) return true;
    return false;
}

static bool reserve_stream_buffer(const csr_job *job, size_t extra_bytes) {
    const msti_sink *sink = job->reader->sink;
    const msti_binary_layout *layout = &job->layout;
    if (job->input->is_seekable || !sink->reserve_stream_buffer) return true;
    return sink->reserve_stream_buffer(
        sink->state, job->row_ends.size + job->targets.size + job->weights.size + extra_bytes,
        layout->vertex_count * layout->offset_width +
            layout->entry_count * (TARGET_WIDTH + layout->weight_width));
}

/* Reads `size` bytes into `array`, or fewer if the input ends. */
static bool read_array(const csr_job *job, uint64_t size, input_array *array) {
    msti_input *input = job->input;
    do {
        size_t step =
            MSTI_MAX(MSTI_MAX(array->size, input->is_seekable ? input->size : 0), 1 << 16);
        step = MSTI_MIN(step, size - array->size);
        if (!reserve_stream_buffer(job, step)) return false;
        char *buffer = msti_realloc(input->error, array->buffer, array->size + step, 1);
        if (!buffer) return false;
        array->buffer = buffer;
        ssize_t bytes_read = msti_read_bytes(input, buffer + array->size, step);
        if (bytes_read < 0) return false;
        array->size += (size_t)bytes_read;
        if ((size_t)bytes_read < step) break;
    } while (array->size < size);
    return true;
}

/* Like read_array, but only records the location of an array in a regular file. */
static bool open_array(const csr_job *job, uint64_t size, input_array *array) {
    msti_input *input = job->input;
    if (!input->is_seekable) return read_array(job, size, array);
    msti_discard_lookahead(input);
    *array = (input_array){nullptr, MSTI_MIN(size, input->size - input->offset), input->offset};
    input->offset += array->size;
    return true;
}

/* Returns `count` items of `width` bytes from index `first`, using `scratch` if they are in the
 * file. Returns null on failure. */
static const void *fetch_items(const csr_job *job, const input_array *array, unsigned width,
                               uint64_t first, size_t count, void *scratch) {
    if (array->buffer) return array->buffer + first * width;
    uint64_t offset = array->file_offset + first * width;
    return msti_read_at(job->input, scratch, count * width, offset) ? scratch : nullptr;
}

static uint64_t get_row_end(const csr_job *job, uint64_t row) {
    return msti_get_word(job->row_end_data, job->layout.offset_width, row);
}

static bool open_arrays(csr_job *job) {
    msti_binary_layout *layout = &job->layout;
    uint64_t entry_count = layout->entry_count;
    char padding[8];
    msti_span rest;
    if (!open_array(job, layout->vertex_count * layout->offset_width, &job->row_ends)) return false;
    if (!open_array(job, entry_count * TARGET_WIDTH, &job->targets)) return false;
    if (msti_read_bytes(job->input, padding, layout->padding_bytes) < 0) return false;
    if (!open_array(job, entry_count * layout->weight_width, &job->weights)) return false;
    if (!msti_peek_input(job->input, 1, &rest)) return false;
    if (layout->are_weights_optional && job->weights.size == 0) layout->weight_width = 0;
    if (job->row_ends.size < layout->vertex_count * layout->offset_width ||
        job->targets.size < entry_count * TARGET_WIDTH ||
        job->weights.size < entry_count * layout->weight_width)
        return msti_set_file_error(job->reader, 0,
                                   "the file is too short for its header's %" PRIu64
                                   " vertices and %" PRIu64 " entries",
                                   layout->vertex_count, entry_count);
    if (!msti_is_empty(rest))
        return msti_set_file_error(job->reader, 0,
                                   "the file has data after its header's %" PRIu64 " entries",
                                   entry_count);
    return true;
}

static void read_row_ends(void *state, size_t task_index, unsigned worker) {
    const csr_job *job = state;
    size_t task_bytes = (size_t)ROWS_PER_TASK * job->layout.offset_width;
    size_t offset = task_index * task_bytes;
    msti_read_at(job->input, job->row_end_data + offset,
                 MSTI_MIN(job->row_ends.size - offset, task_bytes),
                 job->row_ends.file_offset + offset);
}

static void check_row_ends(void *state, size_t task_index, unsigned worker) {
    csr_job *job = state;
    uint64_t end = MSTI_MIN((task_index + 1) * ROWS_PER_TASK, job->layout.vertex_count);
    uint64_t row = MSTI_MAX(task_index * ROWS_PER_TASK, 1);
    while (row < end && get_row_end(job, row - 1) <= get_row_end(job, row))
        row++;
    if (row < end) msti_atomic_min_u64(&job->first_invalid_row, row);
}

/* Sets `row_end_data`, which is allocated on `host` if the row ends are in the file. */
static bool load_row_ends(csr_job *job, msti_device *host) {
    uint64_t row_count = job->layout.vertex_count;
    size_t task_count = msti_divide_up(row_count, ROWS_PER_TASK);
    job->row_end_data = job->row_ends.buffer;
    if (!job->row_end_data) {
        job->row_end_data = msti_alloc(host, job->row_ends.size, 1);
        if (job->row_end_data) msti_pool_run(host->pool, task_count, read_row_ends, job);
        if (msti_has_error(host->error)) return false;
    }
    job->first_invalid_row = row_count;
    msti_pool_run(host->pool, task_count, check_row_ends, job);
    if (job->first_invalid_row < row_count)
        return msti_set_file_error(job->reader, 0, "the offsets decrease at vertex %" PRIu64,
                                   job->first_invalid_row);
    uint64_t end = row_count ? get_row_end(job, row_count - 1) : 0;
    if (end != job->layout.entry_count)
        return msti_set_file_error(job->reader, 0,
                                   "the offsets end at %" PRIu64 ", not at the header's %" PRIu64
                                   " entries",
                                   end, job->layout.entry_count);
    return true;
}

static msti_weight_bits load_weight(const void *weights, mst_type type, size_t index) {
    if (type == MST_INT32) return (msti_weight_bits)((const int32_t *)weights)[index];
    if (type == MST_FLOAT32) return msti_double_to_bits(((const float *)weights)[index]);
    return msti_get_word(weights, type == MST_UINT32 ? 4 : 8, index);
}

/* Returns why `weight` is invalid, or null. */
static const char *check_weight(const msti_layout *layout, mst_type type, msti_weight_bits weight) {
    if (layout->weight_rule >= MSTI_UNIT_WEIGHTS) return nullptr;
    if (layout->is_real)
        return isnan(msti_bits_to_double(weight)) ? "the weight is not a number" : nullptr;
    if (type == MST_UINT64 && weight >> 63)
        return "the weight does not fit in a signed 64-bit integer";
    if (weight == MSTI_SIGN64 && layout->weight_rule == MSTI_MAGNITUDES)
        return "the magnitude of -2^63 does not fit in a signed 64-bit integer";
    return nullptr;
}

/* Returns the row of entry `first`. Sets `row_steps[i]` to the number of rows that end just before
 * entry `first` + i, so that a prefix sum gives each entry's row without a branch. */
static uint64_t find_rows(const csr_job *job, uint64_t first, size_t count, uint32_t *row_steps) {
    const csr_job local_job = *job; /* which the stores cannot alias */
    uint64_t first_row = MSTI_PARTITION_POINT(uint64_t, row, 0, job->layout.vertex_count,
                                              get_row_end(job, row) <= first);
    memset(row_steps, 0, count * sizeof *row_steps);
    for (uint64_t row = first_row; get_row_end(&local_job, row) < first + count; row++)
        row_steps[get_row_end(&local_job, row) - first]++;
    return first_row;
}

/* Inlined, so that a constant `type` removes the dispatch from the loop. */
MSTI_HD bool decode_block(const csr_job *job, block_buffer *buffer, msti_chunk *chunk,
                          mst_type type) {
    const msti_binary_layout layout = job->layout;
    uint64_t first = chunk->ticket * job->block_entries;
    size_t count = MSTI_MIN(job->block_entries, layout.entry_count - first);
    const uint32_t *targets =
        fetch_items(job, &job->targets, TARGET_WIDTH, first, count, buffer->targets);
    const void *weights =
        fetch_items(job, &job->weights, layout.weight_width, first, count, buffer->weights);
    if (!targets || !weights) return false;
    if (layout.inspect_weights) layout.inspect_weights(layout.state, weights, count);
    uint64_t row = find_rows(job, first, count, buffer->row_steps);
    uint64_t max_target = 0;
    for (uint64_t i = first; i < first + count; i++) {
        row += buffer->row_steps[i - first];
        mst_edge entry = {row, targets[i - first], {.bits = 1}};
        if (entry.v >= layout.vertex_count)
            return msti_set_input_error(
                &chunk->error, 0, "entry %" PRIu64 ": vertex %" PRIu64 " is outside 0..%" PRIu64, i,
                entry.v, layout.vertex_count - 1);
        if (layout.weight_width) entry.weight.bits = load_weight(weights, type, i - first);
        const char *problem =
            type == MST_INT32 ? nullptr : check_weight(chunk->layout, type, entry.weight.bits);
        if (problem)
            return msti_set_input_error(&chunk->error, 0, "entry %" PRIu64 ": %s", i, problem);
        buffer->entries[i - first] = entry;
        max_target = MSTI_MAX(max_target, entry.v);
    }
    chunk->batch.count = count;
    chunk->batch.max_id = MSTI_MAX(row, max_target);
    return true;
}

static void run_decoder_thread(void *state, size_t index, unsigned worker) {
    csr_job *job = state;
    msti_reader *reader = job->reader;
    msti_device host = msti_make_host_device(nullptr, job->input->error);
    while (!msti_is_paused(reader)) {
        msti_chunk chunk = {
            .layout = &reader->layout,
            .ticket = msti_atomic_add_u64(&job->next_block, 1),
            .batch = {.entries = job->buffers[index].entries, .is_real = reader->layout.is_real}};
        if (chunk.ticket * job->block_entries >= job->layout.entry_count) return;
        if (job->layout.weight_type == MST_INT32)
            decode_block(job, &job->buffers[index], &chunk, MST_INT32);
        else
            decode_block(job, &job->buffers[index], &chunk, job->layout.weight_type);
        chunk.stats.entry_count = chunk.batch.count;
        msti_prepare_batch(reader, &host, &chunk.batch);
        if (!msti_commit_chunk(reader, &job->commit_ticket, &chunk, &host, &chunk.batch)) return;
    }
}

static bool decode_blocks(csr_job *job) {
    msti_reader *reader = job->reader;
    const msti_binary_layout *layout = &job->layout;
    const msti_sink *sink = reader->sink;
    size_t thread_count =
        MSTI_MIN(layout->entry_count / BLOCK_ENTRIES + 1, msti_pool_get_size(sink->pool));
    job->buffers = msti_realloc(job->input->error, nullptr, thread_count, sizeof *job->buffers);
    if (!job->buffers) return false;
    reader->layout.is_weighted = layout->weight_width != 0;
    reader->layout.is_real = layout->weight_width && (layout->weight_type == MST_FLOAT32 ||
                                                      layout->weight_type == MST_FLOAT64);
    reader->layout.declared_count = layout->entry_count;
    reader->info->vertices = (msti_vertex_set){true, 0, layout->vertex_count, 0};
    msti_begin_entries(reader, layout->entry_count);
    size_t max_entries =
        sink->buffer_bytes / thread_count / (sizeof *job->buffers / BLOCK_ENTRIES) + 1;
    job->block_entries = sink->buffer_bytes ? MSTI_MIN(max_entries, BLOCK_ENTRIES) : BLOCK_ENTRIES;
    msti_run_parser_threads(reader, thread_count, run_decoder_thread, job);
    return msti_end_entries(reader);
}

bool msti_read_binary_csr(msti_reader *reader, msti_binary_layout layout) {
    if (!msti_check_partitionable(reader)) return false;
    if (layout.vertex_count >> 32 || layout.entry_count >> 56)
        return msti_set_file_error(reader, 0,
                                   "the header's %" PRIu64 " vertices and %" PRIu64
                                   " entries exceed the limits of the format",
                                   layout.vertex_count, layout.entry_count);
    csr_job job = {.reader = reader, .input = reader->cursor.input, .layout = layout};
    msti_device host = msti_make_host_device(reader->sink->pool, job.input->error);
    bool ok = open_arrays(&job);
    if (ok) ok = load_row_ends(&job, &host);
    if (ok) ok = decode_blocks(&job);
    if (!job.row_ends.buffer) msti_free(&host, job.row_end_data);
    msti_close_device(&host);
    free(job.buffers);
    free(job.row_ends.buffer);
    free(job.targets.buffer);
    free(job.weights.buffer);
    return ok;
}
