/* The parts of os/os.h that are the same on every POSIX system, apart from threads. */
#include "os/os.h"

#ifdef OS_POSIX

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

uint32_t os_process_id(void) {
    return (uint32_t)getpid();
}

int os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    /* `before` must run ahead of the handler that locks the heap. Those handlers run newest first,
     * and a malloc may register its own at its first use. */
    void *volatile first_use = malloc(1);
    free(first_use);
    return pthread_atfork(before, in_parent, in_child);
}

/* macOS's fopen ignores the mode "e". */
FILE *os_file_create(const char *path) {
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    FILE *file = fdopen(descriptor, "w");
    if (!file)
        close(descriptor);
    return file;
}

void os_stream_lock(FILE *stream) {
    flockfile(stream);
}

bool os_stream_try_lock(FILE *stream) {
    return ftrylockfile(stream) == 0;
}

void os_stream_unlock(FILE *stream) {
    funlockfile(stream);
}

uint64_t os_clock_ns(void) {
    struct timespec now;
#ifdef __APPLE__
    /* There CLOCK_MONOTONIC counts whole microseconds, and runs on while the machine sleeps. */
    clock_gettime(CLOCK_UPTIME_RAW, &now);
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void *os_heap_allocate(size_t size, size_t alignment) {
    return alignment <= _Alignof(max_align_t) ? malloc(size) : aligned_alloc(alignment, size);
}

void os_heap_free(void *block, size_t alignment) {
    (void)alignment;
    free(block);
}

size_t os_page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

char *os_pages_reserve_aligned(size_t size) {
    char *start = os_pages_reserve(2 * size);
    if (!start)
        return NULL;
    const size_t before = (0 - (uintptr_t)start) & (size - 1);
    if (before)
        os_pages_release(start, before);
    os_pages_release(start + before + size, size - before);
    return start + before;
}

/* Pages are accessible as soon as they are reserved. */
/* NOLINTNEXTLINE(readability-non-const-parameter): other systems change the pages. */
bool os_pages_commit(char *start, size_t size) {
    (void)start;
    (void)size;
    return true;
}

void os_pages_release(char *start, size_t size) {
    const int saved_errno = errno;
    /* The kernel merges neighbouring mappings. Unmapping the middle of one makes two, which fails
     * at the limit on mappings. */
    if (munmap(start, size) != 0)
        os_pages_purge(start, size);
    errno = saved_errno;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows changes the pages. */
char *os_stack_commit(char *base, char *end) {
    (void)end;
    return base;
}

void os_stack_purge(char *start, size_t size) {
    os_pages_purge(start, size);
}

#endif
