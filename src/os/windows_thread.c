/* Mutexes, threads and exit hooks, on Windows. */
#include "os/windows_api.h"

#ifdef OS_WINDOWS

#include "os/fault.h"
#include "os/native_mutex.h"

#include <errno.h>
#include <string.h>

/* ---- Mutexes ---- */

static SRWLOCK *srw_lock_of(os_native_mutex *mutex) {
    _Static_assert(sizeof *mutex == sizeof(SRWLOCK), "windows_types.h stands in for this type");
    return (SRWLOCK *)mutex;
}

void native_mutex_init(os_native_mutex *mutex) {
    InitializeSRWLock(srw_lock_of(mutex));
}

void native_mutex_destroy(os_native_mutex *mutex) {
    (void)mutex;
}

void native_mutex_lock(os_native_mutex *mutex) {
    AcquireSRWLockExclusive(srw_lock_of(mutex));
}

bool native_mutex_try_lock(os_native_mutex *mutex) {
    return TryAcquireSRWLockExclusive(srw_lock_of(mutex));
}

void native_mutex_unlock(os_native_mutex *mutex) {
    ReleaseSRWLockExclusive(srw_lock_of(mutex));
}

/* ---- Threads ---- */

typedef HRESULT(WINAPI *set_description_function)(HANDLE thread, const wchar_t *description);
typedef HRESULT(WINAPI *get_description_function)(HANDLE thread, wchar_t **description);

/* Windows does not say which thread is the first. This is the one that loaded the library. */
static DWORD windows_first_thread;

static void windows_set_thread_name(const char *name) {
    const set_description_function set =
        (set_description_function)windows_optional_function("SetThreadDescription");
    wchar_t wide[OS_THREAD_NAME_SIZE];
    if (set && MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, OS_THREAD_NAME_SIZE))
        (void)set(GetCurrentThread(), wide);
}

void os_thread_name(char name[OS_THREAD_NAME_SIZE]) {
    const get_description_function get =
        (get_description_function)windows_optional_function("GetThreadDescription");
    wchar_t *wide;
    memset(name, 0, OS_THREAD_NAME_SIZE);
    if (GetCurrentThreadId() == windows_first_thread) {
        memcpy(name, "main", sizeof "main");
    } else if (get && SUCCEEDED(get(GetCurrentThread(), &wide))) {
        /* A name that is too long loses whole characters from its end, until it fits. */
        int length = (int)wcsnlen(wide, OS_THREAD_NAME_SIZE);
        int size = 0;
        while (length > 0 && size == 0)
            size = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, length--, name,
                                       OS_THREAD_NAME_SIZE - 1, NULL, NULL);
        name[size] = '\0';
        LocalFree(wide);
    }
}

/* The top of one of the library's stacks is never at the end of a page. */
static bool windows_find_thread_stack(ULONG_PTR *low, ULONG_PTR *high) {
    GetCurrentThreadStackLimits(low, high);
    return *high % os_page_size() == 0;
}

/* Windows moves the guard page down as the stack grows, and stops above the guarantee. Wine commits
 * the whole stack at once, with the guard page at its end, so that needs another in the right
 * place. Where that page is not committed yet, the call fails and changes nothing. */
void os_thread_keep_room_for_handlers(void) {
    const uintptr_t least_unused = (uintptr_t)8 * OS_STACK_HANDLER_BYTES;
    ULONG_PTR low;
    ULONG_PTR high;
    ULONG guarantee = OS_STACK_HANDLER_BYTES; /* the call gives back the earlier one */
    DWORD protection;
    if (windows_find_thread_stack(&low, &high) &&
        (uintptr_t)FRAME_ADDRESS() - low >= least_unused && SetThreadStackGuarantee(&guarantee) &&
        guarantee < OS_STACK_HANDLER_BYTES)
        (void)VirtualProtect((char *)low + OS_STACK_HANDLER_BYTES, 1, PAGE_READWRITE | PAGE_GUARD,
                             &protection);
}

static DWORD WINAPI windows_thread_main(void *argument) {
    struct os_thread_start *start = argument;
    os_thread_keep_room_for_handlers();
    windows_set_thread_name(start->name);
    windows_choose_processor_group(GetCurrentThread());
    start->run(start);
    return 0;
}

int os_thread_create(struct os_thread *thread, struct os_thread_start *start) {
    if (fault_strikes(FAULT_THREAD) || start->stack_size > SIZE_MAX / 2)
        return EAGAIN;
    /* The guard pages and the handlers' room come out of the size. A large frame cannot step over
     * them, since the ABI makes it touch each page in turn. */
    thread->native =
        CreateThread(NULL, start->stack_size + OS_STACK_GUARD_BYTES, windows_thread_main, start,
                     STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->native ? 0 : EAGAIN;
}

void os_thread_join(struct os_thread thread) {
    WaitForSingleObject(thread.native, INFINITE);
    CloseHandle(thread.native);
}

void os_thread_yield(void) {
    SwitchToThread();
}

uint32_t os_thread_id(void) {
    return GetCurrentThreadId();
}

uintptr_t os_thread_identity(void) {
    return GetCurrentThreadId();
}

/* The thread block describes whichever stack is running, so the thread's own is noted as the thread
 * starts. A thread that is older than the library notes it on its first call. */
static THREAD_LOCAL ULONG_PTR windows_stack_low, windows_stack_high;

static void windows_note_stack(void) {
    ULONG_PTR low;
    ULONG_PTR high;
    if (!windows_stack_high && windows_find_thread_stack(&low, &high)) {
        windows_stack_low = low;
        windows_stack_high = high;
    }
}

bool os_thread_stack(uintptr_t *low, uintptr_t *high) {
    windows_note_stack();
    *low = windows_stack_low;
    *high = windows_stack_high;
    return *high != 0;
}

/* ---- Exit hooks. Fiber-local storage would also call them when a Win32 fiber is deleted. ---- */

enum { WINDOWS_MOST_EXIT_HOOKS = 8 };

static void *volatile windows_exit_hooks[WINDOWS_MOST_EXIT_HOOKS];
static THREAD_LOCAL unsigned windows_armed_hooks; /* a bit for each */

int os_exit_hook_create(struct os_exit_hook *hook, void (*on_exit)(void)) {
    hook->on_exit = on_exit;
    for (hook->key = 0; hook->key < WINDOWS_MOST_EXIT_HOOKS; hook->key++)
        if (!InterlockedCompareExchangePointer(&windows_exit_hooks[hook->key], hook, NULL))
            return 0;
    return EAGAIN;
}

bool os_exit_hook_arm(struct os_exit_hook *hook) {
    windows_armed_hooks |= 1U << hook->key;
    return true;
}

void os_exit_hook_destroy(struct os_exit_hook *hook) {
    (void)InterlockedExchangePointer(&windows_exit_hooks[hook->key], NULL);
}

static void windows_run_exit_hooks(void) {
    while (windows_armed_hooks) {
        const struct os_exit_hook *hook =
            windows_exit_hooks[count_trailing_zeros(windows_armed_hooks)];
        windows_armed_hooks &= windows_armed_hooks - 1;
        if (hook)
            hook->on_exit();
    }
}

static void NTAPI windows_on_loader_event(void *module, DWORD reason, void *reserved) {
    (void)module;
    (void)reserved;
    if (reason == DLL_PROCESS_ATTACH)
        windows_first_thread = GetCurrentThreadId();
    if (reason == DLL_PROCESS_ATTACH || reason == DLL_THREAD_ATTACH)
        windows_note_stack();
    if (reason == DLL_THREAD_DETACH)
        windows_run_exit_hooks();
}

/* The loader calls each function in these sections, in a program and in a DLL alike. */
__attribute__((section(".CRT$XLB"), used)) static const PIMAGE_TLS_CALLBACK windows_tls_callback =
    windows_on_loader_event;

/* ---- Exceptions ---- */

/* The handler of the outermost frame on each of the library's stacks; see os/machine_win64.S. It
 * does what the outermost frame of a thread does, so that a crash reporter is called. */
KEEP_SYMBOL EXCEPTION_DISPOSITION bobbin_windows_on_exception(EXCEPTION_RECORD *record, void *frame,
                                                              CONTEXT *context, void *dispatcher);

EXCEPTION_DISPOSITION bobbin_windows_on_exception(EXCEPTION_RECORD *record, void *frame,
                                                  CONTEXT *context, void *dispatcher) {
    (void)frame;
    (void)dispatcher;
    const LONG action = UnhandledExceptionFilter(&(EXCEPTION_POINTERS){record, context});
    if (action == EXCEPTION_EXECUTE_HANDLER)
        TerminateProcess(GetCurrentProcess(), record->ExceptionCode);
    return action == EXCEPTION_CONTINUE_EXECUTION ? ExceptionContinueExecution
                                                  : ExceptionContinueSearch;
}

#endif
