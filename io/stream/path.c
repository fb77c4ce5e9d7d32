#include "io/stream/path.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

int msti_get_output_descriptor(const char *path) {
    static const char prefix[] = "/dev/fd/";
    if (msti_is_standard_stream(path) || strcmp(path, "/dev/stdout") == 0) return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0) return STDERR_FILENO;
    if (strncmp(path, prefix, strlen(prefix)) != 0) return -1;
    const char *digits = path + strlen(prefix);
    char *end = nullptr;
    unsigned long descriptor = strtoul(digits, &end, 10);
    return end == digits || *end || descriptor > INT_MAX ? -1 : (int)descriptor;
}

bool msti_is_stream_path(const char *path) {
    if (msti_get_output_descriptor(path) >= 0) return true;
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

struct stat msti_stat_input(const char *path) {
    struct stat status;
    int result = msti_is_standard_stream(path) ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    return result == 0 ? status : (struct stat){};
}

bool msti_check_output_is_not_input(const char *path, const struct stat *input, msti_error *error) {
    struct stat output;
    if (stat(path, &output) == 0 && S_ISREG(output.st_mode) && output.st_dev == input->st_dev &&
        output.st_ino == input->st_ino)
        return msti_set_error(error, MST_BAD_ARGUMENT, "the output would replace the input");
    return true;
}
