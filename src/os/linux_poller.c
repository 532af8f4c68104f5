/* os/poller.h on epoll. */
#include "os/poller.h"

/* The model checker has a poller of its own. */
#if defined(OS_LINUX) && !defined(BOBBIN_MODEL)

#include "os/fault.h"

#include <errno.h>
#include <limits.h>
#include <sys/epoll.h>
#include <unistd.h>

_Static_assert(sizeof(struct epoll_event) <= OS_POLL_SCRATCH, "an event fits its scratch memory");

static int epoll_change(const struct os_poller *poller, int operation, int descriptor,
                        uint32_t events) {
    struct epoll_event event = {.events = events, .data.fd = descriptor};
    const int saved_errno = errno;
    const int error = epoll_ctl((int)poller->descriptor, operation, descriptor, &event) ? errno : 0;
    errno = saved_errno;
    return error;
}

int os_poller_open(struct os_poller *poller) {
    int error = os_wakeup_open(&poller->wakeup);
    if (error)
        return error;
    const int saved_errno = errno;
    errno = EMFILE;
    poller->descriptor = fault_strikes(FAULT_DESCRIPTOR) ? -1 : epoll_create1(EPOLL_CLOEXEC);
    error = poller->descriptor < 0 ? errno
                                   : epoll_change(poller, EPOLL_CTL_ADD,
                                                  os_wakeup_descriptor(poller->wakeup), EPOLLIN);
    errno = saved_errno;
    if (error)
        os_poller_close(poller);
    return error;
}

void os_poller_close(struct os_poller *poller) {
    const int saved_errno = errno;
    if (poller->descriptor >= 0)
        close((int)poller->descriptor);
    errno = saved_errno;
    os_wakeup_close(poller->wakeup);
}

void os_poller_wake(struct os_poller *poller) {
    os_wakeup_signal(poller->wakeup);
}

/* A descriptor that is closed while it is watched may stay in the set with no way to remove it, if
 * it has a duplicate. EPOLLONESHOT keeps that one from ending every wait. Or the kernel may have
 * removed it, and its number may now be another's, which must be added. */
int os_poller_change(struct os_poller *poller, intptr_t descriptor, int from, int to) {
    if (descriptor < 0 || descriptor > INT_MAX)
        return EBADF;
    const uint32_t events =
        EPOLLONESHOT | (to & OS_READABLE ? EPOLLIN : 0U) | (to & OS_WRITABLE ? EPOLLOUT : 0U);
    int error =
        from ? epoll_change(poller, to ? EPOLL_CTL_MOD : EPOLL_CTL_DEL, (int)descriptor, events)
             : ENOENT;
    if (error == ENOENT && to)
        error = epoll_change(poller, EPOLL_CTL_ADD, (int)descriptor, events);
    /* These two mean that it is one of the poller's own, which took the number of a closed one. */
    return error == EEXIST || error == EINVAL ? EBADF : error;
}

size_t os_poller_wait(struct os_poller *poller, struct os_poll_item *items, size_t count,
                      void *scratch) {
    struct epoll_event *events = scratch;
    const int saved_errno = errno;
    const int returned = epoll_wait((int)poller->descriptor, events, (int)count, -1);
    errno = saved_errno;
    size_t ready = 0;
    for (int i = 0; i < returned; i++) {
        const uint32_t got =
            events[i].events & (EPOLLHUP | EPOLLERR) ? EPOLLIN | EPOLLOUT : events[i].events;
        if (events[i].data.fd == os_wakeup_descriptor(poller->wakeup))
            os_wakeup_clear(poller->wakeup);
        else
            items[ready++] =
                (struct os_poll_item){events[i].data.fd, (got & EPOLLIN ? OS_READABLE : 0) |
                                                             (got & EPOLLOUT ? OS_WRITABLE : 0)};
    }
    return ready;
}

#endif
