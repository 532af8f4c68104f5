/* os/poller.h on poll, and on WSAPoll, which Windows models on it. Every change ends the present
 * wait, so that the next one is given the new set. */
#include "os/poller.h"

#ifndef OS_LINUX

#include "os/fault.h"

#include <errno.h>

#ifdef OS_WINDOWS

#include "os/windows_api.h"

#include <winsock2.h>

typedef SOCKET poll_descriptor;

/* WSAPoll takes only sockets, so a wait is ended by a datagram from a socket to itself. */
static bool poller_connect_to_self(SOCKET self) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int size = sizeof address;
    u_long non_blocking = 1;
    return !bind(self, (struct sockaddr *)&address, size) &&
           !getsockname(self, (struct sockaddr *)&address, &size) &&
           !connect(self, (struct sockaddr *)&address, size) &&
           !ioctlsocket(self, (long)FIONBIO, &non_blocking);
}

int os_poller_open(struct os_poller *poller) {
    WSADATA winsock;
    if (fault_strikes(FAULT_DESCRIPTOR) || WSAStartup(MAKEWORD(2, 2), &winsock))
        return EMFILE;
    const SOCKET self = WSASocketW(AF_INET, SOCK_DGRAM, IPPROTO_UDP, NULL, 0,
                                   WSA_FLAG_NO_HANDLE_INHERIT | WSA_FLAG_OVERLAPPED);
    poller->descriptor = (intptr_t)self;
    if (self != INVALID_SOCKET && poller_connect_to_self(self))
        return 0;
    os_poller_close(poller);
    return EMFILE;
}

void os_poller_close(struct os_poller *poller) {
    if ((SOCKET)poller->descriptor != INVALID_SOCKET)
        closesocket((SOCKET)poller->descriptor);
    WSACleanup();
}

/* A send fails only when the buffer is full, and then the socket is readable already. */
void os_poller_wake(struct os_poller *poller) {
    send((SOCKET)poller->descriptor, "", 1, 0);
}

static poll_descriptor poller_own_descriptor(const struct os_poller *poller) {
    return (SOCKET)poller->descriptor;
}

static void poller_clear(const struct os_poller *poller) {
    for (char byte; recv((SOCKET)poller->descriptor, &byte, 1, 0) > 0;) {
    }
}

static bool poller_can_watch(intptr_t descriptor) {
    int type, size = sizeof type;
    return !getsockopt((SOCKET)descriptor, SOL_SOCKET, SO_TYPE, (char *)&type, &size);
}

static int poller_poll(struct pollfd *set, size_t count) {
    return WSAPoll(set, (ULONG)count, -1);
}

#else

#include <fcntl.h>
#include <limits.h>
#include <poll.h>

typedef int poll_descriptor;

int os_poller_open(struct os_poller *poller) {
    return os_wakeup_open(&poller->wakeup);
}

void os_poller_close(struct os_poller *poller) {
    os_wakeup_close(poller->wakeup);
}

void os_poller_wake(struct os_poller *poller) {
    os_wakeup_signal(poller->wakeup);
}

static poll_descriptor poller_own_descriptor(const struct os_poller *poller) {
    return os_wakeup_descriptor(poller->wakeup);
}

static void poller_clear(const struct os_poller *poller) {
    os_wakeup_clear(poller->wakeup);
}

static bool poller_can_watch(intptr_t descriptor) {
    const int saved_errno = errno;
    const bool is_open =
        descriptor >= 0 && descriptor <= INT_MAX && fcntl((int)descriptor, F_GETFD) >= 0;
    errno = saved_errno;
    return is_open;
}

static int poller_poll(struct pollfd *set, size_t count) {
    const int saved_errno = errno;
    const int ready = poll(set, (nfds_t)count, -1);
    errno = saved_errno;
    return ready;
}

#endif

_Static_assert(sizeof(struct pollfd) <= OS_POLL_SCRATCH, "an item fits its scratch memory");

int os_poller_change(struct os_poller *poller, intptr_t descriptor, int from, int to) {
    (void)from;
    if (to &&
        (!poller_can_watch(descriptor) || descriptor == (intptr_t)poller_own_descriptor(poller)))
        return EBADF;
    os_poller_wake(poller);
    return 0;
}

static int poller_events(const struct pollfd *polled) {
    if (polled->revents & (POLLHUP | POLLERR | POLLNVAL))
        return OS_READABLE | OS_WRITABLE;
    return (polled->revents & POLLIN ? OS_READABLE : 0) |
           (polled->revents & POLLOUT ? OS_WRITABLE : 0);
}

size_t os_poller_wait(struct os_poller *poller, struct os_poll_item *items, size_t count,
                      void *scratch) {
    struct pollfd *set = scratch;
    for (size_t i = 0; i < count; i++)
        set[i] = (struct pollfd){.fd = (poll_descriptor)items[i].descriptor,
                                 .events = (short)((items[i].events & OS_READABLE ? POLLIN : 0) |
                                                   (items[i].events & OS_WRITABLE ? POLLOUT : 0))};
    set[count] = (struct pollfd){.fd = poller_own_descriptor(poller), .events = POLLIN};
    if (poller_poll(set, count + 1) < 0) {
        /* The system may be short of memory. The caller tries again, which must not take a CPU. */
        os_wait(&(const uint32_t){0}, 0, 1e-3);
        return 0;
    }
    if (set[count].revents)
        poller_clear(poller);
    size_t ready = 0;
    for (size_t i = 0; i < count; i++)
        if (set[i].revents)
            items[ready++] = (struct os_poll_item){(intptr_t)set[i].fd, poller_events(&set[i])};
    return ready;
}

#endif
