/* Installs and removes a pool's observer. base/observer.h has the steps. */
#include "base/spin.h"
#include "job/create.h"
#include "sched/registry.h"
#include "task/store.h"

/* Step 2. */
static void observe_remove(struct scheduler *scheduler) {
    trace_set_listener(&scheduler->trace, LISTENER_OBSERVER, false);
    store_relaxed(&scheduler->trace.observer.number, 0);
    /* Pairs with the fence in observer_call. */
    fence_full();
    for (uint32_t index = load_acquire(&scheduler->states_made); index--;) {
        const struct observer_caller *caller = &registry_at(scheduler, index)->trace.observed;
        for (unsigned turns = 0; load_acquire(&caller->is_calling);)
            spin_wait(&turns);
    }
}

/* Step 3. */
static void observe_install(struct trace_session *session, const bobbin_observer *functions) {
    struct observer *observer = &session->observer;
    observer->functions = *functions;
    observer->last_number = observer->last_number % UINT32_MAX + 1;
    store_release(&observer->number, observer->last_number);
    trace_set_listener(session, LISTENER_OBSERVER, true);
}

int bobbin_observe(bobbin_pool *pool, const bobbin_observer *observer) {
    if (!pool)
        return fail_call(NULL, BOBBIN_INVALID, __func__, "the pool is NULL");
    if (observer && !observer->on_event)
        return fail_call(pool, BOBBIN_INVALID, __func__, "on_event is NULL");
    if (observer && !IS_ALL_ZERO(observer->reserved))
        return fail_call(pool, BOBBIN_INVALID, __func__, RESERVED_ERROR);
    struct scheduler *scheduler = &pool->scheduler;
    const struct thread_state *own = thread_state_if_any(scheduler);
    if (own && load_relaxed(&own->trace.observed.is_calling))
        return fail_call(pool, BOBBIN_DEADLOCK, __func__, "called from the observer");
    atomic_u32 *is_changing = &scheduler->trace.observer.is_changing;
    for (unsigned turns = 0; exchange(is_changing, 1);)
        spin_wait(&turns);
    observe_remove(scheduler);
    if (observer)
        observe_install(&scheduler->trace, observer);
    store_release(is_changing, 0);
    return BOBBIN_OK;
}
