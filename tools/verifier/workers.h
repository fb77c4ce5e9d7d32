/* A parallel loop on forked processes. Debian's igraph is not thread-safe. */
#pragma once

#include <stddef.h>

/* Calls `task(state, index)` for each index below `task_count`, on `process_count` processes that
 * include the caller. Tasks can return results only in shared mappings. Exits with an error reply
 * if a process fails. */
void run_tasks(size_t task_count, size_t process_count, void (*task)(void *state, size_t index),
               void *state);
