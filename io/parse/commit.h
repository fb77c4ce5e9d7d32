/* The path from parsed chunks to the sink, and the checks on the whole file. */
#pragma once

#include "io/parse/reader.h"

/* Prepares the sink for about `estimated_entries`. Returns the GPU parser if it is to be used. */
msti_gpu_parser *msti_begin_entries(msti_reader *reader, uint64_t estimated_entries);
/* Runs `task` on `thread_count` threads, and again after each pause. The task must return when
 * msti_is_paused does. */
void msti_run_parser_threads(msti_reader *reader, size_t thread_count, msti_task *task, void *job);

static inline bool msti_is_paused(const msti_reader *reader) {
    return __atomic_load_n(&reader->is_paused, __ATOMIC_RELAXED);
}

/* Applies the weight rule and the sink's filter to `batch`, on the `device` that stores it. Threads
 * call it concurrently. */
void msti_prepare_batch(const msti_reader *reader, msti_device *device, msti_edge_batch *batch);
/* Waits until `*ticket` is that of `chunk`, merges its stats, and stores `batch`, which has the
 * chunk's entries on `device`. Returns false if parsing must stop. */
bool msti_commit_chunk(msti_reader *reader, size_t *ticket, msti_chunk *chunk, msti_device *device,
                       msti_edge_batch *batch);
/* Appends the `stats` of the next range of lines. If `error` is set, reports it, or an earlier one
 * that the marks reveal. */
bool msti_merge_stats(msti_reader *reader, const msti_line_stats *stats, const msti_error *error);
/* Runs the checks on the whole file, and completes `reader->info`. */
bool msti_end_entries(msti_reader *reader);
