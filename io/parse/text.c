#include "io/parse/text.h"

#include <stdlib.h>

#include "io/parse/chunker.h"
#include "io/parse/commit.h"
#include "io/parse/fields.h"
#include "io/parse/host_parser.h"
#include "io/parse/naming.h"
#include "io/parse/partition.h"
#include "io/parse/record.h"
#include "io/stream/read_ahead.h"

enum {
    MAX_STREAM_THREADS = 6, /* enough to keep up with any serial decompressor */
    MAX_FAST_STREAM_THREADS = 10,
    SAMPLE_BYTES = 1 << 16,
    PIPE_ENTRY_ESTIMATE = 1 << 20,
    MIN_CHUNK_BYTES = 1 << 10,
    BUFFER_BYTES_PER_TEXT_BYTE = 8, /* the text, and its entries if the lines are the shortest */
};

typedef struct {
    msti_reader *reader;
    msti_gpu_parser *gpu_parser;
    msti_chunker chunker;
    msti_position position;
    size_t position_ticket;
    size_t commit_ticket;
} text_job;

/* The buffers for one chunk in flight. */
typedef struct {
    msti_chunk_buffer buffer;
    mst_edge *entries;
    msti_record *records;
    size_t entry_capacity;
    msti_name_queue *names;
    msti_device host;
    msti_parser_stream *gpu_stream;
    msti_chunk chunk;
    bool has_chunk;
    bool is_launched; /* on the GPU */
} chunk_slot;

static bool parse_lines(msti_chunk *chunk) {
    const msti_layout *layout = chunk->layout;
    const msti_host_parser *parser = msti_get_host_parser();
    auto parse_fast_lines = chunk->names ? parser->parse_named_lines : parser->parse_lines;
    for (msti_span rest = chunk->text;; chunk->stats.line_count++) {
        if (layout->has_fast_path && *rest.begin != '\n')
            rest.begin = parse_fast_lines(chunk, rest.begin, rest.end);
        if (msti_is_empty(rest)) return true;
        msti_span line = {rest.begin, rest.begin};
        bool is_multiline = false;
        if (*line.begin != '\n')
            line.end = chunk->has_quotes
                           ? msti_find_record_end(rest, layout->record_separator, &is_multiline)
                           : msti_find_char(rest, '\n');
        size_t entry_count = chunk->batch.count;
        if (!msti_is_empty(msti_trim_span(line)) && !layout->parse_line(chunk, line)) return false;
        while (chunk->records && entry_count < chunk->batch.count)
            chunk->records[entry_count++] = (msti_record){line, chunk->last_separator};
        if (is_multiline) chunk->stats.line_count += msti_count_newlines(line);
        rest.begin = line.end + 1;
    }
}

static void parse_named_chunk(const msti_reader *reader, chunk_slot *slot, msti_chunk *chunk) {
    chunk->interner = reader->info->interner;
    if (!slot->names) slot->names = msti_create_name_queue(chunk->interner);
    chunk->names = slot->names;
    if (!chunk->names) return;
    chunk->is_ascii = msti_is_ascii(chunk->text);
    bool is_parsed = parse_lines(chunk);
    if (!msti_flush_name_queue(chunk->names) || !is_parsed) return;
    chunk->batch.max_id = MSTI_MAX(chunk->batch.max_id, msti_get_key_limit(chunk->names));
    if (chunk->layout->inspect_names) chunk->layout->inspect_names(chunk);
}

static void parse_on_host(const msti_reader *reader, chunk_slot *slot, msti_chunk *chunk) {
    const msti_layout *layout = chunk->layout;
    msti_error *error = slot->host.error;
    size_t max_entries = msti_get_span_length(chunk->text) / (layout->parse_chunk ? 2 : 4) + 1;
    if (max_entries > slot->entry_capacity) {
        free(slot->entries);
        free(slot->records);
        slot->entry_capacity = max_entries + max_entries / 8;
        slot->entries = msti_realloc(error, nullptr, slot->entry_capacity, sizeof *slot->entries);
        if (reader->sink->observe_row)
            slot->records = msti_realloc(error, nullptr, slot->entry_capacity, sizeof(msti_record));
    }
    chunk->batch = (msti_edge_batch){.entries = slot->entries, .is_real = layout->is_real};
    chunk->records = slot->records;
    if (!slot->entries) return;
    if (msti_has_names(reader))
        parse_named_chunk(reader, slot, chunk);
    else
        (layout->parse_chunk ? layout->parse_chunk : parse_lines)(chunk);
}

/* Returns false if the host must parse `chunk`. */
static bool finish_gpu_parser(chunk_slot *slot, msti_chunk *chunk, msti_edge_batch *batch) {
    if (!MSTI_HAVE_CUDA || !slot->is_launched) return false;
    const msti_layout *layout = chunk->layout;
    const char *text = chunk->text.begin;
    size_t bytes = msti_get_span_length(chunk->text);
    uint32_t form_offsets[MSTI_FORM_INTEGER];
    if (!msti_finish_gpu_parser(slot->gpu_stream, bytes, &layout->syntax, batch, form_offsets))
        return false;
    if (layout->is_real || layout->weight_rule >= MSTI_UNIT_WEIGHTS) return true;
    for (size_t form = 0; form < MSTI_FORM_INTEGER; form++) {
        if (form_offsets[form] >= bytes) continue;
        uint64_t line = 1 + msti_count_newlines((msti_span){text, text + form_offsets[form]});
        msti_set_mark_at(chunk, MSTI_MARK_REAL_WEIGHT, line);
        if (layout->form_marks[form]) msti_set_mark_at(chunk, layout->form_marks[form], line);
    }
    return true;
}

/* An exclusive scan of the chunks' measures, in file order. */
static void compute_position(text_job *job, msti_chunk *chunk) {
    msti_position step =
        msti_is_empty(chunk->text) ? (msti_position){} : chunk->layout->measure_chunk(chunk);
    msti_wait_for_ticket(&job->position_ticket, chunk->ticket);
    chunk->position = job->position;
    job->position.record += step.record;
    job->position.field = step.record ? 0 : job->position.field + step.field;
    if (step.field) job->position.last_value = step.last_value;
    msti_advance_ticket(&job->position_ticket);
}

/* Reads the next chunk into `slot`, and passes it to the GPU if possible. Returns false if none is
 * left. */
static bool start_chunk(text_job *job, chunk_slot *slot) {
    msti_chunk *chunk = &slot->chunk;
    *chunk = (msti_chunk){.layout = &job->reader->layout};
    slot->has_chunk = msti_next_chunk(&job->chunker, &slot->buffer, chunk);
    if (!slot->has_chunk) return false;
    if (chunk->layout->measure_chunk) compute_position(job, chunk);
    slot->is_launched = slot->gpu_stream && !msti_has_names(job->reader) &&
                        chunk->text.begin == slot->buffer.fixed && !msti_is_empty(chunk->text);
    if (MSTI_HAVE_CUDA && slot->is_launched)
        msti_launch_gpu_parser(slot->gpu_stream, msti_get_span_length(chunk->text),
                               &chunk->layout->syntax);
    return true;
}

/* Discards the result of parsing `chunk` as numbers, and parses it as names. */
static void reparse_chunk(const msti_reader *reader, chunk_slot *slot, msti_chunk *chunk) {
    chunk->stats = (msti_line_stats){};
    msti_clear_error(&chunk->error);
    parse_on_host(reader, slot, chunk);
    chunk->stats.entry_count += chunk->batch.count;
    msti_prepare_batch(reader, &slot->host, &chunk->batch);
}

/* Parses and commits the chunk in `slot`, if any. A failure stops the chunker. */
static void finish_chunk(text_job *job, chunk_slot *slot) {
    if (!slot->has_chunk) return;
    slot->has_chunk = false;
    msti_reader *reader = job->reader;
    msti_chunk *chunk = &slot->chunk;
    bool has_read_error = msti_has_error(&chunk->error);
    msti_edge_batch gpu_batch = {};
    bool is_on_gpu = finish_gpu_parser(slot, chunk, &gpu_batch);
    if (!is_on_gpu || reader->sink->observe) parse_on_host(reader, slot, chunk);
    msti_edge_batch *batch = is_on_gpu ? &gpu_batch : &chunk->batch;
    msti_device *device = is_on_gpu ? &slot->gpu_stream->device : &slot->host;
    chunk->stats.entry_count += batch->count;
    if (is_on_gpu) {
        chunk->stats.line_count = batch->count;
        msti_prepare_batch(reader, device, batch);
    }
    msti_prepare_batch(reader, &slot->host, &chunk->batch);
    if (chunk->layout->may_become_named && !chunk->names) {
        msti_wait_for_ticket(&job->commit_ticket, chunk->ticket);
        if (!has_read_error && msti_should_reparse_chunk(reader, chunk)) {
            reparse_chunk(reader, slot, chunk);
            batch = &chunk->batch;
            device = &slot->host;
        }
    }
    if (!msti_commit_chunk(reader, &job->commit_ticket, chunk, device, batch))
        msti_stop_chunker(&job->chunker);
}

/* A thread with two GPU streams reads one chunk while the GPU parses the other. */
static void run_parser_thread(void *state, size_t index, unsigned worker) {
    text_job *job = state;
    msti_error *error = job->chunker.input->error;
    chunk_slot slots[2] = {};
    size_t slot_count = job->reader->is_double_buffered ? 2 : 1;
    for (size_t i = 0; i < slot_count; i++) {
        chunk_slot *slot = &slots[i];
        slot->host = msti_make_host_device(nullptr, error);
        if (job->gpu_parser) slot->gpu_stream = &job->gpu_parser->streams[index * slot_count + i];
        slot->buffer.fixed =
            slot->gpu_stream
                ? slot->gpu_stream->text
                : msti_realloc(error, nullptr, job->chunker.chunk_bytes + MSTI_CHUNK_PADDING, 1);
    }
    size_t next = 0;
    while (slots[0].buffer.fixed && !msti_is_paused(job->reader) &&
           start_chunk(job, &slots[next])) {
        next = (next + 1) % slot_count;
        finish_chunk(job, &slots[next]);
    }
    for (chunk_slot *slot = slots; slot < slots + slot_count; slot++) {
        finish_chunk(job, slot);
        if (slot->gpu_stream)
            msti_synchronize(&slot->gpu_stream->device);
        else
            free(slot->buffer.fixed);
        free(slot->buffer.overflow);
        free(slot->entries);
        free(slot->records);
        free(slot->names);
    }
}

/* Trusts the header's count only as far as the size of the input supports it. */
static bool estimate_entry_count(msti_reader *reader, uint64_t *estimate) {
    const msti_layout *layout = &reader->layout;
    msti_input *input = reader->cursor.input;
    msti_span sample;
    if (!msti_peek_input(input, SAMPLE_BYTES, &sample)) return false;
    size_t sample_bytes = MSTI_MIN(msti_get_span_length(sample), SAMPLE_BYTES);
    size_t line_count = msti_count_newlines((msti_span){sample.begin, sample.begin + sample_bytes});
    uint64_t bytes =
        !input->estimated_size && input->is_at_end ? sample_bytes + 1 : input->estimated_size;
    double entries_per_byte =
        layout->parse_chunk ? 0.25 : (double)(line_count + 1) / (double)(sample_bytes + 1);
    *estimate = bytes ? (uint64_t)((double)bytes * MSTI_MIN(entries_per_byte, 0.25) * 1.1) + 1
                      : PIPE_ENTRY_ESTIMATE;
    if (layout->has_declared_count) *estimate = MSTI_MIN(*estimate, layout->declared_count);
    return true;
}

/* Starts any decoder threads, sets the chunk size, and returns the number of parser threads. */
static size_t plan_threads(text_job *job) {
    msti_reader *reader = job->reader;
    msti_input *input = reader->cursor.input;
    size_t buffer_bytes = reader->sink->buffer_bytes ? reader->sink->buffer_bytes : SIZE_MAX;
    bool has_decoder_threads =
        msti_start_decoder_threads(input, msti_pool_get_size(reader->sink->pool), buffer_bytes / 2);
    if (has_decoder_threads) buffer_bytes /= 2;
    size_t chunk_bytes = job->gpu_parser      ? MSTI_GPU_CHUNK_BYTES
                         : input->is_seekable ? MSTI_FILE_CHUNK_BYTES
                                              : MSTI_STREAM_CHUNK_BYTES;
    if (reader->options->chunk_bytes)
        chunk_bytes = MSTI_MIN(chunk_bytes, reader->options->chunk_bytes);
    size_t thread_count = input->is_seekable    ? input->estimated_size / chunk_bytes + 1
                          : input->is_at_end    ? 1
                          : has_decoder_threads ? MAX_FAST_STREAM_THREADS
                                                : MAX_STREAM_THREADS;
    thread_count = MSTI_MIN(thread_count, msti_pool_get_size(reader->sink->pool));
    /* A GPU stream's buffers have a fixed size, so the budget limits the number of streams. */
    if (job->gpu_parser)
        thread_count = MSTI_MIN(thread_count, MSTI_MAX(buffer_bytes / MSTI_PARSER_STREAM_BYTES, 1));
    size_t max_chunk_bytes = buffer_bytes / MSTI_MAX(thread_count, 1) /
                             (job->gpu_parser ? 1 : BUFFER_BYTES_PER_TEXT_BYTE);
    job->chunker.chunk_bytes = MSTI_MIN(chunk_bytes, MSTI_MAX(max_chunk_bytes, MIN_CHUNK_BYTES));
    if (!MSTI_HAVE_CUDA || !job->gpu_parser) return thread_count;
    /* The second stream needs a large file to repay its setup, and no memory pressure. */
    reader->is_double_buffered =
        input->is_seekable && input->estimated_size / chunk_bytes >= 32 * thread_count &&
        2 * thread_count <= MSTI_MAX_PARSER_STREAMS &&
        buffer_bytes >= (size_t)MSTI_MAX_PARSER_STREAMS * MSTI_PARSER_STREAM_BYTES;
    size_t slot_count = reader->is_double_buffered ? 2 : 1;
    return msti_open_parser_streams(job->gpu_parser, slot_count * thread_count) / slot_count;
}

/* A decoder gets its own thread if a core and the memory are available. */
static bool should_read_ahead(const msti_reader *reader, size_t thread_count) {
    size_t buffer_bytes = reader->sink->buffer_bytes;
    return reader->cursor.input != reader->file && thread_count > 2 &&
           (!buffer_bytes ||
            buffer_bytes >= BUFFER_BYTES_PER_TEXT_BYTE * (size_t)MSTI_READ_AHEAD_BYTES);
}

/* Returns false if the text ends inside a quoted field. Other errors are left in `reader`. */
static bool parse_chunks(msti_reader *reader) {
    uint64_t estimate = 0;
    if (!estimate_entry_count(reader, &estimate)) return true;
    text_job job = {
        .reader = reader,
        .gpu_parser = msti_begin_entries(reader, estimate),
        .chunker = {.input = reader->cursor.input,
                    .file = reader->file,
                    .splits_lines = reader->layout.parse_chunk && !reader->layout.has_whole_lines,
                    .record_separator = reader->layout.record_separator,
                    .lock = PTHREAD_MUTEX_INITIALIZER}};
    size_t thread_count = plan_threads(&job);
    msti_input *read_ahead = should_read_ahead(reader, thread_count)
                                 ? msti_open_read_ahead(reader->cursor.input, reader->file)
                                 : nullptr;
    if (read_ahead) job.chunker.file = job.chunker.input = read_ahead;
    msti_run_parser_threads(reader, thread_count - (read_ahead != nullptr), run_parser_thread,
                            &job);
    msti_close_input(read_ahead);
    free(job.chunker.carry);
    return job.chunker.carry_bytes == 0;
}

bool msti_parse_text(msti_reader *reader) {
    msti_reader partition;
    msti_error partition_error = {};
    msti_reader *active = reader;
    if (reader->options->partition_count) {
        if (!msti_check_partitionable(reader)) return false;
        msti_begin_partition(reader, &partition, &partition_error);
        active = &partition;
    }
    if (!parse_chunks(active) && !msti_has_error(active->cursor.input->error)) {
        bool is_last = reader->options->partition_index + 1 >= reader->options->partition_count;
        msti_set_line_error(&active->cursor, 0, "a quoted field is not closed%s",
                            is_last ? ""
                                    : " before the next rank's partition starts; convert the file "
                                      "first, with 'mstool convert FILE OUT.tsv'");
    }
    if (reader->options->partition_count && !msti_merge_partitions(reader, &partition))
        return false;
    return msti_end_entries(reader);
}
