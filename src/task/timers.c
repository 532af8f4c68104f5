#include "task/timers.h"

#include "task/record.h"

void timers_init(struct timers *timers, struct thread_set *threads) {
    timers->threads = threads;
    timers->heap.blocks.allocator = threads->allocator;
    os_mutex_init(&timers->lock);
}

static void timers_main(void *subject) {
    struct timers *timers = subject;
    os_mutex_lock(&timers->lock);
    while (!timers->stopping) {
        struct heap_node *due = heap_take_due(&timers->heap, clock_now());
        if (due) {
            /* A task stops its timers before it ends, so under the lock it is still there. */
            const struct timer timer = *CONTAINER_OF(due, struct timer, node);
            const bobbin_task task = handle_of(timer.task);
            os_mutex_unlock(&timers->lock);
            turn_point(TURN_CALL);
            timer.fire(task);
        } else {
            const double deadline = timers->sleeps_until = heap_soonest(&timers->heap);
            const uint32_t changes = load_relaxed(&timers->changes);
            os_mutex_unlock(&timers->lock);
            futex_wait(&timers->changes, changes, clock_until(deadline));
        }
        os_mutex_lock(&timers->lock);
        timers->sleeps_until = 0;
    }
    os_mutex_unlock(&timers->lock);
}

static void timers_wake(struct timers *timers) {
    timers->sleeps_until = 0;
    fetch_add(&timers->changes, 1);
    futex_wake(&timers->changes);
}

bool timers_reserve(struct timers *timers) {
    os_mutex_lock(&timers->lock);
    if (!timers->has_thread)
        timers->has_thread =
            thread_set_start(timers->threads, "timer", 0, timers_main, timers) == 0;
    const bool has_room = timers->has_thread &&
                          heap_reserve(&timers->heap, (size_t)load_relaxed(&timers->reserved) + 2);
    if (has_room)
        fetch_add(&timers->reserved, 2);
    os_mutex_unlock(&timers->lock);
    return has_room;
}

void timers_unreserve(struct timers *timers) {
    fetch_sub(&timers->reserved, UINT64_C(2));
}

void timers_start(struct timers *timers, struct timer *timer, double seconds) {
    const double deadline = clock_now() + seconds;
    os_mutex_lock(&timers->lock);
    (void)heap_add(&timers->heap, &timer->node, deadline);
    if (deadline < timers->sleeps_until)
        timers_wake(timers);
    os_mutex_unlock(&timers->lock);
}

bool timers_stop(struct timers *timers, struct timer *timer) {
    if (!timer->fire)
        return false;
    os_mutex_lock(&timers->lock);
    const bool was_running = timer->node.place != 0;
    if (was_running)
        heap_remove(&timers->heap, &timer->node);
    os_mutex_unlock(&timers->lock);
    return was_running;
}

bool timers_is_running(struct timers *timers, const struct timer *timer) {
    os_mutex_lock(&timers->lock);
    const bool is_running = timer->node.place != 0;
    os_mutex_unlock(&timers->lock);
    return is_running;
}

void timers_shut_down(struct timers *timers) {
    os_mutex_lock(&timers->lock);
    timers->stopping = true;
    timers_wake(timers);
    os_mutex_unlock(&timers->lock);
}

void timers_dispose(struct timers *timers) {
    heap_destroy(&timers->heap);
    os_mutex_destroy(&timers->lock);
}
