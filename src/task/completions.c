#include "task/completions.h"

#include "os/fork.h"
#include "task/step.h"

DEFINE_SHARED THREAD_LOCAL const struct running_completions *running_completions;
RESET_IN_FORKED_CHILD(running_completions, NULL);

struct completions_step {
    struct step step;
    struct task *first, *last;
};

/* The list that it is given is empty. */
static bool completions_step_advance(struct step *step, enum lock_patience patience,
                                     struct completion_list *completions) {
    (void)patience;
    const struct completions_step *rest = (const struct completions_step *)step;
    ASSERT(!completions->first);
    *completions = (struct completion_list){.first = rest->first, .last = rest->last};
    return true;
}

/* A task that has not ended keeps its pool from being destroyed. */
void completions_hand_over(struct completion_list *completions) {
    bobbin_pool *pool = current_tick ? tick_pool() : pool_of(completions->first);
    struct completions_step rest = {STEP(completions_step_advance, rest, pool), completions->first,
                                    completions->last};
    *completions = (struct completion_list){0};
    step_hand_over(&rest.step, completions);
}

void completions_hand_over_running(void) {
    for (const struct running_completions *run = running_completions; run; run = run->outer) {
        if (run->list->first)
            completions_hand_over(run->list);
        if (run->list->first)
            pool_of(run->list->first)->run_completions(run->list);
    }
}
