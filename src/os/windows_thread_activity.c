/* os/thread_activity.h on Windows. */
#include "os/thread_activity.h"
#include "os/windows_api.h"

#ifdef OS_WINDOWS

struct os_thread_probe os_thread_probe_of_caller(void) {
    return (struct os_thread_probe){.id = os_thread_id()};
}

/* A FILETIME counts in units of 100 ns. */
static double seconds_in_filetime(FILETIME time) {
    return (double)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 1e-7;
}

double os_thread_cpu_seconds(const struct os_thread_probe *probe) {
    FILETIME created, exited, in_kernel = {0}, in_program = {0};
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, probe->id);
    if (!thread)
        return 0;
    GetThreadTimes(thread, &created, &exited, &in_kernel, &in_program);
    CloseHandle(thread);
    return seconds_in_filetime(in_kernel) + seconds_in_filetime(in_program);
}

#endif
