/* Cgroup limits, read from a mock of /proc and /sys. */
#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/system_limits.h"
#include "tests/support/check.h"

static char root[32];

static void write_mock_file(const char *name, const char *content) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "we");
    CHECK(file);
    fputs(content, file);
    fclose(file);
}

static void create_mock(const char *cgroup_list) {
    snprintf(root, sizeof root, "/tmp/mstool-cgroup-XXXXXX");
    CHECK(mkdtemp(root));
    write_mock_file("proc/self/cgroup", cgroup_list);
}

static int remove_entry(const char *path, const struct stat *status, int type,
                        struct FTW *position) {
    return remove(path);
}

static void remove_mock() {
    CHECK_EQUAL(nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

static void a_v1_quota_is_found_at_any_depth(test_fixture *fixture) {
    create_mock("5:cpu,cpuacct:/jobs/7\n4:cpuset:/other\n0::/\n");
    write_mock_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    write_mock_file("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write_mock_file("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
    write_mock_file("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
    CHECK_EQUAL(msti_get_cgroup_core_quota(root, 1), INFINITY);
    write_mock_file("sys/fs/cgroup/cpu/jobs/7/cpu.cfs_quota_us", "400000\n");
    write_mock_file("sys/fs/cgroup/cpu/jobs/7/cpu.cfs_period_us", "50000\n");
    CHECK_EQUAL(msti_get_cgroup_core_quota(root, 1), 8);
    write_mock_file("sys/fs/cgroup/cpu/jobs/cpu.cfs_quota_us", "250000\n");
    write_mock_file("sys/fs/cgroup/cpu/jobs/cpu.cfs_period_us", "100000\n");
    CHECK_EQUAL(msti_get_cgroup_core_quota(root, 1), 2.5);
    remove_mock();
}

static void v2_limits_are_found_at_any_depth(test_fixture *fixture) {
    create_mock("0::/jobs/7\n");
    write_mock_file("sys/fs/cgroup/jobs/7/cpu.max", "max 100000\n");
    write_mock_file("sys/fs/cgroup/jobs/7/memory.max", "max\n");
    CHECK_EQUAL(msti_get_cgroup_core_quota(root, 1), INFINITY);
    CHECK_EQUAL(msti_get_cgroup_free_bytes(root), INFINITY);
    write_mock_file("sys/fs/cgroup/jobs/cpu.max", "600000 100000\n");
    write_mock_file("sys/fs/cgroup/jobs/memory.max", "1000\n");
    write_mock_file("sys/fs/cgroup/jobs/memory.current", "900\n");
    write_mock_file("sys/fs/cgroup/jobs/memory.stat", "anon 1\ninactive_file 20\nactive_file 3\n");
    CHECK_EQUAL(msti_get_cgroup_core_quota(root, 1), 6);
    CHECK_EQUAL(msti_get_cgroup_free_bytes(root), 123);
    remove_mock();
}

static void the_quota_is_divided_among_processes(test_fixture *fixture) {
    create_mock("0::/\n");
    write_mock_file("sys/fs/cgroup/cpu.max", "800000 100000\n");
    CHECK_EQUAL(msti_get_cgroup_core_quota(root, 0), 8);
    CHECK_EQUAL(msti_get_cgroup_core_quota(root, 4), 2);
    remove_mock();
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(a_v1_quota_is_found_at_any_depth),
        TEST(v2_limits_are_found_at_any_depth),
        TEST(the_quota_is_divided_among_processes),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
