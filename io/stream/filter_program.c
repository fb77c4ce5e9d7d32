#include "io/stream/filter_program.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COPY_BYTES = 1 << 20 };

/* The descriptor is above the standard ones, which the caller of the library may have closed. */
static int create_memory_file(msti_error *error) {
    int original = memfd_create("mstool", MFD_CLOEXEC);
    int descriptor = original < 0 ? -1 : fcntl(original, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (descriptor < 0) msti_set_system_error(error, "cannot create a file in memory: %m");
    if (original >= 0) close(original);
    return descriptor;
}

static bool copy_input(msti_input *input, int descriptor) {
    for (off_t offset = 0;;) {
        msti_span text;
        if (!msti_peek_input(input, COPY_BYTES, &text)) return false;
        if (msti_is_empty(text)) return true;
        ssize_t count =
            TEMP_FAILURE_RETRY(pwrite(descriptor, text.begin, msti_get_span_length(text), offset));
        if (count < 0) return msti_set_system_error(input->error, "cannot buffer it in memory: %m");
        msti_skip_input(input, (size_t)count);
        offset += count;
    }
}

/* Returns false unless the directory of the absolute `path` has the program `name`. */
static bool find_in_same_directory(const char *path, const char *name, char result[PATH_MAX]) {
    if (!path || *path != '/') return false;
    int length =
        snprintf(result, PATH_MAX, "%.*s/%s", (int)(strrchr(path, '/') - path), path, name);
    return length < PATH_MAX && access(result, X_OK) == 0;
}

static void find_program(const char *name, char path[PATH_MAX]) {
    static const char library_address = 0;
    char executable[PATH_MAX] = "";
    Dl_info library = {};
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) > 0 &&
        find_in_same_directory(executable, name, path))
        return;
    if (dladdr(&library_address, &library) && find_in_same_directory(library.dli_fname, name, path))
        return;
    snprintf(path, PATH_MAX, "%s", name);
}

/* Returns 0, or an errno value. The program's diagnostics are discarded. */
static int spawn_program(char *const argv[], int input, int output, pid_t *pid) {
    char path[PATH_MAX];
    find_program(argv[0], path);
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!error) error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (!error) error = posix_spawnp(pid, path, &actions, nullptr, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

msti_input *msti_run_filter_program(msti_input *input, char *const argv[], const char *advice) {
    msti_input *output = nullptr;
    int input_descriptor = create_memory_file(input->error);
    int output_descriptor = create_memory_file(input->error);
    pid_t pid = 0;
    int status = 0;
    if (input_descriptor < 0 || output_descriptor < 0 || !copy_input(input, input_descriptor))
        goto done;
    errno = spawn_program(argv, input_descriptor, output_descriptor, &pid);
    if (errno) {
        /* With ENOENT, a front end would report that the input does not exist. */
        msti_set_error(input->error, MST_SYSTEM_ERROR, "cannot start %s (%m); %s", argv[0], advice);
        goto done;
    }
    /* If the caller ignores SIGCHLD, this waits and then fails, so only its output shows a failure.
     */
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    if (status != 0) {
        msti_set_error(input->error, MST_SYSTEM_ERROR, "%s failed with status %d", argv[0],
                       WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
        goto done;
    }
    lseek(output_descriptor, 0, SEEK_SET);
    output = msti_open_descriptor(output_descriptor, input->error);
done:
    if (input_descriptor >= 0) close(input_descriptor);
    if (output_descriptor >= 0) close(output_descriptor);
    return output;
}
