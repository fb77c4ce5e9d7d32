/* Child processes whose standard output is read through a pipe. */
#pragma once

#include <sys/types.h>

typedef struct {
    pid_t pid; /* 0 if it is not running */
    int output_descriptor;
} subprocess;

/* Runs `argv`, searching PATH for a name without a slash, with `input_descriptor` as its standard
 * input. Returns 0, or an errno value. */
int start_subprocess(subprocess *child, char *const argv[], int input_descriptor);

/* Reads up to `capacity` bytes of the child's output, sets `*length`, and waits for it to exit. A
 * child that fills `buffer` is killed. Returns its exit status, 128 plus the number of the signal
 * that ended it, or -1 if that is unknown. */
int finish_subprocess(subprocess *child, void *buffer, size_t capacity, size_t *length);
