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

void completions_hand_over(struct completion_list *completions) {
    struct completions_step rest = {STEP(completions_step_advance, rest, tick_pool()),
                                    completions->first, completions->last};
    *completions = (struct completion_list){0};
    step_hand_over(&rest.step, completions);
}

/* A task that has not ended keeps its pool from being destroyed. */
bool completions_hand_over_running(void) {
    for (const struct running_completions *run = running_completions; run; run = run->outer) {
        struct completion_list *list = run->list;
        if (!list->first)
            continue;
        const struct completions_step rest = {
            STEP(completions_step_advance, rest, pool_of(list->first)), list->first, list->last};
        if (!step_try_handing_over(&rest.step))
            return false;
        list->first = NULL;
    }
    return true;
}
