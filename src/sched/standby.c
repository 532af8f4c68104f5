#include "sched/standby.h"

bool standby_join(struct scheduler *scheduler, struct standby *standby, uint32_t failures) {
    os_mutex_lock(&scheduler->lists_lock);
    const bool joins = load_relaxed(&scheduler->start_failures) == failures;
    if (joins)
        list_append(&scheduler->standby, &standby->list);
    os_mutex_unlock(&scheduler->lists_lock);
    return joins;
}

void standby_leave(struct scheduler *scheduler, struct standby *standby) {
    os_mutex_lock(&scheduler->lists_lock);
    if (standby->list.next)
        list_remove(&standby->list);
    else
        fetch_sub(&standby->sleeper->word, (uint32_t)SLEEPER_ALERTED);
    os_mutex_unlock(&scheduler->lists_lock);
}

void standby_alert(struct scheduler *scheduler) {
    os_mutex_lock(&scheduler->lists_lock);
    fetch_add(&scheduler->start_failures, 1);
    if (!list_is_empty(&scheduler->standby)) {
        struct sleeper *sleeper =
            CONTAINER_OF(list_pop_front(&scheduler->standby), struct standby, list)->sleeper;
        if (sleeper_mark(sleeper, SLEEPER_ALERTED))
            futex_wake(&sleeper->word);
    }
    os_mutex_unlock(&scheduler->lists_lock);
}
