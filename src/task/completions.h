/* Leaves the rest of a completion list to the step thread. There are two reasons to: a tick's slice
 * is over, or a task's callback is waiting, perhaps for a task that is later in the same list. */
#ifndef BOBBIN_TASK_COMPLETIONS_H
#define BOBBIN_TASK_COMPLETIONS_H

#include "task/waiter.h"

/* A list that its thread will go on with once the code that runs now has returned. */
struct running_completions {
    struct completion_list *list;
    const struct running_completions *outer;
};

/* The calling thread's innermost one, or NULL. */
DECLARE_SHARED THREAD_LOCAL const struct running_completions *running_completions;

static inline void running_completions_push(struct running_completions *running,
                                            struct completion_list *list) {
    *running = (struct running_completions){list, running_completions};
    running_completions = running;
}

static inline void running_completions_pop(const struct running_completions *running) {
    ASSERT(running_completions == running);
    running_completions = running->outer;
}

/* For a tick, and a list that is not empty. It empties the list, or else begins a new slice. */
INTERNAL RARE void completions_hand_over(struct completion_list *completions);

/* How long a callback waits before it calls the function below. Most waits are for something else,
 * and end sooner. */
#define COMPLETIONS_HELD_SECONDS 0.01

/* Hands over all of the calling thread's lists. False if there is no memory or no thread. The
 * caller must not run them itself: their callbacks may need its own to return. */
INTERNAL RARE bool completions_hand_over_running(void);

#endif
