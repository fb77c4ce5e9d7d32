#include "graph/name_ranks.h"

#include <stdlib.h>

#include "core/atomics.h"
#include "core/device/range_loop.h"
#include "graph/name_sort.h"

enum { PREFETCH_DISTANCE = 32, INTERN_TASK_STRINGS = 1 << 14 };

static void invert_keys(void *state, size_t begin, size_t end) {
    const msti_name_ranks *ranks = state;
    for (size_t id = begin; id < end; id++) {
        if (id + PREFETCH_DISTANCE < end)
            __builtin_prefetch(&ranks->ids[ranks->keys[id + PREFETCH_DISTANCE]], 1);
        ranks->ids[ranks->keys[id]] = (uint32_t)id;
    }
}

bool msti_rank_interned_names(msti_device *host, const msti_interner *interner,
                              msti_name_ranks *ranks) {
    msti_name_store store = msti_get_name_store(interner);
    *ranks = (msti_name_ranks){store.name_count, store.key_limit,
                               msti_alloc(host, store.name_count, sizeof *ranks->keys), nullptr};
    if (!ranks->keys || !msti_sort_names(host, &store, ranks->keys)) return false;
    ranks->ids = msti_alloc(host, store.key_limit, sizeof *ranks->ids);
    if (!ranks->ids) return false;
    msti_for_each_range(host, store.name_count, invert_keys, ranks);
    return true;
}

void msti_free_name_ranks(msti_device *host, msti_name_ranks *ranks) {
    msti_free(host, ranks->keys);
    msti_free(host, ranks->ids);
    *ranks = (msti_name_ranks){};
}

typedef struct {
    msti_name_store store;
    const uint32_t *keys;
    uint64_t *offsets;
    char *bytes;
    size_t ticket;
    uint64_t byte_count; /* of the ranges before `ticket` */
} collect_job;

/* The lengths are scanned in ticket order, so that each record costs only one cache miss. */
static void collect_range(void *state, size_t begin, size_t end) {
    collect_job *job = state;
    const uint32_t *keys = job->keys + begin;
    size_t count = end - begin;
    size_t byte_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(msti_get_name_record(&job->store, keys[i + PREFETCH_DISTANCE]));
        const msti_name_record *record = msti_get_name_record(&job->store, keys[i]);
        byte_count += msti_get_span_length(msti_get_record_name(record));
    }
    msti_wait_for_ticket(&job->ticket, begin / MSTI_RANGE_SIZE);
    uint64_t offset = job->byte_count;
    uint64_t end_offset = job->byte_count += byte_count;
    msti_advance_ticket(&job->ticket);
    for (size_t i = 0; i < count; i++) {
        const msti_name_record *later =
            msti_get_name_record(&job->store, keys[MSTI_MIN(i + PREFETCH_DISTANCE, count - 1)]);
        if (!later->bytes[0]) __builtin_prefetch(later->text);
        const msti_name_record *record = msti_get_name_record(&job->store, keys[i]);
        msti_span name = msti_get_record_name(record);
        /* A copy of constant size is faster, and the next name overwrites the excess. */
        if (record->bytes[0] && offset + MSTI_INLINE_NAME_BYTES <= end_offset)
            memcpy(job->bytes + offset, name.begin, MSTI_INLINE_NAME_BYTES);
        else
            memcpy(job->bytes + offset, name.begin, msti_get_span_length(name));
        offset += msti_get_span_length(name);
        job->offsets[begin + i + 1] = offset;
    }
}

mst_names *msti_collect_names(msti_device *host, const msti_interner *interner,
                              const msti_name_ranks *ranks) {
    collect_job job = {.store = msti_get_name_store(interner), .keys = ranks->keys};
    mst_names *names = msti_create_names(host, job.store.name_count, job.store.byte_count);
    if (!names) return nullptr;
    job.offsets = (uint64_t *)names->strings.offsets;
    job.bytes = (char *)names->strings.bytes;
    job.offsets[0] = 0;
    msti_for_each_range(host, job.store.name_count, collect_range, &job);
    return names;
}

typedef struct {
    const mst_strings *strings;
    uint32_t *ids; /* keys at first */
    msti_interner *interner;
    uint64_t first_invalid_index;
    msti_name_ranks ranks;
} string_job;

static const char *validate_string(const mst_strings *strings, size_t index) {
    if (strings->offsets[index] > strings->offsets[index + 1] ||
        strings->offsets[index + 1] > strings->offsets[strings->count])
        return "has offsets that do not ascend";
    return msti_validate_name(msti_get_string(strings, index));
}

static void intern_strings(void *state, size_t task, unsigned worker) {
    string_job *job = state;
    size_t begin = task * INTERN_TASK_STRINGS;
    size_t count = MSTI_MIN(job->strings->count - begin, INTERN_TASK_STRINGS);
    uint64_t keys[INTERN_TASK_STRINGS];
    msti_name_queue *queue = msti_create_name_queue(job->interner);
    if (!queue) return;
    size_t valid_count = 0;
    for (; valid_count < count && !validate_string(job->strings, begin + valid_count);
         valid_count++)
        msti_enqueue_name(queue, msti_get_string(job->strings, begin + valid_count),
                          &keys[valid_count]);
    if (valid_count < count) msti_atomic_min_u64(&job->first_invalid_index, begin + valid_count);
    if (msti_flush_name_queue(queue))
        for (size_t i = 0; i < valid_count; i++)
            job->ids[begin + i] = (uint32_t)keys[i];
    free(queue);
}

static void look_up_ids(void *state, size_t begin, size_t end) {
    const string_job *job = state;
    for (size_t i = begin; i < end; i++)
        job->ids[i] = job->ranks.ids[job->ids[i]];
}

mst_names *msti_rank_strings(msti_device *host, const mst_strings *chunks, size_t chunk_count,
                             uint32_t *ids) {
    string_job job = {.interner = msti_create_interner(host), .first_invalid_index = UINT64_MAX};
    mst_names *names = nullptr;
    size_t string_count = 0;
    if (!job.interner) return nullptr;
    size_t max_name_count = 0;
    for (size_t i = 0; i < chunk_count; i++)
        max_name_count += chunks[i].count;
    msti_expect_names(job.interner, max_name_count / 2);
    for (size_t i = 0; i < chunk_count; string_count += chunks[i++].count) {
        if (chunks[i].count == 0) continue;
        job.strings = &chunks[i];
        job.ids = ids + string_count;
        msti_pool_run(host->pool, msti_divide_up(chunks[i].count, INTERN_TASK_STRINGS),
                      intern_strings, &job);
        if (job.first_invalid_index != UINT64_MAX)
            msti_set_input_error(host->error, 0, "the name at index %zu %s",
                                 string_count + (size_t)job.first_invalid_index,
                                 validate_string(job.strings, job.first_invalid_index));
        if (msti_has_error(host->error)) goto done;
    }
    msti_freeze_interner(job.interner);
    if (!msti_rank_interned_names(host, job.interner, &job.ranks)) goto done;
    job.ids = ids;
    msti_for_each_range(host, string_count, look_up_ids, &job);
    names = msti_collect_names(host, job.interner, &job.ranks);
done:
    msti_free_name_ranks(host, &job.ranks);
    msti_free_interner(job.interner);
    return names;
}
