/* A pool's step thread. It makes the calls that ticks have left to it, oldest first; see
 * task/step.h. Posting a call takes no lock: the caller pushes it on `calls`, and wakes the thread
 * if that was empty. The thread takes all of `calls` at once.
 *
 * A call may run a user's callback that waits for a later call. So before the thread sleeps in a
 * wait, it starts another in its place. It exits when the call that it is in has returned. */
#ifndef BOBBIN_SCHED_STEP_THREAD_H
#define BOBBIN_SCHED_STEP_THREAD_H

#include "base/report.h"
#include "base/service_thread.h"

struct step_call {
    struct step_call *next;
    void (*run)(struct step_call *call);
};

struct step_thread {
    struct service_thread service;
    atomic_ptr calls;      /* newest first */
    atomic_u32 unfinished; /* how many calls have been posted, and have not returned */
    const struct reporter *reporter;

    /* These belong to the thread that serves now. */
    struct step_call *taken; /* oldest first */
    bool has_reported;
};

/* The sum of `unfinished` over all pools, without the calls whose thread has been replaced. */
DECLARE_SHARED atomic_u32 unfinished_step_calls;

INTERNAL void step_thread_init(struct step_thread *thread, struct thread_set *threads,
                               const struct reporter *reporter);
/* Starts it, if need be. Always false under replay, where no thread is ever preempted and a tick
 * does all of its work itself. */
INTERNAL bool step_thread_serves_ticks(struct step_thread *thread);
/* For a thread that has been started. The caller keeps the pool from being destroyed. */
INTERNAL void step_thread_post(struct step_thread *thread, struct step_call *call);

/* For any thread that is about to wait for as long as other tasks take. False if it is a step
 * thread and no other could be started: it must then ask again soon. */
INTERNAL bool step_thread_before_wait(void);

/* Whether the caller is, or was, the step thread of any pool. */
INTERNAL bool step_thread_has_caller(void);

/* If this is true, the caller sees all that the calls did which were posted before. */
static inline bool step_thread_is_idle(const struct step_thread *thread) {
    return !load_acquire(&thread->unfinished);
}

/* The same for every pool, for a caller that does not know which ones its ticks have used. */
HOT_INLINE bool step_threads_are_idle(void) {
    return !load_acquire(&unfinished_step_calls);
}

#endif
