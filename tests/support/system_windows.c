/* system.h on Windows, and under Wine. */
#include "os/windows_api.h"
#include "support/test.h"

#include <psapi.h>
#include <signal.h>

/* From ntdll. Unlike Sleep, it takes less than a millisecond: a negative count of 100 ns. */
LONG NTAPI NtDelayExecution(BOOLEAN is_alertable, const LARGE_INTEGER *delay);

void nap(void) {
    NtDelayExecution(FALSE, &(LARGE_INTEGER){.QuadPart = -2000});
}

/* Wine does not report threads' states, but Linux does. cmake/toolchains/wine says which process
 * this is. On Windows itself, the others get a tick of time instead. */
bool another_thread_is_running(void) {
    const char *process = getenv("BOBBIN_TEST_LINUX_PID");
    if (process)
        return several_threads_are_running(process);
    Sleep(16);
    return false;
}

static const wchar_t *widen(const char *text, wchar_t wide[MAX_PATH]) {
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, MAX_PATH);
    return wide;
}

void name_this_thread(const char *name) {
    typedef HRESULT(WINAPI * set_function)(HANDLE thread, const wchar_t *description);
    const set_function set = (set_function)windows_optional_function("SetThreadDescription");
    set(GetCurrentThread(), widen(name, (wchar_t[MAX_PATH]){0}));
}

intptr_t own_cpu_clock(void) {
    return (intptr_t)OpenThread(THREAD_QUERY_INFORMATION, FALSE, GetCurrentThreadId());
}

static int64_t nanoseconds_in(FILETIME time) {
    return ((int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 100;
}

int64_t cpu_clock_ns(intptr_t clock) {
    FILETIME created, exited, in_kernel, in_program;
    assert_true(GetThreadTimes((HANDLE)clock, &created, &exited, &in_kernel, &in_program));
    return nanoseconds_in(in_kernel) + nanoseconds_in(in_program);
}

enum page_state state_of_page(const char *address) {
    MEMORY_BASIC_INFORMATION region;
    if (!VirtualQuery(address, &region, sizeof region) || region.State == MEM_FREE)
        return PAGE_UNMAPPED;
    PSAPI_WORKING_SET_EX_INFORMATION page = {.VirtualAddress = (void *)address};
    QueryWorkingSetEx(GetCurrentProcess(), &page, sizeof page);
    return page.VirtualAttributes.Valid ? PAGE_RESIDENT : PAGE_ABSENT;
}

void set_environment(const char *name, const char *value) {
    _wputenv_s(widen(name, (wchar_t[MAX_PATH]){0}),
               widen(value ? value : "", (wchar_t[MAX_PATH]){0}));
}

const char *make_temporary_folder(void) {
    static char path[MAX_PATH];
    static unsigned count;
    const DWORD length = GetTempPathA(sizeof path, path);
    do
        snprintf(path + length, sizeof path - length, "bobbin.test.%u", count++);
    while (!CreateDirectoryA(path, NULL) && GetLastError() == ERROR_ALREADY_EXISTS);
    return path;
}

/* Wine's tmpfile() fails when another process picks the same name at the same moment. */
FILE *open_temporary_file(void) {
    char folder[MAX_PATH], path[MAX_PATH];
    if (!GetTempPathA(sizeof folder, folder) || !GetTempFileNameA(folder, "bob", 0, path))
        return NULL;
    return fopen(path, "w+bD"); /* D deletes it on close */
}

FILE *open_unwritable_stream(void) {
    return fopen("NUL", "r");
}

static LPTOP_LEVEL_EXCEPTION_FILTER crash_filter;

void crash_handlers_save(void) {
    crash_filter = SetUnhandledExceptionFilter(NULL);
    SetUnhandledExceptionFilter(crash_filter);
}

void crash_handlers_restore(void) {
    SetUnhandledExceptionFilter(crash_filter);
}
