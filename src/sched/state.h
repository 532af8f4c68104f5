/* The scheduler's data: what its threads share, and the state that each thread has to itself.
 *
 * The scheduler runs work items and knows nothing of tasks. Its modules, lowest first:
 *   work, sleeper, deque, inbox, forks   the queues, and the word that a waiter sleeps on
 *   state, lent_stack                    thread states, and a stack for a thread with a small one
 *   registry, external                   the list of thread states, and a thread's own one
 *   standby, idle, backoff               parking and waking; how long to spin
 *   trim, submit, preempt                giving memory back; pushing work; giving way to it
 *   search                               finding work
 *   long_waits, step_thread              the threads that have waited long; calls that ticks post
 *   worker, blocking, thread_wait        a pool thread, a blocking thread, a waiting thread
 *   scheduler                            starting and stopping */
#ifndef BOBBIN_SCHED_STATE_H
#define BOBBIN_SCHED_STATE_H

#include "base/assert.h"
#include "base/clock.h"
#include "base/list.h"
#include "base/report.h"
#include "base/thread_set.h"
#include "base/trace.h"
#include "sched/deque.h"
#include "sched/forks.h"
#include "sched/inbox.h"
#include "sched/long_waits.h"
#include "sched/step_thread.h"

enum { MOST_WORKERS = 4095, MOST_THREADS = 60000, CACHED_STATES = 4, EXTERNAL_BUCKETS = 64 };

/* Whether any thread state may hold work of one priority. See registry.h. */
enum non_empty_hint { HINT_NEVER_USED, HINT_EMPTY, HINT_NON_EMPTY };

/* A job that is queued by a link inside its own record, which needs no allocation. */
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

/* Three sets of thread states, with a bit for each of 64 consecutive indices. */
struct state_masks {
    OWN_CACHE_LINE atomic_u64 listed; /* see registry.h */
    OWN_CACHE_LINE atomic_u64 parked; /* see idle.h */
    uint64_t free;                    /* no thread owns them; under registry_lock */
};

/* One thread's queues and counters in one scheduler. The owner is a pool thread or an external
 * thread, which is any other thread that submits or waits. When the owner exits, thieves can still
 * take from the queues, and another thread may become the owner. Thread states are freed only with
 * the scheduler. */
struct thread_state {
    /* Constant while a thread owns the state. */
    struct scheduler *scheduler;
    uintptr_t owner; /* its os_thread_identity, or 0 */
    struct hlist_node in_external_threads;
    struct state_masks *masks;
    uint32_t index;
    bool is_worker;
    atomic_u32 may_unlist; /* see registry.h */
    /* A waiter may run a job while its stack pointer is in this range. */
    uintptr_t help_stack_low, help_stack_size;
    bool has_small_stack; /* so that range is empty, or is in `lent_stack` */

    /* Used by the owner only. */
    struct inbox_segment *last_segment; /* the inbox segment that its last job came from */
    uint32_t victim;                    /* the index at which its next search begins */
    uint32_t jobs_taken;                /* since it last ran out of work */
    uint32_t fair_searches;
    struct fair_turn {
        uint32_t first;
        bool deque_first;
    } fair_turns[PRIORITIES];          /* see search_oldest */
    uint32_t fenced_pushes, fenced_in; /* how many, and in which value of push_mode */
    struct lent_stack *lent_stack;     /* NULL until it is needed */
    uint32_t high_streak;              /* high-priority jobs taken in a row */
    uint64_t rng;
    /* The victim whose private forks it has requested, that victim's indices then, and when. */
    struct {
        const struct thread_state *victim;
        uint64_t indices, since;
    } fork_watch;

    /* Written by the owner and seldom read by others. */
    atomic_u64 counters[THREAD_COUNTERS];
    atomic_u32 calls_in_flight; /* see struct call_in_flight */
    atomic_ptr fork_owner;      /* work.owner of the item that all its forks belong to, or NULL */
    atomic_u64 blocked_since;   /* clock_now_us() when its present wait began to sleep, or 0 */
    atomic_ptr waits_for;       /* for the dump, outside a task: as the field of a task's record */
    atomic_u32 waiting_thread_id;
    struct trace_buffer trace;

    OWN_CACHE_LINE atomic_u32 parking; /* enum parking; the owner sleeps on this word */
    atomic_u32 victim_hint;            /* where its waker wants it to search first */

    struct deque deques[PRIORITIES];
    struct inbox inboxes[PRIORITIES];
    struct forks forks;
};

/* How a thread finds its thread states. See external.h. */
struct thread_lookup {
    /* The one used last. It is matched by its scheduler's id, since that scheduler may be freed. */
    uint64_t recent_id;
    struct thread_state *recent;
    struct thread_state *pool_thread;    /* not NULL in a worker or a spare thread */
    struct blocking_pool *blocking_pool; /* not NULL in a blocking thread */
    struct cached_state {
        uint64_t scheduler_id;
        struct thread_state *thread; /* NULL if the thread has none in that scheduler */
    } cache[CACHED_STATES];
};

DECLARE_SHARED THREAD_LOCAL struct thread_lookup own_states;

/* The callbacks through which the scheduler reaches the layer above. */
struct scheduler_client {
    /* The size of the client's struct that begins with a thread_state. */
    size_t thread_state_size;
    void (*prepare)(struct thread_state *thread);
    void (*dispose)(struct thread_state *thread);
    void (*run_work)(struct thread_state *thread, const struct work *work);
    void (*run_fork)(struct thread_state *thread, const struct fork *fork);
    void (*run_intrusive_job)(struct intrusive_job *job);
    /* The thread has run out of work, so the client must flush whatever it has batched. */
    void (*rest)(struct thread_state *thread);
    /* Accepts the items that run_work would skip. A queue discards them instead of growing. */
    struct work_filter stale;
    /* May be NULL. Gives unused memory back (trim.h). True if it should be called again. */
    bool (*trim)(struct scheduler *scheduler);
};

struct registry {
    struct registry *older; /* not freed, because a thief may still be reading it */
    uint32_t capacity;
    atomic_ptr *states;
};

struct scheduler {
    /* Constant, or seldom written. */
    atomic_u64 id; /* never used twice in a process */
    const struct scheduler_client *client;
    struct allocator *allocator;
    /* What a new pool thread runs. Workers start other workers, so idle.c calls it through here. */
    void (*worker_main)(void *thread_state);
    uint32_t workers;
    atomic_u32 slots;     /* the number of concurrency slots, from 1 to `workers` */
    atomic_u32 push_mode; /* odd while pushes need no fence; see idle.h */
    uint32_t thread_cap;  /* workers and spare threads */
    uint32_t cpus;
    bool has_barrier; /* the system has the asymmetric barrier */
    struct trace_session trace;
    atomic_u32 stopping;
    atomic_u32 trim_due_ms;           /* on clock_coarse_ms, or 0; see trim.h */
    atomic_u32 non_empty[PRIORITIES]; /* enum non_empty_hint, for high and low priority */
    atomic_u32 intrusive_count, preempted_count[PRIORITIES]; /* the lengths of the lists below */
    atomic_ptr registry;
    atomic_u32 states_made;
    struct reporter reporter;

    OWN_CACHE_LINE atomic_u64 worker_counts; /* see idle.h */

    OWN_CACHE_LINE struct os_mutex lists_lock; /* protects these lists */
    struct list intrusive_jobs, preempted[PRIORITIES], standby;
    atomic_u32 start_failures; /* see standby.h; written under lists_lock */
    atomic_u32 pollers;        /* external threads that poll for work to help with */

    OWN_CACHE_LINE struct os_mutex registry_lock;
    atomic_u32 reported;        /* enum scheduler_report: the reports that are made only once */
    atomic_u32 draining;        /* a thread waits on `quiescence` */
    atomic_u32 quiescence;      /* counts the times that the last active thread stopped */
    atomic_u32 calls_in_flight; /* of threads that had no memory for a thread state */
    struct os_mutex trim_lock;
    /* These two are under live_lock in external.c. */
    struct list in_live_schedulers;
    struct hlist_node *external_threads[EXTERNAL_BUCKETS];
    struct thread_set threads;
    struct long_waits long_waits;
    struct step_thread step_thread;
    /* Has the step thread start a spare thread for a tick. */
    struct step_call spare_call;
    atomic_u32 spare_call_is_posted;
};

enum scheduler_report {
    REPORTED_CAP = 1,
    REPORTED_NO_THREAD = 2,
    REPORTED_BLOCKING_CAP = 4,
    REPORTED_NO_BLOCKING_THREAD = 8
};

/* True the first time that it is called for this report. */
static inline bool scheduler_is_first_report(struct scheduler *scheduler,
                                             enum scheduler_report which) {
    return !(fetch_or(&scheduler->reported, which) & which);
}

/* Whether a spare thread has ever failed to start. A waiter may then run a job that waits too, on
 * the same stack, and waking only the lower of the two waits would hang. */
static inline bool scheduler_has_lacked_threads(const struct scheduler *scheduler) {
    return load_relaxed(&scheduler->reported) & REPORTED_NO_THREAD;
}

/* Makes the calling thread the owner of a reserved thread state, and measures its stack. */
INTERNAL void thread_state_bind(struct thread_state *thread);

static inline bool thread_state_is_own(const struct thread_state *thread) {
    return thread->owner == os_thread_identity();
}

/* The priority of the job or fork that the owner is running. */
HOT_INLINE enum priority thread_state_priority(const struct thread_state *thread) {
    return (enum priority)load_relaxed(&thread->forks.priority);
}

HOT_INLINE uint64_t thread_state_bit(const struct thread_state *thread) {
    return UINT64_C(1) << thread->index % 64;
}

/* Whether the caller is on the owner's stack, with enough of it left to run a job. */
HOT_INLINE bool thread_state_has_room(const struct thread_state *thread) {
    return (uintptr_t)FRAME_ADDRESS() - thread->help_stack_low < thread->help_stack_size;
}

static inline bool scheduler_is_trim_due(const struct scheduler *scheduler) {
    const uint32_t due = load_relaxed(&scheduler->trim_due_ms);
    return due && (int32_t)(clock_coarse_ms() - due) >= 0;
}

HOT_INLINE bool scheduler_is_tracing(const struct scheduler *scheduler) {
    return UNLIKELY(load_relaxed(&scheduler->trace.listeners));
}

HOT_INLINE void thread_state_trace(struct thread_state *thread, enum trace_kind kind, uint64_t id,
                                   const char *name) {
    turn_point(TURN_CALL);
    trace_record(&thread->scheduler->trace, &thread->trace, kind, id, name);
}

#endif
