/* A zone keeps no state: its beginning and its end are two events, which the reader pairs. */
#include "inspect/live_pools.h"
#include "task/context.h"

#include <errno.h>

struct zone_event {
    enum trace_kind kind;
    uint64_t coroutine;
    const char *name;
};

static void zone_record_in(bobbin_pool *pool, void *argument) {
    const struct zone_event *event = argument;
    struct scheduler *scheduler = &pool->scheduler;
    struct thread_state *thread =
        trace_is_recording(&scheduler->trace) ? thread_state_in(scheduler) : NULL;
    if (thread)
        trace_record(&scheduler->trace, &thread->trace, event->kind, event->coroutine, event->name);
}

/* A clean-up or a predicate runs between its coroutine's slices, so its zones would have no place.
 */
static RARE void zone_record(enum trace_kind kind, const char *name) {
    const struct exec_context *context = context_below_callbacks(current_context);
    if (context->kind == CONTEXT_CLEANUP)
        return;
    const int saved_errno = errno;
    struct zone_event event = {kind, context_coroutine_id(context), name};
    bobbin_pool *pool = context_pool(context);
    if (!pool && own_states.pool_thread)
        pool = CONTAINER_OF(own_states.pool_thread->scheduler, bobbin_pool, scheduler);
    if (pool)
        zone_record_in(pool, &event);
    else
        live_pools_each_recording(zone_record_in, &event);
    errno = saved_errno;
}

void(bobbin_zone_begin)(const char *name) {
    if (UNLIKELY(load_relaxed(trace_recording_sessions())))
        zone_record(TRACE_ZONE_BEGIN, name);
}

void(bobbin_zone_end)(void) {
    if (UNLIKELY(load_relaxed(trace_recording_sessions())))
        zone_record(TRACE_ZONE_END, NULL);
}
