/* Inspecting a pool: counters, a dump of its tasks, traces, and events for a profiler. Any thread
 * may call these. */
#ifndef BOBBIN_INSPECT_H
#define BOBBIN_INSPECT_H

#include <bobbin/pool.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A pool's counters. The first five are totals since the pool was created. */
typedef struct {
    uint64_t jobs_run;      /* job bodies started, on any thread; forks do not count */
    uint64_t steals;        /* jobs and forks that one thread took from another's queue */
    uint64_t failed_steals; /* attempts to steal that another thread won */
    uint64_t sleeps;        /* times that a worker or a spare thread slept for lack of work */
    uint64_t wakes;         /* times that such a thread was woken for new work */
    /* Tasks that have not ended or still have a reference. Jobs from bobbin_spawn do not count. */
    uint64_t live_tasks;
    unsigned threads; /* how many threads the pool has now that run the thread hooks */
    /* What the pool and the objects made from it now hold from its allocator, or from malloc. */
    uint64_t heap_bytes;
    /* What they now hold from the operating system: task records, coroutines' stacks and trace
     * buffers. A stack or a buffer counts in full, though only its touched pages take memory. */
    uint64_t mapped_bytes;
    uint64_t reserved[6]; /* room for later counters */
} bobbin_stats;

/* Reads the counters without stopping the pool, so they may not all come from the same instant. The
 * time that it takes is proportional to the largest number of tasks that the pool has had at
 * once. */
bobbin_stats bobbin_pool_stats(const bobbin_pool *pool);

/* Writes the live tasks to `out`, or to stderr if `out` is NULL, as a tree that shows what each
 * task is waiting for. It takes none of the pool's locks, so a debugger can call it in a hung
 * program. It does not close the stream. Fails with BOBBIN_NO_MEMORY; with BOBBIN_CLOSED if it
 * cannot write to `out`; or with BOBBIN_TIMED_OUT if another thread keeps `out` locked for a
 * second. */
int bobbin_dump(bobbin_pool *pool, FILE *out);

/* Starts recording a trace. The trace uses a bounded amount of memory: events that do not fit are
 * dropped and counted. Returns BOBBIN_INVALID if a trace is already being recorded. If the
 * environment has BOBBIN_TRACE=file.json, the pool is traced for its whole life, and this call does
 * nothing. */
int bobbin_trace_start(bobbin_pool *pool);

/* Stops recording, and writes the trace to `out` as Chrome trace JSON, which Perfetto opens. If
 * `out` is NULL, the trace is discarded. It does not close the stream. Under BOBBIN_TRACE it writes
 * a copy of the trace so far, and recording continues. Fails with BOBBIN_INVALID if no trace is
 * being recorded; with BOBBIN_NO_MEMORY; or with BOBBIN_CLOSED if it cannot write to `out`. */
int bobbin_trace_stop(bobbin_pool *pool, FILE *out);

/* Begin and end a named span, for traces and observers, inside the calling job, coroutine or
 * thread. Zones nest, and one may stay open across a wait. The name is read only during the call,
 * and may be NULL. Outside any task, on one of the program's own threads, a zone goes to every
 * pool. In a coroutine's clean-up or predicate, these calls do nothing. */
void bobbin_zone_begin(const char *name);
void bobbin_zone_end(void);

/* Where it can, the header leaves out the calls while no pool has a trace or an observer. Define
 * BOBBIN_NO_INLINE_ZONES to prevent that. Do not use the three names below. */
#if defined(__GNUC__) && defined(__ELF__) && !defined(BOBBIN_NO_INLINE_ZONES)

extern uint32_t bobbin_private_zone_demand;

static inline void bobbin_private_zone_begin(const char *name) {
    if (__builtin_expect(__atomic_load_n(&bobbin_private_zone_demand, __ATOMIC_RELAXED) != 0, 0))
        bobbin_zone_begin(name);
}

static inline void bobbin_private_zone_end(void) {
    if (__builtin_expect(__atomic_load_n(&bobbin_private_zone_demand, __ATOMIC_RELAXED) != 0, 0))
        bobbin_zone_end();
}

#define bobbin_zone_begin(name) bobbin_private_zone_begin(name)
#define bobbin_zone_end() bobbin_private_zone_end()
#endif

/* Later releases may add kinds, so ignore those that you do not know. */
typedef enum {
    BOBBIN_EVENT_JOB_BEGIN = 1, /* the body of a job, or of a graph's node */
    BOBBIN_EVENT_JOB_END,
    BOBBIN_EVENT_PARALLEL_BEGIN, /* a thread's share of a parallel call, named as the function is */
    BOBBIN_EVENT_PARALLEL_END,
    BOBBIN_EVENT_RESUME,  /* a coroutine starts or continues */
    BOBBIN_EVENT_SUSPEND, /* it waits, or its body has returned */
    BOBBIN_EVENT_SLEEP,   /* the thread has no work, or is in a wait */
    BOBBIN_EVENT_WAKE,
    BOBBIN_EVENT_ZONE_BEGIN,
    BOBBIN_EVENT_ZONE_END,
    /* A coroutine is about to end, whether or not it ever ran. Its open zones get no end. */
    BOBBIN_EVENT_COROUTINE_END,
} bobbin_event_kind;

typedef struct {
    bobbin_event_kind kind;
    /* The job or the coroutine. In a zone's event, the coroutine that the zone is in. Otherwise 0.
     * A coroutine keeps its id for life, and no other live task of the process has it. */
    uint64_t id;
    /* Of what begins or resumes; NULL if it has none. It is valid only during the call. */
    const char *name;
    /* In BOBBIN_EVENT_SUSPEND: the coroutine that started this one and now goes on, or 0. */
    uint64_t outer_id;
    uint64_t reserved[2]; /* room for later fields */
} bobbin_event;

typedef struct {
    /* Called on the thread where the event happens, so on several at once. It may be on a
     * coroutine's stack. It must not call Bobbin, except for bobbin_this_thread. */
    void (*on_event)(void *user, const bobbin_event *event);
    void *user;
    uint64_t reserved[4];
} bobbin_observer;

/* Copies `observer`, and makes it the pool's only one. NULL removes it. Once this call or
 * bobbin_pool_destroy has returned, the previous observer is not running and is never called again.
 * On each thread, the first four pairs of events nest, and an observer gets no end without its
 * beginning. But it does get the end of a zone that was already open. Fails with BOBBIN_DEADLOCK if
 * the observer itself calls it. */
int bobbin_observe(bobbin_pool *pool, const bobbin_observer *observer);

#ifdef __cplusplus
}
#endif

#endif
