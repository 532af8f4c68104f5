#include "base/service_thread.h"

#include "base/clock.h"
#include "base/futex.h"

enum { SERVICE_STOPS = 1, SERVICE_WAKE = 2 };

void service_thread_init(struct service_thread *thread, struct thread_set *threads,
                         const char *role, service_function *serve) {
    thread->serve = serve;
    thread->role = role;
    thread->threads = threads;
    os_mutex_init(&thread->start_lock);
}

/* False if it is told to exit before it has ever been woken. */
static bool service_thread_lie_dormant(void *subject) {
    const struct service_thread *thread = subject;
    uint32_t wakes;
    while (!(wakes = load_relaxed(&thread->wakes)))
        futex_wait(&thread->wakes, 0, NEVER);
    return wakes != SERVICE_STOPS;
}

static void service_thread_main(void *subject) {
    struct service_thread *thread = subject;
    for (;;) {
        const uint32_t wakes = load_acquire(&thread->wakes);
        const double deadline = thread->serve(thread);
        if ((wakes & SERVICE_STOPS) || deadline == SERVICE_WAS_REPLACED)
            return;
        futex_wait(&thread->wakes, wakes, clock_until(deadline));
    }
}

bool service_thread_start(struct service_thread *thread) {
    if (LIKELY(load_relaxed(&thread->is_started)))
        return true;
    os_mutex_lock(&thread->start_lock);
    const bool is_started =
        load_relaxed(&thread->is_started) ||
        thread_set_start_dormant(thread->threads, thread->role, service_thread_lie_dormant,
                                 service_thread_main, thread) == 0;
    store_relaxed(&thread->is_started, is_started);
    os_mutex_unlock(&thread->start_lock);
    return is_started;
}

int service_thread_replace(struct service_thread *thread) {
    return thread_set_start(thread->threads, thread->role, 0, service_thread_main, thread);
}

static void service_thread_raise(struct service_thread *thread, uint32_t amount) {
    fetch_add(&thread->wakes, amount);
    futex_wake(&thread->wakes);
}

void service_thread_wake(struct service_thread *thread) {
    service_thread_raise(thread, SERVICE_WAKE);
}

void service_thread_stop(struct service_thread *thread) {
    service_thread_raise(thread, SERVICE_STOPS);
}

void service_thread_dispose(struct service_thread *thread) {
    os_mutex_destroy(&thread->start_lock);
}
