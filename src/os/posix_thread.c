/* Mutexes, threads and exit hooks, on POSIX threads. */
#include "os/os.h"

#ifdef OS_POSIX

#include "os/fault.h"
#include "os/native_mutex.h"
#include "os/posix.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#ifdef __FreeBSD__
#include <pthread_np.h>
#elif defined(__linux__) && !defined(__GLIBC__)
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#endif

void native_mutex_init(os_native_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

void native_mutex_destroy(os_native_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

void native_mutex_lock(os_native_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

bool native_mutex_try_lock(os_native_mutex *mutex) {
    return pthread_mutex_trylock(mutex) == 0;
}

void native_mutex_unlock(os_native_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

/* Holds the kernel's signal frame, which is 11 KiB with AMX, and a crash reporter's handler. */
#ifndef ALTERNATE_STACK_BYTES
#define ALTERNATE_STACK_BYTES ((size_t)64 * 1024)
#endif

/* In a thread whose signals os_thread_create has blocked: the mask from before that. Else NULL. */
static THREAD_LOCAL const sigset_t *own_program_mask;

static void restore_program_mask(void) {
    if (own_program_mask)
        pthread_sigmask(SIG_SETMASK, own_program_mask, NULL);
    own_program_mask = NULL;
}

RUNS_AT_LOAD static void posix_thread_load(void) {
    os_on_fork(NULL, NULL, restore_program_mask);
}

/* The alternate stack lies at the top of the thread's own, far from where an overflow faults. So it
 * needs no mapping, and cannot fail. A sanitizer may have given the thread one already. */
NO_ADDRESS_SANITIZER static void run_with_alternate_stack(struct os_thread_start *start) {
    char alternate[ALTERNATE_STACK_BYTES];
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    start->run(start);
    if (sigaltstack(NULL, &current) == 0 && current.ss_sp == alternate)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE, .ss_size = sizeof alternate}, NULL);
}

static void *posix_thread_main(void *argument) {
    struct os_thread_start *start = argument;
    const sigset_t program_mask = start->native.program_mask;
    own_program_mask = start->keeps_signals ? NULL : &program_mask;
    posix_set_thread_name(start->name);
    run_with_alternate_stack(start);
    own_program_mask = NULL;
    return NULL;
}

/* The program's own threads get its signals. Those that a fault raises must stay deliverable, and
 * SIGPROF stays as the program has it, so that a sampling profiler sees jobs. */
static sigset_t mask_for_pool_thread(const sigset_t *program_mask) {
    static const int raised_by_faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof raised_by_faults / sizeof *raised_by_faults; i++)
        sigdelset(&blocked, raised_by_faults[i]);
    if (!sigismember(program_mask, SIGPROF))
        sigdelset(&blocked, SIGPROF);
    return blocked;
}

/* A thread starts with its creator's mask, so the creator changes its own for a moment. */
static int create_with_signal_mask(pthread_t *thread, const pthread_attr_t *attributes,
                                   struct os_thread_start *start) {
    sigset_t earlier;
    pthread_sigmask(SIG_SETMASK, NULL, &earlier);
    const sigset_t *program_mask = own_program_mask ? own_program_mask : &earlier;
    start->native.program_mask = *program_mask;
    const sigset_t mask = start->keeps_signals ? *program_mask : mask_for_pool_thread(program_mask);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    const int error = pthread_create(thread, attributes, posix_thread_main, start);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return error;
}

static int set_stack_attributes(pthread_attr_t *attributes, size_t usable) {
    const size_t page = os_page_size();
    const size_t extra = ALTERNATE_STACK_BYTES + posix_stack_overhead() + page - 1;
    if (usable > SIZE_MAX - extra)
        return EINVAL;
    const int error = pthread_attr_setstacksize(attributes, (usable + extra) / page * page);
    return error ? error : pthread_attr_setguardsize(attributes, OS_STACK_GUARD_BYTES);
}

int os_thread_create(struct os_thread *thread, struct os_thread_start *start) {
    pthread_attr_t attributes;
    int error = fault_strikes(FAULT_THREAD) ? EAGAIN : pthread_attr_init(&attributes);
    if (error)
        return error;
    const int saved_errno = errno;
    error = set_stack_attributes(&attributes, start->stack_size);
    if (!error)
        error = create_with_signal_mask(&thread->native, &attributes, start);
    pthread_attr_destroy(&attributes);
    errno = saved_errno;
    return error;
}

void os_thread_join(struct os_thread thread) {
    pthread_join(thread.native, NULL);
}

uintptr_t os_thread_identity(void) {
    return (uintptr_t)pthread_self();
}

void os_thread_yield(void) {
    sched_yield();
}

#ifdef __APPLE__

/* The address that macOS gives is the stack's highest. */
bool os_thread_stack(uintptr_t *low, uintptr_t *high) {
    *high = (uintptr_t)pthread_get_stackaddr_np(pthread_self());
    *low = *high - pthread_get_stacksize_np(pthread_self());
    return true;
}

#else

/* Returns 0 or an errno value. After a success, the caller destroys the attributes. */
static int posix_own_attributes(pthread_attr_t *attributes) {
#ifdef __FreeBSD__
    int error = pthread_attr_init(attributes);
    if (!error && (error = pthread_attr_get_np(pthread_self(), attributes)))
        pthread_attr_destroy(attributes);
    return error;
#else
    return pthread_getattr_np(pthread_self(), attributes);
#endif
}

/* For the first thread, musl reports only how far the stack has grown. Its limit counts from the
 * end of the mapping, where the kernel has put the program's name. */
static uintptr_t posix_lowest_reach(uintptr_t low, uintptr_t high) {
#if defined(__linux__) && !defined(__GLIBC__)
    const char *name = (const char *)getauxval(AT_EXECFN);
    struct rlimit limit;
    if (name && os_thread_id() == os_process_id() && getrlimit(RLIMIT_STACK, &limit) == 0) {
        const uintptr_t end = (uintptr_t)name + strlen(name) + os_page_size();
        const uintptr_t reach = limit.rlim_cur < end ? end - (uintptr_t)limit.rlim_cur : 0;
        /* After a fork, the first thread may be on another thread's stack, far from there. */
        const uintptr_t most_for_arguments = (uintptr_t)6 << 20;
        if (reach < low && end - high < most_for_arguments)
            return reach;
    }
#endif
    (void)high;
    return low;
}

bool os_thread_stack(uintptr_t *low, uintptr_t *high) {
    const int saved_errno = errno;
    void *base = NULL;
    size_t size = 0;
    pthread_attr_t attributes;
    if (posix_own_attributes(&attributes) == 0) {
        pthread_attr_getstack(&attributes, &base, &size);
        pthread_attr_destroy(&attributes);
    }
    *high = (uintptr_t)base + size;
    *low = posix_lowest_reach((uintptr_t)base, *high);
    errno = saved_errno;
    return size != 0;
}

#endif

/* The handlers need an alternate stack, which is the program's to give. */
void os_thread_keep_room_for_handlers(void) {
}

static void exit_hook_run(void *hook) {
    ((const struct os_exit_hook *)hook)->on_exit();
}

int os_exit_hook_create(struct os_exit_hook *hook, void (*on_exit)(void)) {
    hook->on_exit = on_exit;
    return pthread_key_create(&hook->key, exit_hook_run);
}

bool os_exit_hook_arm(struct os_exit_hook *hook) {
    const int saved_errno = errno;
    const bool is_armed = pthread_setspecific(hook->key, hook) == 0;
    errno = saved_errno;
    return is_armed;
}

void os_exit_hook_destroy(struct os_exit_hook *hook) {
    pthread_key_delete(hook->key);
}

#endif
