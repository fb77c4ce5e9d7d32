/* Atomic output: a regular file is written under a temporary name, flushed to disk and renamed.
 * Descriptors, devices and FIFOs are written in place. */
#pragma once

#include <limits.h>

#include "core/error.h"

/* The temporary file that is being written, stored where a signal handler can find it. */
typedef struct {
    bool exists;
    char path[PATH_MAX + 32];
} msti_temp_file;

typedef struct {
    int descriptor;
    msti_error *error;
    msti_temp_file *temp_file;
    char final_path[PATH_MAX]; /* with symbolic links resolved */
    uint64_t written_size;
} msti_output;

/* Opens `path`, where "-" is standard output. A file that replaces another gets its mode and ACL,
 * and its owner and group where that is permitted. On success, msti_close_output must follow. */
bool msti_open_output(const char *path, msti_temp_file *temp_file, msti_error *error,
                      msti_output *output);
bool msti_write_bytes(msti_output *output, const void *bytes, size_t size);
/* Like msti_write_bytes, for concurrent callers: appends `bytes` after those of all lower tickets.
 * The tickets count from 0 without gaps, and `*current_ticket` starts at 0. */
bool msti_write_in_order(msti_output *output, size_t *current_ticket, size_t ticket,
                         const void *bytes, size_t size);
/* Renames the temporary file, or removes it and returns false if `output->error` is set. */
bool msti_close_output(msti_output *output);
/* Async-signal-safe. */
void msti_remove_temp_file(msti_temp_file *temp_file);
