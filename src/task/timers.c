#include "task/timers.h"

#include "task/record.h"

void timers_init(struct timers *timers, struct thread_set *threads) {
    timers->threads = threads;
    pthread_mutex_init(&timers->lock, NULL);
}

static void timers_main(void *subject) {
    struct timers *timers = subject;
    pthread_mutex_lock(&timers->lock);
    while (!timers->stopping) {
        struct heap_node *due = heap_take_due(&timers->heap, clock_now());
        if (due) {
            /* A task stops its timers before it ends, so under the lock it is still there. */
            const struct timer timer = *CONTAINER_OF(due, struct timer, node);
            const bobbin_task task = handle_of(timer.task);
            pthread_mutex_unlock(&timers->lock);
            timer.fire(task);
        } else {
            const double deadline = timers->sleeps_until = heap_soonest(&timers->heap);
            const uint32_t changes = load_relaxed(&timers->changes);
            pthread_mutex_unlock(&timers->lock);
            futex_wait(&timers->changes, changes, clock_until(deadline));
        }
        pthread_mutex_lock(&timers->lock);
        timers->sleeps_until = 0;
    }
    pthread_mutex_unlock(&timers->lock);
}

static void timers_wake(struct timers *timers) {
    timers->sleeps_until = 0;
    fetch_add(&timers->changes, 1);
    futex_wake(&timers->changes);
}

bool timers_reserve(struct timers *timers) {
    pthread_mutex_lock(&timers->lock);
    if (!timers->has_thread)
        timers->has_thread =
            thread_set_start(timers->threads, "timer", 0, timers_main, timers) == 0;
    const bool has_room =
        timers->has_thread && heap_reserve(&timers->heap, load_relaxed(&timers->reserved) + 2);
    if (has_room)
        fetch_add(&timers->reserved, 2);
    pthread_mutex_unlock(&timers->lock);
    return has_room;
}

void timers_unreserve(struct timers *timers) {
    fetch_sub(&timers->reserved, UINT64_C(2));
}

void timers_start(struct timers *timers, struct timer *timer, double seconds) {
    const double deadline = clock_now() + seconds;
    pthread_mutex_lock(&timers->lock);
    (void)heap_add(&timers->heap, &timer->node, deadline);
    if (deadline < timers->sleeps_until)
        timers_wake(timers);
    pthread_mutex_unlock(&timers->lock);
}

bool timers_stop(struct timers *timers, struct timer *timer) {
    if (!timer->fire)
        return false;
    pthread_mutex_lock(&timers->lock);
    const bool was_running = timer->node.place != 0;
    if (was_running)
        heap_remove(&timers->heap, &timer->node);
    pthread_mutex_unlock(&timers->lock);
    return was_running;
}

bool timers_is_running(struct timers *timers, const struct timer *timer) {
    pthread_mutex_lock(&timers->lock);
    const bool is_running = timer->node.place != 0;
    pthread_mutex_unlock(&timers->lock);
    return is_running;
}

void timers_shut_down(struct timers *timers) {
    pthread_mutex_lock(&timers->lock);
    timers->stopping = true;
    timers_wake(timers);
    pthread_mutex_unlock(&timers->lock);
}

void timers_dispose(struct timers *timers) {
    heap_destroy(&timers->heap);
    pthread_mutex_destroy(&timers->lock);
}
