/* Pages and stacks on Windows. Every committed page counts against the system's commit limit, even
 * if it is never touched, so a stack commits its pages as it grows. */
#include "os/windows_api.h"

#ifdef OS_WINDOWS

#include "os/fault.h"

enum {
    WINDOWS_PAGE = 4096,
    /* The top page, and one more, so that there is room for what the creator puts there. */
    WINDOWS_STACK_FIRST_COMMIT = 2 * WINDOWS_PAGE,
    /* Touching a PAGE_GUARD page of the running stack makes the system commit the next one. */
    WINDOWS_STACK_GROWTH_PAGES = 2 * WINDOWS_PAGE,
};

size_t os_page_size(void) {
    return WINDOWS_PAGE;
}

char *os_pages_reserve(size_t size) {
    if (fault_strikes(FAULT_MAPPING))
        return NULL;
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_READWRITE);
}

/* Windows cannot release a part of a reservation. So a larger one shows where there is room, and
 * the aligned part is then reserved alone, unless another thread has taken it in between. */
char *os_pages_reserve_aligned(size_t size) {
    for (char *room; (room = os_pages_reserve(2 * size));) {
        os_pages_release(room, 2 * size);
        char *aligned = room + ((0 - (uintptr_t)room) & (size - 1));
        if (VirtualAlloc(aligned, size, MEM_RESERVE, PAGE_READWRITE))
            return aligned;
        if (GetLastError() != ERROR_INVALID_ADDRESS)
            break;
    }
    return NULL;
}

bool os_pages_commit(char *start, size_t size) {
    return VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE) != NULL;
}

bool os_pages_guard(char *start, size_t size, enum os_guard_method *method) {
    *method = OS_GUARD_BY_PROTECTION;
    return !fault_strikes(FAULT_MAPPING) && VirtualFree(start, size, MEM_DECOMMIT);
}

/* MEM_RESET lets the system discard the contents. Unlocking pages that are not locked reports an
 * error, and takes them out of the working set. */
void os_pages_purge(char *start, size_t size) {
    if (VirtualAlloc(start, size, MEM_RESET, PAGE_READWRITE))
        (void)VirtualUnlock(start, size);
}

void os_pages_release(char *start, size_t size) {
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}

char *os_stack_commit(char *base, char *end) {
    (void)base;
    char *limit = end - WINDOWS_STACK_FIRST_COMMIT;
    if (os_pages_commit(limit, WINDOWS_STACK_FIRST_COMMIT) &&
        VirtualAlloc(limit - WINDOWS_STACK_GROWTH_PAGES, WINDOWS_STACK_GROWTH_PAGES, MEM_COMMIT,
                     PAGE_READWRITE | PAGE_GUARD))
        return limit;
    VirtualFree(limit, WINDOWS_STACK_FIRST_COMMIT, MEM_DECOMMIT);
    return NULL;
}

void os_stack_purge(char *start, size_t size) {
    VirtualFree(start, size, MEM_DECOMMIT);
}

char *os_stack_find_limit(char *base) {
    MEMORY_BASIC_INFORMATION region;
    char *limit = base;
    while (VirtualQuery(limit, &region, sizeof region) &&
           (region.State != MEM_COMMIT || (region.Protect & PAGE_GUARD)))
        limit += region.RegionSize;
    return limit;
}

#endif
