/* A blocking read with a timeout. Cancelling cannot interrupt a system call, so the job also polls
 * a pipe, which its cancel callback writes to. It is for POSIX systems. */
#include "check.h"

#include <bobbin.h>
#include <errno.h>
#include <poll.h>
#include <unistd.h>

static void interrupt_poll(void *wakeup) {
    CHECK(write(((const int *)wakeup)[1], "", 1) == 1);
}

/* A positive status is the user's own: here, an errno value. */
static bobbin_result poll_and_read(int fd, int wakeup) {
    struct pollfd fds[] = {{.fd = fd, .events = POLLIN}, {.fd = wakeup, .events = POLLIN}};
    if (poll(fds, 2, -1) < 0)
        return bobbin_fail(errno);
    if (!fds[0].revents)
        return bobbin_fail(BOBBIN_CANCELLED);
    unsigned char byte;
    const ssize_t count = read(fd, &byte, 1);
    return count == 1 ? bobbin_ok_int(byte) : bobbin_fail(count ? errno : BOBBIN_CLOSED);
}

static bobbin_result read_byte(void *fd) {
    int wakeup[2];
    if (pipe(wakeup) != 0)
        return bobbin_fail(errno);
    bobbin_result result = bobbin_fail(bobbin_on_cancel(bobbin_self(), interrupt_poll, wakeup));
    if (result.status == BOBBIN_OK) {
        result = poll_and_read(*(const int *)fd, wakeup[0]);
        bobbin_off_cancel(bobbin_self(), interrupt_poll, wakeup); /* before closing it */
    }
    close(wakeup[0]);
    close(wakeup[1]);
    return result;
}

static bobbin_task read_within(bobbin_pool *pool, int fd, double seconds) {
    const bobbin_options options = {.blocking = true, .timeout = seconds, .copy = sizeof fd};
    return bobbin_submit(pool, read_byte, &fd, &options);
}

int main(void) {
    bobbin_pool *pool = bobbin_pool_create(NULL);
    int ends[2];
    CHECK(pool && pipe(ends) == 0);

    bobbin_result result = bobbin_await(read_within(pool, ends[0], 0.05));
    printf("an empty pipe: %s\n", bobbin_strerror(result.status));
    CHECK(result.status == BOBBIN_TIMED_OUT);

    const bobbin_task reading = read_within(pool, ends[0], 60);
    CHECK(write(ends[1], "x", 1) == 1);
    result = bobbin_await(reading);
    CHECK(result.status == BOBBIN_OK && result.value.i == 'x');
    printf("after a write: %c\n", (int)result.value.i);

    close(ends[0]);
    close(ends[1]);
    bobbin_pool_destroy(pool);
    return 0;
}
