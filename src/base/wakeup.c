#include "base/wakeup.h"

#include "base/testing.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

int wakeup_open(void) {
    if (fault_strikes(FAULT_DESCRIPTOR)) {
        errno = EMFILE;
        return -1;
    }
    return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

/* A write fails only when the count is full, and then the descriptor is readable already. */
void wakeup_signal(int wakeup) {
    const int saved_errno = errno;
    (void)eventfd_write(wakeup, 1);
    errno = saved_errno;
}

void wakeup_clear(int wakeup) {
    const int saved_errno = errno;
    eventfd_t lists;
    (void)eventfd_read(wakeup, &lists);
    errno = saved_errno;
}

void wakeup_close(int wakeup) {
    close(wakeup);
}
