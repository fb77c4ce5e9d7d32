/* The thread pool, its ticket lock, and errors that threads record concurrently. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/check.h"

enum { MAX_TASKS = 200, MAX_WORKERS = 5 };

typedef struct {
    unsigned pool_size;
    unsigned run_counts[MAX_TASKS];
    bool is_worker_busy[MAX_WORKERS];
    size_t current_ticket;
    size_t finished_count; /* guarded by the ticket lock */
} counting_job;

static void count_task(void *state, size_t task_index, unsigned worker) {
    counting_job *job = state;
    CHECK_LESS(worker, job->pool_size);
    CHECK(!__atomic_exchange_n(&job->is_worker_busy[worker], true, __ATOMIC_RELAXED));
    job->run_counts[task_index]++;
    msti_wait_for_ticket(&job->current_ticket, task_index);
    CHECK_EQUAL(job->finished_count, task_index);
    job->finished_count++;
    msti_advance_ticket(&job->current_ticket);
    __atomic_store_n(&job->is_worker_busy[worker], false, __ATOMIC_RELAXED);
}

static void check_job(msti_pool *pool, size_t task_count) {
    counting_job job = {.pool_size = msti_pool_get_size(pool)};
    describe_case("%zu tasks on %u threads", task_count, job.pool_size);
    msti_pool_run(pool, task_count, count_task, &job);
    for (size_t i = 0; i < MAX_TASKS; i++)
        CHECK_EQUAL(job.run_counts[i], i < task_count);
}

static void each_task_runs_once_in_ticket_order(test_fixture *fixture) {
    check_job(nullptr, MAX_TASKS);
    for (unsigned thread_count = 1; thread_count <= MAX_WORKERS; thread_count++) {
        msti_pool *pool = msti_pool_create(thread_count, &fixture->error);
        CHECK_EQUAL(msti_pool_get_size(pool), thread_count);
        for (size_t i = 0; i < 12; i++)
            check_job(pool, i < 3 ? i : get_random_below(MAX_TASKS));
        msti_pool_destroy(pool);
    }
}

/* ThreadSanitizer does not support new threads after fork(). */
#ifndef __SANITIZE_THREAD__
static void the_pool_works_after_fork(test_fixture *fixture) {
    check_job(fixture->pool, MAX_TASKS);
    pid_t child = fork();
    if (child == 0) {
        check_job(fixture->pool, MAX_TASKS);
        msti_pool_destroy(fixture->pool);
        _exit(0);
    }
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}
#endif

/* Whichever task wins, every task must see all fields of that one error. */
static void record_error_task(void *state, size_t task_index, unsigned worker) {
    msti_error *error = state;
    if (!msti_has_error(error))
        msti_set_input_error(error, task_index + 1, "line %zu", task_index + 1);
    CHECK(msti_has_error(error));
    char expected[32];
    snprintf(expected, sizeof expected, "line %zu", (size_t)error->line);
    CHECK_STRING(error->message, expected);
}

static void an_error_is_published_whole(test_fixture *fixture) {
    msti_error error = {};
    for (int i = 0; i < 2000; i++) {
        msti_clear_error(&error);
        msti_pool_run(fixture->pool, 8, record_error_task, &error);
    }
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(each_task_runs_once_in_ticket_order),
#ifndef __SANITIZE_THREAD__
        TEST(the_pool_works_after_fork),
#endif
        TEST(an_error_is_published_whole),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
