#include "base/thread_set.h"

#include "base/assert.h"
#include "base/clock.h"
#include "base/futex.h"
#include "os/fork.h"

#include <errno.h>

/* A Windows thread inherits nothing from its creator. The model checker has too few threads to give
 * each pool a starter, and checks the starter by itself. */
#if defined(OS_POSIX) && !defined(BOBBIN_MODEL)
enum { THREADS_NEED_STARTER = true };
#else
enum { THREADS_NEED_STARTER = false };
#endif

/* Freed by whoever joins the thread. */
struct pool_thread {
    struct os_thread_start start;
    struct os_thread handle; /* written under the set's lock */
    struct thread_role role;
    struct turn_taker *taker;     /* NULL unless it takes turns */
    struct starter_call creation; /* these two are for thread_set_start_soon */
    void (*on_failure)(void *subject);
    bool (*wait_until_needed)(void *subject); /* NULL unless it starts dormant */
};

static THREAD_LOCAL const struct thread_role *own_role;
RESET_IN_FORKED_CHILD(own_role, NULL);

void thread_set_init(struct thread_set *threads) {
    threads->fp_mode = fp_mode_get();
    os_mutex_init(&threads->lock);
}

static void pool_thread_join(struct pool_thread *thread) {
    if (!thread)
        return;
    os_thread_join(thread->handle);
    memory_free(thread->role.threads->allocator, thread, sizeof *thread);
}

static void thread_set_count_down(atomic_u32 *count) {
    const uint32_t before = fetch_sub(count, 1U);
    ASSERT(before > 0);
    if (before == 1)
        futex_wake_all(count);
}

static void pool_thread_exit(struct pool_thread *thread) {
    struct thread_set *threads = thread->role.threads;
    os_mutex_lock(&threads->lock);
    struct pool_thread *previous = threads->last_exited;
    threads->last_exited = thread;
    thread_set_count_down(&threads->alive);
    os_mutex_unlock(&threads->lock);
    if (thread->taker)
        turns_leave();
    pool_thread_join(previous);
}

static void pool_thread_serve(const struct thread_role *role) {
    struct thread_set *threads = role->threads;
    if (threads->on_start)
        threads->on_start(threads->user);
    os_mutex_lock(&threads->lock);
    thread_set_count_down(&threads->starting);
    os_mutex_unlock(&threads->lock);

    role->body(role->subject);

    if (threads->on_stop)
        threads->on_stop(threads->user);
    if (threads->after_stop)
        threads->after_stop(role);
}

/* False if the thread is to exit instead. */
static bool pool_thread_end_dormancy(const struct pool_thread *thread) {
    struct thread_set *threads = thread->role.threads;
    const bool is_needed = thread->wait_until_needed(thread->role.subject);
    os_mutex_lock(&threads->lock);
    threads->dormant--;
    fetch_add(&threads->starting, is_needed);
    os_mutex_unlock(&threads->lock);
    return is_needed;
}

static void pool_thread_main(struct os_thread_start *start) {
    struct pool_thread *thread = CONTAINER_OF(start, struct pool_thread, start);
    own_role = &thread->role;
    if (thread->taker)
        turns_enter(thread->taker);
    fp_mode_set(thread->role.threads->fp_mode);
    if (!thread->wait_until_needed || pool_thread_end_dormancy(thread))
        pool_thread_serve(&thread->role);
    pool_thread_exit(thread);
}

static int thread_set_create(struct thread_set *threads, struct os_thread *thread,
                             struct os_thread_start *start) {
    ASSERT(os_mutex_is_held(&threads->lock));
    struct turn_taker *own = turns_suspend();
    const int error = THREADS_NEED_STARTER ? thread_starter_create(&threads->starter, thread, start)
                                           : os_thread_create(thread, start);
    turns_resume(own);
    return error;
}

int thread_set_create_unlisted(struct thread_set *threads, struct os_thread *thread,
                               struct os_thread_start *start) {
    os_mutex_lock(&threads->lock);
    const int error = thread_set_create(threads, thread, start);
    os_mutex_unlock(&threads->lock);
    return error;
}

/* NULL if there is no memory. */
static struct pool_thread *pool_thread_prepare(struct thread_set *threads, const char *role,
                                               unsigned number, void (*body)(void *subject),
                                               void *subject) {
    struct pool_thread *thread = memory_alloc(threads->allocator, sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (struct pool_thread){.start = {.run = pool_thread_main,
                                             .stack_size = threads->stack_size,
                                             .keeps_signals = threads->keeps_signals},
                                   .role = {threads, body, subject}};
    char name[48];
    snprintf(name, sizeof name, "bobbin-%s-%u", role, number);
    snprintf(thread->start.name, OS_THREAD_NAME_SIZE, "%.*s", OS_THREAD_NAME_SIZE - 1, name);
    return thread;
}

/* `thread` is from pool_thread_prepare. */
static int thread_set_launch(struct thread_set *threads, struct pool_thread *thread,
                             bool is_outside) {
    if (!thread)
        return ENOMEM;
    os_mutex_lock(&threads->lock);
    const bool takes_turns = threads->takes_turns && !is_outside;
    thread->taker = takes_turns ? turns_add() : NULL;
    const int error = takes_turns && !thread->taker
                          ? ENOMEM
                          : thread_set_create(threads, &thread->handle, &thread->start);
    if (!error) {
        if (thread->wait_until_needed)
            threads->dormant++;
        else
            fetch_add(&threads->starting, 1);
        fetch_add(&threads->alive, 1);
    }
    os_mutex_unlock(&threads->lock);
    if (error && thread->taker)
        turns_remove(thread->taker);
    if (error)
        memory_free(threads->allocator, thread, sizeof *thread);
    return error;
}

int thread_set_start(struct thread_set *threads, const char *role, unsigned number,
                     void (*body)(void *subject), void *subject) {
    return thread_set_launch(threads, pool_thread_prepare(threads, role, number, body, subject),
                             false);
}

int thread_set_start_dormant(struct thread_set *threads, const char *role,
                             bool (*wait_until_needed)(void *subject), void (*body)(void *subject),
                             void *subject) {
    struct pool_thread *thread = pool_thread_prepare(threads, role, 0, body, subject);
    if (thread)
        thread->wait_until_needed = wait_until_needed;
    return thread_set_launch(threads, thread, false);
}

int thread_set_start_outside(struct thread_set *threads, const char *role, unsigned number,
                             void (*body)(void *subject), void *subject) {
    return thread_set_launch(threads, pool_thread_prepare(threads, role, number, body, subject),
                             true);
}

/* On the starter thread, which the lock's holder may be waiting for. */
static bool pool_thread_try_creating(struct starter_call *call) {
    struct pool_thread *thread = CONTAINER_OF(call, struct pool_thread, creation);
    struct thread_set *threads = thread->role.threads;
    if (!os_mutex_try_lock(&threads->lock))
        return false;
    const int error = os_thread_create(&thread->handle, &thread->start);
    if (!error)
        fetch_add(&threads->starting, 1);
    os_mutex_unlock(&threads->lock);
    if (error) {
        thread->on_failure(thread->role.subject);
        memory_free(threads->allocator, thread, sizeof *thread);
        thread_set_count_down(&threads->alive);
    }
    return true;
}

/* The thread counts as alive at once, so that thread_set_join_all waits for the outcome. */
void thread_set_start_soon(struct thread_set *threads, const char *role,
                           void (*body)(void *subject), void (*on_failure)(void *subject),
                           void *subject) {
    if (!THREADS_NEED_STARTER || threads->takes_turns) {
        if (thread_set_start(threads, role, 0, body, subject))
            on_failure(subject);
        return;
    }
    struct pool_thread *thread = pool_thread_prepare(threads, role, 0, body, subject);
    if (!thread) {
        on_failure(subject);
        return;
    }
    thread->creation.attempt = pool_thread_try_creating;
    thread->on_failure = on_failure;
    fetch_add(&threads->alive, 1);
    thread_starter_post(&threads->starter, &thread->creation);
}

static uint32_t thread_set_read(struct thread_set *threads, const atomic_u32 *count) {
    os_mutex_lock(&threads->lock);
    const uint32_t value = load_relaxed(count);
    os_mutex_unlock(&threads->lock);
    return value;
}

static void thread_set_wait_for_zero(struct thread_set *threads, const atomic_u32 *count) {
    for (uint32_t seen; (seen = thread_set_read(threads, count));)
        futex_wait(count, seen, NEVER);
}

void thread_set_wait_started(struct thread_set *threads) {
    thread_set_wait_for_zero(threads, &threads->starting);
}

unsigned thread_set_size(struct thread_set *threads) {
    os_mutex_lock(&threads->lock);
    const unsigned size = load_relaxed(&threads->alive) - threads->dormant;
    os_mutex_unlock(&threads->lock);
    return size;
}

unsigned thread_set_size_with_starter(const struct thread_set *threads) {
    return load_relaxed(&threads->alive) + THREADS_NEED_STARTER;
}

void thread_set_join_all(struct thread_set *threads) {
    thread_set_wait_for_zero(threads, &threads->alive);
    pool_thread_join(threads->last_exited);
    struct turn_taker *own = turns_suspend();
    thread_starter_stop(&threads->starter);
    turns_resume(own);
    os_mutex_destroy(&threads->lock);
}

const struct thread_role *thread_set_own_role(void) {
    return own_role;
}

bool thread_set_has_caller(const struct thread_set *threads) {
    return own_role && own_role->threads == threads;
}

bool thread_stack_bounds(uintptr_t *low, uintptr_t *high) {
    /* For the first thread glibc reads /proc to answer, so each thread asks only once. */
    static THREAD_LOCAL uintptr_t own_low, own_high;
    const bool is_known = own_high || os_thread_stack(&own_low, &own_high);
    /* If the first thread's stack has no limit, its reported range can overlap other mappings. */
    const uintptr_t most_trusted = (uintptr_t)1 << 30;
    *high = own_high;
    *low = !own_role && own_high - own_low > most_trusted ? own_high - most_trusted : own_low;
    return is_known;
}
