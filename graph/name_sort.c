#include "graph/name_sort.h"

#include <stdlib.h>

#include "core/device/range_loop.h"
#include "graph/names.h"
#include "sort/sort.h"

enum {
    WINDOW_BYTES = 32,            /* a code covers at most this many bytes */
    MIN_RADIX_NAMES = 256,        /* a smaller group is sorted by comparison */
    MIN_PARALLEL_NAMES = 1 << 16, /* a smaller group is sorted by one thread */
    SCAN_TASK_NAMES = 1 << 16,
    PREFETCH_DISTANCE = 16,
};

/* A range of the keys, whose names have the same first `depth` bytes. */
typedef struct {
    uint32_t *keys;
    size_t count;
    size_t depth;
} name_group;

typedef struct {
    const msti_name_store *store;
    msti_error *error;
    name_group *groups;      /* of this round */
    name_group *next_groups; /* of the next */
    size_t next_count;
} sort_job;

typedef struct {
    sort_job *job;
    name_group group;
    bool occurs[WINDOW_BYTES][256]; /* by position and byte; 0 stands for the end of a name */
    bool has_long_names;            /* that continue after the window */
    uint64_t digit_values[WINDOW_BYTES][256];
    size_t code_bytes; /* the number of positions that the code covers */
    msti_items items;  /* the codes and the keys */
} group_sorter;

/* Returns the record at `index` of `group`, and prefetches later ones. */
static inline const msti_name_record *get_record(const msti_name_store *store,
                                                 const name_group *group, size_t index) {
    if (index + 2 * (size_t)PREFETCH_DISTANCE < group->count) {
        const uint32_t *keys = group->keys + index + PREFETCH_DISTANCE;
        const msti_name_record *record = msti_get_name_record(store, keys[0]);
        __builtin_prefetch(msti_get_name_record(store, keys[PREFETCH_DISTANCE]));
        if (!record->bytes[0]) __builtin_prefetch(record->text + group->depth);
    }
    return msti_get_name_record(store, group->keys[index]);
}

/* Returns true if the suffix is a whole inline record. A loop over that, with its zero padding, has
 * a constant length. */
static inline bool is_whole_record(const msti_name_record *record, const name_group *group) {
    return record->bytes[0] && group->depth == 0;
}

/* Returns the name without the common prefix of `group`. */
static inline msti_span get_suffix(const msti_name_record *record, const name_group *group) {
    msti_span name = msti_get_record_name(record);
    name.begin += group->depth;
    return name;
}

static void scan_bytes(void *state, size_t task, unsigned worker) {
    group_sorter *sorter = state;
    const name_group group = sorter->group;
    const msti_name_store *store = sorter->job->store;
    bool occurs[WINDOW_BYTES + 1][256] = {};
    size_t end = MSTI_MIN((task + 1) * SCAN_TASK_NAMES, group.count);
    for (size_t i = task * SCAN_TASK_NAMES; i < end; i++) {
        const msti_name_record *record = get_record(store, &group, i);
        if (is_whole_record(record, &group)) {
            MSTI_UNROLL
            for (size_t position = 0; position < MSTI_INLINE_NAME_BYTES; position++)
                occurs[position][(unsigned char)record->bytes[position]] = true;
            occurs[MSTI_INLINE_NAME_BYTES][0] = true;
            continue;
        }
        msti_span suffix = get_suffix(record, &group);
        size_t length = MSTI_MIN(msti_get_span_length(suffix), WINDOW_BYTES);
        for (size_t position = 0; position < length; position++)
            occurs[position][(unsigned char)suffix.begin[position]] = true;
        occurs[length][0] = true;
    }
    for (size_t position = 0; position < WINDOW_BYTES; position++)
        for (size_t byte = 0; byte < 256; byte++)
            if (occurs[position][byte])
                __atomic_store_n(&sorter->occurs[position][byte], true, __ATOMIC_RELAXED);
    if (occurs[WINDOW_BYTES][0]) __atomic_store_n(&sorter->has_long_names, true, __ATOMIC_RELAXED);
}

/* Sets the digits of as many positions as fit in 64 bits, and returns the number of codes. After
 * the end of a name every digit is 0, which is the smallest of its position. */
static uint64_t assign_digits(group_sorter *sorter) {
    uint64_t code_count = 1;
    uint64_t radices[WINDOW_BYTES] = {};
    size_t length = 0;
    for (uint64_t product = 0; length < WINDOW_BYTES; length++, code_count = product) {
        for (size_t byte = 0; byte < 256; byte++)
            radices[length] += sorter->occurs[length][byte];
        radices[length] = MSTI_MAX(radices[length], 1);
        if (__builtin_mul_overflow(code_count, radices[length], &product)) break;
    }
    sorter->code_bytes = length;
    for (uint64_t unit = 1; length-- > 0; unit *= radices[length])
        for (uint64_t byte = 0, digit = 0; byte < 256; byte++)
            if (sorter->occurs[length][byte]) sorter->digit_values[length][byte] = unit * digit++;
    return code_count;
}

static inline uint64_t encode_suffix(const group_sorter *sorter, const msti_name_record *record,
                                     const name_group *group) {
    uint64_t code = 0;
    if (is_whole_record(record, group)) { /* the digits from `code_bytes` on are 0 */
        MSTI_UNROLL
        for (size_t position = 0; position < MSTI_INLINE_NAME_BYTES; position++)
            code += sorter->digit_values[position][(unsigned char)record->bytes[position]];
        return code;
    }
    msti_span suffix = get_suffix(record, group);
    size_t length = MSTI_MIN(msti_get_span_length(suffix), sorter->code_bytes);
    for (size_t position = 0; position < length; position++)
        code += sorter->digit_values[position][(unsigned char)suffix.begin[position]];
    return code;
}

static void encode_names(void *state, size_t begin, size_t end) {
    const group_sorter *sorter = state;
    const name_group group = sorter->group;
    const msti_name_store *store = sorter->job->store;
    for (size_t i = begin; i < end; i++) {
        uint64_t code = encode_suffix(sorter, get_record(store, &group, i), &group);
        msti_set_word(sorter->items.keys, sorter->items.key_width, i, code);
    }
}

static int compare_keys(const void *left, const void *right, void *store) {
    return msti_compare_names(
        msti_get_record_name(msti_get_name_record(store, *(const uint32_t *)left)),
        msti_get_record_name(msti_get_name_record(store, *(const uint32_t *)right)));
}

/* Sorts `group` now if it is small, and otherwise in the next round. */
static void schedule_group(sort_job *job, name_group group) {
    if (group.count >= MIN_RADIX_NAMES) {
        job->next_groups[__atomic_fetch_add(&job->next_count, 1, __ATOMIC_RELAXED)] = group;
        return;
    }
    for (size_t i = 0; i < group.count; i++)
        __builtin_prefetch(msti_get_name_record(job->store, group.keys[i]));
    qsort_r(group.keys, group.count, sizeof *group.keys, compare_keys, (void *)job->store);
}

/* Schedules each run of equal codes that starts from `begin` to `end`. */
static void schedule_ties(void *state, size_t begin, size_t end) {
    const group_sorter *sorter = state;
    const name_group *group = &sorter->group;
    const void *codes = sorter->items.keys;
    unsigned width = sorter->items.key_width;
    for (size_t i = begin; i < end && i + 1 < group->count; i++) {
        uint64_t code = msti_get_word(codes, width, i);
        if (msti_get_word(codes, width, i + 1) != code ||
            (i > 0 && msti_get_word(codes, width, i - 1) == code))
            continue;
        size_t count = 2;
        while (i + count < group->count && msti_get_word(codes, width, i + count) == code)
            count++;
        schedule_group(sorter->job,
                       (name_group){group->keys + i, count, group->depth + sorter->code_bytes});
    }
}

/* A failure is recorded in the error of `host`. */
static void sort_group(msti_device *host, sort_job *job, name_group group) {
    group_sorter sorter = {.job = job, .group = group};
    msti_pool_run(host->pool, msti_divide_up(group.count, SCAN_TASK_NAMES), scan_bytes, &sorter);
    unsigned width = assign_digits(&sorter) <= UINT32_MAX ? 4 : 8;
    sorter.items = (msti_items){msti_alloc(host, group.count, width), group.keys, group.count,
                                width, sizeof *group.keys};
    if (!sorter.items.keys) return;
    msti_for_each_range(host, group.count, encode_names, &sorter);
    if (msti_radix_sort(host, sorter.items) &&
        (sorter.has_long_names || sorter.code_bytes < WINDOW_BYTES))
        msti_for_each_range(host, group.count, schedule_ties, &sorter);
    msti_free(host, sorter.items.keys);
}

static void sort_small_group(void *state, size_t index, unsigned worker) {
    sort_job *job = state;
    if (job->groups[index].count >= MIN_PARALLEL_NAMES) return;
    msti_device thread = msti_make_host_device(nullptr, job->error);
    sort_group(&thread, job, job->groups[index]);
    msti_close_device(&thread);
}

typedef struct {
    const msti_name_store *store;
    uint32_t *keys;
} list_job;

static void list_shard_keys(void *state, size_t shard, unsigned worker) {
    const list_job *job = state;
    uint32_t *keys = job->keys;
    for (size_t i = 0; i < shard; i++)
        keys += job->store->counts[i];
    for (size_t i = 0; i < job->store->counts[shard]; i++)
        keys[i] = msti_make_name_key(shard, i);
}

bool msti_sort_names(msti_device *host, const msti_name_store *store, uint32_t *keys) {
    size_t max_group_count = store->name_count / MIN_RADIX_NAMES;
    name_group *groups = msti_alloc(host, 2 * max_group_count, sizeof *groups);
    if (!groups) return false;
    msti_pool *pool = store->name_count >= MIN_PARALLEL_NAMES ? host->pool : nullptr;
    msti_pool_run(pool, MSTI_NAME_SHARD_COUNT, list_shard_keys, &(list_job){store, keys});
    sort_job job = {store, host->error, groups, groups + max_group_count, 0};
    schedule_group(&job, (name_group){keys, store->name_count, 0});
    while (job.next_count > 0 && !msti_has_error(host->error)) {
        size_t group_count = job.next_count;
        job = (sort_job){store, host->error, job.next_groups, job.groups, 0};
        for (size_t i = 0; i < group_count; i++)
            if (job.groups[i].count >= MIN_PARALLEL_NAMES) sort_group(host, &job, job.groups[i]);
        msti_pool_run(pool, group_count, sort_small_group, &job);
    }
    msti_free(host, groups);
    return !msti_has_error(host->error);
}
