/* Makes Linux look like a system with 16 KiB pages, as macOS on ARM is. Load it with LD_PRELOAD. It
 * reports that size, aligns new mappings to it, and aborts on a call that such a system would
 * refuse or would round. The C library's own mappings do not pass through it. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 16 * 1024 };

static size_t round_up(size_t size) {
    return (size + PAGE - 1) / PAGE * PAGE;
}

static void require_whole_pages(const char *call, const void *start, size_t size) {
    if (((uintptr_t)start | size) % PAGE == 0)
        return;
    fprintf(stderr, "%s(%p, %zu) is not on whole pages of 16 KiB\n", call, start, size);
    abort();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
 */

long sysconf(int name) {
    long (*real)(int name);
    *(void **)&real = dlsym(RTLD_NEXT, "sysconf");
    return name == _SC_PAGESIZE ? PAGE : real(name);
}

int getpagesize(void) {
    return PAGE;
}

void *mmap(void *start, size_t size, int protection, int flags, int descriptor, off_t offset) {
    require_whole_pages("mmap", start, (size_t)offset);
    size = round_up(size);
    if (!(flags & MAP_FIXED)) {
        char *room = (char *)syscall(SYS_mmap, NULL, size + PAGE, PROT_NONE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (room == MAP_FAILED)
            return MAP_FAILED;
        const size_t before = round_up((uintptr_t)room) - (uintptr_t)room;
        start = room + before;
        syscall(SYS_munmap, room, before);
        syscall(SYS_munmap, room + before + size, PAGE - before);
    }
    return (void *)syscall(SYS_mmap, start, size, protection, flags | MAP_FIXED, descriptor,
                           offset);
}

int munmap(void *start, size_t size) {
    require_whole_pages("munmap", start, 0);
    return (int)syscall(SYS_munmap, start, round_up(size));
}

int mprotect(void *start, size_t size, int protection) {
    require_whole_pages("mprotect", start, size);
    return (int)syscall(SYS_mprotect, start, size, protection);
}

int madvise(void *start, size_t size, int advice) {
    require_whole_pages("madvise", start, size);
    return (int)syscall(SYS_madvise, start, size, advice);
}

/* A large page is resident if any of its small ones is. */
int mincore(void *start, size_t size, unsigned char *resident) {
    require_whole_pages("mincore", start, size);
    for (size_t page = 0; page < size / PAGE; page++) {
        unsigned char parts[PAGE / 4096] = {0};
        if (syscall(SYS_mincore, (char *)start + page * PAGE, PAGE, parts) != 0)
            return -1;
        resident[page] = parts[0] | parts[1] | parts[2] | parts[3];
    }
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
