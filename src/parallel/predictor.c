#include "parallel/predictor.h"

enum {
    PREDICTOR_ENTRIES = 32,
    SHORT_FOR_NS = 2500, /* sharing a parallel for this short costs more than it saves */
    FIRST_STREAK_NEEDED = 4,
    MOST_STREAK_NEEDED = 1024,
};

_Static_assert(PREDICTOR_ENTRIES * sizeof(struct for_history) <=
                   sizeof((struct task_thread *)NULL)->for_history,
               "the entries fit in the area that struct task_thread reserves for them");

struct for_history *predictor_look_up(struct task_thread *thread, bobbin_range_fn body) {
    struct for_history *entries = (struct for_history *)(void *)thread->for_history;
    struct for_history *history = &entries[(uintptr_t)body / 16 % PREDICTOR_ENTRIES];
    if (history->body != body)
        *history = (struct for_history){.body = body, .streak_needed = FIRST_STREAK_NEEDED};
    return history;
}

bool predictor_expects_short(const struct for_history *history, size_t count) {
    return history->short_streak >= history->streak_needed &&
           history->cost.mean_ns * (double)count < 2 * SHORT_FOR_NS;
}

void predictor_record(struct for_history *history, size_t count, struct item_cost cost,
                      bool ran_serially) {
    const double total_ns = cost.mean_ns * (double)count;
    /* Each prediction that was badly wrong doubles the evidence needed for the next one. */
    if (ran_serially && total_ns > 50 * SHORT_FOR_NS && history->streak_needed < MOST_STREAK_NEEDED)
        history->streak_needed = (uint16_t)(history->streak_needed * 2);
    /* Shared items take up to twice as long, because their data moves between caches. */
    if (total_ns > (ran_serially ? 1 : 2) * SHORT_FOR_NS)
        history->short_streak = 0;
    else if (history->short_streak < history->streak_needed)
        history->short_streak++;
    history->cost = cost;
}
