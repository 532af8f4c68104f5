#include "base/trace.h"

#include "base/clock.h"
#include "os/fork.h"
#include "os/os.h"

#include <string.h>

enum {
    TRACE_SLOT = sizeof(struct trace_event),
    TRACE_GRANT = 64 << 10,
    /* An event with a name, after a TRACE_THREAD event. */
    TRACE_MOST_SLOTS = 2 * (1 + TRACE_NAME_SIZE / TRACE_SLOT),
};

uint32_t bobbin_private_zone_demand;

atomic_u32 *trace_recording_sessions(void) {
    return (atomic_u32 *)&bobbin_private_zone_demand;
}

/* 0 for an event that an observer does not get. It gets a suspend from coroutine/lifetime.c, since
 * that has more fields than a trace's event. */
static const bobbin_event_kind trace_observed_kinds[] = {
    [TRACE_JOB_BEGIN] = BOBBIN_EVENT_JOB_BEGIN,
    [TRACE_JOB_END] = BOBBIN_EVENT_JOB_END,
    [TRACE_RESUME] = BOBBIN_EVENT_RESUME,
    [TRACE_SHARE_BEGIN] = BOBBIN_EVENT_PARALLEL_BEGIN,
    [TRACE_SHARE_END] = BOBBIN_EVENT_PARALLEL_END,
    [TRACE_ZONE_BEGIN] = BOBBIN_EVENT_ZONE_BEGIN,
    [TRACE_ZONE_END] = BOBBIN_EVENT_ZONE_END};

/* 0 until this thread first records. */
static THREAD_LOCAL uint32_t trace_own_thread;
RESET_IN_FORKED_CHILD(trace_own_thread, 0);

HOT_INLINE void trace_append(const struct trace_session *session, struct trace_buffer *buffer,
                             enum trace_kind kind, uint64_t id, const char *name) {
    const uint32_t used = load_relaxed(&buffer->used);
    struct trace_event *event = &buffer->slots[used];
    uint32_t name_slots = 0;
    if (name) {
        char *copy = (char *)(event + 1);
        const char *end = memchr(name, 0, TRACE_NAME_SIZE - 1);
        const size_t length = end ? (size_t)(end - name) : TRACE_NAME_SIZE - 1;
        memcpy(copy, name, length);
        copy[length] = 0;
        name_slots = (uint32_t)length / TRACE_SLOT + 1;
    }
    /* This processor's clock may be a little behind the one that began the trace. */
    const int64_t time = (int64_t)(cpu_rough_ns() - load_relaxed(&session->origin));
    *event = (struct trace_event){time > 0 ? (uint64_t)time & (UINT64_MAX >> 8) : 0, kind & 15U,
                                  name_slots & 15U, id};
    store_release(&buffer->used, used + 1 + name_slots);
}

static bool trace_has_room(const struct trace_buffer *buffer) {
    return load_relaxed(&buffer->used) + TRACE_MOST_SLOTS <= buffer->granted;
}

static bool trace_grant(struct trace_session *session, struct trace_buffer *buffer) {
    if (buffer->granted == TRACE_BUFFER_SIZE / TRACE_SLOT ||
        fetch_add(&session->bytes_granted, TRACE_GRANT) >= TRACE_SESSION_SIZE)
        return false;
    if (!buffer->slots)
        buffer->slots =
            (struct trace_event *)(void *)memory_reserve(session->allocator, TRACE_BUFFER_SIZE);
    if (!buffer->slots || !os_pages_commit((char *)(buffer->slots + buffer->granted), TRACE_GRANT))
        return false;
    buffer->granted += TRACE_GRANT / TRACE_SLOT;
    return true;
}

/* A buffer outlives its thread, and another may take it over. */
static void trace_note_thread(const struct trace_session *session, struct trace_buffer *buffer) {
    char name[TRACE_NAME_SIZE];
    os_thread_name(name);
    buffer->thread = trace_own_thread = os_thread_id();
    trace_append(session, buffer, TRACE_THREAD, buffer->thread, name);
}

/* False if the event is dropped. */
static RARE bool trace_make_ready(struct trace_session *session, struct trace_buffer *buffer,
                                  uint32_t number) {
    if (load_relaxed(&buffer->number) != number) {
        store_relaxed(&buffer->used, 0);
        store_relaxed(&buffer->dropped, 0);
        buffer->granted = buffer->thread = 0;
        store_release(&buffer->number, number);
    }
    if (load_relaxed(&buffer->dropped) ||
        (!trace_has_room(buffer) && !trace_grant(session, buffer))) {
        count_one(&buffer->dropped);
        return false;
    }
    if (!buffer->thread || buffer->thread != trace_own_thread)
        trace_note_thread(session, buffer);
    return true;
}

void trace_record(struct trace_session *session, struct trace_buffer *buffer, enum trace_kind kind,
                  uint64_t id, const char *name) {
    /* Pairs with the release in trace_begin: whoever read the last trace is done with it. */
    const uint32_t number = load_acquire(&session->on);
    if (number && (LIKELY(load_relaxed(&buffer->number) == number && trace_has_room(buffer) &&
                          buffer->thread == trace_own_thread) ||
                   trace_make_ready(session, buffer, number)))
        trace_append(session, buffer, kind, id, name);
    if (trace_observed_kinds[kind])
        trace_observe(session, buffer,
                      (bobbin_event){.kind = trace_observed_kinds[kind], .id = id, .name = name});
}

/* Takes the quickest of a few tries, since the thread may be preempted between the two clocks. */
struct trace_moment trace_now(void) {
    struct trace_moment best = {0, 0};
    uint64_t tightest = UINT64_MAX;
    for (int tries = 0; tries < 4; tries++) {
        const uint64_t before = cpu_rough_ns();
        const uint64_t true_ns = os_clock_ns();
        const uint64_t span = cpu_rough_ns() - before;
        if (span <= tightest) {
            tightest = span;
            best.rough_ns = before + span / 2;
            best.true_ns = true_ns;
        }
    }
    return best;
}

void trace_set_listener(struct trace_session *session, enum trace_listener listener, bool listens) {
    uint32_t seen = load_relaxed(&session->listeners);
    uint32_t wanted;
    do
        wanted = listens ? seen | listener : seen & ~(uint32_t)listener;
    while (!compare_swap(&session->listeners, &seen, wanted));
    const bool was_recording = seen & LISTENERS_RECORDING;
    if (was_recording != ((wanted & LISTENERS_RECORDING) != 0))
        fetch_add(trace_recording_sessions(), was_recording ? UINT32_MAX : 1U);
}

void trace_begin(struct trace_session *session) {
    const struct trace_moment now = trace_now();
    session->began_true_ns = now.true_ns;
    session->number = session->number % UINT32_MAX + 1;
    store_relaxed(&session->origin, now.rough_ns);
    store_relaxed(&session->bytes_granted, 0);
    store_release(&session->on, session->number);
    trace_set_listener(session, LISTENER_TRACE, true);
}

struct trace_track trace_read(const struct trace_session *session,
                              const struct trace_buffer *buffer) {
    struct trace_track track = {NULL, NULL, 0};
    if (load_acquire(&buffer->number) != session->number)
        return track;
    track.dropped = load_relaxed(&buffer->dropped);
    const uint32_t used = load_acquire(&buffer->used);
    if (used) {
        track.begin = buffer->slots;
        track.end = track.begin + used;
    }
    return track;
}

void trace_purge(struct trace_track track) {
    if (!track.begin)
        return;
    const size_t page = os_page_size();
    const size_t used = (size_t)(track.end - track.begin) * TRACE_SLOT;
    os_pages_purge((char *)track.begin, (used + page - 1) / page * page);
}

void trace_buffer_destroy(const struct trace_session *session, struct trace_buffer *buffer) {
    if (buffer->slots)
        memory_release(session->allocator, (char *)buffer->slots, TRACE_BUFFER_SIZE);
}
