/* Lets one thread sleep until any of a set of descriptors is ready. On Windows they are sockets.
 * linux_poller.c uses epoll, and poll_poller.c uses poll or WSAPoll. The rules at the top of
 * os/os.h hold here too. */
#ifndef BOBBIN_OS_POLLER_H
#define BOBBIN_OS_POLLER_H

#include "os/os.h"

enum { OS_READABLE = 1, OS_WRITABLE = 2 };

/* Whether the system remembers the set. If not, the caller passes all of it to every wait. */
#ifdef OS_LINUX
enum { OS_POLLER_KEEPS_SET = true };
#else
enum { OS_POLLER_KEEPS_SET = false };
#endif

struct os_poller {
    intptr_t descriptor; /* the epoll instance, or on Windows the socket that ends a wait */
    os_wakeup wakeup;    /* ends a wait on other systems */
};

struct os_poll_item {
    intptr_t descriptor;
    int events;
};

/* The bytes of scratch memory that a wait needs for each item, and for one more. */
enum { OS_POLL_SCRATCH = 16 };

INTERNAL int os_poller_open(struct os_poller *poller);
INTERNAL void os_poller_close(struct os_poller *poller);
/* Ends the present wait, or the next one. */
INTERNAL void os_poller_wake(struct os_poller *poller);

/* Changes the events that a descriptor is watched for, also during a wait. No events means that it
 * is not in the set. After a wait has returned a descriptor, it must be changed again, even to the
 * same events. Returns EBADF if it is not an open descriptor, and EPERM if it is always ready. */
INTERNAL int os_poller_change(struct os_poller *poller, intptr_t descriptor, int from, int to);

/* Sleeps until some descriptors are ready, puts them in `items` and returns how many, which may be
 * none. A hang-up or an error counts as both events. On entry `items` holds the set, of `count`
 * items; with OS_POLLER_KEEPS_SET it only has room for that many, and `count` is not 0. */
INTERNAL size_t os_poller_wait(struct os_poller *poller, struct os_poll_item *items, size_t count,
                               void *scratch);

#endif
