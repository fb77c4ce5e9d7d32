#include "paths.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_standard_input(const char *path) {
    return path && strcmp(path, "-") == 0;
}

bool is_standard_output(const char *path) {
    if (!path || strcmp(path, "/dev/null") == 0) return false;
    if (strcmp(path, "-") == 0) return true;
    struct stat file;
    struct stat output;
    if (stat(path, &file) != 0 || fstat(STDOUT_FILENO, &output) != 0) return false;
    return file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

bool is_same_file(const char *path, const char *other_path) {
    struct stat file;
    struct stat other;
    if (stat(path, &file) != 0 || stat(other_path, &other) != 0) return false;
    return S_ISREG(file.st_mode) && file.st_dev == other.st_dev && file.st_ino == other.st_ino;
}

bool has_extension(const char *path, const char *extension) {
    const char *point = strrchr(path, '.');
    return point && strcasecmp(point, extension) == 0;
}

const char *get_input_name(const char *path) {
    return is_standard_input(path) ? "(standard input)" : path;
}

/* Returns the inherited descriptor that the input `path` names, or -1. */
static int get_input_descriptor(const char *path) {
    static const char prefix[] = "/dev/fd/";
    if (is_standard_input(path) || strcmp(path, "/dev/stdin") == 0) return STDIN_FILENO;
    if (strncmp(path, prefix, strlen(prefix)) != 0) return -1;
    char *end = nullptr;
    long descriptor = strtol(path + strlen(prefix), &end, 10);
    return *end || descriptor <= 0 || descriptor > INT_MAX ? -1 : (int)descriptor;
}

static bool copy_bytes(int source, int destination) {
    char buffer[1 << 16];
    for (;;) {
        ssize_t size = TEMP_FAILURE_RETRY(read(source, buffer, sizeof buffer));
        if (size <= 0) return size == 0;
        for (ssize_t offset = 0, count = 0; offset < size; offset += count) {
            count =
                TEMP_FAILURE_RETRY(write(destination, buffer + offset, (size_t)(size - offset)));
            if (count < 0) return false;
        }
    }
}

bool make_input_seekable(const char *path) {
    int descriptor = get_input_descriptor(path);
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0 || S_ISREG(file.st_mode)) return true;
    const char *directory = getenv("TMPDIR");
    char copy_path[PATH_MAX];
    snprintf(copy_path, sizeof copy_path, "%s/mstool-XXXXXX",
             directory && *directory ? directory : "/tmp");
    int copy = mkstemp(copy_path);
    if (copy < 0) return false;
    unlink(copy_path);
    bool ok = copy_bytes(descriptor, copy) && lseek(copy, 0, SEEK_SET) == 0 &&
              dup2(copy, descriptor) >= 0;
    close(copy);
    return ok;
}

uint64_t get_file_size(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 ? (uint64_t)file.st_size : 0;
}
