#include "workers.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel.h"

void run_tasks(size_t task_count, size_t process_count, void (*task)(void *state, size_t index),
               void *state) {
    size_t child_count = 0;
    for (size_t rank = 0; rank < process_count && rank < task_count; rank++) {
        /* The caller runs the last rank, and any for which fork fails. */
        pid_t pid = rank + 1 < process_count && rank + 1 < task_count ? fork() : -1;
        if (pid > 0) {
            child_count++;
            continue;
        }
        if (pid == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            close(STDOUT_FILENO); /* an error then exits with status 1, and sends no reply */
        }
        for (size_t index = rank; index < task_count; index += process_count)
            task(state, index);
        if (pid == 0) _exit(0);
    }
    for (int status = 0; child_count > 0; child_count--)
        if (wait(&status) < 0 || status != 0)
            exit_with_error("a worker process ran out of memory or was killed");
}
