/* Event buffers for tracing: one per thread, bounded, written without a lock.
 * Invariant: only its own thread writes a buffer, and within one trace it only appends; the buffer
 * stays mapped while the pool lives. So a start or a stop never waits for a thread that records. */
#ifndef BOBBIN_BASE_TRACE_H
#define BOBBIN_BASE_TRACE_H

#include "base/atomic.h"
#include "base/memory.h"
#include "base/observer.h"

/* `id` ties together the events of one task. Slices nest on their thread. */
enum trace_kind {
    TRACE_SUBMIT,    /* a job was queued */
    TRACE_JOB_BEGIN, /* with its name */
    TRACE_JOB_END,
    TRACE_JOB_SETTLED, /* ending that job has woken or queued all that it will */
    TRACE_WAKE,        /* the coroutine `id` was made ready */
    TRACE_RESUME,      /* with its name */
    TRACE_SUSPEND,
    TRACE_FRAME_BEGIN, /* `id` is the frame's number */
    TRACE_FRAME_END,
    TRACE_THREAD,      /* the events after it are from the thread `id`; with its name */
    TRACE_SHARE_BEGIN, /* a thread's share of a parallel call; with its name */
    TRACE_SHARE_END,
    TRACE_ZONE_BEGIN, /* `id` is the coroutine that it is in, or 0; with its name */
    TRACE_ZONE_END,
};

enum {
    TRACE_BUFFER_SIZE = 16 << 20,
    TRACE_SESSION_SIZE = 256 << 20, /* for all of its buffers together */
    TRACE_NAME_SIZE = 64,
};

/* A name follows in the next `name_slots` slots, ended by a NUL. */
struct trace_event {
    uint64_t time : 56; /* on cpu_rough_ns, since the trace began */
    uint64_t kind : 4;
    uint64_t name_slots : 4;
    uint64_t id;
};

/* One moment on both clocks. Two moments give the rate of the rough clock. */
struct trace_moment {
    uint64_t rough_ns, true_ns;
};

/* Who wants to hear of the events. */
enum trace_listener {
    LISTENER_TRACE = 1,
    LISTENER_REPLAY = 2, /* each event is a switch point */
    LISTENER_OBSERVER = 4,
    LISTENERS_RECORDING = LISTENER_TRACE | LISTENER_OBSERVER,
};

/* What the buffers of one pool share. */
struct trace_session {
    atomic_u32 listeners; /* enum trace_listener */
    struct allocator *allocator;
    atomic_u32 on;    /* the number of the trace that is being recorded, or 0 */
    atomic_u32 phase; /* see inspect/tracing.c; whoever sets it to busy owns the plain fields */
    atomic_u64 origin;
    atomic_u64 bytes_granted;
    uint64_t began_true_ns;
    uint32_t number;
    bool is_lasting; /* set by BOBBIN_TRACE: it records until the pool is destroyed */
    struct observer observer;
};

/* All zero is an empty buffer. */
struct trace_buffer {
    struct trace_event *slots;
    atomic_u32 number; /* of the trace that it holds */
    atomic_u32 used;
    atomic_u64 dropped;
    uint32_t granted; /* how many slots it may use */
    uint32_t thread;  /* the id in its latest TRACE_THREAD */
    struct observer_caller observed;
};

/* The events that a buffer had at one time. Once one is dropped, so are all later ones. */
struct trace_track {
    const struct trace_event *begin, *end;
    uint64_t dropped;
};

/* How many of the process's sessions have a trace or an observer. A zone tests only this, and
 * bobbin/inspect.h may do so inline. */
INTERNAL atomic_u32 *trace_recording_sessions(void);

HOT_INLINE bool trace_is_recording(const struct trace_session *session) {
    return load_relaxed(&session->listeners) & LISTENERS_RECORDING;
}

/* Gives an event to the observer alone, if there is one. Called by the buffer's own thread. */
HOT_INLINE void trace_observe(const struct trace_session *session, struct trace_buffer *buffer,
                              bobbin_event event) {
    if (UNLIKELY(load_relaxed(&session->listeners) & LISTENER_OBSERVER))
        observer_call(&session->observer, &buffer->observed, &event);
}

/* Gives an event to the trace and the observer, whichever there are. Called by the buffer's own
 * thread. `name` may be NULL; it is copied. */
INTERNAL OUT_OF_LINE void trace_record(struct trace_session *session, struct trace_buffer *buffer,
                                       enum trace_kind kind, uint64_t id, const char *name);

/* The rest is for one thread at a time, and others may be recording meanwhile. */
INTERNAL void trace_set_listener(struct trace_session *session, enum trace_listener listener,
                                 bool listens);
INTERNAL void trace_begin(struct trace_session *session);
INTERNAL struct trace_moment trace_now(void);
/* What the buffer holds of the latest trace. It is valid until the next trace or a purge. */
INTERNAL struct trace_track trace_read(const struct trace_session *session,
                                       const struct trace_buffer *buffer);
/* Gives the pages of a finished trace back to the system. */
INTERNAL void trace_purge(struct trace_track track);
/* Call it only when no thread can record any more. */
INTERNAL void trace_buffer_destroy(const struct trace_session *session,
                                   struct trace_buffer *buffer);

static inline const struct trace_event *trace_event_after(const struct trace_event *event) {
    return event + 1 + event->name_slots;
}

/* NULL if it has none. */
static inline const char *trace_event_name(const struct trace_event *event) {
    return event->name_slots ? (const char *)(event + 1) : NULL;
}

#endif
