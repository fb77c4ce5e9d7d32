/* A fork-join thread pool. Unlike OpenMP's, it continues with fewer threads when one cannot be
 * created, and it works after fork(). Threads start on first use, so a small job starts none. */
#pragma once

#include <pthread.h>

#include "core/error.h"

enum { MSTI_MAX_THREADS = 1024 };

typedef struct msti_pool msti_pool;

/* `worker` is below the pool's size, and is unique among the tasks that run concurrently. */
typedef void msti_task(void *job, size_t task_index, unsigned worker);

/* `thread_count` includes the calling thread; 0 means one for each usable core. */
MSTI_EXTERN msti_pool *msti_pool_create(unsigned thread_count, msti_error *error);
MSTI_EXTERN void msti_pool_destroy(msti_pool *pool);
MSTI_EXTERN unsigned msti_pool_get_size(const msti_pool *pool);

/* Calls `task` for each index below `task_count`, starting them in ascending order, and returns
 * when all have finished. A null `pool` runs them on the calling thread; only that form may be
 * nested. */
MSTI_EXTERN void msti_pool_run(msti_pool *pool, size_t task_count, msti_task *task, void *job);

/* Starts a thread outside any pool, with the same small stack. The caller joins it. */
MSTI_EXTERN bool msti_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* A ticket lock, which runs a critical section of concurrent tasks in ticket order. */
MSTI_EXTERN void msti_wait_for_ticket(const size_t *current_ticket, size_t ticket);
MSTI_EXTERN void msti_advance_ticket(size_t *current_ticket);
