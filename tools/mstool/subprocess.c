#include "subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int start_subprocess(subprocess *child, char *const argv[], int input_descriptor) {
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0) return errno;
    pid_t pid = 0;
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) goto done;
    error = posix_spawn_file_actions_adddup2(&actions, input_descriptor, STDIN_FILENO);
    if (!error) error = posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    if (!error) error = posix_spawnp(&pid, argv[0], &actions, nullptr, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
done:
    close(output[1]);
    if (error) close(output[0]);
    *child = error ? (subprocess){} : (subprocess){pid, output[0]};
    return error;
}

int finish_subprocess(subprocess *child, void *buffer, size_t capacity, size_t *length) {
    for (*length = 0; *length < capacity;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            read(child->output_descriptor, (char *)buffer + *length, capacity - *length));
        if (count <= 0) break;
        *length += (size_t)count;
    }
    if (*length == capacity) kill(child->pid, SIGKILL);
    close(child->output_descriptor);
    int status = 0;
    bool has_status = TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0)) == child->pid;
    child->pid = 0;
    if (!has_status) return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
