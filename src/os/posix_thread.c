/* Mutexes, threads and exit hooks, on POSIX threads. */
#include "os/os.h"

#ifdef OS_POSIX

#include "os/fault.h"
#include "os/posix.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>

#if defined(NDEBUG) || defined(BOBBIN_MODEL)

static void mutex_note_holder(struct os_mutex *mutex, bool is_held) {
    (void)mutex;
    (void)is_held;
}

bool os_mutex_is_held(const struct os_mutex *mutex) {
    (void)mutex;
    return true;
}

#else

/* Its address identifies the thread. */
static THREAD_LOCAL char mutex_holder_tag;

static void mutex_note_holder(struct os_mutex *mutex, bool is_held) {
    mutex->holder = is_held ? &mutex_holder_tag : NULL;
}

bool os_mutex_is_held(const struct os_mutex *mutex) {
    return mutex->holder == &mutex_holder_tag;
}

#endif

void os_mutex_init(struct os_mutex *mutex) {
    pthread_mutex_init(&mutex->native, NULL);
    mutex_note_holder(mutex, false);
}

void os_mutex_destroy(struct os_mutex *mutex) {
    pthread_mutex_destroy(&mutex->native);
}

void os_mutex_lock(struct os_mutex *mutex) {
    pthread_mutex_lock(&mutex->native);
    mutex_note_holder(mutex, true);
}

bool os_mutex_try_lock(struct os_mutex *mutex) {
    if (pthread_mutex_trylock(&mutex->native) != 0)
        return false;
    mutex_note_holder(mutex, true);
    return true;
}

void os_mutex_unlock(struct os_mutex *mutex) {
    mutex_note_holder(mutex, false);
    pthread_mutex_unlock(&mutex->native);
}

static void *posix_thread_main(void *argument) {
    struct os_thread_start *start = argument;
    posix_set_thread_name(start->name);
    start->run(start);
    return NULL;
}

/* The program's own threads get its signals. Those that a fault raises must stay deliverable. */
static int create_with_signals_blocked(pthread_t *thread, const pthread_attr_t *attributes,
                                       struct os_thread_start *start) {
    static const int raised_by_faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigset_t earlier;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof raised_by_faults / sizeof *raised_by_faults; i++)
        sigdelset(&blocked, raised_by_faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
    const int error = pthread_create(thread, attributes, posix_thread_main, start);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return error;
}

int os_thread_create(struct os_thread *thread, struct os_thread_start *start) {
    pthread_attr_t attributes;
    int error = fault_strikes(FAULT_THREAD) ? EAGAIN : pthread_attr_init(&attributes);
    if (error)
        return error;
    const int saved_errno = errno;
    error = pthread_attr_setstacksize(&attributes, start->stack_size);
    if (!error)
        error = create_with_signals_blocked(&thread->native, &attributes, start);
    pthread_attr_destroy(&attributes);
    errno = saved_errno;
    return error;
}

void os_thread_join(struct os_thread thread) {
    pthread_join(thread.native, NULL);
}

void os_thread_yield(void) {
    sched_yield();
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
