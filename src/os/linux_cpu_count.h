/* The CPU quota of Linux's control groups. */
#ifndef BOBBIN_OS_LINUX_CPU_COUNT_H
#define BOBBIN_OS_LINUX_CPU_COUNT_H

#include "os/os.h"

#ifdef OS_LINUX
/* The tightest quota (v1 or v2) of this process's cgroups and their ancestors, in CPUs, rounded up;
 * UINT_MAX for none. `root` goes before every path: "", or a test's tree. */
INTERNAL unsigned cgroup_cpu_limit(const char *root);
#endif

#endif
