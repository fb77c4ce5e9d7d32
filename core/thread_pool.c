#include "core/thread_pool.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/system_limits.h"

enum { STACK_BYTES = 1 << 20, SPIN_ATTEMPTS = 256, YIELD_ATTEMPTS = 2048 };

/* A solve is hundreds of short jobs, and waking a blocked thread takes longer than many of them. */
static const double spin_timeout_ms = 0.3;

typedef struct {
    msti_pool *pool;
    pthread_t thread;
} worker_thread;

struct msti_pool {
    unsigned size;
    unsigned started_count;
    pid_t process; /* the process that owns the worker threads */
    worker_thread *workers;
    pthread_mutex_t lock;
    pthread_cond_t job_posted;
    bool is_closing;

    /* `epoch` is odd while a job runs. A job ends only when no worker is active in it. */
    atomic_size_t epoch;
    atomic_uint active_worker_count;
    atomic_size_t next_task;
    size_t task_count;
    msti_task *task;
    void *job;
};

static void back_off(unsigned attempt) {
    if (attempt < SPIN_ATTEMPTS) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    } else if (attempt < YIELD_ATTEMPTS) {
        sched_yield();
    } else {
        nanosleep(&(struct timespec){.tv_nsec = 50000}, nullptr);
    }
}

void msti_wait_for_ticket(const size_t *current_ticket, size_t ticket) {
    for (unsigned attempt = 0; __atomic_load_n(current_ticket, __ATOMIC_ACQUIRE) != ticket;
         attempt++)
        back_off(attempt);
}

void msti_advance_ticket(size_t *current_ticket) {
    __atomic_fetch_add(current_ticket, 1, __ATOMIC_RELEASE);
}

static void run_tasks(msti_pool *pool, unsigned worker) {
    for (size_t task; (task = atomic_fetch_add(&pool->next_task, 1)) < pool->task_count;)
        pool->task(pool->job, task, worker);
}

/* Returns false when the pool is closing. */
static bool wait_for_new_epoch(msti_pool *pool, size_t last_epoch) {
    double deadline = msti_get_time_ms() + spin_timeout_ms;
    for (unsigned attempt = 0; msti_get_time_ms() < deadline; attempt++) {
        if (pool->epoch != last_epoch) return true;
        back_off(MSTI_MIN(attempt, SPIN_ATTEMPTS));
    }
    pthread_mutex_lock(&pool->lock);
    while (pool->epoch == last_epoch && !pool->is_closing)
        pthread_cond_wait(&pool->job_posted, &pool->lock);
    bool is_open = !pool->is_closing;
    pthread_mutex_unlock(&pool->lock);
    return is_open;
}

static void *run_worker(void *argument) {
    worker_thread *self = argument;
    msti_pool *pool = self->pool;
    for (size_t last_epoch = 0; wait_for_new_epoch(pool, last_epoch);) {
        last_epoch = pool->epoch;
        if (last_epoch % 2 == 0) continue;
        pool->active_worker_count++;
        if (pool->epoch == last_epoch) run_tasks(pool, (unsigned)(self - pool->workers) + 1);
        pool->active_worker_count--;
    }
    return nullptr;
}

/* A child of fork has none of the workers, and may have inherited their mutex locked. */
static void reset_after_fork(msti_pool *pool) {
    pid_t process = getpid();
    if (pool->process == process) return;
    pool->process = process;
    pool->started_count = 0;
    pool->active_worker_count = 0;
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->job_posted, nullptr);
}

bool msti_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool is_started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return is_started;
}

static void start_workers(msti_pool *pool, size_t worker_count) {
    for (; pool->started_count < worker_count; pool->started_count++) {
        worker_thread *next = &pool->workers[pool->started_count];
        next->pool = pool;
        if (!msti_start_thread(&next->thread, run_worker, next)) break;
    }
}

void msti_pool_run(msti_pool *pool, size_t task_count, msti_task *task, void *job) {
    if (task_count <= 1 || msti_pool_get_size(pool) == 1) {
        for (size_t i = 0; i < task_count; i++)
            task(job, i, 0);
        return;
    }
    reset_after_fork(pool);
    pool->task = task;
    pool->job = job;
    pool->task_count = task_count;
    pool->next_task = 0;
    pthread_mutex_lock(&pool->lock);
    pool->epoch++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->job_posted);
    start_workers(pool, MSTI_MIN(task_count, pool->size) - 1);
    run_tasks(pool, 0);
    pool->epoch++;
    for (unsigned attempt = 0; pool->active_worker_count > 0; attempt++)
        back_off(attempt);
}

msti_pool *msti_pool_create(unsigned thread_count, msti_error *error) {
    unsigned size = thread_count ? thread_count : msti_get_usable_core_count(1);
    size = MSTI_MIN(size, MSTI_MAX_THREADS);
    msti_pool *pool = msti_calloc(error, 1, sizeof *pool + size * sizeof(worker_thread));
    if (!pool) return nullptr;
    pool->size = size;
    pool->workers = (worker_thread *)(pool + 1);
    reset_after_fork(pool);
    return pool;
}

void msti_pool_destroy(msti_pool *pool) {
    if (!pool) return;
    reset_after_fork(pool);
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->job_posted);
    for (unsigned i = 0; i < pool->started_count; i++)
        pthread_join(pool->workers[i].thread, nullptr);
    pthread_cond_destroy(&pool->job_posted);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

unsigned msti_pool_get_size(const msti_pool *pool) {
    return pool ? pool->size : 1;
}
