#include "io/formats/matrix/sink.h"

#include <stdlib.h>

#include "io/formats/blocks.h"

enum {
    /* A matrix with fewer entries is passed on whole, which keeps its edge statistics. */
    MAX_WHOLE_ENTRIES = 1 << 18,
    MIN_PENDING_ENTRIES = 1 << 14,
    PENDING_ENTRIES_PER_VERTEX = 2,
    BYTES_PER_STORED_ENTRY = 24, /* with the spare capacity */
};

bool msti_rank_matrix_labels(msti_matrix_sink *sink, msti_reader *reader) {
    sink->rank_count = 0;
    if (!msti_rank_labels(reader, &sink->labels, &sink->ranks)) return false;
    sink->rank_count = sink->labels.label_count;
    msti_span label;
    if (!msti_find_repeated_label(reader, &sink->labels, sink->ranks, &label)) return true;
    return msti_set_file_error(reader, 0, "the label '%.*s' is repeated; each must be distinct",
                               MSTI_SPAN_EXCERPT(label));
}

/* Ranks the late labels so far, and converts the ids of the stored entries to the new ranks. */
static bool update_ranks(msti_matrix_sink *sink) {
    size_t old_count = sink->rank_count;
    uint32_t *old_ranks = sink->ranks;
    sink->ranks = nullptr;
    uint32_t *new_ids = nullptr;
    if (msti_rank_matrix_labels(sink, sink->reader))
        new_ids = msti_alloc(&sink->host, sink->rank_count, sizeof *new_ids);
    if (new_ids) {
        for (size_t row = 0; row < sink->rank_count; row++)
            new_ids[row < old_count ? old_ranks[row] : row] = sink->ranks[row];
        msti_relabel_stored_entries(&sink->sparsifier, new_ids, sink->rank_count);
    }
    free(old_ranks);
    msti_free(&sink->host, new_ids);
    return new_ids != nullptr;
}

/* ---- The callbacks of `input` ---- */

static void store_batch(void *state, msti_edge_batch *batch) {
    msti_matrix_sink *sink = state;
    uint64_t max_id = __atomic_load_n(&sink->max_id, __ATOMIC_RELAXED);
    while (max_id < batch->max_id &&
           !__atomic_compare_exchange_n(&sink->max_id, &max_id, batch->max_id, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    if (!sink->discards_entries) msti_add_to_sparsifier(&sink->sparsifier, batch);
    batch->count = 0;
}

static bool observe_batch(void *state, const msti_edge_batch *batch) {
    const msti_sink *output = ((msti_matrix_sink *)state)->output;
    if (!output->observe(output->state, batch)) return false;
    if (!batch) return true;
    msti_edge_batch copy = *batch;
    store_batch(state, &copy);
    return true;
}

static void report_progress(void *state, uint64_t entry_count, double fraction) {
    const msti_sink *output = ((msti_matrix_sink *)state)->output;
    if (output->report_progress) output->report_progress(output->state, entry_count, fraction);
}

static bool is_full(void *state, size_t pending_count) {
    const msti_matrix_sink *sink = state;
    return msti_count_pending_entries(&sink->sparsifier) >= sink->max_pending_count;
}

static bool can_sparsify(const msti_matrix_sink *sink) {
    if (!sink->has_late_labels) return true;
    return sink->reader->options->user.forest_only && !sink->output->observe &&
           sink->part != MSTI_UPPER_TRIANGLE;
}

/* For entries with late labels that are all needed. Only a pipe has to buffer them. */
static bool postpone_entries(msti_matrix_sink *sink) {
    const msti_sink *output = sink->output;
    if (sink->reader->file->is_seekable) {
        sink->discards_entries = sink->omits_upper_entries = true;
        msti_close_sparsifier(&sink->sparsifier);
        return true;
    }
    sink->max_pending_count = sink->sparsifier.count + sink->sparsifier.count / 4;
    uint64_t bytes = sink->max_pending_count * BYTES_PER_STORED_ENTRY;
    return !output->reserve_stream_buffer ||
           output->reserve_stream_buffer(output->state, bytes, bytes);
}

static bool flush_entries(void *state) {
    msti_matrix_sink *sink = state;
    if (!can_sparsify(sink)) return postpone_entries(sink);
    sink->reader->info->is_sparsified = true;
    size_t vertex_count = sink->max_id + 1;
    sink->max_pending_count = PENDING_ENTRIES_PER_VERTEX * vertex_count + MIN_PENDING_ENTRIES;
    if (sink->has_late_labels) {
        if (!update_ranks(sink)) return false;
        sink->omits_upper_entries = sink->part == MSTI_FULL_MATRIX;
        vertex_count = sink->rank_count;
    }
    return msti_reduce_entries(&sink->sparsifier, vertex_count);
}

/* ---- Opening and closing ---- */

void msti_open_matrix_sink(msti_matrix_sink *sink, msti_reader *reader) {
    const mst_read_options *options = &reader->options->user;
    const msti_sink *output = reader->sink;
    sink->reader = reader;
    sink->output = output;
    reader->layout.is_matrix = true;
    if (!sink->has_late_labels && (!options->forest_only || !output->builder)) return;
    bool observes_input = output->observe && !sink->has_late_labels;
    sink->input = (msti_sink){.pool = output->pool,
                              .observe = observes_input ? observe_batch : nullptr,
                              .state = sink,
                              .is_full = is_full,
                              .flush = flush_entries,
                              .filter_batch = store_batch,
                              .report_progress = report_progress};
    sink->host = msti_make_host_device(output->pool, reader->cursor.input->error);
    sink->sparsifier = (msti_sparsifier){
        .host = &sink->host,
        .options = {.maximum = options->maximum, .drop_zeros = options->drop_zeros},
        .has_provisional_ids = sink->has_late_labels,
        .lock = PTHREAD_MUTEX_INITIALIZER};
    /* Small chunks are for tests, which thus reach the sparsifier with small files. */
    size_t chunk_bytes = reader->options->chunk_bytes;
    sink->max_pending_count = chunk_bytes ? chunk_bytes : MAX_WHOLE_ENTRIES;
    reader->sink = &sink->input;
}

static void copy_stored_entries(void *state, msti_chunk *chunk, uint64_t begin, uint64_t end) {
    const msti_sparsifier *sparsifier = state;
    for (uint64_t i = begin; i < end; i++)
        msti_add_entry(chunk, msti_get_stored_entry(sparsifier, i));
}

static bool pass_stored_entries(msti_matrix_sink *sink) {
    const msti_reader *reader = sink->reader;
    msti_file_info *info = reader->info;
    msti_sink output = *sink->output;
    output.report_progress = nullptr;
    if (sink->input.observe) output.observe = nullptr;
    /* The weight rule is applied again, which changes nothing. */
    msti_reader writer = {.cursor = reader->cursor,
                          .file = reader->file,
                          .options = reader->options,
                          .sink = &output,
                          .info = info,
                          .layout = {.is_weighted = true,
                                     .is_real = sink->sparsifier.options.is_real,
                                     .is_matrix = true}};
    uint64_t entry_count = info->entry_count;
    bool is_real = info->is_real;
    bool ok = msti_generate_entries(&writer, sink->sparsifier.count, copy_stored_entries,
                                    &sink->sparsifier);
    info->entry_count = entry_count;
    info->is_real = is_real;
    return ok;
}

static bool finish_entries(msti_matrix_sink *sink) {
    msti_reader *reader = sink->reader;
    if (sink->has_late_labels && !update_ranks(sink)) return false;
    bool has_own_upper_entries = sink->checksums[1] && sink->checksums[1] != sink->checksums[0];
    if (sink->discards_entries || (sink->omits_upper_entries && has_own_upper_entries)) {
        if (reader->file->is_seekable) {
            reader->requests_retry = reader->reports_retry_error = true;
            *reader->retry_ranks = sink->ranks;
            sink->ranks = nullptr;
        }
        return msti_set_file_error(reader, 0,
                                   "the matrix is not symmetric and has no header, so it must be "
                                   "read twice, which a pipe does not allow; save it to a file");
    }
    if (reader->info->is_sparsified &&
        !msti_reduce_entries(&sink->sparsifier, MSTI_MAX(sink->max_id + 1, sink->rank_count)))
        return false;
    return pass_stored_entries(sink);
}

bool msti_close_matrix_sink(msti_matrix_sink *sink, bool ok) {
    if (sink->input.state) {
        sink->reader->sink = sink->output;
        if (ok) ok = finish_entries(sink);
        msti_close_sparsifier(&sink->sparsifier);
        msti_close_device(&sink->host);
    }
    msti_free_labels(&sink->labels);
    free(sink->ranks);
    return ok;
}
