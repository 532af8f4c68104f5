#include "task/wakes.h"

#include "task/step.h"

struct wakes_step {
    struct step step;
    struct wakes wakes;
};

static bool wakes_step_advance(struct step *step, enum lock_patience patience,
                               struct completion_list *completions) {
    (void)patience;
    return wakes_advance(&((struct wakes_step *)step)->wakes, false, completions);
}

void wakes_hand_over(struct wakes wakes, struct completion_list *completions) {
    struct wakes_step rest = {STEP(wakes_step_advance, rest, tick_pool()), wakes};
    step_hand_over(&rest.step, completions);
}
