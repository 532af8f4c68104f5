#include "depend/edges.h"

#include "task/handle.h"
#include "task/step.h"

static bobbin_result edge_read_input(struct edge *edge, uint64_t flags) {
    bool stale;
    const bobbin_result result = handle_peek(edge->input, flags, &stale);
    store_relaxed(&edge->status, (uint32_t)result.status);
    return result;
}

/* It has a reference to the input, since the task may only have borrowed one. */
struct subscribe_step {
    struct step step;
    struct edge *edge;
    uint64_t flags;
    unpin_function *unpin;
};

static bool subscribe_step_advance(struct step *step, enum lock_patience patience,
                                   struct completion_list *completions) {
    const struct subscribe_step *rest = (const struct subscribe_step *)step;
    struct edge *edge = rest->edge;
    const enum subscription outcome = task_add_waiter(
        edge->input, &edge->waiter, task_is_urgent(edge->task), rest->flags, patience);
    if (outcome == SUBSCRIPTION_BUSY)
        return false;
    if (outcome == SUBSCRIPTION_TOO_LATE)
        edge->waiter.wake(&edge->waiter, edge_read_input(edge, rest->flags), completions);
    handle_release(edge->input);
    rest->unpin(edge->task, completions);
    return true;
}

/* The caller has pinned the task too, so the step cannot end it on this thread. */
static RARE void edge_subscribe_later(struct edge *edge, uint64_t flags, unpin_function *unpin) {
    struct subscribe_step rest = {STEP(subscribe_step_advance, rest, pool_of(edge->input.record)),
                                  edge, flags, unpin};
    struct completion_list completions = {0};
    fetch_add(&edge->task->unmet, 1);
    step_hand_over(&rest.step, &completions);
    completions_run(&completions);
}

bool edge_subscribe_failed(struct edge *edge, uint64_t flags, enum subscription outcome,
                           unpin_function *unpin) {
    if (UNLIKELY(outcome == SUBSCRIPTION_BUSY) && handle_retain(edge->input)) {
        edge_subscribe_later(edge, flags, unpin);
        return true;
    }
    edge_read_input(edge, flags);
    return false;
}

bobbin_task edges_next_input(bobbin_task handle, const struct edge **cursor, bobbin_pool **kept) {
    bobbin_task input = {NULL, 0};
    const uint64_t locked = task_lock(handle, IF_LIVE, 0);
    if (!locked)
        return input;
    const struct edge *edge = *cursor ? (*cursor)->next : task_of(handle)->edges;
    for (; edge && !input.record; edge = edge->next) {
        *cursor = edge;
        if (edge_status(edge) == BOBBIN_PENDING && (kept || !edge->keeps_pool))
            input = edge->input;
    }
    if (kept && input.record)
        *kept = pool_retain_if_foreign(handle.record, input.record);
    task_unlock(task_of(handle), locked);
    return input;
}

bool edges_all_pending(bobbin_task handle) {
    const uint64_t locked = task_lock(handle, IF_LIVE, 0);
    if (!locked)
        return false;
    const struct edge *edge = task_of(handle)->edges;
    while (edge && edge_status(edge) == BOBBIN_PENDING)
        edge = edge->next;
    task_unlock(task_of(handle), locked);
    return !edge;
}
