#include "io/parse/commit.h"

#include "io/parse/batch_kernels.h"
#include "io/parse/naming.h"

/* This many entries beyond the declared count are read, so that the error can give their number. */
enum { MAX_EXCESS_ENTRIES = 1 << 24 };

static bool has_failed(const msti_reader *reader) {
    return msti_has_error(reader->cursor.error) || msti_has_error(reader->cursor.input->error);
}

msti_gpu_parser *msti_begin_entries(msti_reader *reader, uint64_t estimated_entries) {
    const msti_sink *sink = reader->sink;
    const msti_input *input = reader->cursor.input;
    msti_layout *layout = &reader->layout;
    if (layout->is_weighted)
        layout->weight_rule =
            msti_select_weight_rule(&reader->options->user, layout->is_skew_symmetric);
    reader->stats.is_real = layout->is_real && layout->weight_rule < MSTI_UNIT_WEIGHTS;
    reader->info->is_real = reader->stats.is_real;
    reader->info->declared_entry_count = layout->declared_count;
    if (sink->observe) sink->observe(sink->state, nullptr);
    if (sink->builder) {
        msti_clear_builder(sink->builder);
        sink->builder->is_weighted =
            layout->is_weighted && layout->weight_rule != MSTI_UNIT_WEIGHTS;
        sink->builder->estimated_entry_count = estimated_entries;
    }
    if (!sink->prepare) return nullptr;
    return sink->prepare(sink->state, estimated_entries,
                         input->is_seekable ? input->estimated_size : 0,
                         layout->has_fast_path && !reader->has_names);
}

void msti_run_parser_threads(msti_reader *reader, size_t thread_count, msti_task *task, void *job) {
    const msti_sink *sink = reader->sink;
    reader->thread_count = thread_count;
    do {
        reader->is_paused = false;
        msti_pool_run(sink->pool, thread_count, task, job);
        if (!reader->is_paused || has_failed(reader) || !msti_convert_numeric_entries(reader))
            return;
    } while (!sink->flush || sink->flush(sink->state));
}

void msti_prepare_batch(const msti_reader *reader, msti_device *device, msti_edge_batch *batch) {
    msti_weight_rule rule = reader->layout.weight_rule;
    if (rule != MSTI_KEEP_WEIGHTS)
        msti_apply_weight_rule(device,
                               (msti_apply_weight_rule_args){batch->entries, batch->is_real, rule},
                               batch->count);
    if (rule >= MSTI_UNIT_WEIGHTS) batch->is_real = false;
    const msti_sink *sink = reader->sink;
    if (batch->on_gpu || sink->observe || sink->observe_row) return;
    if (!reader->layout.is_matrix) msti_drop_reverse_arcs(batch);
    if (sink->filter_batch) sink->filter_batch(sink->state, batch);
}

/* Reports the errors that involve two lines. It runs only where reading stops, so that the reported
 * error does not depend on the chunk boundaries. */
static bool check_marks(msti_reader *reader) {
    if (reader->partitioned_file_bytes) return true; /* deferred until the partitions merge */
    const uint64_t *marks = reader->stats.marks;
    uint64_t last_id = reader->info->vertices.count;
    uint64_t zero_line = reader->stats.max_id == last_id ? marks[MSTI_MARK_ZERO_ID] : 0;
    uint64_t inexact_line = marks[MSTI_MARK_REAL_WEIGHT] ? marks[MSTI_MARK_INEXACT_INTEGER] : 0;
    if (zero_line && (!inexact_line || zero_line <= inexact_line))
        return msti_set_input_error(reader->cursor.error, zero_line,
                                    "vertex 0 is outside 1..%" PRIu64, last_id);
    if (inexact_line)
        return msti_set_input_error(reader->cursor.error, inexact_line,
                                    "this integer weight would be rounded, because the real weight "
                                    "on line %" PRIu64 " makes all weights reals",
                                    marks[MSTI_MARK_REAL_WEIGHT]);
    return true;
}

bool msti_merge_stats(msti_reader *reader, const msti_line_stats *stats, const msti_error *error) {
    msti_line_stats *total = &reader->stats;
    for (size_t i = 0; i < MSTI_MARK_COUNT; i++)
        if (stats->marks[i] && !total->marks[i])
            total->marks[i] = reader->cursor.line_count + stats->marks[i];
    total->max_id = MSTI_MAX(total->max_id, stats->max_id);
    if (msti_has_error(error)) {
        if (!check_marks(reader)) return false;
        msti_error_code code = msti_get_error_code(error);
        if (code.line) code.line += reader->cursor.line_count;
        return msti_set_error_code(reader->cursor.error, code, "%s", error->message);
    }
    reader->cursor.line_count += stats->line_count;
    total->max_first_side_id = MSTI_MAX(total->max_first_side_id, stats->max_first_side_id);
    total->second_side_has_zero |= stats->second_side_has_zero;
    reader->info->entry_count = total->entry_count += stats->entry_count;
    reader->info->is_real = total->is_real |= stats->is_real;

    uint64_t declared_count = reader->layout.declared_count;
    if (reader->layout.has_declared_count && total->entry_count / 2 > declared_count &&
        total->entry_count - declared_count > MAX_EXCESS_ENTRIES)
        return msti_set_file_error(
            reader, 0, "the header declares %" PRIu64 " entries, but the file has millions more",
            declared_count);
    return true;
}

static double get_progress(const msti_reader *reader, const msti_chunk *chunk) {
    const msti_input *file = reader->file;
    uint64_t declared_count = reader->layout.declared_count;
    if (file->is_seekable && chunk->file_offset)
        return 1 - (double)(file->size - chunk->file_offset) / (double)file->estimated_size;
    if (!declared_count) return -1;
    return MSTI_MIN((double)reader->stats.entry_count / (double)declared_count, 1);
}

/* The serial part of a commit. Sets `destination` to the builder's space for `batch`. */
static bool reserve_batch(msti_reader *reader, msti_chunk *chunk, msti_device *device,
                          msti_edge_batch *batch, msti_run *destination) {
    const msti_sink *sink = reader->sink;
    if (has_failed(reader) || !msti_merge_stats(reader, &chunk->stats, &chunk->error)) return false;
    /* Otherwise a file of mixed weights would start a new run at every chunk. */
    if (reader->stats.is_real && !batch->is_real) {
        msti_convert_entries_to_reals(device, (msti_convert_entries_to_reals_args){batch->entries},
                                      batch->count);
        batch->is_real = true;
    }
    if (sink->observe && !sink->observe(sink->state, &chunk->batch)) return false;
    for (size_t i = 0; sink->observe_row && i < batch->count; i++)
        if (!sink->observe_row(sink->state, chunk->records[i].text, chunk->records[i].separator,
                               &batch->entries[i]))
            return false;
    if (sink->builder && !msti_reserve_batch(sink->builder, batch, destination)) return false;
    if (sink->report_progress)
        sink->report_progress(sink->state, reader->stats.entry_count, get_progress(reader, chunk));
    size_t pending_chunk_count = reader->thread_count * (reader->is_double_buffered ? 2 : 1);
    if (sink->is_full && sink->is_full(sink->state, pending_chunk_count * batch->count))
        __atomic_store_n(&reader->is_paused, true, __ATOMIC_RELAXED);
    return true;
}

bool msti_commit_chunk(msti_reader *reader, size_t *ticket, msti_chunk *chunk, msti_device *device,
                       msti_edge_batch *batch) {
    chunk->stats.max_id = batch->max_id;
    chunk->stats.is_real = batch->is_real;
    msti_run destination = {};
    msti_wait_for_ticket(ticket, chunk->ticket);
    bool ok = reserve_batch(reader, chunk, device, batch, &destination);
    msti_advance_ticket(ticket);
    if (ok) msti_store_batch(device, batch, destination);
    return ok;
}

static bool check_entry_count(msti_reader *reader) {
    const msti_layout *layout = &reader->layout;
    uint64_t count = reader->stats.entry_count;
    if (!layout->has_declared_count || count == layout->declared_count) return true;
    if (layout->may_declare_double_count && 2 * count == layout->declared_count) {
        msti_add_warning(reader->info, 0, "the header counts each edge twice");
        return true;
    }
    return msti_set_file_error(
        reader, 0, "the header declares %" PRIu64 " entries, but the file has %" PRIu64 "%s",
        layout->declared_count, count,
        count < layout->declared_count ? "; it may be truncated" : "");
}

bool msti_end_entries(msti_reader *reader) {
    const msti_layout *layout = &reader->layout;
    const uint64_t *marks = reader->stats.marks;
    msti_file_info *info = reader->info;
    if (has_failed(reader) || !check_marks(reader) || !check_entry_count(reader)) return false;
    info->is_weighted = layout->is_weighted && !reader->options->user.unweighted;
    if (!info->is_weighted) info->weight_column[0] = '\0';
    if (marks[MSTI_MARK_ZERO_ID]) {
        info->vertices.first_id = 0;
        msti_add_warning(info, 0, "the ids count from 0, not from 1 (line %" PRIu64 ")",
                         marks[MSTI_MARK_ZERO_ID]);
    }
    if (marks[MSTI_MARK_REAL_WEIGHT] && info->vertices.is_declared)
        msti_add_warning(info, 0,
                         "line %" PRIu64 " has a real weight, so all weights are read as reals",
                         marks[MSTI_MARK_REAL_WEIGHT]);
    if (marks[MSTI_MARK_EXTRA_FIELD])
        msti_add_warning(info, 0, "the columns after the %s are ignored (line %" PRIu64 ")",
                         layout->is_weighted ? "weight" : "two ids", marks[MSTI_MARK_EXTRA_FIELD]);
    if (layout->is_bipartite && !info->vertices.is_declared)
        info->vertices.second_side_offset =
            MSTI_MAX(reader->stats.max_first_side_id + reader->stats.second_side_has_zero, 1);
    return true;
}
