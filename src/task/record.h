/* The record that every kind of task shares, and the one word that holds its state. */
#ifndef BOBBIN_TASK_RECORD_H
#define BOBBIN_TASK_RECORD_H

#include "base/assert.h"
#include "base/list.h"
#include "base/slab.h"
#include "base/spin.h"
#include "sched/scheduler.h"

#include <bobbin/parallel.h>

/*   WAITING --inputs and delay over--> QUEUED --claimed--> RUNNING --> DONE
 *      |                                                      ^         ^
 *      +-- a blocking job or a coroutine starts, -------------+         |
 *      |   or a promise is claimed                                      |
 *      +-- a group or a combination ends, or a task is skipped ---------+
 *
 * A worker, a waiting thread or a canceller may claim a QUEUED job, by one compare-and-swap on
 * `state`. A WAITING task is moved on by the thread that ends the last thing that it waits for.
 * A free record is DONE and has no references. */
enum phase { PHASE_DONE, PHASE_WAITING, PHASE_QUEUED, PHASE_RUNNING };

/* The state word: the phase, these flags, 22 bits of references, and 32 of generation. */
enum state_flag {
    STATE_PHASE = 3,
    STATE_CANCELLED = 1 << 2,
    STATE_TIMED_OUT = 1 << 3,
    STATE_LOCKED = 1 << 4,       /* see task/lock.h */
    STATE_WAS_LOCKED = 1 << 5,   /* so `waiters` and the other lists may have entries */
    STATE_LINKED = 1 << 6,       /* it was added to its parent's `children` */
    STATE_LENT = 1 << 7,         /* bobbin_self gave out a handle, valid until the task ends */
    STATE_TAKEN = 1 << 8,        /* an await or a continuation owns the value: do not drop it */
    STATE_FAILURE_SEEN = 1 << 9, /* its failure needs no report */
    /* Of a job that has not started; see job/priority.h. It shares a bit with a flag that only an
     * ended task has, and every change of phase clears it. */
    STATE_PRIORITY_CHANGED = STATE_TAKEN,
};
#define STATE_REFERENCE (UINT64_C(1) << 10)
#define STATE_GENERATION (UINT64_C(1) << 32)
#define STATE_REFERENCES (STATE_GENERATION - STATE_REFERENCE)

enum task_kind {
    KIND_JOB,
    KIND_COROUTINE,
    KIND_PROMISE,
    KIND_GROUP,
    KIND_ALL,
    KIND_ANY,
    KIND_RACE
};

/* Set before the task is published, and constant afterwards. A plain job has none. */
enum trait {
    TRAIT_ATTACHMENTS = 1 << 0, /* it may have drops, edges, timers or a copy */
    TRAIT_THEN = 1 << 1,        /* its body is `then`, and its first edge is `previous` */
    TRAIT_BLOCKING = 1 << 2,
    TRAIT_UNSKIPPABLE = 1 << 3, /* its body runs even if it is cancelled first */
    TRAIT_HIDDEN = 1 << 4,      /* a group that holds a coroutine's children */
    TRAIT_COPY_IN_CELL = 1 << 5,
    TRAIT_COPY_IN_BLOCK = 1 << 6,
    TRAIT_COPY_ON_HEAP = 1 << 7, /* its size is in the cache line before it */
    TRAIT_STOP_RETURNS = 1 << 8, /* these two are the options of the same names */
    TRAIT_CANCEL_PREVIOUS = 1 << 9,
    TRAIT_GAME_TIMEOUT = 1 << 10,  /* its loop has a timeout for it */
    TRAIT_LIMITED = 1 << 11,       /* its extras have a permit */
    TRAIT_HAS_PARTS = 1 << 12,     /* see job/parts.h */
    TRAIT_FOLLOWS_GROUP = 1 << 13, /* see depend/cycles.h */
    TRAIT_DELAYED = 1 << 14,       /* its extras have a delay */
};

/* What a task can wait for, besides another task. */
enum wait_kind {
    WAITS_FOR_GUARD = 1,
    WAITS_FOR_SEND,
    WAITS_FOR_RECEIVE,
    WAITS_FOR_SELECT,
    WAITS_FOR_MAIL /* a loop thread with nothing to do */
};
enum { WAIT_KIND_MASK = 7 };

/* Describes a coroutine's present wait to the search for deadlocks. */
enum wait_note {
    WAIT_NOTE_ENDLESS = 1,  /* it has no time limit, and could be in a cycle */
    WAIT_NOTE_SHIELDED = 2, /* a cancel does not end it */
    WAIT_NOTE_STOPPING = 4, /* the coroutine has been stopped, and waits for its children */
    WAIT_NOTE_COUNT = 8,    /* the bits from here up count its waits */
};

/* What few tasks need, in a cell. It is written under the task's lock, or before publication. */
struct task_extras {
    atomic_u32 priority;   /* enum priority */
    struct permit *permit; /* freed when the task has ended; see task/permit.h */
    atomic_u32 has_hooks;  /* whether `hooks` has ever had one */
    struct hook *hooks;    /* the index of the user's cancel callbacks; see task/hook.h */
    struct timer *delay;   /* a job's */
    struct hlist_node *urgent_waiters; /* woken before `waiters`; see task/subscribe.h */
};

struct task {
    /* A plain job touches this cache line alone. */
    atomic_u64 state;
    void *arg;
    union {
        bobbin_fn fn;
        bobbin_then_fn then;
        struct task *next_to_end; /* once it is in a completion list, and so will never run */
        atomic_ptr link_requests; /* a group's, until it ends; see task/links.h */
        void *next_request;       /* once it has ended, and has asked to be unlinked */
    };
    atomic_ptr parent; /* a group, which cannot end before this task has */
    atomic_u64 value;
    atomic_u32 status;
    uint8_t kind;
    unsigned char priority : 2;   /* enum priority, as created; see task_priority */
    unsigned char stack_log2 : 6; /* of a coroutine; 0 for the loop's default */
    uint16_t traits;
    const char *name;
    uint32_t created_ms; /* on clock_coarse_ms; 0 for a plain job that a job submitted */
    union {
        atomic_u32 unmet;     /* inputs that have not ended, plus pins; see task/edge.h */
        atomic_u32 wait_note; /* of a coroutine while `waits_for` is set: enum wait_note */
        atomic_u32 marks;     /* a group's: enum group_mark */
    };

    /* The rest is all zero in a free record. */
    OWN_CACHE_LINE struct hlist_node *waiters; /* under the lock */
    struct edge *edges;
    bobbin_callback drop_arg, drop_result;
    struct hlist_node in_parent;    /* under the parent's lock */
    struct hlist_node *armed_hooks; /* under the lock: not yet called, newest first */
    atomic_ptr extras;              /* struct task_extras, or NULL */
    struct timer *timeout;
    atomic_ptr waits_for; /* NULL, the task that its body awaits, or see sync/wait_target.h */
    union {
        struct {
            struct intrusive_job intrusive_job;
            size_t count, grain; /* these three are bobbin_submit_for's */
            bobbin_range_fn body;
            atomic_ptr awaited; /* the task that its body sleeps on, with no time limit */
        } job;
        struct {
            atomic_u64 members;          /* see task/members.h */
            struct hlist_node *children; /* under the lock */
            struct task *cancelled_from; /* the group to return to; only its canceller uses it */
            char *first_failed;          /* a cell: the name of the member that failed first */
            uint64_t depth;              /* greater than that of every group above it */
            atomic_ptr known_ancestor;   /* a group that was found above it, or NULL */
        } group;
        struct {
            atomic_ptr decider; /* the edge that fired first, or the task itself if cancelled */
            atomic_u32 is_wound_down; /* of a race: all of its losers have been cancelled */
            /* Called by the canceller, which has pinned it. */
            void (*on_cancel)(struct task *task, enum lock_patience patience);
        } combination;
        struct {
            void (*on_last_release)(bobbin_task promise); /* called if it is still unresolved */
            /* The rest are a watch's, and zero in any other promise. See watch/watcher.h.
             * The canceller calls `on_cancel` before the task ends. False if it gave up. */
            bool (*on_cancel)(struct task *task, enum lock_patience patience);
            intptr_t descriptor;
            struct list in_descriptor;
            uint64_t first_round;
        } promise;
        struct {
            struct task_host *host;  /* under the lock */
            struct mail notice_mail; /* these two: see coroutine/delivery.h */
            atomic_u32 notice_is_sent;
            union {
                struct { /* while it is WAITING */
                    union {
                        struct mail start_mail;
                        struct list in_posts;
                    };
                    double delay;
                };
                struct {                       /* while it is RUNNING */
                    struct coroutine *running; /* the loop thread's alone */
                    atomic_ptr scope; /* its children's hidden group; see group/children.h */
                };
            };
        } coroutine;
    };
};

enum { RECORD_SIZE = 3 * CACHE_LINE };
_Static_assert(sizeof(struct task) <= RECORD_SIZE, "a record is three cache lines");
_Static_assert(offsetof(struct task, waiters) <= CACHE_LINE, "a plain job touches one");

HOT_INLINE enum phase state_phase(uint64_t state) {
    return (enum phase)(state & STATE_PHASE);
}

HOT_INLINE uint64_t state_in_phase(uint64_t state, enum phase phase) {
    return (state & ~(uint64_t)(STATE_PHASE | STATE_PRIORITY_CHANGED)) | phase;
}

HOT_INLINE uint64_t state_generation(uint64_t state) {
    return state / STATE_GENERATION;
}

/* Whether the record is still that task, and it has not ended. */
HOT_INLINE bool state_is_live(uint64_t state, uint64_t generation) {
    return state_generation(state) == generation && state_phase(state) != PHASE_DONE;
}

/* Whether a user may still use a handle of that generation. */
HOT_INLINE bool state_is_held(uint64_t state, uint64_t generation) {
    return state_generation(state) == generation &&
           ((state & STATE_REFERENCES) ||
            ((state & STATE_LENT) && state_phase(state) != PHASE_DONE));
}

HOT_INLINE bool task_is_locked(const struct task *task) {
    return load_relaxed(&task->state) & STATE_LOCKED;
}

HOT_INLINE enum phase task_phase(const struct task *task) {
    return state_phase(load_relaxed(&task->state));
}

HOT_INLINE struct task *task_of(bobbin_task handle) {
    return (struct task *)handle.record;
}

HOT_INLINE bobbin_task handle_of(struct task *task) {
    const bobbin_task handle = {task, state_generation(load_relaxed(&task->state))};
    return handle;
}

/* An ended task with no record. The handle holds the status, which is success or the error of a
 * call that could not make its task, and so is never BOBBIN_CANCELLED. */
static inline bobbin_task handle_ended(int status) {
    const bobbin_task handle = {NULL, (uint32_t)status};
    return handle;
}

static inline bobbin_result handle_result(bobbin_task handle) {
    return bobbin_fail((int32_t)(uint32_t)handle.generation);
}

/* Tags in the low bits of `parent`. */
enum parent_tag {
    PARENT_IS_FOREIGN = 1,  /* the parent is in another pool */
    PARENT_MAY_CHANGE = 2,  /* see group/ancestors.h */
    PARENT_STILL_LINKS = 4, /* see task/links.h */
    PARENT_TAGS = 7,
};

HOT_INLINE struct task *task_parent(const struct task *task) {
    return (struct task *)((uintptr_t)load_relaxed(&task->parent) & ~(uintptr_t)PARENT_TAGS);
}

/* For a walk that holds no lock or reference. NULL if the parent is in another pool, which may have
 * been destroyed, or if the parent may change, so that its record may have been reused. */
HOT_INLINE struct task *task_parent_if_steady(const struct task *task) {
    void *parent = load_relaxed(&task->parent);
    return (uintptr_t)parent & PARENT_TAGS ? NULL : (struct task *)parent;
}

HOT_INLINE uintptr_t parent_tagged(const struct task *task, const struct task *parent) {
    const bool is_foreign = parent && slab_of(parent)->context != slab_of(task)->context;
    return (uintptr_t)parent | (is_foreign ? PARENT_IS_FOREIGN : 0);
}

HOT_INLINE bobbin_result task_result(const struct task *task) {
    bobbin_result result = bobbin_ok_int((int64_t)load_relaxed(&task->value));
    result.status = (int32_t)load_relaxed(&task->status);
    return result;
}

HOT_INLINE void task_store_result(struct task *task, bobbin_result result) {
    /* Pairs with the fence in handle_peek: a thread that reads this result also sees the generation
     * that it belongs to. */
    fence_release();
    store_relaxed(&task->value, (uint64_t)result.value.i);
    store_relaxed(&task->status, (uint32_t)result.status);
}

HOT_INLINE bool status_is_failure(int status) {
    return status != BOBBIN_OK && status != BOBBIN_CANCELLED;
}

HOT_INLINE bool task_has_cancel_flag(const struct task *task) {
    return task && (load_acquire(&task->state) & STATE_CANCELLED);
}

/* For a task that has not ended. A cancel sets the flag of every group below the cancelled one, so
 * it is enough to look at the task and its parent. */
HOT_INLINE bool task_is_cancelled(const struct task *task) {
    return task_has_cancel_flag(task) || task_has_cancel_flag(task_parent(task));
}

/* Moves the task on if it is in phase `from` with none of the flags in `unless`. */
HOT_INLINE bool task_advance(bobbin_task handle, enum phase from, enum phase to, uint64_t unless) {
    struct task *task = task_of(handle);
    uint64_t state = load_relaxed(&task->state);
    while (state_generation(state) == handle.generation && (state & (STATE_PHASE | unless)) == from)
        if (compare_swap(&task->state, &state, state_in_phase(state, to)))
            return true;
    return false;
}

HOT_INLINE struct task_extras *task_extras(const struct task *task) {
    return (struct task_extras *)load_acquire(&task->extras);
}

/* NULL if the task has no limit. For a task that has not ended. */
HOT_INLINE struct permit *task_permit(const struct task *task) {
    return task->traits & TRAIT_LIMITED ? task_extras(task)->permit : NULL;
}

/* NULL unless the task is a job with a delay. */
HOT_INLINE struct timer *task_delay(const struct task *task) {
    return task->traits & TRAIT_DELAYED ? task_extras(task)->delay : NULL;
}

/* The priority of a job or a coroutine that has not ended. */
HOT_INLINE enum priority task_priority(const struct task *task) {
    const struct task_extras *extras =
        load_relaxed(&task->state) & STATE_WAS_LOCKED ? task_extras(task) : NULL;
    return (enum priority)(extras ? load_relaxed(&extras->priority) : task->priority);
}

/* For the loop thread, as its coroutine begins a wait. Clear `waits_for` when the wait is over. */
static inline void coroutine_note_wait(struct task *task, void *target, uint32_t flags) {
    const uint32_t count = load_relaxed(&task->wait_note) / WAIT_NOTE_COUNT + 1;
    store_relaxed(&task->wait_note, count * WAIT_NOTE_COUNT | flags);
    store_release(&task->waits_for, target);
}

static inline const char *task_kind_name(enum task_kind kind) {
    static const char *const names[] = {[KIND_JOB] = "job",         [KIND_COROUTINE] = "coroutine",
                                        [KIND_PROMISE] = "promise", [KIND_GROUP] = "group",
                                        [KIND_ALL] = "all",         [KIND_ANY] = "any",
                                        [KIND_RACE] = "race"};
    return names[kind];
}

/* Identifies the task in a trace. */
HOT_INLINE uint64_t task_trace_id(bobbin_task handle) {
    return (uint64_t)(uintptr_t)handle.record ^ handle.generation << 47;
}

#endif
