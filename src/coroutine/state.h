/* A loop and its coroutines. Only the loop thread uses them, except where a comment says so. */
#ifndef BOBBIN_COROUTINE_STATE_H
#define BOBBIN_COROUTINE_STATE_H

#include "base/tick.h"
#include "coroutine/budget.h"
#include "coroutine/mailbox.h"
#include "coroutine/prefetch.h"
#include "coroutine/run_queue.h"
#include "coroutine/suspensions.h"
#include "coroutine/wait_state.h"
#include "fiber/cleanup.h"
#include "fiber/fiber.h"
#include "fiber/generator.h"
#include "group/cancel.h"
#include "group/children.h"
#include "task/error.h"
#include "task/hold.h"

/* coroutine/stopping.h gives the steps of a stop. */
enum stage {
    STAGE_ALIVE,            /* it is running, or is in an ordinary wait */
    STAGE_AWAITS_WAKE,      /* step 1 of a stop */
    STAGE_CANCELS_CHILDREN, /* step 2 of a stop */
    STAGE_AWAITS_CHILDREN,  /* step 3 of a stop */
    STAGE_ENDING,           /* its clean-ups are running */
};

/* Limits for a body that ignores its stop, and so might never return. A body that is returning can
 * have many tasks to await, so the limit is much higher for waits that complete normally. */
enum { MOST_RETURNED_STOPS = 1000, MOST_WAITS_AFTER_STOP = 1000000 };

/* It lies at the top of its own stack, in the page that its first frames touch anyway. */
struct coroutine {
    /* A yield touches only the first two cache lines, which end with `context.exec.kind`. */
    struct list turn; /* see coroutine/run_queue.h */
    uint64_t order;   /* the loop's `waits_begun` when its wait began */
    bobbin_loop *loop;
    bool yields_inline; /* bobbin_yield may take its fast path */
    struct fiber fiber;
    struct parent_context context;

    struct run_queue *queue;
    enum stage stage;
    bool stop_returns;      /* the option, until the body has ignored too many stops */
    bool waits_for_phase;   /* `turn` is in one of the `phase_waits` */
    bool stop_is_returning; /* it is being resumed so that its wait returns BOBBIN_CANCELLED */
    bool stop_wanted;       /* it is cancelled, though a shield may be postponing the stop */
    bool wait_is_queued;    /* `wait` has been put in the queue of a task, a guard or a channel */
    bool wait_is_uninterruptible; /* see wait/uninterruptible.h */
    bool woken;                   /* the wake for `wait` has arrived */
    bool until_value;
    uint32_t stops_returned, waits_after_stop;
    bool (*until)(void *arg); /* a predicate, polled until it returns `until_value` */
    void *until_arg;
    struct wait_state *wait;
    struct suspension suspension; /* open during a wait that has no time limit */
    enum loop_clock alarm_clock;
    struct heap *alarm_heap;
    struct heap_node alarm;
    bobbin_generator *generator; /* the innermost one that it is suspended in */
    struct list in_live, in_stops;
    struct hlist_node *holds;
    struct cleanup_list cleanups;
    struct stack stack;
    uint64_t same_phase_frame; /* the last frame in which a guard or a channel woke it at once */
    double begins_at;          /* the game time at which its delay ends, or 0 */
    bobbin_result result;
    union {
        struct children_stop children_stop; /* in STAGE_CANCELS_CHILDREN */
        struct wait_state children_wait;    /* in STAGE_AWAITS_CHILDREN */
    };
};

/* What a coroutine needs in order to switch away. */
struct switcher {
    uint64_t waits_begun, waits_before_frame;
    struct list *successors; /* the coroutines that it may switch to directly */
    struct fiber *resumer;   /* where it switches to if there are none */
    int *errno_location;
    struct list no_successors;  /* always empty */
    struct coroutine *finished; /* one whose body has just returned, for the resumer to finish */
};

/* What has been cancelled, and has not been unwound yet. */
struct stop_queue {
    atomic_u32 is_pending;  /* set by any thread: there may be stops here or in the mailbox */
    struct list coroutines; /* those whose stop can advance */
    struct list postponed;  /* those of them that the budget has postponed */
    struct list stalled;   /* coroutines for which the loop gave up on a lock; see delivery_stall */
    struct list unstarted; /* tasks that are to end without running */
};

/* The waits that end just after one of the frame's callbacks. */
struct phase_waits {
    struct list fixed_update, end_of_frame;
    double fixed_time_owed; /* the game time that fixed steps have not covered yet */
    uint32_t fixed_steps;   /* taken in this frame */
};

/* What the loop thread is in the middle of. */
struct loop_status {
    struct start_at_once *starting; /* the innermost bobbin_start */
    struct tick *outer_tick;        /* while `current_tick` is this loop's */
    unsigned endings;               /* how many coroutines' tasks it is ending, nested */
    unsigned frames_without_low;    /* in a row, in which low coroutines were due and none ran */
    bool is_driven;                 /* it is in a tick, a phase, a poll or the destroy */
    bool has_same_phase;            /* false only if every queue's `same_phase` is empty */
    bool closing;                   /* it is in the destroy */
    bool left_work;                 /* the budget cut the last update or poll short */
};

/* Mail that calls a function on the loop thread. */
struct loop_message {
    struct mail mail;
    void (*receive)(struct loop_message *message);
};

/* Under a budget, the mail of high coroutines has a mailbox of its own, so that it never waits
 * behind a backlog. */
enum { MAILBOX_ORDINARY, MAILBOX_URGENT, LOOP_MAILBOXES };

struct bobbin_loop {
    struct switcher switcher;
    struct prefetcher prefetcher;
    struct stop_queue stops;
    size_t queue_count; /* 1 without a budget: every priority then shares the normal queue */
    struct run_queue queues[PRIORITIES];
    struct heap game_timeouts;
    struct phase_waits phase_waits;
    struct budget budget;
    struct loop_status status;
    struct tick tick;
    struct suspensions suspensions;
    struct list live; /* every coroutine that has started and not ended */
    struct stack_pool stacks;
    struct coroutine *spare; /* has a stack of the default size, and no task; may be NULL */
    bobbin_loop *next_on_thread;

    /* Any thread reads these, which never change. */
    OWN_CACHE_LINE struct task_host host;
    bobbin_pool *pool;
    struct allocator *allocator; /* the pool's; the loop's memory can outlive the pool */
    const void *thread;
    const struct exec_context *made_in;
    bobbin_loop_options options;

    struct loop_clocks clocks;
    OWN_CACHE_LINE atomic_u64 live_count; /* the length of `live`, for any thread */

    /* Any thread writes these. There is one reference for the user, and one for each task that has
     * not started here yet. */
    OWN_CACHE_LINE atomic_u64 references;
    atomic_u32 scale_mail_is_sent;
    /* The time scale has changed, and with it when the next tick is due. */
    struct loop_message scale_mail;
    struct wake_signal signal;
    struct mailbox mailboxes[LOOP_MAILBOXES];
};

/* The loops that this thread owns. The variable's address identifies the thread. */
DECLARE_SHARED THREAD_LOCAL bobbin_loop *thread_loops;

/* Drops one of `references`, and frees the loop with the last. */
INTERNAL void loop_release(bobbin_loop *loop);

HOT_INLINE bool loop_is_mine(const bobbin_loop *loop) {
    return loop->thread == &thread_loops;
}

/* Returns false if the loop has been destroyed. */
static inline bool loop_send_message(bobbin_loop *loop, struct loop_message *message) {
    return mailbox_send(&loop->mailboxes[MAILBOX_ORDINARY], &message->mail, MAIL_MESSAGE);
}

/* Any thread may call this, for a task that has not ended. */
HOT_INLINE enum priority loop_priority_of(const bobbin_loop *loop, const struct task *task) {
    return UNLIKELY(loop->options.frame_budget > 0) ? task_priority(task) : PRIORITY_NORMAL;
}

/* Whether a poll has a coroutine to resume or a post to start. */
static inline bool loop_has_ready(const bobbin_loop *loop) {
    for (size_t index = 0; index < loop->queue_count; index++)
        if (!batch_is_empty(&loop->queues[index].ready))
            return true;
    return false;
}

/* Whether it has stops that are neither postponed nor stalled. */
static inline bool stop_queue_has_new(const struct stop_queue *stops) {
    return !list_is_empty(&stops->coroutines) || !list_is_empty(&stops->unstarted);
}

static inline bool stop_queue_is_empty(const struct stop_queue *stops) {
    return !stop_queue_has_new(stops) && list_is_empty(&stops->postponed) &&
           list_is_empty(&stops->stalled);
}

/* Whether the task is a coroutine of one of this thread's loops. The caller holds its lock. */
static inline bool task_is_own_coroutine(const struct task *task) {
    const struct task_host *host = task_host(task);
    return host && loop_is_mine(CONTAINER_OF(host, const bobbin_loop, host));
}

/* How many coroutines have not ended, including those that have not started. */
static inline size_t loop_task_count(const bobbin_loop *loop) {
    return (size_t)(load_relaxed(&loop->live_count) + load_relaxed(&loop->references) - 1);
}

HOT_INLINE struct coroutine *coroutine_of(const struct exec_context *context) {
    return CONTAINER_OF(context, struct coroutine, context.exec);
}

HOT_INLINE struct task *coroutine_task(const struct coroutine *coroutine) {
    return (struct task *)load_relaxed(&coroutine->context.exec.task);
}

/* Whether a shield postpones its stop. The loop's destroy ignores shields. */
HOT_INLINE bool coroutine_is_shielded(const struct coroutine *coroutine) {
    return coroutine->context.exec.shielded && !coroutine->loop->status.closing;
}

#endif
