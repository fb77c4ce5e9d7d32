#include "mst/spatial/dense/executor.h"

#include "core/clock.h"

enum {
    REPORT_INTERVAL_MS = 100,
    TASKS_PER_THREAD = 8,
    MIN_PARTITION_SIZE = 128,
    MAX_PARTITION_SIZE = 4096,
};

bool msti_report_progress(msti_executor *executor) {
    double now_ms = msti_get_time_ms();
    if (now_ms < executor->next_report_ms) return !msti_has_error(executor->device->error);
    executor->next_report_ms = now_ms + REPORT_INTERVAL_MS;
    return msti_report_step(executor->device, executor->stage, executor->progress);
}

typedef struct {
    msti_operation operation;
    msti_partitioning partitioning;
    size_t first_partition;
} partition_job;

static void run_partition(void *state, size_t task_index, unsigned worker) {
    const partition_job *job = state;
    job->operation.run_on_host(job->operation.args, &job->partitioning,
                               job->first_partition + task_index);
}

void msti_execute_operation(msti_executor *executor, msti_operation operation, size_t item_count) {
    msti_device *device = executor->device;
    if (msti_is_gpu(device)) {
        if (msti_report_progress(executor)) msti_run_for_each(device, operation, item_count);
        return;
    }
    size_t task_count = (size_t)msti_pool_get_size(device->pool) * TASKS_PER_THREAD;
    size_t size = msti_round_up(item_count / task_count + 1, MIN_PARTITION_SIZE);
    size = MSTI_MIN(size, MAX_PARTITION_SIZE);
    size_t partition_count = msti_divide_up(item_count, size);
    partition_job job = {operation, {.item_count = item_count, .partition_size = size}, 0};
    for (; job.first_partition < partition_count && msti_report_progress(executor);
         job.first_partition += task_count)
        msti_pool_run(device->pool, MSTI_MIN(task_count, partition_count - job.first_partition),
                      run_partition, &job);
}
