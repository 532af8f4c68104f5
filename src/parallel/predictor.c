#include "parallel/predictor.h"

enum {
    PREDICTOR_ENTRIES = 32,
    SHORT_FOR_NS = 2500, /* sharing a parallel for this short costs more than it saves */
    STREAK_NEEDED = 4,   /* short calls in a row, before another is predicted */
};

_Static_assert(PREDICTOR_ENTRIES * sizeof(struct for_history) <=
                   sizeof((struct task_thread *)NULL)->for_history,
               "the entries fit in the area that struct task_thread reserves for them");

struct for_history *predictor_look_up(struct task_thread *thread, uintptr_t key) {
    struct for_history *entries = (struct for_history *)(void *)thread->for_history;
    struct for_history *history = &entries[key / 16 % PREDICTOR_ENTRIES];
    if (history->key != key)
        *history = (struct for_history){.key = key};
    return history;
}

bool predictor_expects_short(const struct for_history *history, size_t count) {
    return history->short_streak >= STREAK_NEEDED &&
           history->cost.mean_ns * (double)count < 2 * SHORT_FOR_NS;
}

void predictor_record(struct for_history *history, size_t count, struct item_cost cost,
                      bool was_shared) {
    const double total_ns = cost.mean_ns * (double)count;
    /* Shared items take up to twice as long, because their data moves between caches. */
    if (total_ns > (was_shared ? 2 : 1) * SHORT_FOR_NS)
        history->short_streak = 0;
    else if (history->short_streak < STREAK_NEEDED)
        history->short_streak++;
    history->cost = cost;
}
