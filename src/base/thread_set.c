#include "base/thread_set.h"

#include "base/memory.h"
#include "base/testing.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

struct thread_launch {
    struct thread_set *threads;
    void (*body)(void *subject);
    void *subject;
    char name[16]; /* the kernel's limit */
};

static THREAD_LOCAL const struct thread_set *own_thread_set;

void thread_set_init(struct thread_set *threads) {
    pthread_mutex_init(&threads->lock, NULL);
    pthread_cond_init(&threads->changed, NULL);
}

static void thread_set_leave(struct thread_set *threads) {
    pthread_mutex_lock(&threads->lock);
    const bool has_exited = threads->has_exited;
    const pthread_t leaver = threads->leaver;
    threads->has_exited = true;
    threads->leaver = pthread_self();
    threads->alive--;
    pthread_cond_broadcast(&threads->changed);
    pthread_mutex_unlock(&threads->lock);
    if (has_exited)
        pthread_join(leaver, NULL);
}

static void *thread_set_main(void *argument) {
    const struct thread_launch recruit = *(struct thread_launch *)argument;
    free(argument);
    struct thread_set *threads = recruit.threads;
    own_thread_set = threads;
    pthread_setname_np(pthread_self(), recruit.name);
    if (threads->on_start)
        threads->on_start(threads->user);
    pthread_mutex_lock(&threads->lock);
    if (--threads->starting == 0)
        pthread_cond_broadcast(&threads->changed);
    pthread_mutex_unlock(&threads->lock);

    recruit.body(recruit.subject);

    if (threads->on_stop)
        threads->on_stop(threads->user);
    thread_set_leave(threads);
    return NULL;
}

/* The program's own threads get its signals. Those that a fault raises must stay deliverable. */
static int create_without_signals(const pthread_attr_t *attributes, struct thread_launch *recruit) {
    static const int raised_by_faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigset_t earlier;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof raised_by_faults / sizeof *raised_by_faults; i++)
        sigdelset(&blocked, raised_by_faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
    pthread_t thread;
    const int error = pthread_create(&thread, attributes, thread_set_main, recruit);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return error;
}

static int thread_set_launch(struct thread_set *threads, struct thread_launch *recruit) {
    pthread_attr_t attributes;
    int error = fault_strikes(FAULT_THREAD) ? EAGAIN : pthread_attr_init(&attributes);
    if (error)
        return error;
    pthread_mutex_lock(&threads->lock);
    error = pthread_attr_setstacksize(&attributes, threads->stack_size);
    if (!error)
        error = create_without_signals(&attributes, recruit);
    if (!error) {
        threads->starting++;
        threads->alive++;
    }
    pthread_mutex_unlock(&threads->lock);
    pthread_attr_destroy(&attributes);
    return error;
}

int thread_set_start(struct thread_set *threads, const char *role, unsigned number,
                     void (*body)(void *subject), void *subject) {
    const int saved_errno = errno;
    int error = ENOMEM;
    struct thread_launch *recruit = memory_allocate(sizeof *recruit);
    if (recruit) {
        *recruit = (struct thread_launch){.threads = threads, .body = body, .subject = subject};
        char name[48];
        snprintf(name, sizeof name, "bobbin-%s-%u", role, number);
        snprintf(recruit->name, sizeof recruit->name, "%.15s", name);
        error = thread_set_launch(threads, recruit);
        if (error)
            free(recruit);
    }
    errno = saved_errno;
    return error;
}

static void thread_set_wait_for_zero(struct thread_set *threads, const unsigned *count) {
    pthread_mutex_lock(&threads->lock);
    while (*count)
        pthread_cond_wait(&threads->changed, &threads->lock);
    pthread_mutex_unlock(&threads->lock);
}

void thread_set_wait_started(struct thread_set *threads) {
    thread_set_wait_for_zero(threads, &threads->starting);
}

unsigned thread_set_size(struct thread_set *threads) {
    pthread_mutex_lock(&threads->lock);
    const unsigned alive = threads->alive;
    pthread_mutex_unlock(&threads->lock);
    return alive;
}

void thread_set_join_all(struct thread_set *threads) {
    thread_set_wait_for_zero(threads, &threads->alive);
    if (threads->has_exited)
        pthread_join(threads->leaver, NULL);
    pthread_cond_destroy(&threads->changed);
    pthread_mutex_destroy(&threads->lock);
}

bool thread_set_has_caller(const struct thread_set *threads) {
    return own_thread_set == threads;
}

bool thread_stack_bounds(uintptr_t *low, uintptr_t *high) {
    /* For the first thread the C library reads /proc to answer, so it is asked once. */
    static THREAD_LOCAL void *base;
    static THREAD_LOCAL size_t size;
    if (!size) {
        const int saved_errno = errno;
        pthread_attr_t attributes;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &base, &size);
            pthread_attr_destroy(&attributes);
        }
        errno = saved_errno;
    }
    /* With no limit on it, the first thread's is said to reach down over where others' may lie. */
    const size_t trusted = !own_thread_set && size > (size_t)1 << 30 ? (size_t)1 << 30 : size;
    *high = (uintptr_t)base + size;
    *low = *high - trusted;
    return size != 0;
}
