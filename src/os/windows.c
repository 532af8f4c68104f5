/* The parts of os/os.h on Windows that concern the process: environment, files, clocks and heap. */
#include "os/windows_api.h"

#ifdef OS_WINDOWS

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

windows_function windows_optional_function(const char *name) {
    return (windows_function)GetProcAddress(GetModuleHandleW(L"kernel32.dll"), name);
}

uint32_t os_process_id(void) {
    return GetCurrentProcessId();
}

int os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    (void)before;
    (void)in_parent;
    (void)in_child;
    return 0;
}

/* Reading one of a stack's PAGE_GUARD pages would disarm it, so the pages are looked at first. */
static bool windows_is_readable(const char *start, const char *end) {
    MEMORY_BASIC_INFORMATION region;
    for (; start < end; start = (const char *)region.BaseAddress + region.RegionSize)
        if (!VirtualQuery(start, &region, sizeof region) || region.State != MEM_COMMIT ||
            (region.Protect & (PAGE_GUARD | PAGE_NOACCESS)))
            return false;
    return true;
}

enum os_peek_result os_peek(void *to, const void *from, size_t size) {
    const bool is_copied = windows_is_readable(from, (const char *)from + size) &&
                           ReadProcessMemory(GetCurrentProcess(), from, to, size, NULL);
    return is_copied ? OS_PEEK_COPIED : OS_PEEK_UNREADABLE;
}

/* ---- Text is UTF-8 in the library, and UTF-16 in the system ---- */

enum { WINDOWS_LONGEST_TEXT = 32768 }; /* of a path or a variable, with its NUL */

static wchar_t *wide_allocate(void) {
    return HeapAlloc(GetProcessHeap(), 0, WINDOWS_LONGEST_TEXT * sizeof(wchar_t));
}

static void wide_free(wchar_t *text) {
    HeapFree(GetProcessHeap(), 0, text);
}

/* NULL if there is no memory, or if the text is too long or is not UTF-8. */
static wchar_t *wide_from_utf8(const char *text) {
    wchar_t *wide = wide_allocate();
    if (wide &&
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, WINDOWS_LONGEST_TEXT))
        return wide;
    wide_free(wide);
    return NULL;
}

/* Windows has no set-user-ID programs, so every process sees its variables. */
size_t os_environment(const char *name, char *value, size_t size) {
    wchar_t *wide_name = wide_from_utf8(name);
    wchar_t *wide_value = wide_allocate();
    int size_needed = 0;
    if (wide_name && wide_value &&
        GetEnvironmentVariableW(wide_name, wide_value, WINDOWS_LONGEST_TEXT))
        size_needed = WideCharToMultiByte(CP_UTF8, 0, wide_value, -1, NULL, 0, NULL, NULL);
    if (size > 0)
        value[0] = '\0';
    if (size_needed > 0 && (size_t)size_needed <= size)
        WideCharToMultiByte(CP_UTF8, 0, wide_value, -1, value, size_needed, NULL, NULL);
    wide_free(wide_name);
    wide_free(wide_value);
    return size_needed > 0 ? (size_t)size_needed - 1 : 0;
}

FILE *os_file_create(const char *path) {
    wchar_t *wide_path = wide_from_utf8(path);
    if (!wide_path) {
        errno = EINVAL;
        return NULL;
    }
    FILE *file = _wfopen(wide_path, L"wbN");
    wide_free(wide_path);
    return file;
}

void os_stream_lock(FILE *stream) {
    _lock_file(stream);
}

/* The C library has no way to try, so this waits. */
bool os_stream_try_lock(FILE *stream) {
    _lock_file(stream);
    return true;
}

void os_stream_unlock(FILE *stream) {
    _unlock_file(stream);
}

/* ---- Clocks ---- */

uint64_t os_clock_ns(void) {
    LARGE_INTEGER counter;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    const uint64_t ticks = (uint64_t)counter.QuadPart;
    const uint64_t per_second = (uint64_t)frequency.QuadPart;
    if (per_second == 10000000) /* the usual rate, which needs no division */
        return ticks * 100;
    return ticks / per_second * 1000000000U + ticks % per_second * 1000000000U / per_second;
}

uint64_t os_clock_coarse_ns(void) {
    return os_clock_ns();
}

/* ---- The heap ---- */

void *os_heap_allocate(size_t size, size_t alignment) {
    return alignment <= MEMORY_ALLOCATION_ALIGNMENT ? malloc(size)
                                                    : _aligned_malloc(size, alignment);
}

void os_heap_free(void *block, size_t alignment) {
    if (alignment <= MEMORY_ALLOCATION_ALIGNMENT)
        free(block);
    else
        _aligned_free(block);
}

/* ---- Event loops on Windows do not watch descriptors, so no wakeup is ever open ---- */

int os_wakeup_open(os_wakeup *wakeup) {
    *wakeup = 0;
    return ENOSYS;
}

int os_wakeup_descriptor(os_wakeup wakeup) {
    (void)wakeup;
    return -1;
}

void os_wakeup_signal(os_wakeup wakeup) {
    (void)wakeup;
}

void os_wakeup_clear(os_wakeup wakeup) {
    (void)wakeup;
}

void os_wakeup_close(os_wakeup wakeup) {
    (void)wakeup;
}

#endif
