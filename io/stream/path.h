/* What a path refers to: a standard stream, an inherited descriptor, a device or a regular file. */
#pragma once

#include <sys/stat.h>

#include "core/error.h"

/* Returns true for "-", which is standard input or standard output. */
static inline bool msti_is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

/* Returns the open descriptor that the output `path` names ("-", /dev/stdout, /dev/stderr or
 * /dev/fd/N), or -1. */
int msti_get_output_descriptor(const char *path);

/* Returns true if the output `path` is written in place: a descriptor, a device or a FIFO. */
bool msti_is_stream_path(const char *path);

/* Returns the file status of the input `path`, or all zeros if it does not exist. */
struct stat msti_stat_input(const char *path);

/* Fails with MST_BAD_ARGUMENT if the output `path` is the regular file that `input` identifies. */
bool msti_check_output_is_not_input(const char *path, const struct stat *input, msti_error *error);
