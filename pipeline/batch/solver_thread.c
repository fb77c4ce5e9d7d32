#include "pipeline/batch/solver_thread.h"

void msti_start_solver_thread(msti_solver_thread *thread, msti_device *device, void *(*job)(void *),
                              void *argument) {
    unsigned thread_count = msti_pool_get_size(device->pool);
    if (thread_count > 1) {
        if (!thread->pool) thread->pool = msti_pool_create(thread_count, device->error);
        if (!thread->pool) return;
        thread->original_pool = device->pool;
        device->pool = thread->pool;
        if (msti_start_thread(&thread->thread, job, argument)) {
            thread->device = device;
            return;
        }
        device->pool = thread->original_pool;
    }
    job(argument);
}

void msti_join_solver_thread(msti_solver_thread *thread) {
    if (!thread->device) return;
    pthread_join(thread->thread, nullptr);
    thread->device->pool = thread->original_pool;
    thread->device = nullptr;
}

void msti_close_solver_thread(msti_solver_thread *thread) {
    msti_join_solver_thread(thread);
    msti_pool_destroy(thread->pool);
    thread->pool = nullptr;
}
