#include "os/thread_count.h"

#include "os/platform.h"

#ifdef OS_LINUX
#include <errno.h>
#include <sys/stat.h>

/* The folder has one link for each thread's subfolder, beside the two that any folder has. */
unsigned os_process_thread_count(void) {
    const int saved_errno = errno;
    struct stat folder;
    const unsigned count = stat("/proc/self/task", &folder) == 0 && folder.st_nlink > 2
                               ? (unsigned)folder.st_nlink - 2
                               : 0;
    errno = saved_errno;
    return count;
}
#else
unsigned os_process_thread_count(void) {
    return 0;
}
#endif
