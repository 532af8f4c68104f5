/* Tells whether another thread of this process is computing or is blocked. */
#ifndef BOBBIN_OS_THREAD_ACTIVITY_H
#define BOBBIN_OS_THREAD_ACTIVITY_H

#include "os/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* It holds no resource, and may be used after the thread has exited. */
struct os_thread_probe {
    uint32_t id;   /* as os_thread_id */
    int64_t clock; /* its clockid_t, on POSIX */
};

INTERNAL struct os_thread_probe os_thread_probe_of_caller(void);
/* The CPU time that the thread has used; on macOS, the process. It stops rising when the thread
 * exits. */
INTERNAL double os_thread_cpu_seconds(const struct os_thread_probe *probe);
/* Whether it is running, or waits only for a CPU or a disk. False where the system does not say. */
INTERNAL bool os_thread_is_runnable(const struct os_thread_probe *probe);

#endif
