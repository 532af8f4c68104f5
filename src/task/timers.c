#include "task/timers.h"

#include "base/clock.h"
#include "task/step.h"

/* True if the caller has cleared TIMER_RUNS. */
static bool timer_claim(struct timer *timer) {
    uint32_t state = load_relaxed(&timer->state);
    while (state & TIMER_RUNS)
        if (compare_swap(&timer->state, &state, state - TIMER_RUNS))
            return true;
    return false;
}

static void timers_remove(struct timers *timers, struct timer *timer) {
    if (timer->node.place)
        heap_remove(&timers->heap, &timer->node);
    else if (timer->in_overflow.next)
        list_remove(&timer->in_overflow);
}

/* NULL if there is none. */
static struct timer *timers_soonest(struct timers *timers) {
    ASSERT(os_mutex_is_held(&timers->lock));
    struct timer *soonest = timers->heap.count
                                ? CONTAINER_OF(heap_at(&timers->heap, 0)->node, struct timer, node)
                                : NULL;
    for (struct list *at = timers->overflow.next; at != &timers->overflow; at = at->next) {
        struct timer *timer = CONTAINER_OF(at, struct timer, in_overflow);
        if (!soonest || timer->deadline < soonest->deadline)
            soonest = timer;
    }
    return soonest;
}

static double timers_fire_next(struct service_thread *thread) {
    struct timers *timers = CONTAINER_OF(thread, struct timers, thread);
    os_mutex_lock(&timers->lock);
    struct timer *timer = timers_soonest(timers);
    const double deadline = timers->sleeps_until = timer ? timer->deadline : NEVER;
    if (!timer || deadline > clock_now()) {
        os_mutex_unlock(&timers->lock);
        return deadline;
    }
    timers_remove(timers, timer);
    /* The task is there for as long as the timer runs. After the claim, both may be freed. */
    const bobbin_task task = handle_of(timer->task);
    void (*const fire)(bobbin_task task) = timer->fire;
    const bool fires = timer_claim(timer);
    os_mutex_unlock(&timers->lock);
    turn_point(TURN_CALL);
    if (fires)
        fire(task);
    return deadline;
}

void timers_init(bobbin_pool *pool) {
    struct timers *timers = &pool->timers;
    service_thread_init(&timers->thread, &pool->scheduler.threads, "timer", timers_fire_next);
    timers->heap.blocks.allocator = pool->scheduler.allocator;
    timers->sleeps_until = NEVER;
    list_init(&timers->overflow);
    os_mutex_init(&timers->lock);
}

void timers_dispose(bobbin_pool *pool) {
    service_thread_dispose(&pool->timers.thread);
    heap_destroy(&pool->timers.heap);
    os_mutex_destroy(&pool->timers.lock);
}

struct timer *timer_new(struct task_thread *thread, struct task *task, double seconds) {
    struct timer *timer =
        service_thread_start(&pool_of(task)->timers.thread) ? store_take(thread, STORE_CELL) : NULL;
    if (timer)
        *timer = (struct timer){.task = task, .seconds = seconds, .state = {TIMER_REFERENCE}};
    return timer;
}

void timer_release(struct timer *timer) {
    if (timer && fetch_sub(&timer->state, (uint32_t)TIMER_REFERENCE) == TIMER_REFERENCE)
        store_give(timer, STORE_CELL);
}

/* Step 2. False if it gave up on the lock. */
static bool timer_try_update(struct timer *timer, enum lock_patience patience) {
    struct timers *timers = &pool_of(timer)->timers;
    if (!mutex_acquire(&timers->lock, patience))
        return false;
    if (!timer_is_running(timer)) {
        timers_remove(timers, timer);
    } else {
        if (!heap_add(&timers->heap, &timer->node, timer->deadline))
            list_append(&timers->overflow, &timer->in_overflow);
        if (timer->deadline < timers->sleeps_until) {
            timers->sleeps_until = timer->deadline;
            service_thread_wake(&timers->thread);
        }
    }
    os_mutex_unlock(&timers->lock);
    return true;
}

struct timer_step {
    struct step step;
    struct timer *timer;
};

static bool timer_step_advance(struct step *step, enum lock_patience patience,
                               struct completion_list *completions) {
    (void)completions;
    struct timer *timer = ((struct timer_step *)step)->timer;
    if (!timer_try_update(timer, patience))
        return false;
    timer_release(timer);
    return true;
}

static void timer_update(struct timer *timer) {
    if (LIKELY(timer_try_update(timer, tick_patience())))
        return;
    fetch_add(&timer->state, TIMER_REFERENCE);
    struct timer_step rest = {STEP(timer_step_advance, rest, pool_of(timer)), timer};
    step_hand_over(&rest.step, &(struct completion_list){0});
}

void timer_start(struct timer *timer, void (*fire)(bobbin_task task)) {
    timer->fire = fire;
    timer->deadline = clock_now() + timer->seconds;
    fetch_add(&timer->state, TIMER_RUNS);
    timer_update(timer);
}

bool timer_stop(struct timer *timer) {
    const bool was_running = timer_claim(timer);
    if (was_running)
        timer_update(timer);
    return was_running;
}
