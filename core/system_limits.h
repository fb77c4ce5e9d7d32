/* The cores and the memory that the system lets this process use. `process_count` is the number of
 * processes like this one that share the machine and its control groups; 0 counts as 1. */
#pragma once

#include <stddef.h>

/* Returns the size of the affinity mask, limited to this process's fraction of the machine's cores
 * and of the cgroup CPU quota. It is at least 1. */
unsigned msti_get_usable_core_count(unsigned process_count);

/* Returns this process's fraction of the bytes that are free on the machine and in its cgroups,
 * within its own resource limits. It reads about a dozen small files. */
size_t msti_get_available_memory(unsigned process_count);

/* These return the tightest limit among the process's cgroups (v1 and v2) and their ancestors: this
 * process's fraction of the CPU quota, in cores, and the bytes left. Both give infinity where there
 * is none. `root` is the directory that contains proc/ and sys/; "" except in tests. */
double msti_get_cgroup_core_quota(const char *root, unsigned process_count);
double msti_get_cgroup_free_bytes(const char *root);
