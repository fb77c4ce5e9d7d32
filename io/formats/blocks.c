#include "io/formats/blocks.h"

#include <stdlib.h>

#include "io/parse/commit.h"
#include "io/parse/partition.h"

typedef struct {
    msti_reader *reader;
    uint64_t item_count;
    msti_fill_function *fill_block;
    void *state;
    size_t next_ticket;
    size_t commit_ticket;
} block_job;

static void run_block_thread(void *state, size_t index, unsigned worker) {
    block_job *job = state;
    msti_reader *reader = job->reader;
    msti_device host = msti_make_host_device(nullptr, reader->cursor.input->error);
    size_t capacity = MSTI_MIN(job->item_count + 1, MSTI_BLOCK_ITEMS);
    mst_edge *entries = msti_realloc(host.error, nullptr, capacity, sizeof *entries);
    while (entries && !msti_is_paused(reader)) {
        size_t ticket = __atomic_fetch_add(&job->next_ticket, 1, __ATOMIC_RELAXED);
        uint64_t begin = ticket * MSTI_BLOCK_ITEMS;
        if (begin >= job->item_count) break;
        msti_chunk chunk = {.layout = &reader->layout,
                            .ticket = ticket,
                            .batch = {.entries = entries, .is_real = reader->layout.is_real}};
        job->fill_block(job->state, &chunk, begin,
                        MSTI_MIN(begin + MSTI_BLOCK_ITEMS, job->item_count));
        chunk.stats.entry_count += chunk.batch.count;
        msti_prepare_batch(reader, &host, &chunk.batch);
        if (!msti_commit_chunk(reader, &job->commit_ticket, &chunk, &host, &chunk.batch)) break;
    }
    free(entries);
}

bool msti_generate_entries(msti_reader *reader, uint64_t item_count, msti_fill_function *fill_block,
                           void *state) {
    /* A header's count is not trusted with more memory than this. */
    enum { MAX_ESTIMATE = 1 << 24 };
    if (!msti_check_partitionable(reader)) return false;
    reader->layout.declared_count = item_count; /* for the progress */
    msti_begin_entries(reader, MSTI_MIN(item_count, MAX_ESTIMATE));
    block_job job = {reader, item_count, fill_block, state, 0, 0};
    size_t thread_count =
        MSTI_MIN(item_count / MSTI_BLOCK_ITEMS + 1, msti_pool_get_size(reader->sink->pool));
    msti_run_parser_threads(reader, thread_count, run_block_thread, &job);
    return msti_end_entries(reader);
}
