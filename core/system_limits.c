#include "core/system_limits.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/portable.h"

/* Address space that thread stacks and buffers reserve and never touch. */
enum { RESERVED_ADDRESS_BYTES = 96 << 20 };

/* Returns number `index` on the first line of directory/name that starts with `key`. It is 0 if
 * there is none, and for "max" and "-1", which mean no limit. */
static double read_number(const char *directory, const char *name, const char *key, int index) {
    char text[PATH_MAX + 64];
    snprintf(text, sizeof text, "%s/%s", directory, name);
    FILE *file = fopen(text, "re");
    if (!file) return 0;
    char *cursor = nullptr;
    while (!cursor && fgets(text, sizeof text, file))
        if (strncmp(text, key, strlen(key)) == 0) cursor = text + strlen(key);
    fclose(file);
    long long number = 0;
    for (int i = 0; cursor && i <= index; i++)
        number = strtoll(cursor, &cursor, 10);
    return (double)MSTI_MAX(number, 0);
}

/* Returns whether the comma-separated `list` contains `controller`. The list of v2 is empty. */
static bool has_controller(char *list, const char *controller) {
    for (const char *name; (name = strsep(&list, ","));)
        if (strcmp(name, controller) == 0) return true;
    return false;
}

/* Returns the limit of the one cgroup in `directory`, or infinity. */
typedef double cgroup_limit_reader(const char *directory);

/* Returns the smallest limit from the process's cgroup up to the root of the hierarchy that has
 * `controller`, which is "" for v2. */
static double find_min_limit(const char *root, const char *controller,
                             cgroup_limit_reader *read_limit) {
    char directory[PATH_MAX];
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    size_t mount_length = (size_t)snprintf(directory, sizeof directory, "%s/sys/fs/cgroup%s%s",
                                           root, *controller ? "/" : "", controller);
    FILE *file = fopen(line, "re");
    while (file && fgets(line, sizeof line, file)) {
        char *path = line; /* the line is ID:CONTROLLERS:PATH */
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        if (path && has_controller(controllers, controller))
            snprintf(directory + mount_length, sizeof directory - mount_length, "%.*s",
                     (int)strcspn(path, "\n"), path);
    }
    if (file) fclose(file);
    double limit = INFINITY;
    for (; strlen(directory) >= mount_length; *strrchr(directory, '/') = '\0')
        limit = fmin(limit, read_limit(directory));
    return limit;
}

static double divide_quota(double quota, double period) {
    return quota > 0 && period > 0 ? quota / period : INFINITY;
}

static double read_v2_core_quota(const char *directory) {
    return divide_quota(read_number(directory, "cpu.max", "", 0),
                        read_number(directory, "cpu.max", "", 1));
}

static double read_v1_core_quota(const char *directory) {
    return divide_quota(read_number(directory, "cpu.cfs_quota_us", "", 0),
                        read_number(directory, "cpu.cfs_period_us", "", 0));
}

double msti_get_cgroup_core_quota(const char *root, unsigned process_count) {
    return fmin(find_min_limit(root, "", read_v2_core_quota),
                find_min_limit(root, "cpu", read_v1_core_quota)) /
           MSTI_MAX(process_count, 1);
}

unsigned msti_get_usable_core_count(unsigned process_count) {
    process_count = MSTI_MAX(process_count, 1);
    double core_count = ceil(msti_get_cgroup_core_quota("", process_count));
    cpu_set_t affinity;
    bool has_affinity = sched_getaffinity(0, sizeof affinity, &affinity) == 0;
    if (has_affinity) core_count = fmin(core_count, CPU_COUNT(&affinity));
    if (!has_affinity || process_count > 1)
        core_count = fmin(core_count, (double)sysconf(_SC_NPROCESSORS_ONLN) / process_count);
    return (unsigned)fmax(core_count, 1);
}

/* A cgroup's usage includes the page cache, which the kernel can reclaim. v1 reports the absence of
 * a limit as a huge number. */
static double subtract_usage(const char *directory, double limit, const char *usage_name,
                             const char *active_key, const char *inactive_key) {
    if (limit == 0 || limit >= 0x1p62) return INFINITY;
    double cached_bytes = read_number(directory, "memory.stat", active_key, 0) +
                          read_number(directory, "memory.stat", inactive_key, 0);
    return fdim(limit, fdim(read_number(directory, usage_name, "", 0), cached_bytes));
}

static double read_v2_free_bytes(const char *directory) {
    double hard_limit = read_number(directory, "memory.max", "", 0);
    double soft_limit = read_number(directory, "memory.high", "", 0);
    double limit =
        hard_limit > 0 && soft_limit > 0 ? fmin(hard_limit, soft_limit) : hard_limit + soft_limit;
    return subtract_usage(directory, limit, "memory.current", "active_file ", "inactive_file ");
}

static double read_v1_free_bytes(const char *directory) {
    return subtract_usage(directory, read_number(directory, "memory.limit_in_bytes", "", 0),
                          "memory.usage_in_bytes", "total_active_file ", "total_inactive_file ");
}

double msti_get_cgroup_free_bytes(const char *root) {
    return fmin(find_min_limit(root, "", read_v2_free_bytes),
                find_min_limit(root, "memory", read_v1_free_bytes));
}

static double get_rlimit_free_bytes(int resource, const char *usage_key) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
    double free_bytes =
        fdim((double)limit.rlim_cur, read_number("/proc/self", "status", usage_key, 0) * 1024);
    return free_bytes - fmin(free_bytes / 4, RESERVED_ADDRESS_BYTES);
}

size_t msti_get_available_memory(unsigned process_count) {
    double bytes = read_number("/proc", "meminfo", "MemAvailable:", 0) * 1024;
    if (bytes == 0) bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bytes = fmin(bytes, msti_get_cgroup_free_bytes("")) / MSTI_MAX(process_count, 1);
    bytes = fmin(bytes, get_rlimit_free_bytes(RLIMIT_AS, "VmSize:"));
    return (size_t)fmin(bytes, get_rlimit_free_bytes(RLIMIT_DATA, "VmData:"));
}
