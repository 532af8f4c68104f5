/* The parts of os/os.h that are the same on every POSIX system, apart from threads. */
#include "os/os.h"

#ifdef OS_POSIX

#include <stdlib.h>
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

FILE *os_file_create(const char *path) {
    return fopen(path, "we");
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
    clock_gettime(CLOCK_MONOTONIC, &now);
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

#endif
