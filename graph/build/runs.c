#include "graph/build/runs.h"

#include <stdlib.h>

#include "core/device/staging.h"
#include "graph/build/build_kernels.h"
#include "sort/items.h"

/* A run of this capacity takes 1 GiB, which bounds the sort's scratch memory. */
enum { DEFAULT_MAX_RUN_CAPACITY = 1 << 26 };

/* Self-loops are never dropped, because they are counted later. */
static inline bool is_reverse_arc(mst_edge entry, mst_edge other) {
    uint64_t difference =
        (entry.u ^ other.v) | (entry.v ^ other.u) | (entry.weight.bits ^ other.weight.bits);
    return (difference == 0) & (entry.u != entry.v);
}

static size_t drop_adjacent_reverse_arcs(mst_edge *entries, size_t count) {
    mst_edge previous = {};
    size_t surviving_entry_count = 0;
    for (size_t i = 0; i < count; i++) {
        mst_edge entry = entries[i];
        entries[surviving_entry_count] = entry;
        surviving_entry_count += !is_reverse_arc(entry, previous);
        previous = entry;
    }
    return surviving_entry_count;
}

/* A direct-mapped cache maps each pair of endpoints to the index of its last entry. Whatever is
 * stored at that index by now has been kept, or is the reverse of a kept entry. */
static size_t drop_nearby_reverse_arcs(mst_edge *entries, size_t count) {
    enum { CACHE_BITS = 13, SAMPLE_SIZE = 512, MIN_SAMPLE_HITS = SAMPLE_SIZE / 16 };
    uint32_t cache[1 << CACHE_BITS] = {};
    size_t surviving_entry_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == SAMPLE_SIZE && i - surviving_entry_count < MIN_SAMPLE_HITS) {
            if (surviving_entry_count < i)
                memmove(entries + surviving_entry_count, entries + i,
                        (count - i) * sizeof *entries);
            return surviving_entry_count + count - i;
        }
        mst_edge entry = entries[i];
        uint64_t hash = (entry.u * entry.v + entry.u + entry.v) * 0x9e3779b97f4a7c15U;
        uint32_t *cached_index = &cache[hash >> (64 - CACHE_BITS)];
        bool is_dropped = is_reverse_arc(entry, entries[*cached_index]);
        *cached_index = (uint32_t)surviving_entry_count;
        entries[surviving_entry_count] = entry;
        surviving_entry_count += !is_dropped;
    }
    return surviving_entry_count;
}

void msti_drop_reverse_arcs(msti_edge_batch *batch) {
    enum { SAMPLE_SIZE = 32 };
    size_t adjacent_count = 0;
    for (size_t i = 1; i < MSTI_MIN(batch->count, SAMPLE_SIZE); i++)
        adjacent_count += is_reverse_arc(batch->entries[i], batch->entries[i - 1]);
    batch->count = batch->count < SAMPLE_SIZE || adjacent_count > SAMPLE_SIZE * 3 / 8
                       ? drop_adjacent_reverse_arcs(batch->entries, batch->count)
                       : drop_nearby_reverse_arcs(batch->entries, batch->count);
}

void msti_free_run(msti_run *run) {
    msti_free_items(run->device, &run->items);
    msti_free(run->device, run->high_pairs);
    run->high_pairs = nullptr;
}

static bool has_64_bit_ids(const msti_edge_batch *batch) {
    return batch->max_id > UINT32_MAX;
}

/* Allocates `capacity` entries for `run`, whose other fields are set. Frees them on failure. */
static bool allocate_run(msti_run *run, size_t capacity, bool needs_high_pairs) {
    run->items.count = run->capacity = capacity;
    bool ok = msti_alloc_items(run->device, &run->items);
    if (ok && needs_high_pairs) {
        run->high_pairs = msti_alloc(run->device, capacity, sizeof *run->high_pairs);
        ok = run->high_pairs != nullptr;
    }
    if (!ok) msti_free_run(run);
    return ok;
}

/* Appends an empty run for entries like those of `batch`. Returns null on failure. */
static msti_run *append_run(msti_builder *builder, const msti_edge_batch *batch,
                            msti_device *device, size_t capacity) {
    msti_run *runs =
        msti_realloc(device->error, builder->runs, builder->run_count + 1, sizeof *runs);
    if (!runs) return nullptr;
    builder->runs = runs;
    msti_run *run = &runs[builder->run_count];
    *run = (msti_run){.items = {.key_width = 8, .value_width = builder->is_weighted ? 8 : 0},
                      .device = device,
                      .is_real = batch->is_real};
    if (!allocate_run(run, capacity, has_64_bit_ids(batch))) return nullptr;
    run->items.count = 0;
    builder->run_count++;
    return run;
}

/* Once the estimate is exceeded, each new run doubles the total capacity, but adds at most 1/16 of
 * what fits in memory. */
static size_t get_next_capacity(const msti_builder *builder) {
    size_t max_count = builder->max_entry_count ? builder->max_entry_count : SIZE_MAX;
    size_t estimate = MSTI_MIN(builder->estimated_entry_count, max_count);
    size_t capacity = estimate > builder->entry_count
                          ? estimate - builder->entry_count
                          : MSTI_MIN(builder->entry_count, max_count / 16);
    return MSTI_MIN(capacity, builder->max_run_capacity ? builder->max_run_capacity
                                                        : DEFAULT_MAX_RUN_CAPACITY);
}

/* Returns the last run with the batch's device and weight type if it can store `batch`, and
 * otherwise a new run. */
static msti_run *select_run(msti_builder *builder, const msti_edge_batch *batch) {
    msti_device *device = batch->on_gpu || builder->uploads_batches ? builder->gpu : builder->host;
    size_t end = builder->run_count;
    while (end > 0 && (builder->runs[end - 1].device != device ||
                       builder->runs[end - 1].is_real != batch->is_real))
        end--;
    msti_run *run = end > builder->closed_run_count ? &builder->runs[end - 1] : nullptr;
    if (run && (run->high_pairs || !has_64_bit_ids(batch)) &&
        run->capacity - run->items.count >= batch->count)
        return run;
    return append_run(builder, batch, device, MSTI_MAX(get_next_capacity(builder), batch->count));
}

static msti_run slice_run(const msti_run *run, size_t begin, size_t count) {
    msti_run slice = *run;
    slice.items = msti_slice_items(run->items, begin, count);
    if (run->high_pairs) slice.high_pairs += begin;
    return slice;
}

/* Returns false if `run` is null. */
static bool reserve_slice(msti_builder *builder, msti_run *run, const msti_edge_batch *batch,
                          msti_run *slice) {
    if (!run) return false;
    *slice = slice_run(run, run->items.count, batch->count);
    run->items.count += batch->count;
    builder->entry_count += batch->count;
    builder->max_id = MSTI_MAX(builder->max_id, batch->max_id);
    builder->is_real |= batch->is_real;
    return true;
}

bool msti_reserve_batch(msti_builder *builder, const msti_edge_batch *batch, msti_run *slice) {
    *slice = (msti_run){};
    if (batch->count == 0) return true;
    return reserve_slice(builder, select_run(builder, batch), batch, slice);
}

bool msti_add_run(msti_builder *builder, msti_device *device, const msti_edge_batch *batch,
                  msti_run *slice) {
    *slice = (msti_run){};
    if (batch->count == 0) return true;
    return reserve_slice(builder, append_run(builder, batch, device, batch->count), batch, slice);
}

/* Packs `entries` into pinned buffers, and queues their copies to `slice` on the GPU. */
static void upload_entries(msti_device *host, const mst_edge *entries, msti_run slice) {
    if (!MSTI_HAVE_CUDA) return;
    enum { CAPACITY = MSTI_STAGING_BYTES / sizeof *entries };
    const msti_gpu *gpu = slice.device->gpu;
    for (size_t begin = 0; begin < slice.items.count; begin += CAPACITY) {
        uint64_t *buffer = msti_acquire_staging_buffer(gpu);
        if (!buffer) return;
        size_t count = MSTI_MIN(slice.items.count - begin, CAPACITY);
        msti_run part = slice_run(&slice, begin, count);
        msti_pack_entries_args args = {entries + begin, buffer,
                                       part.high_pairs ? buffer + 2 * count : nullptr,
                                       part.items.value_width ? buffer + count : nullptr};
        msti_pack_entries(host, args, count);
        size_t bytes = count * sizeof *buffer;
        msti_gpu_copy(gpu, part.items.keys, args.pairs, bytes);
        if (args.weights) msti_gpu_copy(gpu, part.items.values, args.weights, bytes);
        if (args.high_pairs) msti_gpu_copy(gpu, part.high_pairs, args.high_pairs, bytes);
        msti_release_staging_buffer(gpu, buffer);
    }
}

void msti_store_batch(msti_device *device, const msti_edge_batch *batch, msti_run slice) {
    if (slice.device && msti_is_gpu(slice.device) && !device->gpu) {
        upload_entries(device, batch->entries, slice);
        return;
    }
    msti_pack_entries_args args = {batch->entries, slice.items.keys, slice.high_pairs,
                                   slice.items.values};
    msti_pack_entries(device, args, slice.items.count);
}

void msti_clear_builder(msti_builder *builder) {
    for (size_t i = 0; i < builder->run_count; i++)
        msti_free_run(&builder->runs[i]);
    free(builder->runs);
    *builder = (msti_builder){
        .host = builder->host, .gpu = builder->gpu, .max_run_capacity = builder->max_run_capacity};
}

/* Zeroes the arrays that `source` lacks, and converts its weights to the destination's type. */
static bool copy_run(msti_run destination, msti_run source) {
    msti_device *device = destination.device;
    size_t bytes = source.items.count * sizeof(uint64_t);
    void *const outputs[] = {destination.items.keys, destination.items.values,
                             destination.high_pairs};
    const void *const inputs[] = {source.items.keys, source.items.values, source.high_pairs};
    for (size_t i = 0; i < MSTI_LENGTH(outputs); i++) {
        if (!outputs[i]) continue;
        if (!inputs[i])
            msti_fill(device, outputs[i], 0, bytes);
        else if (!msti_transfer(device, outputs[i], source.device, inputs[i], bytes))
            return false;
    }
    if (destination.is_real && !source.is_real)
        msti_convert_to_reals(device, (msti_convert_to_reals_args){destination.items.values},
                              destination.items.count);
    return true;
}

bool msti_move_entries(msti_builder *source, size_t count, msti_device *device,
                       msti_builder *destination) {
    msti_edge_batch batch = {.count = count, .max_id = source->max_id, .is_real = source->is_real};
    msti_run new_run;
    destination->is_weighted |= source->is_weighted;
    if (!msti_add_run(destination, device, &batch, &new_run)) return false;
    while (count > 0) {
        msti_run *last_run = &source->runs[source->run_count - 1];
        size_t moved_count = MSTI_MIN(count, last_run->items.count);
        count -= moved_count;
        source->entry_count -= moved_count;
        last_run->items.count -= moved_count;
        if (!copy_run(slice_run(&new_run, count, moved_count),
                      slice_run(last_run, last_run->items.count, moved_count)))
            return false;
        if (last_run->items.count == 0) msti_free_run(&source->runs[--source->run_count]);
    }
    return true;
}

bool msti_move_run(msti_run *run, msti_device *device) {
    if (run->device == device) return true;
    msti_run copy = {.items = {.key_width = 8, .value_width = run->items.value_width},
                     .device = device,
                     .is_real = run->is_real};
    if (!allocate_run(&copy, run->items.count, run->high_pairs != nullptr)) return false;
    if (!copy_run(copy, *run)) {
        msti_free_run(&copy);
        return false;
    }
    msti_free_run(run);
    *run = copy;
    return true;
}
