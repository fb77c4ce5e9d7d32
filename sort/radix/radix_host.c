/* MSD radix sort on the host. All threads partition the items into buckets that fit a core's cache,
 * and one thread then sorts each bucket. That makes two passes over memory for any key width.
 * Buckets that are still too large are partitioned again, all in the same level. */
#include "sort/radix/radix_host.h"

#include "core/bits.h"
#include "sort/radix/host_bucket.h"
#include "sort/radix/host_partition.h"

enum { MAX_BUCKET_BYTES = 2 << 20, MIN_BUCKETS_PER_THREAD = 2 };

typedef struct {
    const msti_segment *buckets;
    msti_items output;
    char *buffers; /* one for each thread */
    size_t buffer_bytes;
} bucket_job;

static void run_bucket_task(void *argument, size_t bucket_index, unsigned worker) {
    const bucket_job *job = argument;
    msti_segment bucket = job->buckets[bucket_index];
    msti_sort_bucket(msti_get_segment_items(bucket),
                     msti_slice_items(job->output, bucket.begin, bucket.count),
                     job->buffers + worker * job->buffer_bytes);
}

/* Moves the segments with more than `threshold` items to the front, and returns their number. */
static size_t move_large_to_front(msti_segment_list list, size_t threshold) {
    size_t large_count = 0;
    for (size_t i = 0; i < list.count; i++) {
        msti_segment segment = list.segments[i];
        if (segment.count <= threshold) continue;
        list.segments[i] = list.segments[large_count];
        list.segments[large_count++] = segment;
    }
    return large_count;
}

static bool sort_buckets(msti_device *device, msti_segment_list list, msti_items output) {
    size_t max_count = 0;
    for (size_t i = 0; i < list.count; i++)
        max_count = MSTI_MAX(max_count, list.segments[i].count);
    move_large_to_front(list, max_count / 4); /* for load balance */
    bucket_job job = {list.segments, output, nullptr,
                      msti_get_bucket_buffer_bytes(msti_slice_items(output, 0, max_count))};
    job.buffers =
        msti_alloc(device, list.count > 1 ? msti_pool_get_size(device->pool) : 1, job.buffer_bytes);
    if (!job.buffers) return false;
    msti_pool_run(device->pool, list.count, run_bucket_task, &job);
    msti_free(device, job.buffers);
    return true;
}

/* The levels alternate between a temporary copy and `output` as their destination. */
static bool sort_encoded_runs(msti_sorter *sorter, msti_items input, msti_items output,
                              size_t run_size) {
    msti_device *device = sorter->device;
    msti_segment_list list = {nullptr, msti_divide_up(output.count, run_size)};
    list.segments = msti_alloc(device, list.count, sizeof *list.segments);
    if (!list.segments) return false;
    for (size_t i = 0; i < list.count; i++)
        list.segments[i] =
            (msti_segment){&input, i * run_size, MSTI_MIN(output.count - i * run_size, run_size)};

    size_t balanced_size = output.count / msti_pool_get_size(device->pool) / MIN_BUCKETS_PER_THREAD;
    size_t max_bucket_size = MSTI_MIN(MSTI_MAX(balanced_size, MSTI_HOST_RUN_SIZE),
                                      MAX_BUCKET_BYTES / (output.key_width + output.value_width));
    msti_items temporary = {nullptr, nullptr, output.count, output.key_width, output.value_width};
    bool ok = false;
    for (unsigned level = 0;; level++) {
        size_t large_count = move_large_to_front(list, max_bucket_size);
        if (large_count == 0) break;
        msti_items *destination = level % 2 ? &output : &temporary;
        if (!msti_partition_segments(sorter, &list, large_count, destination, output)) goto done;
    }
    ok = sort_buckets(device, list, output);
done:
    msti_free(device, list.segments);
    return ok;
}

typedef enum { ENCODE, DECODE } transform_direction;

typedef struct {
    const void *input_keys;
    msti_items output;
    msti_key_order order;
    transform_direction direction;
} transform_job;

static void run_transform_task(void *argument, size_t task, unsigned worker) {
    transform_job job = *(const transform_job *)argument;
    size_t begin = task * MSTI_HOST_RUN_SIZE;
    msti_items output = msti_slice_clamped(job.output, begin, MSTI_HOST_RUN_SIZE);
    unsigned width = output.key_width;
    for (size_t i = 0; i < output.count; i++) {
        uint64_t key = msti_get_word(job.input_keys, width, begin + i);
        msti_set_word(output.keys, width, i,
                      job.direction == DECODE ? msti_decode_sort_key(job.order, width, key)
                                              : msti_encode_sort_key(job.order, width, key));
    }
}

/* Encoding in a pass of its own keeps the key order out of the inner loops. Returns the array with
 * the transformed keys: `keys` itself for the identity order, and otherwise output.keys. */
static void *transform_keys(const msti_sorter *sorter, void *keys, msti_items output,
                            transform_direction direction) {
    if (!sorter->order.flip_mask && !sorter->order.negative_flip_mask) return keys;
    msti_pool_run(sorter->device->pool, msti_divide_up(output.count, MSTI_HOST_RUN_SIZE),
                  run_transform_task, &(transform_job){keys, output, sorter->order, direction});
    return output.keys;
}

bool msti_sort_runs_on_host(msti_sorter *sorter, msti_items input, msti_items output,
                            size_t run_size) {
    input.keys = transform_keys(sorter, input.keys, output, ENCODE);
    bool ok = sort_encoded_runs(sorter, input, output, run_size);
    transform_keys(sorter, output.keys, output, DECODE);
    return ok;
}
