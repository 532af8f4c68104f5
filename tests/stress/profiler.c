#include "stress/profiler.h"

#include "stress/check.h"

#include <string.h>

enum { MOST_SPANS_KEPT = 64 };

/* The calling thread's open spans. Those beyond MOST_SPANS_KEPT are only counted. */
static _Thread_local struct {
    unsigned profiler;
    size_t depth;
    struct span {
        bobbin_event_kind end;
        uint64_t id;
    } open[MOST_SPANS_KEPT];
} spans;

static void span_begin(bobbin_event_kind end, uint64_t id) {
    if (spans.depth < MOST_SPANS_KEPT)
        spans.open[spans.depth] = (struct span){end, id};
    spans.depth++;
}

static void span_end(const bobbin_event *event) {
    CHECK(spans.depth > 0);
    if (--spans.depth < MOST_SPANS_KEPT)
        CHECK(spans.open[spans.depth].end == event->kind &&
              spans.open[spans.depth].id == event->id);
}

static void check_event(void *argument, const bobbin_event *event) {
    struct profiler *profiler = argument;
    atomic_fetch_add_explicit(&profiler->calls, 1, memory_order_relaxed);
    CHECK(atomic_load_explicit(&profiler->is_installed, memory_order_relaxed));
    if (spans.profiler != profiler->number) {
        spans.profiler = profiler->number;
        spans.depth = 0;
    }
    switch (event->kind) {
    case BOBBIN_EVENT_JOB_BEGIN:
        span_begin(BOBBIN_EVENT_JOB_END, event->id);
        break;
    case BOBBIN_EVENT_PARALLEL_BEGIN:
        span_begin(BOBBIN_EVENT_PARALLEL_END, 0);
        break;
    case BOBBIN_EVENT_RESUME:
        span_begin(BOBBIN_EVENT_SUSPEND, event->id);
        break;
    case BOBBIN_EVENT_SLEEP:
        span_begin(BOBBIN_EVENT_WAKE, 0);
        break;
    case BOBBIN_EVENT_JOB_END:
    case BOBBIN_EVENT_PARALLEL_END:
    case BOBBIN_EVENT_SUSPEND:
    case BOBBIN_EVENT_WAKE:
        span_end(event);
        break;
    case BOBBIN_EVENT_ZONE_BEGIN:
        if (event->name && strcmp(event->name, COUNTED_ZONE) == 0)
            atomic_fetch_add_explicit(&profiler->counted_zones, 1, memory_order_relaxed);
        break;
    case BOBBIN_EVENT_ZONE_END:
        break;
    case BOBBIN_EVENT_COROUTINE_END:
        CHECK(event->id != 0);
        break;
    }
    atomic_fetch_sub_explicit(&profiler->calls, 1, memory_order_relaxed);
}

void profiler_install(struct profiler *profiler, bobbin_pool *pool) {
    static atomic_uint profilers;
    *profiler = (struct profiler){.number = ++profilers, .is_installed = true};
    CHECK(bobbin_observe(pool, &(bobbin_observer){.on_event = check_event, .user = profiler}) ==
          BOBBIN_OK);
}

void profiler_remove(struct profiler *profiler, bobbin_pool *pool) {
    CHECK(bobbin_observe(pool, NULL) == BOBBIN_OK);
    profiler->is_installed = false;
    CHECK(profiler->calls == 0);
}
