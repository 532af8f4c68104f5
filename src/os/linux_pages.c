/* Reserves, guards and purges pages on Linux. */
#include "os/os.h"

#ifdef OS_LINUX

#include "os/fault.h"

#include <errno.h>
#include <sys/mman.h>

/* The kernel may be newer than the C library's headers. */
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif
#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#endif

/* Returns 0 or an errno value. */
static int linux_advise(char *start, size_t size, int advice) {
    const int saved_errno = errno;
    const int error = madvise(start, size, advice) == 0 ? 0 : errno;
    errno = saved_errno;
    return error;
}

/* The pages are accessible at once, so that committing them needs no call and splits no mapping. */
char *os_pages_reserve(size_t size) {
    if (fault_strikes(FAULT_MAPPING))
        return NULL;
    const int saved_errno = errno;
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    errno = saved_errno;
    if (start == MAP_FAILED)
        return NULL;
    /* Before Linux 6.7 MAP_STACK does not imply this, and one touch could cost a huge page. It
     * fails only where there are no huge pages. */
    (void)linux_advise(start, size, MADV_NOHUGEPAGE);
    return start;
}

/* Emulators report success for advice that they do not know, so the first marker is checked:
 * populating a real one fails with EFAULT. */
static bool guard_marker_works(char *start) {
    return linux_advise(start, os_page_size(), MADV_POPULATE_READ) == EFAULT;
}

bool os_pages_guard(char *start, size_t size, enum os_guard_method *method) {
    if (fault_strikes(FAULT_MAPPING))
        return false;
    if (*method != OS_GUARD_BY_PROTECTION && linux_advise(start, size, MADV_GUARD_INSTALL) == 0 &&
        (*method == OS_GUARD_BY_MARKER || guard_marker_works(start))) {
        *method = OS_GUARD_BY_MARKER;
        return true;
    }
    *method = OS_GUARD_BY_PROTECTION;
    const int saved_errno = errno;
    const bool is_guarded = mprotect(start, size, PROT_NONE) == 0;
    errno = saved_errno;
    return is_guarded;
}

void os_pages_purge(char *start, size_t size) {
    /* It fails on locked memory, which the program has asked to keep. */
    (void)linux_advise(start, size, MADV_DONTNEED);
}

#endif
