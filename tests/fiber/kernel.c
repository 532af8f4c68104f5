/* The wrappers behind kernel.h. */
#include "fiber/kernel.h"

#include <errno.h>

enum { ADVICE_POPULATE_READ = 22, ADVICE_GUARD_INSTALL = 102 };

struct pretended_kernel kernel;

#ifndef _WIN32
int __real_madvise(void *start, size_t size, int advice);
int __wrap_madvise(void *start, size_t size, int advice);

int __wrap_madvise(void *start, size_t size, int advice) {
    if (kernel.markers == MARKERS_AS_THEY_ARE ||
        (advice != ADVICE_GUARD_INSTALL && advice != ADVICE_POPULATE_READ))
        return __real_madvise(start, size, advice);
    if (kernel.markers == MARKERS_IGNORED)
        return 0;
    errno = EINVAL;
    return -1;
}
#endif

size_t __real_os_page_size(void);
size_t __wrap_os_page_size(void);

size_t __wrap_os_page_size(void) {
    return kernel.page_size ? kernel.page_size : __real_os_page_size();
}
