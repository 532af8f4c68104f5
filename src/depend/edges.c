#include "depend/edges.h"

#include "task/handle.h"

bool edge_subscribe(struct edge *edge, uint64_t flags) {
    if (edge->input.record && task_subscribe(edge->input, &edge->waiter, flags))
        return true;
    bool stale;
    store_relaxed(&edge->status, (uint32_t)handle_peek(edge->input, flags, &stale).status);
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
