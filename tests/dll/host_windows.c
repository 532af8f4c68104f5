/* Loads and unloads the DLL several times, from a thread that then exits, as an editor that reloads
 * a plug-in does. */
#include <bobbin.h>
#include <windows.h>

#define FIND(function) ((__typeof__(&(function)))(void (*)(void))GetProcAddress(library, #function))

enum { LOADS = 5 };

static bobbin_result give_seven(void *unused) {
    (void)unused;
    return bobbin_ok_int(7);
}

static bool load_use_and_unload(void) {
    HMODULE library = LoadLibraryW(L"bobbin.dll");
    if (!library || GetProcAddress(library, "bobbin_machine_swap"))
        return false;
    bobbin_pool *pool = FIND(bobbin_pool_create)(NULL);
    bobbin_loop *loop = FIND(bobbin_loop_create)(pool, NULL);
    const bobbin_options soon = {.delay = 0.005};
    const int64_t sum =
        FIND(bobbin_await)(FIND(bobbin_submit)(pool, give_seven, NULL, &soon)).value.i +
        FIND(bobbin_await)(FIND(bobbin_start)(loop, give_seven, NULL, NULL)).value.i;
    FIND(bobbin_loop_destroy)(loop);
    FIND(bobbin_pool_destroy)(pool);
    return sum == 14 && FreeLibrary(library) && !GetModuleHandleW(L"bobbin.dll");
}

static DWORD WINAPI count_failures(void *unused) {
    (void)unused;
    DWORD failures = 0;
    for (int load = 0; load < LOADS; load++)
        failures += !load_use_and_unload();
    return failures;
}

int main(void) {
    HANDLE thread = CreateThread(NULL, 0, count_failures, NULL, 0, NULL);
    DWORD failures = 1;
    WaitForSingleObject(thread, INFINITE);
    GetExitCodeThread(thread, &failures);
    return failures != 0;
}
