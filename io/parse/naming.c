#include "io/parse/naming.h"

#include "graph/build/pack.h"
#include "graph/build/relabel.h"

enum { REPLAY_BATCH_SIZE = 4096 };

bool msti_begin_names(msti_reader *reader) {
    const msti_sink *sink = reader->sink;
    msti_device host = msti_make_host_device(sink->pool, reader->cursor.input->error);
    if (sink->builder)
        host.arena.is_caching_disabled = sink->builder->host->arena.is_caching_disabled;
    reader->info->interner = msti_create_interner(&host);
    if (!reader->info->interner) return false;
    __atomic_store_n(&reader->has_names, true, __ATOMIC_RELEASE);
    return true;
}

/* Returns null if the entries so far can be converted to names, and otherwise the reason. */
static const char *find_conversion_obstacle(const msti_reader *reader) {
    const msti_sink *sink = reader->sink;
    if (!sink->builder) return "they were not stored";
    if (sink->has_all_entries && !sink->has_all_entries(sink->state))
        return "they exceeded the memory, and were solved in numeric order";
    if (!reader->layout.id_suffix || reader->stats.marks[MSTI_MARK_IRREGULAR_ID])
        return "the spelling of their ids was not stored";
    return nullptr;
}

bool msti_should_reparse_chunk(msti_reader *reader, msti_chunk *chunk) {
    if (reader->has_names) return true;
    if (!chunk->stats.marks[MSTI_MARK_NAME] || msti_has_error(reader->cursor.error)) return false;
    if (reader->stats.entry_count == 0) return msti_begin_names(reader);
    const char *obstacle = find_conversion_obstacle(reader);
    if (obstacle) {
        msti_error cause = chunk->error;
        msti_clear_error(&chunk->error);
        return msti_set_error_with_hints(&chunk->error, MST_BAD_INPUT, MST_HINT_NAMES, cause.line,
                                         "%s, but the stream's earlier rows cannot be read again "
                                         "as names: %s",
                                         cause.message, obstacle);
    }
    reader->sink->builder->closed_run_count = reader->sink->builder->run_count;
    __atomic_store_n(&reader->is_paused, true, __ATOMIC_RELAXED);
    return msti_begin_names(reader);
}

static bool replay_run(const msti_sink *sink, msti_run *run) {
    if (!msti_move_run(run, sink->builder->host)) return false;
    const msti_weight_bits *weights = run->items.value_width ? run->items.values : nullptr;
    mst_edge entries[REPLAY_BATCH_SIZE];
    for (size_t begin = 0; begin < run->items.count; begin += REPLAY_BATCH_SIZE) {
        msti_edge_batch batch = {entries, MSTI_MIN(run->items.count - begin, REPLAY_BATCH_SIZE),
                                 sink->builder->max_id, run->is_real, false};
        for (size_t i = 0; i < batch.count; i++) {
            entries[i] = msti_unpack_endpoints(run->items.keys, nullptr, begin + i);
            entries[i].weight.bits = weights ? weights[begin + i] : 1;
        }
        if (!sink->observe(sink->state, &batch)) return false;
    }
    return true;
}

bool msti_convert_numeric_entries(msti_reader *reader) {
    const msti_sink *sink = reader->sink;
    msti_builder *builder = sink->builder;
    if (!builder || builder->closed_run_count == 0) return true;
    if (!msti_intern_closed_runs(builder, reader->info->interner, reader->layout.id_suffix))
        return false;
    if (!sink->observe) return true;
    bool ok = sink->observe(sink->state, nullptr);
    for (size_t i = 0; ok && i < builder->run_count; i++)
        ok = replay_run(sink, &builder->runs[i]);
    return ok;
}
