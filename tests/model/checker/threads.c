/* POSIX threads and thread-local storage, on the engine's threads. */
#include "base/atomic.h"
#include "model/checker/shadow.h"
#include "model/checker/system.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

enum { MOST_STARTS = 256, MOST_LOCALS = 32, LARGEST_LOCAL = 128, STACK_SIZE = 8 << 20 };

struct thread {
    void *(*body)(void *argument);
    void *argument;
    void *specific;
    atomic_u32 has_started, has_ended;
};

/* What -femulated-tls makes of a thread-local variable. */
struct local_variable {
    size_t size, alignment;
    size_t number; /* 0 until its first use */
    const void *initial;
};

static struct thread threads[MOST_STARTS];
static size_t starts;
static size_t locals_known;
static void (*key_destructor)(void *specific);
static struct carried {
    struct thread *thread;
    bool has_local[MOST_LOCALS];
    _Alignas(64) unsigned char locals[MOST_LOCALS][LARGEST_LOCAL];
} carried[ENGINE_THREADS];

void *__emutls_get_address(struct local_variable *variable);
void *__emutls_get_address(struct local_variable *variable) {
    if (!variable->number)
        variable->number = ++locals_known;
    if (variable->number == MOST_LOCALS || variable->size > LARGEST_LOCAL)
        engine_fail("there is no room for a thread-local variable");
    struct carried *own = &carried[engine.thread];
    unsigned char *local = own->locals[variable->number];
    if (!own->has_local[variable->number]) {
        own->has_local[variable->number] = true;
        memset(local, 0, variable->size);
        if (variable->initial)
            memcpy(local, variable->initial, variable->size);
    }
    return local;
}

/* Reads the newest value, and releases nothing. */
static uint32_t swap_acquiring(atomic_u32 *word, uint32_t to) {
    return VALUE_OF(word, STEP_EXCHANGE, ORDER_ACQUIRE, "exchange", to);
}

static void thread_begin(struct thread *thread) {
    struct carried *own = &carried[engine.thread];
    own->thread = thread;
    memset(own->has_local, 0, sizeof own->has_local);
}

static void thread_end(struct thread *thread) {
    if (thread->specific)
        key_destructor(thread->specific);
    store_release(&thread->has_ended, 1);
    engine_wake(thread, 1);
}

void threads_run_main(void (*body)(void)) {
    starts = 1;
    threads[0] = (struct thread){0};
    thread_begin(&threads[0]);
    body();
    thread_end(&threads[0]);
}

static void thread_run(void *argument) {
    struct thread *thread = argument;
    thread_begin(thread);
    swap_acquiring(&thread->has_started, 1);
    thread->body(thread->argument);
    thread_end(thread);
}

DECLARE_STAND_IN(pthread_create);
int stand_in_pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                            void *(*body)(void *argument), void *argument) {
    (void)attributes;
    if (settings.refuses_threads || starts == MOST_STARTS)
        return EAGAIN;
    struct thread *thread = &threads[starts++];
    *thread = (struct thread){.body = body, .argument = argument};
    *id = (pthread_t)thread;
    store_release(&thread->has_started, 1);
    return engine_start(thread_run, thread) ? 0 : EAGAIN;
}

DECLARE_STAND_IN(pthread_join);
int stand_in_pthread_join(pthread_t id, void **result) {
    (void)result;
    struct thread *thread = (struct thread *)id;
    while (!thread->has_ended.value)
        engine_sleep(thread, false);
    swap_acquiring(&thread->has_ended, 1);
    return 0;
}

DECLARE_STAND_IN(pthread_self);
pthread_t stand_in_pthread_self(void) {
    return (pthread_t)carried[engine.thread].thread;
}

DECLARE_STAND_IN(pthread_key_create);
int stand_in_pthread_key_create(pthread_key_t *key, void (*destructor)(void *specific)) {
    if (key_destructor)
        engine_fail("only one key is modelled");
    key_destructor = destructor;
    *key = 0;
    return 0;
}

DECLARE_STAND_IN(pthread_setspecific);
int stand_in_pthread_setspecific(pthread_key_t key, const void *specific) {
    (void)key;
    carried[engine.thread].thread->specific = (void *)specific;
    return 0;
}

/* A model nests so little that any stack may pass for a large one. */
DECLARE_STAND_IN(pthread_getattr_np);
int stand_in_pthread_getattr_np(pthread_t id, pthread_attr_t *attributes) {
    (void)id;
    const uintptr_t high = (uintptr_t)__builtin_frame_address(0) + STACK_SIZE / 8;
    pthread_attr_init(attributes);
    return pthread_attr_setstack(attributes, (void *)(high - STACK_SIZE), STACK_SIZE);
}

DECLARE_STAND_IN(pthread_setname_np);
int stand_in_pthread_setname_np(pthread_t id, const char *name) {
    (void)id;
    (void)name;
    return 0;
}

DECLARE_STAND_IN(pthread_sigmask);
int stand_in_pthread_sigmask(int how, const sigset_t *set, sigset_t *earlier) {
    (void)how;
    (void)set;
    return earlier ? sigemptyset(earlier) : 0;
}

DECLARE_STAND_IN(sigaltstack);
int stand_in_sigaltstack(const stack_t *stack, stack_t *earlier) {
    (void)stack;
    (void)earlier;
    return -1;
}

DECLARE_STAND_IN(pthread_mutex_init);
int stand_in_pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    (void)attributes;
    shadow_access(mutex, sizeof(atomic_u32), ACCESS_WRITE, __builtin_return_address(0));
    ((atomic_u32 *)mutex)->value = 0;
    return 0;
}

DECLARE_STAND_IN(pthread_mutex_destroy);
int stand_in_pthread_mutex_destroy(pthread_mutex_t *mutex) {
    if (((atomic_u32 *)mutex)->value)
        engine_fail("a locked mutex is destroyed");
    return stand_in_pthread_mutex_init(mutex, NULL);
}

DECLARE_STAND_IN(pthread_mutex_lock);
int stand_in_pthread_mutex_lock(pthread_mutex_t *mutex) {
    while (swap_acquiring((atomic_u32 *)mutex, 1))
        engine_sleep(mutex, false);
    return 0;
}

DECLARE_STAND_IN(pthread_mutex_trylock);
int stand_in_pthread_mutex_trylock(pthread_mutex_t *mutex) {
    if (!engine.clock)
        return EBUSY; /* a destructor, after the last run */
    return swap_acquiring((atomic_u32 *)mutex, 1) ? EBUSY : 0;
}

DECLARE_STAND_IN(pthread_mutex_unlock);
int stand_in_pthread_mutex_unlock(pthread_mutex_t *mutex) {
    store_release((atomic_u32 *)mutex, 0);
    engine_wake(mutex, ENGINE_THREADS);
    return 0;
}
