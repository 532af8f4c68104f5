#include "wait/piece_awaits.h"

#include "base/spin.h"
#include "coroutine/own_loops.h"
#include "os/fork.h"
#include "wait/deadlock.h"

DEFINE_SHARED THREAD_LOCAL struct piece_awaits *current_piece_awaits;
RESET_IN_FORKED_CHILD(current_piece_awaits, NULL);

static void piece_awaits_lock(struct piece_awaits *list) {
    for (unsigned turns = 0; exchange(&list->is_locked, 1);)
        spin_wait(&turns);
}

static void piece_awaits_unlock(struct piece_awaits *list) {
    store_release(&list->is_locked, 0);
}

void piece_await_begin(struct piece_await *await, bobbin_task target) {
    /* A coroutine may never return from its await, and does not block its thread. */
    await->list = current_context->kind <= CONTEXT_JOB ? current_piece_awaits : NULL;
    await->target = target;
    store_relaxed(&await->must_fail, 0);
    if (!await->list)
        return;
    piece_awaits_lock(await->list);
    hlist_push(&await->list->first, &await->link);
    piece_awaits_unlock(await->list);
}

void piece_await_end(struct piece_await *await) {
    if (!await->list)
        return;
    piece_awaits_lock(await->list);
    hlist_remove(&await->link);
    piece_awaits_unlock(await->list);
}

static bool piece_awaits_exist(struct piece_awaits *list) {
    piece_awaits_lock(list);
    const bool has_any = list->first != NULL;
    piece_awaits_unlock(list);
    return has_any;
}

void piece_awaits_serve(struct piece_awaits *list) {
    piece_awaits_lock(list);
    for (struct hlist_node *link = list->first; link; link = link->next) {
        struct piece_await *await = CONTAINER_OF(link, struct piece_await, link);
        if (deadlock_needs_own_coroutine(await->target, NEVER))
            store_relaxed(&await->must_fail, 1);
        else
            own_loops_prefer(await->target);
    }
    piece_awaits_unlock(list);
    /* A clean-up may free what the pieces use, so none runs unless a piece has asked to wait. */
    while (piece_awaits_exist(list) && own_loops_unwind_some(NULL)) {
    }
}
