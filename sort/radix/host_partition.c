/* Each segment is divided into chunks. Parallel tasks find each chunk's key range, choose each
 * segment's digit, histogram the chunks, scan the histograms, and scatter the chunks. */
#include "sort/radix/host_partition.h"

#include "core/bits.h"
#include "sort/radix/host_bucket.h"
#include "sort/radix/host_scatter.h"

enum {
    MAX_DIGIT_BITS = 11,
    MAX_DIGIT_COUNT = 1 << MAX_DIGIT_BITS,
    TARGET_BUCKET_BITS = 12, /* log2 of the target bucket size */
    MAX_CHUNKS_PER_THREAD = 4,
    MIN_CHUNK_SIZE = 1 << 14,
    LARGE_CHUNK_SIZE = 1 << 16,
    SAMPLE_SIZE = 64,
};

typedef struct {
    msti_segment segment;
    size_t first_chunk;
    size_t chunk_count;
    bool is_sorted;
    digit_extractor extractor;
    size_t digit_count; /* 0 if is_sorted */
} segment_plan;

typedef struct {
    msti_segment range;
    const segment_plan *plan;
    key_range keys;
    uint64_t cursors[MAX_DIGIT_COUNT]; /* the histogram, until scan_histograms has run */
} chunk_state;

typedef struct {
    const msti_items *destination;
    msti_items output;
    segment_plan *plans;
    size_t segment_count;
    chunk_state *chunks;
    size_t chunk_count;
    char *write_buffers;
    size_t write_buffer_bytes; /* per thread */
} partition_job;

/* Adjacent chunks share a cache line in every bucket, so a thread gets several only if they are
 * large. */
static size_t choose_chunk_size(const msti_segment *segments, size_t segment_count,
                                size_t thread_count) {
    size_t item_count = 0;
    for (size_t i = 0; i < segment_count; i++)
        item_count += segments[i].count;
    size_t chunks_per_thread =
        MSTI_MIN(item_count / thread_count / LARGE_CHUNK_SIZE + 1, MAX_CHUNKS_PER_THREAD);
    size_t chunk_size = msti_divide_up(item_count, thread_count * chunks_per_thread);
    return MSTI_MIN(MSTI_MAX(chunk_size, MIN_CHUNK_SIZE), UINT32_MAX);
}

static bool create_chunks(msti_device *device, partition_job *job, const msti_segment *segments) {
    size_t chunk_size =
        choose_chunk_size(segments, job->segment_count, msti_pool_get_size(device->pool));
    job->plans = msti_alloc(device, job->segment_count, sizeof *job->plans);
    if (!job->plans) return false;
    for (size_t i = 0; i < job->segment_count; i++) {
        job->plans[i] =
            (segment_plan){.segment = segments[i],
                           .first_chunk = job->chunk_count,
                           .chunk_count = msti_divide_up(segments[i].count, chunk_size)};
        job->chunk_count += job->plans[i].chunk_count;
    }
    job->chunks = msti_alloc(device, job->chunk_count, sizeof *job->chunks);
    if (!job->chunks) return false;
    for (const segment_plan *plan = job->plans; plan < job->plans + job->segment_count; plan++)
        for (size_t i = 0; i < plan->chunk_count; i++) {
            chunk_state *chunk = &job->chunks[plan->first_chunk + i];
            chunk->range = plan->segment;
            chunk->range.begin += i * chunk_size;
            chunk->range.count = MSTI_MIN(chunk_size, plan->segment.count - i * chunk_size);
            chunk->plan = plan;
        }
    return true;
}

MSTI_CLONE_FOR_AVX2 static void compute_chunk_range(void *argument, size_t index, unsigned worker) {
    const partition_job *job = argument;
    chunk_state *chunk = &job->chunks[index];
    msti_items items = msti_get_segment_items(chunk->range);
    /* Include the next chunk's first key, to detect an inversion at the boundary. */
    items.count += index + 1 < chunk->plan->first_chunk + chunk->plan->chunk_count;
    chunk->keys = compute_key_range(items);
}

static digit_extractor choose_segment_digit(msti_items items, key_range range) {
    /* Fewer buckets are faster to fill. With 32-bit keys, two LSD passes cover the remaining bits,
     * provided that the buckets fit the cache. */
    unsigned max_bits = MAX_DIGIT_BITS;
    if (items.key_width == 4 && items.count >> (MAX_DIGIT_BITS - 1) <= MSTI_HOST_RUN_SIZE)
        max_bits--;
    unsigned digit_bits = msti_get_bit_length(items.count >> TARGET_BUCKET_BITS);
    uint64_t keys[SAMPLE_SIZE];
    char buffer[2 * sizeof keys];
    msti_items sample = {keys, nullptr, SAMPLE_SIZE, sizeof *keys, 0};
    for (size_t i = 0; i < SAMPLE_SIZE; i++)
        keys[i] = msti_get_word(items.keys, items.key_width, msti_hash_u64(i) % items.count);
    msti_sort_bucket(sample, sample, buffer);
    return choose_extractor(range, MSTI_MIN(digit_bits, max_bits), keys, SAMPLE_SIZE);
}

static void plan_segment(void *argument, size_t index, unsigned worker) {
    const partition_job *job = argument;
    segment_plan *plan = &job->plans[index];
    const chunk_state *chunks = &job->chunks[plan->first_chunk];
    key_range range = chunks[0].keys;
    for (size_t i = 1; i < plan->chunk_count; i++) {
        range.min_key = MSTI_MIN(range.min_key, chunks[i].keys.min_key);
        range.max_key = MSTI_MAX(range.max_key, chunks[i].keys.max_key);
        range.is_sorted &= chunks[i].keys.is_sorted;
    }
    plan->is_sorted = range.is_sorted;
    if (plan->is_sorted) return;
    plan->extractor = choose_segment_digit(msti_get_segment_items(plan->segment), range);
    plan->digit_count = extract_digit(plan->extractor, range.max_key) + 1;
}

MSTI_HD void count_digits(unsigned key_width, msti_items items, chunk_state *chunk) {
    /* Nearly sorted keys repeat a digit, and would serialize on a single counter. */
    uint32_t counts[GROUP_SIZE][MAX_DIGIT_COUNT] = {{}};
    digit_extractor extractor = chunk->plan->extractor;
    FOR_EACH_GROUP(items.count, count_group, make_split_view(key_width, 0, items), extractor,
                   counts[0], MAX_DIGIT_COUNT);
    for (size_t digit = 0; digit < chunk->plan->digit_count; digit++)
        chunk->cursors[digit] =
            (uint64_t)counts[0][digit] + counts[1][digit] + counts[2][digit] + counts[3][digit];
}

MSTI_CLONE_FOR_AVX2 static void compute_chunk_histogram(void *argument, size_t index,
                                                        unsigned worker) {
    const partition_job *job = argument;
    chunk_state *chunk = &job->chunks[index];
    msti_items items = msti_get_segment_items(chunk->range);
    if (chunk->plan->is_sorted) return;
    if (items.key_width == 4)
        count_digits(4, items, chunk);
    else
        count_digits(8, items, chunk);
}

/* An exclusive scan of one segment's histograms in (digit, chunk) order. It traverses each
 * histogram sequentially, because they are in the caches of other cores. */
static void scan_histograms(void *argument, size_t index, unsigned worker) {
    const partition_job *job = argument;
    segment_plan plan = job->plans[index];
    chunk_state *chunks = &job->chunks[plan.first_chunk];
    uint64_t offsets[MAX_DIGIT_COUNT + 1] = {plan.segment.begin};
    for (size_t i = 0; i < plan.chunk_count; i++)
        for (size_t digit = 0; digit < plan.digit_count; digit++)
            offsets[digit + 1] += chunks[i].cursors[digit];
    for (size_t digit = 1; digit < plan.digit_count; digit++)
        offsets[digit] += offsets[digit - 1];
    for (size_t i = 0; i < plan.chunk_count; i++)
        for (size_t digit = 0; digit < plan.digit_count; digit++) {
            uint64_t count = chunks[i].cursors[digit];
            chunks[i].cursors[digit] = offsets[digit];
            offsets[digit] += count;
        }
}

MSTI_HD void scatter_items(unsigned key_width, unsigned value_width, const partition_job *job,
                           chunk_state *chunk, char *write_buffers) {
    const segment_plan *plan = chunk->plan;
    uint64_t begins[MAX_DIGIT_COUNT];
    memcpy(begins, chunk->cursors, plan->digit_count * sizeof *begins);
    scatter_state state = {make_split_view(key_width, value_width, *job->destination),
                           make_interleaved_view(key_width, value_width, write_buffers), begins,
                           chunk->cursors};
    item_view input = make_split_view(key_width, value_width, msti_get_segment_items(chunk->range));
    /* The constant fields specialize the inlined loop for each type of digit. */
    digit_extractor chosen = plan->extractor;
    digit_extractor logarithmic = {chosen.origin, chosen.shift, 0, true, chosen.origin_digit};
    digit_extractor linear = {chosen.origin, chosen.shift, UINT32_MAX, false, 0};
    if (chosen.is_logarithmic)
        scatter_buffered(logarithmic, chunk->range.count, input, plan->digit_count, state);
    else
        scatter_buffered(linear, chunk->range.count, input, plan->digit_count, state);
}

MSTI_CLONE_FOR_AVX2 static void scatter_chunk(void *argument, size_t index, unsigned worker) {
    const partition_job *job = argument;
    chunk_state *chunk = &job->chunks[index];
    msti_items items = msti_get_segment_items(chunk->range);
    if (chunk->plan->is_sorted)
        copy_items_serially(items, msti_slice_items(job->output, chunk->range.begin, items.count));
    else
        MSTI_DISPATCH_WIDTHS(items, scatter_items, job, chunk,
                             job->write_buffers + worker * job->write_buffer_bytes);
}

/* After the scatter, the cursors of a segment's last chunk are the ends of its buckets. */
static void append_buckets(const partition_job *job, msti_segment_list *list) {
    for (const segment_plan *plan = job->plans; plan < job->plans + job->segment_count; plan++) {
        const uint64_t *ends = job->chunks[plan->first_chunk + plan->chunk_count - 1].cursors;
        size_t begin = plan->segment.begin;
        for (size_t digit = 0; digit < plan->digit_count; begin = ends[digit++])
            if (ends[digit] > begin)
                list->segments[list->count++] =
                    (msti_segment){job->destination, begin, ends[digit] - begin};
    }
}

bool msti_partition_segments(msti_sorter *sorter, msti_segment_list *list, size_t large_count,
                             msti_items *destination, msti_items output) {
    msti_device *device = sorter->device;
    partition_job job = {
        .destination = destination, .output = output, .segment_count = large_count};
    msti_segment_list next = {nullptr, list->count - large_count};
    bool ok = false;
    if (!create_chunks(device, &job, list->segments)) goto done;
    msti_pool_run(device->pool, job.chunk_count, compute_chunk_range, &job);
    msti_pool_run(device->pool, job.segment_count, plan_segment, &job);

    size_t bucket_count = 0;
    for (size_t i = 0; i < job.segment_count; i++) {
        size_t bytes = get_write_buffer_bytes(output, job.plans[i].digit_count);
        job.write_buffer_bytes = MSTI_MAX(job.write_buffer_bytes, bytes);
        bucket_count += job.plans[i].digit_count;
    }
    next.segments = msti_alloc(device, next.count + bucket_count, sizeof *next.segments);
    job.write_buffers =
        msti_alloc(device, msti_pool_get_size(device->pool), job.write_buffer_bytes);
    if (!next.segments || !job.write_buffers) goto done;
    if (bucket_count > 0 && !destination->keys && !msti_alloc_scratch_items(sorter, destination))
        goto done;
    msti_pool_run(device->pool, job.chunk_count, compute_chunk_histogram, &job);
    msti_pool_run(device->pool, job.segment_count, scan_histograms, &job);
    msti_pool_run(device->pool, job.chunk_count, scatter_chunk, &job);
    memcpy(next.segments, list->segments + large_count, next.count * sizeof *next.segments);
    append_buckets(&job, &next);
    ok = true;
done:
    msti_free(device, list->segments);
    *list = next;
    msti_free(device, job.write_buffers);
    msti_free(device, job.chunks);
    msti_free(device, job.plans);
    return ok;
}
