/* What the files for Windows share. */
#ifndef BOBBIN_OS_WINDOWS_API_H
#define BOBBIN_OS_WINDOWS_API_H

#include "os/os.h"

#ifdef OS_WINDOWS

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

typedef void (*windows_function)(void);
/* A function of kernel32.dll that some versions of Windows lack; NULL on those. */
INTERNAL windows_function windows_optional_function(const char *name);

/* Gives a new thread a processor group, where the system would keep every thread in one. */
INTERNAL void windows_choose_processor_group(HANDLE thread);

/* JOBOBJECT_CPU_RATE_CONTROL_INFORMATION, of which MinGW's headers have only an older form. */
struct windows_job_rate {
    uint32_t flags;
    uint32_t rate; /* in hundredths of a percent; for a range, its maximum is in the high half */
};

#endif
#endif
