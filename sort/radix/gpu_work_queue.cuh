/* Dynamic scheduling of tasks among the blocks of a persistent kernel. */
#pragma once

#include "core/device/gpu.cuh"

struct work_queue {
    unsigned *ticket_counter; /* of tasks claimed after each block's first; starts at 0 */
    unsigned task_count;
};

/* Calls run_task(make_task(i)) for each task i of `queue`, with one thread making the task and the
 * whole block running it. A block claims the next index only when it is idle. Adjacent tiles are
 * thus written at nearly the same time, and L2 merges their partial sectors. Claiming a task early
 * to prefetch it costs more than it gains. */
template <class MakeTask, class RunTask>
MSTI_DEVICE void for_each_task(const work_queue &queue, MakeTask make_task, RunTask run_task) {
    /* Double-buffered: other threads may still read one task while the next is written. */
    __shared__ decltype(make_task(0)) tasks[2];
    __shared__ bool is_valid[2];
    auto prepare_task = [&](unsigned slot, unsigned index) {
        is_valid[slot] = index < queue.task_count;
        if (is_valid[slot]) tasks[slot] = make_task(index);
    };
    if (get_thread_index() == 0) prepare_task(0, blockIdx.x);
    __syncthreads();
    for (unsigned slot = 0; is_valid[slot]; slot ^= 1) {
        run_task(tasks[slot]);
        if (get_thread_index() == 0)
            prepare_task(slot ^ 1, gridDim.x + (queue.task_count > gridDim.x
                                                    ? atomicAdd(queue.ticket_counter, 1)
                                                    : 0));
        __syncthreads();
    }
}

/* The static shared memory of one use of for_each_task, with alignment. */
template <class Task>
constexpr size_t TASK_SHARED_BYTES = 2 * sizeof(Task) + alignof(Task);
