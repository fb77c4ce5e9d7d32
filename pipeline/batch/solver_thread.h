/* Runs one job at a time in the background, on a thread pool of its own, so that the readers can
 * keep using the runtime's pool. */
#pragma once

#include "core/device/device.h"

/* Zero-initialize it. */
typedef struct {
    msti_device *device; /* of the running job; null if there is none */
    msti_pool *original_pool;
    msti_pool *pool;
    pthread_t thread;
} msti_solver_thread;

/* Starts `job(argument)`, which has exclusive use of `device` until it is joined. The job runs
 * synchronously if the device's pool has one thread, or if a thread cannot be created. A failure is
 * left in the device's error. */
void msti_start_solver_thread(msti_solver_thread *thread, msti_device *device, void *(*job)(void *),
                              void *argument);
/* Waits for the running job, if any. */
void msti_join_solver_thread(msti_solver_thread *thread);
/* Joins, and frees the pool. `thread` may then be started again. */
void msti_close_solver_thread(msti_solver_thread *thread);
