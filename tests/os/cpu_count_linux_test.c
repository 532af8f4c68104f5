/* The CPU count obeys the affinity mask, and the quotas in made-up /proc and cgroup trees. */
#include "os/linux_cpu_count.h"
#include "support/test.h"

#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#define V2_MOUNT "35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNTS                                                                                  \
    "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n"                                                        \
    "40 30 0:35 / /cg/cpuset rw shared:14 - cgroup cgroup rw,cpuset\n"                             \
    "41 30 0:36 / /cg/cpu,cpuacct rw shared:15 master:2 - cgroup cgroup rw,cpu,cpuacct\n"

struct file {
    const char *path, *text;
};

static void write_file(const char *root, struct file file) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, file.path);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *out = fopen(path, "w");
    assert_non_null(out);
    fputs(file.text, out);
    assert_int_equal(fclose(out), 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static unsigned limit_in_tree(const char *cgroup, const char *mountinfo, const struct file *files) {
    char root[] = "tree-XXXXXX";
    assert_non_null(mkdtemp(root));
    if (cgroup)
        write_file(root, (struct file){"proc/self/cgroup", cgroup});
    if (mountinfo)
        write_file(root, (struct file){"proc/self/mountinfo", mountinfo});
    for (; files->path; files++)
        write_file(root, *files);
    const unsigned limit = cgroup_cpu_limit(root);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    return limit;
}

#define assert_limit(expected, cgroup, mountinfo, ...)                                             \
    assert_int_equal(limit_in_tree(cgroup, mountinfo, (const struct file[]){__VA_ARGS__, {0}}),    \
                     expected)

TEST(a_quota_is_rounded_up_to_whole_cpus) {
    const struct {
        const char *text;
        unsigned cpus;
    } cases[] = {
        {"200000 100000\n", 2},     {"200001 100000\n", 3}, {"1000 100000\n", 1},
        {"max 100000\n", UINT_MAX}, {"", UINT_MAX},         {"100000 0\n", UINT_MAX},
        {"100000\n", UINT_MAX},     {"-5 10\n", UINT_MAX},  {"9223372036854775807 1\n", UINT_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_limit(cases[i].cpus, "0::/\n", V2_MOUNT, {"sys/fs/cgroup/cpu.max", cases[i].text});
}

TEST(the_tightest_ancestor_binds_and_a_sibling_does_not) {
    assert_limit(3, "0::/a/b/c/d\n", V2_MOUNT, {"sys/fs/cgroup/a/cpu.max", "500000 100000\n"},
                 {"sys/fs/cgroup/a/b/cpu.max", "150000 50000\n"},
                 {"sys/fs/cgroup/a/b/c/cpu.max", "max 100000\n"},
                 {"sys/fs/cgroup/a/b/c/d/cpu.max", "800000 100000\n"},
                 {"sys/fs/cgroup/a/other/cpu.max", "100000 100000\n"},
                 {"sys/fs/cpu.max", "100000 100000\n"});
}

TEST(version_1_reads_the_cpu_controller_beside_an_empty_version_2) {
    assert_limit(4, "5:cpuset:/x\n4:cpu,cpuacct:/a/b\n1:name=systemd:/x\n0::/x\n",
                 V1_MOUNTS V2_MOUNT, {"cg/cpu,cpuacct/a/cpu.cfs_quota_us", "400000\n"},
                 {"cg/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n"},
                 {"cg/cpu,cpuacct/a/b/cpu.cfs_quota_us", "-1\n"},
                 {"cg/cpu,cpuacct/a/b/cpu.cfs_period_us", "100000\n"},
                 {"cg/cpu,cpuacct/x/cpu.cfs_quota_us", "1\n"},
                 {"cg/cpu,cpuacct/x/cpu.cfs_period_us", "1\n"},
                 {"cg/cpuset/a/cpu.cfs_quota_us", "1\n"}, {"cg/cpuset/a/cpu.cfs_period_us", "1\n"});
}

TEST(a_container_sees_its_own_cgroup_at_the_mount_point) {
    const char *mount = "9 8 0:3 /box/one /cg ro - cgroup2 cgroup rw\n";
    assert_limit(2, "0::/box/one\n", mount, {"cg/cpu.max", "2 1\n"});
    assert_limit(1, "0::/box/one/in\n", mount, {"cg/cpu.max", "2 1\n"}, {"cg/in/cpu.max", "1 1\n"});
    assert_limit(UINT_MAX, "0::/box/one-more\n", mount, {"cg/cpu.max", "2 1\n"});
}

TEST(a_cgroup_outside_the_namespace_is_not_bound_by_its_root) {
    assert_limit(UINT_MAX, "0::/../out\n", V2_MOUNT, {"sys/fs/cgroup/cpu.max", "2 1\n"});
}

TEST(paths_may_hold_spaces_and_colons) {
    assert_limit(2, "0::/a b/c:d\n", "9 8 0:3 /a\\040b /my\\040cg rw - cgroup2 none rw\n",
                 {"my cg/c:d/cpu.max", "2 1\n"});
}

TEST(missing_or_broken_files_set_no_limit) {
    const struct file quota = {"sys/fs/cgroup/cpu.max", "2 1\n"};
    assert_limit(UINT_MAX, NULL, V2_MOUNT, quota);
    assert_limit(UINT_MAX, "0::/\n", NULL, quota);
    assert_limit(UINT_MAX, "\n0\n0:\n", V2_MOUNT, quota);
    assert_limit(2, "0::/\n1:cpu:/\n", "\n1 2\n - \n1 - cgroup2 x y\n1 - cgroup\n" V2_MOUNT, quota);
}

static size_t pretended_cpus; /* 0: the real kernel */
static int pretended_error;

int __real_sched_getaffinity(pid_t pid, size_t size, cpu_set_t *mask);
int __wrap_sched_getaffinity(pid_t pid, size_t size, cpu_set_t *mask);

/* The pretended kernel allows only its last CPU, and refuses a mask too small for it. */
int __wrap_sched_getaffinity(pid_t pid, size_t size, cpu_set_t *mask) {
    if (!pretended_cpus)
        return __real_sched_getaffinity(pid, size, mask);
    if (pretended_error || size * CHAR_BIT < pretended_cpus) {
        errno = pretended_error ? pretended_error : EINVAL;
        return -1;
    }
    tell("%zu", size * CHAR_BIT);
    CPU_ZERO_S(size, mask);
    CPU_SET_S(pretended_cpus - 1, size, mask);
    return 0;
}

TEST(the_mask_grows_past_1024_cpus) {
    pretended_cpus = 5000;
    errno = EDOM;
    const unsigned count = os_cpu_count();
    pretended_cpus = 0;
    assert_int_equal(errno, EDOM);
    assert_int_equal(count, 1);
    assert_story("8192");
}

TEST(where_the_mask_cannot_be_read_the_online_cpus_count) {
    pretended_cpus = 1;
    pretended_error = EPERM;
    const unsigned count = os_cpu_count();
    pretended_cpus = 0;
    pretended_error = 0;
    const unsigned online = (unsigned)sysconf(_SC_NPROCESSORS_ONLN), quota = cgroup_cpu_limit("");
    assert_int_equal(count, online < quota ? online : quota);
}

static bobbin_result count_when_pinned(void *unused) {
    (void)unused;
    const size_t cpu = (size_t)sched_getcpu(), size = CPU_ALLOC_SIZE(cpu + 1);
    cpu_set_t *mask = CPU_ALLOC(cpu + 1);
    CPU_ZERO_S(size, mask);
    CPU_SET_S(cpu, size, mask);
    const int status = sched_setaffinity(0, size, mask);
    CPU_FREE(mask);
    bobbin_pool *pool = bobbin_pool_create(NULL);
    tell("cpus=%u workers=%u", bobbin_cpu_count(), bobbin_pool_workers(pool));
    bobbin_pool_destroy(pool);
    return bobbin_ok_int(status);
}

TEST(the_default_worker_count_obeys_a_real_affinity_mask) {
    assert_gives(launch(AS_THREAD, count_when_pinned, NULL), 0);
    assert_story("cpus=1 workers=1");
}
