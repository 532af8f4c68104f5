#include "task/edge.h"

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

int edges_status(const struct edge *edge) {
    int status = BOBBIN_OK;
    for (; edge && !status_is_failure(status); edge = edge->next)
        if (edge_status(edge) != BOBBIN_OK)
            status = edge_status(edge);
    return status;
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
