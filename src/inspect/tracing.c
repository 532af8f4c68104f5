#include "inspect/tracing.h"

#include "base/memory.h"
#include "inspect/text.h"
#include "inspect/trace_json.h"
#include "sched/registry.h"

#include <bobbin/inspect.h>

/*   OFF --start--> BUSY --> RECORDING --stop--> BUSY --> OFF, or RECORDING again
 *
 * The thread whose compare-and-swap sets BUSY owns the session. Another fails instead of waiting.
 */
enum tracing_phase { TRACING_OFF, TRACING_BUSY, TRACING_RECORDING };

static int tracing_claim(bobbin_pool *pool, enum tracing_phase from, const char *caller) {
    static const char *const errors[] = {[TRACING_OFF] = "no trace is being recorded",
                                         [TRACING_BUSY] =
                                             "another thread is starting or stopping the trace",
                                         [TRACING_RECORDING] = "a trace is being recorded already"};
    if (!pool) {
        fail_call(NULL, BOBBIN_INVALID, caller, "the pool is NULL");
        return BOBBIN_INVALID;
    }
    uint32_t phase = from;
    return compare_swap(&pool->scheduler.trace.phase, &phase, TRACING_BUSY)
               ? BOBBIN_OK
               : fail_call(pool, BOBBIN_INVALID, caller, errors[phase]);
}

int bobbin_trace_start(bobbin_pool *pool) {
    if (pool && pool->scheduler.trace.is_lasting)
        return BOBBIN_OK;
    const int status = tracing_claim(pool, TRACING_OFF, "bobbin_trace_start");
    if (!status) {
        trace_begin(&pool->scheduler.trace);
        store_release(&pool->scheduler.trace.phase, TRACING_RECORDING);
    }
    return status;
}

static bool tracing_write_tracks(const struct scheduler *scheduler, FILE *out) {
    const struct trace_session *session = &scheduler->trace;
    const uint32_t made = load_acquire(&scheduler->states_made);
    struct trace_track *tracks = memory_alloc_array(scheduler->allocator, made, sizeof *tracks);
    if (!tracks)
        return false;
    for (uint32_t index = 0; index < made; index++)
        tracks[index] = trace_read(session, &registry_at(scheduler, index)->trace);
    const struct trace_moment now = trace_now();
    const struct recording recording = {
        scheduler->allocator,
        tracks,
        made,
        {now.rough_ns - load_relaxed(&session->origin), now.true_ns - session->began_true_ns}};
    const bool has_memory = trace_write_json(&recording, out);
    memory_free(scheduler->allocator, tracks, made * sizeof *tracks);
    return has_memory;
}

int tracing_write(bobbin_pool *pool, FILE *out, const char *caller) {
    const int status = tracing_claim(pool, TRACING_RECORDING, caller);
    if (status)
        return status;
    struct scheduler *scheduler = &pool->scheduler;
    struct trace_session *session = &scheduler->trace;
    if (!session->is_lasting) {
        trace_set_listener(session, LISTENER_TRACE, false);
        store_relaxed(&session->on, 0);
    }
    const bool has_memory = !out || tracing_write_tracks(scheduler, out);
    const bool goes_on = session->is_lasting || !has_memory;
    for (uint32_t index = load_acquire(&scheduler->states_made); !goes_on && index--;)
        trace_purge(trace_read(session, &registry_at(scheduler, index)->trace));
    store_release(&session->phase, goes_on ? TRACING_RECORDING : TRACING_OFF);
    if (!has_memory)
        return fail_no_memory(pool, caller);
    return out ? text_flush(pool, out, caller) : BOBBIN_OK;
}

int bobbin_trace_stop(bobbin_pool *pool, FILE *out) {
    return tracing_write(pool, out, "bobbin_trace_stop");
}

void tracing_dispose(bobbin_pool *pool) {
    trace_set_listener(&pool->scheduler.trace, LISTENERS_RECORDING, false);
    for (uint32_t index = load_acquire(&pool->scheduler.states_made); index--;)
        trace_buffer_destroy(&pool->scheduler.trace, &registry_at(&pool->scheduler, index)->trace);
}
