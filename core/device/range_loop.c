#include "core/device/range_loop.h"

typedef struct {
    size_t count;
    msti_range_task *task;
    void *job;
} range_loop;

static void run_range(void *state, size_t range_index, unsigned worker) {
    const range_loop *loop = state;
    loop->task(loop->job, range_index * MSTI_RANGE_SIZE,
               MSTI_MIN((range_index + 1) * MSTI_RANGE_SIZE, loop->count));
}

void msti_for_each_range(msti_device *host, size_t count, msti_range_task *task, void *job) {
    msti_pool_run(host->pool, msti_divide_up(count, MSTI_RANGE_SIZE), run_range,
                  &(range_loop){count, task, job});
}
