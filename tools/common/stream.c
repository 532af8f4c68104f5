/* Reads and writes to the end, and turns a closed pipe into a quiet stop. */
#include "common/stream.h"

#include "common/interrupt.h"
#include "common/portable.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOOK_UP_MILLISECONDS = 100 };

/* Cancelling cannot wake a system call, so wait in slices. */
static int wait_until_ready(int fd, short event) {
    struct pollfd wanted = {.fd = fd, .events = event};
    while (!interrupt_seen()) {
        int ready = poll(&wanted, 1, LOOK_UP_MILLISECONDS);
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return errno;
    }
    return ECANCELED;
}

static int stop_if_pipe_closed(int error) {
    if (error != EPIPE)
        return error;
    interrupt_raise(SIGPIPE);
    return ECANCELED;
}

/* The descriptor that already holds the pipe or socket at `path`, or -1. It tries N for a path such
 * as /dev/fd/N, and standard input for any other. */
static int find_open_pipe(const char *path) {
    const char *folder = strstr(path, "/fd/");
    long number = folder ? strtol(folder + strlen("/fd/"), NULL, 10) : STDIN_FILENO;
    struct stat named, held;
    if (number < 0 || number > INT_MAX || stat(path, &named) != 0 || fstat((int)number, &held) != 0)
        return -1;
    bool is_same = named.st_dev == held.st_dev && named.st_ino == held.st_ino;
    return is_same && (S_ISFIFO(held.st_mode) || S_ISSOCK(held.st_mode)) ? (int)number : -1;
}

int stream_open(const char *path, int flags) {
    /* Opened anew, a named pipe whose writer has finished would wait for another writer. */
    int held = find_open_pipe(path);
    if (held >= 0)
        return fcntl(held, F_DUPFD_CLOEXEC, 0);
    /* Without O_NONBLOCK, opening a pipe that has no writer could not be cancelled. */
    return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | flags);
}

int stream_read(int fd, void *data, size_t size, size_t *got) {
    for (*got = 0; *got < size;) {
        int error = wait_until_ready(fd, POLLIN);
        if (error)
            return error;
        ssize_t count = read(fd, (char *)data + *got, transfer_size(size - *got));
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR && errno != EAGAIN)
            return errno;
    }
    return 0;
}

int stream_write(int fd, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, (const char *)data + done, transfer_size(size - done));
        int error = count < 0 && errno != EINTR ? errno : 0;
        if (error == EAGAIN)
            error = wait_until_ready(fd, POLLOUT);
        if (error)
            return stop_if_pipe_closed(error);
        if (count > 0)
            done += (size_t)count;
    }
    return 0;
}

int stream_flush_stdout(void) {
    static _Atomic int first_error;
    int error = fflush(stdout) != 0 ? errno : 0;
    /* An earlier printf that failed has dropped its bytes, and left only the flag. */
    struct pollfd out = {.fd = STDOUT_FILENO};
    if (!error && ferror(stdout))
        error = poll(&out, 1, 0) > 0 && (out.revents & POLLERR) ? EPIPE : EIO;
    if (error && !first_error)
        first_error = stop_if_pipe_closed(error);
    return first_error;
}

void stream_reserve_standard(void) {
    /* Opened the wrong way round, so that using one still fails. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}
