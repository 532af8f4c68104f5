/* Counts usable CPUs from the affinity mask and the cgroup files. A file that cannot be read sets
 * no limit. */
#include "os/linux_cpu_count.h"

#ifdef OS_LINUX

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum cgroup_version { CGROUP_V1, CGROUP_V2 };

static unsigned fewer_cpus(unsigned a, unsigned b) {
    return a < b ? a : b;
}

/* The kernel refuses a mask smaller than its own, which cpu_set_t is beyond 1,024 CPUs. */
static unsigned affinity_cpu_count(void) {
    for (size_t cpus = CPU_SETSIZE; cpus <= (size_t)1 << 20; cpus *= 2) {
        cpu_set_t *mask = CPU_ALLOC(cpus);
        if (!mask)
            break;
        const size_t size = CPU_ALLOC_SIZE(cpus);
        const int error = sched_getaffinity(0, size, mask) == 0 ? 0 : errno;
        const int count = error ? 0 : CPU_COUNT_S(size, mask);
        CPU_FREE(mask);
        if (count > 0)
            return (unsigned)count;
        if (error != EINVAL)
            break;
    }
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

static FILE *cgroup_open(const char *folder, const char *name) {
    char *path;
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return NULL;
    FILE *file = fopen(path, "re");
    free(path);
    return file;
}

/* The number at `position` (0 or 1) on the file's first line; 0 for "max", or for no such file. */
static long long cgroup_read_number(const char *folder, const char *name, int position) {
    FILE *file = cgroup_open(folder, name);
    if (!file)
        return 0;
    char line[64];
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    for (int at = 0; rest && at <= position; at++)
        number = strtoll(rest, &rest, 10);
    return number;
}

static unsigned cgroup_own_limit(const char *folder, enum cgroup_version version) {
    const bool v2 = version == CGROUP_V2;
    const long long quota = cgroup_read_number(folder, v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota <= 0)
        return UINT_MAX;
    const long long period = v2 ? cgroup_read_number(folder, "cpu.max", 1)
                                : cgroup_read_number(folder, "cpu.cfs_period_us", 0);
    if (period <= 0)
        return UINT_MAX;
    const long long cpus = (quota - 1) / period + 1;
    return cpus < UINT_MAX ? (unsigned)cpus : UINT_MAX;
}

/* Walks from the cgroup at `below` up to the mount point, since an ancestor's quota applies too. */
static unsigned cgroup_nested_limit(const char *root, const char *mount_point, const char *below,
                                    enum cgroup_version version) {
    char *folder;
    if (asprintf(&folder, "%s%s%s", root, mount_point, below) < 0)
        return UINT_MAX;
    char *const relative = folder + strlen(root) + strlen(mount_point);
    unsigned limit = cgroup_own_limit(folder, version);
    for (char *slash; (slash = strrchr(relative, '/'));) {
        *slash = '\0';
        limit = fewer_cpus(limit, cgroup_own_limit(folder, version));
    }
    free(folder);
    return limit;
}

static bool cgroup_list_has_cpu(char *list) {
    while (list)
        if (strcmp(strsep(&list, ",\n"), "cpu") == 0)
            return true;
    return false;
}

/* mountinfo writes a space, a tab, a newline and a backslash as three octal digits. */
static void mount_path_unescape(char *path) {
    char *out = path;
    for (const char *in = path; *in; out++) {
        if (in[0] == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out = (char)((in[1] - '0') * 64 + (in[2] - '0') * 8 + (in[3] - '0'));
            in += 4;
        } else {
            *out = *in++;
        }
    }
    *out = '\0';
}

/* What is left of `path` below the cgroup that a mount shows; NULL if the mount does not hold it.
 */
static const char *cgroup_below(const char *path, const char *mounted) {
    const size_t length = strcmp(mounted, "/") == 0 ? 0 : strlen(mounted);
    if (strncmp(path, mounted, length) != 0 || (path[length] != '/' && path[length] != '\0'))
        return NULL;
    const char *below = path + length;
    const bool outside_namespace = strcmp(below, "/..") == 0 || strncmp(below, "/../", 4) == 0;
    return outside_namespace ? NULL : below;
}

/* A line is: id, parent, device, root, mount point, options, tags, "-", type, source, options. */
static unsigned cgroup_mount_limit(const char *root, char *line, const char *path,
                                   enum cgroup_version version) {
    char *tail = strstr(line, " - ");
    if (!tail)
        return UINT_MAX;
    *tail = '\0';
    tail += 3;
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    if (version == CGROUP_V2 ? strcmp(type, "cgroup2") != 0
                             : strcmp(type, "cgroup") != 0 || !cgroup_list_has_cpu(tail))
        return UINT_MAX;

    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    char *mounted = strsep(&line, " ");
    char *mount_point = strsep(&line, " ");
    if (!mounted || !mount_point)
        return UINT_MAX;
    mount_path_unescape(mounted);
    mount_path_unescape(mount_point);
    const char *below = cgroup_below(path, mounted);
    return below ? cgroup_nested_limit(root, mount_point, below, version) : UINT_MAX;
}

static unsigned cgroup_hierarchy_limit(const char *root, const char *path,
                                       enum cgroup_version version) {
    FILE *mounts = cgroup_open(root, "proc/self/mountinfo");
    if (!mounts)
        return UINT_MAX;
    unsigned limit = UINT_MAX;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;)
        limit = fewer_cpus(limit, cgroup_mount_limit(root, line, path, version));
    free(line);
    fclose(mounts);
    return limit;
}

/* A line is "id:controllers:path". Version 2 lists no controllers, and a path may hold colons. */
static unsigned cgroup_membership_limit(const char *root, char *line) {
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    const char *path = strsep(&line, "\n");
    if (!controllers || !path)
        return UINT_MAX;
    if (*controllers == '\0')
        return cgroup_hierarchy_limit(root, path, CGROUP_V2);
    return cgroup_list_has_cpu(controllers) ? cgroup_hierarchy_limit(root, path, CGROUP_V1)
                                            : UINT_MAX;
}

unsigned cgroup_cpu_limit(const char *root) {
    FILE *memberships = cgroup_open(root, "proc/self/cgroup");
    if (!memberships)
        return UINT_MAX;
    unsigned limit = UINT_MAX;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, memberships) > 0;)
        limit = fewer_cpus(limit, cgroup_membership_limit(root, line));
    free(line);
    fclose(memberships);
    return limit;
}

unsigned os_cpu_count(void) {
    const int saved_errno = errno;
    const unsigned count = fewer_cpus(affinity_cpu_count(), cgroup_cpu_limit(""));
    errno = saved_errno;
    return count;
}

#endif
