#include "depend/edges.h"

#include "task/handle.h"

struct edge *edges_append(struct task_thread *thread, struct task *task, struct edge ***end,
                          bobbin_task input) {
    struct edge *edge = store_take(thread, STORE_CELL);
    if (!edge)
        return NULL;
    *edge = (struct edge){.task = task, .input = input, .status = {(uint32_t)BOBBIN_PENDING}};
    edge->keeps_pool = input.record && pool_of(input.record) != pool_of(task);
    if (UNLIKELY(edge->keeps_pool))
        fetch_add(&pool_of(input.record)->references, 1);
    **end = edge;
    *end = &edge->next;
    return edge;
}

void edge_set_owning(struct edge *edge, bool owns_input) {
    if (UNLIKELY(edge->keeps_pool) && edge->owns_input != owns_input)
        fetch_add(&pool_of(edge->input.record)->foreign_owners, owns_input ? 1 : UINT64_MAX);
    edge->owns_input = owns_input;
}

bool edge_subscribe(struct edge *edge, uint64_t flags) {
    if (edge->input.record && task_subscribe(edge->input, &edge->waiter, flags))
        return true;
    bool stale;
    store_relaxed(&edge->status, (uint32_t)handle_peek(edge->input, flags, &stale).status);
    return false;
}

int edges_status(const struct edge *edge) {
    int input_status = BOBBIN_OK;
    for (; edge && !status_is_failure(input_status); edge = edge->next)
        if (edge_status(edge) != BOBBIN_OK)
            input_status = edge_status(edge);
    return input_status;
}

void edges_release_inputs(struct edge *edge) {
    for (; edge; edge = edge->next) {
        if (!edge->owns_input)
            continue;
        if (!handle_release(edge->input))
            fail_stale(edge->input, "bobbin_then or take_after");
        edge_set_owning(edge, false);
    }
}

void edges_free(struct edge *edge) {
    while (edge) {
        struct edge *next = edge->next;
        if (UNLIKELY(edge->keeps_pool)) {
            edge_set_owning(edge, false);
            pool_release(pool_of(edge->input.record));
        }
        store_give(edge, STORE_CELL);
        edge = next;
    }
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
