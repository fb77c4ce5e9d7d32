#include "core/device/primitives.h"

/* A partition's size is a multiple of the grain size: the minimum for a host task or a block. */
enum { HOST_GRAIN_SIZE = 16384, GPU_GRAIN_SIZE = 256, TASKS_PER_THREAD = 16 };

static msti_partitioning partition_items(const msti_device *device, size_t item_count) {
    size_t max_count = MSTI_MAX_PARTITIONS;
    if (!device->gpu)
        max_count =
            MSTI_MIN(max_count, (size_t)msti_pool_get_size(device->pool) * TASKS_PER_THREAD);
    size_t size =
        msti_round_up(item_count / max_count + 1, device->gpu ? GPU_GRAIN_SIZE : HOST_GRAIN_SIZE);
    return (msti_partitioning){.item_count = item_count,
                               .partition_size = size,
                               .partition_count = msti_divide_up(item_count, size)};
}

typedef struct {
    msti_operation operation;
    msti_partitioning partitioning;
} host_job;

static void run_partition(void *state, size_t partition, unsigned worker) {
    const host_job *job = state;
    job->operation.run_on_host(job->operation.args, &job->partitioning, partition);
}

static void run_pass(msti_device *device, msti_operation operation,
                     msti_partitioning partitioning) {
    if (msti_is_gpu(device))
        operation.launch_on_gpu(device->gpu, operation.args, partitioning);
    else
        msti_pool_run(device->pool, partitioning.partition_count, run_partition,
                      &(host_job){operation, partitioning});
}

void msti_run_for_each(msti_device *device, msti_operation operation, size_t item_count) {
    run_pass(device, operation, partition_items(device, item_count));
}

/* Runs a pass, and downloads `sum_count` sums to `results`, followed by `counted_partitions`
 * selected counts. */
static bool run_counting_pass(msti_device *device, msti_operation operation,
                              msti_partitioning partitioning, void *results, size_t sum_count,
                              size_t counted_partitions) {
    size_t result_count = sum_count + counted_partitions;
    uint64_t *counters = msti_alloc(device, result_count, sizeof *counters);
    if (!counters) return false;
    msti_fill(device, counters, 0, sum_count * sizeof *counters);
    partitioning.sums = counters;
    partitioning.selected_counts = counters + sum_count;
    run_pass(device, operation, partitioning);
    bool ok = msti_download(device, results, counters, result_count * sizeof *counters);
    msti_free(device, counters);
    return ok;
}

bool msti_run_reduce(msti_device *device, msti_operation operation, size_t item_count,
                     uint64_t *sums, size_t sum_count) {
    return run_counting_pass(device, operation, partition_items(device, item_count), sums,
                             sum_count, 0);
}

bool msti_run_count(msti_device *device, msti_operation operation, size_t item_count,
                    msti_selection *selection) {
    selection->partitioning = partition_items(device, item_count);
    selection->count = 0;
    if (!run_counting_pass(device, operation, selection->partitioning,
                           (char *)selection + offsetof(msti_selection, sums), MSTI_MAX_SUM_COUNT,
                           selection->partitioning.partition_count))
        return false;
    for (size_t partition = 0; partition < selection->partitioning.partition_count; partition++) {
        size_t selected_count = selection->offsets[partition];
        selection->offsets[partition] = selection->count;
        selection->count += selected_count;
    }
    return true;
}

bool msti_run_emit(msti_device *device, msti_operation operation, const msti_selection *selection) {
    msti_partitioning partitioning = selection->partitioning;
    uint64_t *offsets = msti_alloc(device, partitioning.partition_count, sizeof *offsets);
    if (!offsets) return false;
    msti_copy(device, offsets, selection->offsets, partitioning.partition_count * sizeof *offsets);
    partitioning.selected_counts = offsets;
    run_pass(device, operation, partitioning);
    msti_free(device, offsets);
    return true;
}
