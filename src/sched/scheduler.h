/* The scheduler's state: what its threads share, and the thread state that each of them owns. */
#ifndef BOBBIN_SCHED_SCHEDULER_H
#define BOBBIN_SCHED_SCHEDULER_H

#include "base/list.h"
#include "base/report.h"
#include "base/thread_set.h"
#include "base/trace.h"
#include "sched/deque.h"
#include "sched/forks.h"
#include "sched/inbox.h"

enum priority { PRIORITY_NORMAL, PRIORITY_HIGH, PRIORITY_LOW, PRIORITIES };
enum non_empty_hint { NEVER_HAD, HAS_NONE, MAY_HAVE };
enum { MOST_WORKERS = 4095, MOST_THREADS = 60000 };

/* Work that carries its own link, for where no queue can be grown or none is wanted. */
struct intrusive_job {
    struct list list;
};

enum thread_counter {
    COUNT_JOBS,
    COUNT_STEALS,
    COUNT_FAILED_STEALS,
    COUNT_SLEEPS,
    COUNT_WAKES,
    THREAD_COUNTERS
};

/* A thread's place in one scheduler: a pool thread's, or a external thread's, which is any other
 * thread that submits or waits. When its thread leaves, its queues stay open to thieves, and
 * another thread may take it over. Runners are freed only with the scheduler. */
struct thread_state {
    /* Fixed while a thread has it. */
    struct scheduler *scheduler;
    uint32_t index;
    bool is_worker;
    bool is_vacant; /* under the registry's lock */
    /* A waiter may run a job while its stack pointer is in this range. */
    uintptr_t roomy_from, roomy_size;

    /* Its thread's alone. */
    struct inbox_segment *source; /* where its last job came from an inbox */
    uint32_t victim;              /* where its next search begins */
    uint32_t rounds;              /* jobs taken, for fairness */
    uint32_t fair_turn;
    uint32_t serves;      /* of requests for its forks */
    uint32_t high_streak; /* high jobs taken since there last were none */
    uint64_t rng;
    struct {
        const struct thread_state *victim;
        uint64_t indices, since;
    } watch; /* whose private forks it is waiting to see shared */

    /* Written by its thread and seldom read by others. */
    atomic_u64 counters[THREAD_COUNTERS];
    atomic_u32 calls_in_flight; /* calls under way that the pool's destroy must wait out */
    atomic_ptr subject;         /* the owner of the work that all its forks are part of, or NULL */
    struct trace_buffer trace;

    OWN_CACHE_LINE atomic_u32 parking; /* enum parking; its futex */
    atomic_u32 victim_hint;            /* from whoever woke it: where the work is */

    struct deque deques[PRIORITIES];
    struct inbox inboxes[PRIORITIES];
    struct forks forks;
};

/* What the layer above does with work, and with the room that it keeps behind each thread state. */
struct scheduler_client {
    size_t thread_state_size;
    void (*prepare)(struct thread_state *thread);
    void (*dispose)(struct thread_state *thread);
    void (*run_work)(struct thread_state *thread, const struct work *work);
    void (*run_fork)(struct thread_state *thread, const struct fork *fork);
    void (*run_intrusive_job)(struct intrusive_job *intrusive_job);
    /* The thread state has run out of work: it must hold nothing back. */
    void (*rest)(struct thread_state *thread);
};

struct registry {
    struct registry *older; /* kept, for a thief may still be reading it */
    uint32_t capacity;
    atomic_ptr *states;
};

struct scheduler {
    /* Fixed, or seldom written. */
    atomic_u64 id; /* never used twice in a process */
    const struct scheduler_client *client;
    uint32_t workers;
    uint32_t announce_below; /* with fewer active threads, a push must fence and look again */
    uint32_t thread_cap;
    uint32_t cpus;
    bool has_barrier;
    struct trace_session trace;
    atomic_u32 stopping;
    atomic_u32 may_have[PRIORITIES]; /* enum prospect, for high and low work */
    atomic_ptr intrusive_jobs;       /* a stack, taken whole */
    atomic_ptr registry;
    atomic_u32
        state_count; /* of the registry's thread states, those that may have a thread or work */
    struct reporter reporter;

    OWN_CACHE_LINE atomic_u64 worker_counts; /* see sched/idle.h */

    OWN_CACHE_LINE atomic_u32 has_muted_forks; /* the last searcher must raise every request */

    OWN_CACHE_LINE pthread_mutex_t registry_lock;
    atomic_u32 states_made;
    atomic_u32 reported;        /* enum scheduler_report */
    atomic_u32 draining;        /* somebody waits on `quiet` */
    atomic_u32 quiet;           /* bumped when the last active thread parks */
    atomic_u32 calls_in_flight; /* as a thread state's, for threads that could not have one */
    struct list registration;   /* among the live schedulers; see sched/external.c */
    struct thread_set threads;
};

enum scheduler_report { REPORTED_CAP = 1, REPORTED_NO_THREAD = 2 };

/* If so, one wait may lie on top of another on one thread, and waking only the lower would hang. */
static inline bool scheduler_has_lacked_threads(const struct scheduler *scheduler) {
    return load_relaxed(&scheduler->reported) & REPORTED_NO_THREAD;
}

HOT_INLINE bool thread_state_has_room(const struct thread_state *thread) {
    return (uintptr_t)__builtin_frame_address(0) - thread->roomy_from < thread->roomy_size;
}

HOT_INLINE bool scheduler_is_tracing(const struct scheduler *scheduler) {
    return UNLIKELY(load_relaxed(&scheduler->trace.on));
}

HOT_INLINE void thread_state_trace(struct thread_state *thread, enum trace_kind kind, uint64_t id,
                                   const char *name) {
    trace_record(&thread->scheduler->trace, &thread->trace, kind, id, name);
}

/* `scheduler` is all zero but for client, workers, cpus, thread_cap, reporter and the thread set's
 * settings. Returns 0 or an errno value. Either way, scheduler_stop and scheduler_dispose end it.
 */
INTERNAL int scheduler_start(struct scheduler *scheduler);
/* From now on threads do not spin, and each time that the last active one stops is a lull. */
INTERNAL void scheduler_drain(struct scheduler *scheduler);
INTERNAL uint32_t scheduler_quiescence(const struct scheduler *scheduler);
/* Returns at the next lull after that one, or in a millisecond. */
INTERNAL void scheduler_await_quiescence(struct scheduler *scheduler, uint32_t last);
enum pool_state { POOL_IDLE, POOL_WAITING /* threads sleep in waits */, POOL_RUNNING };
INTERNAL enum pool_state scheduler_state(struct scheduler *scheduler);
/* Once no work can come: ends the threads of its thread set and waits out its visitors. */
INTERNAL void scheduler_stop(struct scheduler *scheduler);
INTERNAL void scheduler_dispose(struct scheduler *scheduler);

#endif
