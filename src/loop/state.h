/* A loop and its coroutines. All of it is the loop thread's alone, except where it says otherwise.
 *
 * A suspended coroutine has its `turn` in one ring, or its `alarm` in one heap, or neither while it
 * waits for a wake. Rings that a frame fills are in the order in which the waits began; the others
 * are sorted into that order before they run. */
#ifndef BOBBIN_LOOP_STATE_H
#define BOBBIN_LOOP_STATE_H

#include "fiber/cleanup.h"
#include "fiber/fiber.h"
#include "fiber/generator.h"
#include "group/cancel.h"
#include "loop/mailbox.h"
#include "wait/wait.h"

#include <bobbin/loop.h>

/*   ALIVE --returns---------------------------------------------------> ENDING
 *     +--stop lands--> AWAITS_WAKE --it comes--> AWAITS_CHILDREN --end--^
 *                 +--no wake is on its way-------^
 * A stopped coroutine is never resumed: the loop unwinds it from outside. */
enum stage { STAGE_ALIVE, STAGE_AWAITS_WAKE, STAGE_AWAITS_CHILDREN, STAGE_ENDING };

/* Children begun under a shield are kept apart, where a cancel does not reach until it lands. */
enum { CHILDREN_OPEN, CHILDREN_SHIELDED, CHILD_GROUPS };

/* Something that a coroutine has, and must not take to its grave: a locked guard. */
struct hold {
    struct hlist_node link;
    void (*release)(struct hold *hold);
};

/* It lies at the top of its own stack, in the page that its first frames touch anyway. */
struct coroutine {
    /* A yield touches no more than these two cache lines. */
    struct list turn;
    uint64_t order; /* when its wait began */
    bobbin_loop *loop;
    struct fiber fiber;
    struct exec_context context;

    enum stage stage;
    bool shielded, stop_wanted;
    bool wait_is_queued, woken;
    bool until_value;
    bool (*until)(void *arg); /* polled, until it gives until_value */
    void *until_arg;
    struct wait *wait;
    struct heap *alarm_heap;
    struct heap_node alarm;
    bobbin_generator *generator; /* that it is suspended inside */
    struct list in_live, in_stops;
    struct hlist_node *holds;
    bobbin_task children[CHILD_GROUPS];
    struct cleanup_list cleanups;
    struct stack stack;
    uint64_t prompted_in; /* the last frame in which a guard or a channel woke it at once */
    double begins_at;     /* in game time, if it was delayed */
    bobbin_result result;
    struct wait children_wait;
};

/* Coroutines that are due, and tasks that are to begin. */
struct batch {
    struct list in_order, unsorted, posts;
};

/* Where a coroutine's memory was when it last yielded. Only ever prefetched, so it may be stale. */
struct prefetch_hint {
    const char *coroutine, *frame;
};

enum { CLOCK_GAME, CLOCK_REAL, CLOCK_FRAMES, LOOP_CLOCKS };

struct bobbin_loop {
    /* What a yield needs. */
    struct list next_frame;
    uint64_t waits_begun;
    struct list *direct;   /* those that a coroutine may switch straight to */
    struct fiber *resumer; /* where it goes otherwise */
    int *errno_location;
    struct prefetch_hint *prefetch_hints;
    size_t prefetch_hint_mask, prefetch_hints_written, prefetch_hints_read, prefetch_hints_at_frame;
    atomic_u32 has_stops; /* set from any thread */

    struct task_host host;
    bobbin_pool *pool;
    bobbin_loop_options options;
    const void *thread;
    const struct exec_context *made_in;
    bobbin_loop *next_on_thread;

    struct list nobody; /* always empty */
    struct list polled, fixed_waits, end_waits;
    struct heap alarms[LOOP_CLOCKS];
    struct batch due;      /* in this frame's update */
    struct batch ready;    /* in the next update or poll */
    struct batch prompt;   /* in this very phase, since a coroutine's end made them ready */
    struct batch updating; /* what a spent budget leaves here goes first next frame */
    struct list live, stops, skipped;
    struct coroutine *finished;
    struct start_at_once *starting;
    struct stack_pool stacks;
    struct prefetch_hint first_prefetch_hint;

    bobbin_time now;
    double slack; /* of this frame: deadlines this near count as reached, so rounding loses none */
    double fixed_debt;
    double ticked_at, paced_at; /* on clock_now() */
    double budget_left, budget_ends_at;
    unsigned entries, endings; /* how deep in calls from outside, and in ends of coroutines */
    bool is_driven, in_frame, is_paced, closing, left_work;

    /* Any thread reads these. */
    OWN_CACHE_LINE atomic_u64 time_version, published[5], scale;
    atomic_u64 live_count;
    /* One for the user, and one for each task that is on its way to begin here. */
    OWN_CACHE_LINE atomic_u64 references;
    atomic_u32 nudge_is_sent;
    struct mail nudge; /* the time scale has changed, and with it when a tick is due */
    struct mailbox mailbox;
};

/* The loops that this thread owns. Its address names the thread. */
DECLARE_SHARED THREAD_LOCAL bobbin_loop *thread_loops;

HOT_INLINE bool loop_is_mine(const bobbin_loop *loop) {
    return loop->thread == &thread_loops;
}

HOT_INLINE struct coroutine *coroutine_of(const struct exec_context *context) {
    return CONTAINER_OF(context, struct coroutine, context);
}

HOT_INLINE struct task *coroutine_task(const struct coroutine *coroutine) {
    return (struct task *)load_relaxed(&coroutine->context.task);
}

static inline void batch_init(struct batch *batch) {
    list_init(&batch->in_order);
    list_init(&batch->unsorted);
    list_init(&batch->posts);
}

static inline bool batch_is_empty(const struct batch *batch) {
    return list_is_empty(&batch->in_order) && list_is_empty(&batch->unsorted) &&
           list_is_empty(&batch->posts);
}

static inline void batch_splice(struct batch *to, struct batch *from) {
    list_splice(&to->in_order, &from->in_order);
    list_splice(&to->unsorted, &from->unsorted);
    list_splice(&to->posts, &from->posts);
}

static inline uint64_t double_bits(double number) {
    return (uint64_t)bobbin_ok_double(number).value.i;
}

static inline double bits_double(uint64_t bits) {
    return bobbin_ok_int((int64_t)bits).value.d;
}

/* Frees the loop once nothing is on its way to it. */
INTERNAL void loop_release(bobbin_loop *loop);
/* Each reports and returns a status unless the caller is on the loop thread; or may drive it now.
 */
INTERNAL int loop_check_thread(const bobbin_loop *loop, const char *caller);
INTERNAL int loop_check_driver(const bobbin_loop *loop, const char *caller);

#endif
