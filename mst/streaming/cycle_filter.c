#include "mst/streaming/cycle_filter.h"

#include "core/atomics.h"
#include "core/bits.h"

enum {
    PREFETCH_DISTANCE = 16,
    ROOT_SAMPLE_COUNT = 512,
    MAX_CHUNK_COUNT = 1024,
    MIN_CHUNK_ENTRIES = 1 << 14,
};

#define UNREACHED UINT32_MAX

/* Returns a key that never decreases along the edge order. Integers are rounded to float like
 * reals, so a file may change from integers to reals midway. Without weights, the edge order begins
 * with the smaller id. */
MSTI_HD uint32_t quantize_key(const msti_cycle_filter *filter, mst_edge entry, bool real) {
    if (!filter->weighted) return (uint32_t)MSTI_MIN(entry.u, entry.v);
    msti_key_encoding float_encoding = {true, filter->options.maximum, true};
    return (uint32_t)msti_encode_key(
        real ? entry.weight.bits : msti_integer_to_real(entry.weight.bits), float_encoding);
}

MSTI_HD void prefetch_bounds(const msti_cycle_filter *filter, uint64_t u, uint64_t v) {
    __builtin_prefetch(&filter->bounds[MSTI_MIN(u, filter->id_count - 1)]);
    __builtin_prefetch(&filter->bounds[MSTI_MIN(v, filter->id_count - 1)]);
}

/* Returns true if `entry` is retained. Self-loops are, because they are counted later, and so are
 * the zeros under `drop_zeros`, because their endpoints are still vertices. */
MSTI_HD bool filter_entry(const msti_cycle_filter *filter, mst_edge entry, bool real) {
    if (MSTI_MAX(entry.u, entry.v) >= filter->id_count || entry.u == entry.v ||
        (filter->options.drop_zeros && msti_is_zero_weight(entry.weight.bits, real)))
        return true;
    uint32_t key = quantize_key(filter, entry, real);
    uint32_t u_bound = msti_atomic_load_u32(&filter->bounds[entry.u]);
    uint32_t v_bound = msti_atomic_load_u32(&filter->bounds[entry.v]);
    uint32_t max_bound = MSTI_MAX(u_bound, v_bound);
    if (key > max_bound) return false;
    uint32_t new_bound = MSTI_MAX(key, MSTI_MIN(u_bound, v_bound));
    if (new_bound < max_bound)
        msti_atomic_store_u32(&filter->bounds[u_bound > v_bound ? entry.u : entry.v], new_bound);
    return true;
}

void msti_filter_batch(const msti_cycle_filter *filter, msti_edge_batch *batch) {
    const msti_cycle_filter local_filter = *filter; /* cannot alias the stores below */
    if (!local_filter.bounds) return;
    mst_edge *entries = batch->entries;
    size_t count = batch->count;
    size_t retained_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t ahead = i + PREFETCH_DISTANCE;
        if (ahead < count) prefetch_bounds(&local_filter, entries[ahead].u, entries[ahead].v);
        if (filter_entry(&local_filter, entries[i], batch->is_real))
            entries[retained_count++] = entries[i];
    }
    batch->count = retained_count;
}

static bool can_filter_run(const msti_run *run) {
    return !run->device->gpu && !run->high_pairs;
}

typedef struct {
    const msti_cycle_filter *filter;
    msti_run *run;
    size_t chunk_entries;
    size_t retained_counts[MAX_CHUNK_COUNT];
} filter_job;

/* Compacts one chunk of the run to the front of that chunk. */
static void filter_chunk(void *argument, size_t chunk, unsigned worker) {
    filter_job *job = argument;
    const msti_cycle_filter filter = *job->filter;
    const msti_run run = *job->run;
    uint64_t *pairs = run.items.keys;
    msti_weight_bits *weights = run.items.values;
    size_t begin = chunk * job->chunk_entries;
    size_t end = MSTI_MIN(begin + job->chunk_entries, run.items.count);
    size_t output_index = begin;
    for (size_t i = begin; i < end; i++) {
        size_t ahead = i + PREFETCH_DISTANCE;
        if (ahead < end) prefetch_bounds(&filter, pairs[ahead] >> 32, (uint32_t)pairs[ahead]);
        mst_edge entry = {pairs[i] >> 32, (uint32_t)pairs[i], {.bits = weights ? weights[i] : 1}};
        if (!filter_entry(&filter, entry, run.is_real)) continue;
        if (weights) weights[output_index] = entry.weight.bits;
        pairs[output_index++] = pairs[i];
    }
    job->retained_counts[chunk] = output_index - begin;
}

static void filter_run(const msti_cycle_filter *filter, msti_run *run) {
    size_t chunk_entries = MSTI_MAX(run->items.count / MAX_CHUNK_COUNT + 1, MIN_CHUNK_ENTRIES);
    size_t chunk_count = msti_divide_up(run->items.count, chunk_entries);
    filter_job job = {filter, run, chunk_entries, {}};
    msti_pool_run(filter->host->pool, chunk_count, filter_chunk, &job);
    uint64_t *const arrays[] = {run->items.keys, run->items.values};
    run->items.count = 0;
    for (size_t chunk = 0; chunk < chunk_count; chunk++) {
        for (size_t i = 0; i < MSTI_LENGTH(arrays) && arrays[i]; i++)
            memmove(arrays[i] + run->items.count, arrays[i] + chunk * chunk_entries,
                    job.retained_counts[chunk] * sizeof(uint64_t));
        run->items.count += job.retained_counts[chunk];
    }
}

void msti_filter_builder(const msti_cycle_filter *filter, msti_builder *entries) {
    if (!filter->bounds) return;
    size_t nonempty_count = 0;
    entries->entry_count = 0;
    for (size_t i = 0; i < entries->run_count; i++) {
        msti_run *run = &entries->runs[i];
        if (can_filter_run(run)) filter_run(filter, run);
        entries->entry_count += run->items.count;
        if (run->items.count > 0)
            entries->runs[nonempty_count++] = *run;
        else
            msti_free_run(run);
    }
    entries->run_count = nonempty_count;
}

/* No other vertex's bound can be below the key of the root's lightest edge, so the root should have
 * many edges. This takes the most frequent endpoint of a sample. */
bool msti_choose_filter_root(const msti_builder *entries, uint64_t *root) {
    const msti_run *run = entries->runs;
    if (entries->entry_count == 0 || !can_filter_run(run)) return false;
    const uint32_t *endpoints = run->items.keys;
    size_t endpoint_count = 2 * run->items.count;
    uint32_t samples[ROOT_SAMPLE_COUNT];
    size_t max_frequency = 0;
    *root = endpoints[0];
    for (size_t i = 0; i < MSTI_MIN(ROOT_SAMPLE_COUNT, endpoint_count); i++) {
        samples[i] = endpoints[msti_hash_u64(i) % endpoint_count];
        size_t frequency = 0;
        for (size_t j = 0; j < i; j++)
            frequency += samples[j] == samples[i];
        if (frequency > max_frequency) *root = samples[i];
        max_frequency = MSTI_MAX(max_frequency, frequency);
    }
    return true;
}

bool msti_open_cycle_filter(msti_cycle_filter *filter, msti_device *host, size_t id_count,
                            uint64_t root, bool weighted, msti_build_options options) {
    *filter = (msti_cycle_filter){host, nullptr, id_count, options, weighted};
    filter->bounds = msti_alloc(host, id_count, sizeof *filter->bounds);
    if (!filter->bounds) return false;
    msti_fill(host, filter->bounds, (unsigned char)UNREACHED, id_count * sizeof *filter->bounds);
    filter->bounds[root] = 0;
    return true;
}

void msti_merge_bounds(const msti_cycle_filter *filter, const uint32_t *other_bounds) {
    uint32_t *bounds = filter->bounds;
    for (size_t id = 0, id_count = filter->id_count; id < id_count; id++)
        bounds[id] = MSTI_MIN(bounds[id], other_bounds[id]);
}

size_t msti_count_reached_vertices(const msti_cycle_filter *filter) {
    size_t count = 0;
    for (size_t id = 0; id < filter->id_count; id++)
        count += filter->bounds[id] != UNREACHED;
    return count;
}

void msti_close_cycle_filter(msti_cycle_filter *filter) {
    if (filter->bounds) msti_free(filter->host, filter->bounds);
    *filter = (msti_cycle_filter){};
}
