/* Leaves the rest of a completion list to the step thread. There are two reasons to: a tick's slice
 * is over, or a task's callback is waiting, perhaps for a task that is later in the same list. */
#ifndef BOBBIN_TASK_COMPLETIONS_H
#define BOBBIN_TASK_COMPLETIONS_H

#include "task/waiter.h"

/* A list that completions_run is in the middle of. */
struct running_completions {
    struct completion_list *list;
    const struct running_completions *outer;
};

/* The calling thread's innermost one, or NULL. */
DECLARE_SHARED THREAD_LOCAL const struct running_completions *running_completions;

/* For a list that is not empty. It empties the list, or else begins a new slice. */
INTERNAL RARE void completions_hand_over(struct completion_list *completions);

/* How long a callback waits before it calls the function below. Most waits are for something else,
 * and end sooner. */
#define COMPLETIONS_HELD_SECONDS 0.01

/* Hands over all of the calling thread's lists. If it cannot, it runs them itself. */
INTERNAL RARE void completions_hand_over_running(void);

#endif
