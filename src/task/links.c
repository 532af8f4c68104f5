#include "task/links.h"

#include "task/handle.h"

/* A request is a member's address, with this bit if it is to be unlinked. A member can have one of
 * each kind in the stack, so the two kinds use different fields as their link. */
enum { REQUEST_UNLINKS = 1 };

static bool request_unlinks(const void *request) {
    return (uintptr_t)request & REQUEST_UNLINKS;
}

static struct task *request_member(void *request) {
    return (struct task *)((uintptr_t)request & ~(uintptr_t)REQUEST_UNLINKS);
}

static void *request_next(void *request) {
    const struct task *member = request_member(request);
    return request_unlinks(request) ? member->next_request : member->in_parent.next;
}

static void request_set_next(void *request, void *next) {
    struct task *member = request_member(request);
    if (request_unlinks(request))
        member->next_request = next;
    else
        member->in_parent.next = next;
}

/* Step 1. */
static RARE void group_push_request(struct task *group, void *request) {
    void *newest = load_relaxed(&group->link_requests);
    do {
        request_set_next(request, newest);
    } while (!compare_swap(&group->link_requests, &newest, request));
}

/* A canceller may have taken it out already. */
static void member_unlink(struct task *member) {
    if (member->in_parent.from)
        hlist_remove(&member->in_parent);
}

static void group_carry_out(struct task *group, void *request) {
    struct task *member = request_member(request);
    if (!request_unlinks(request)) {
        hlist_push(&group->group.children, &member->in_parent);
        return;
    }
    member_unlink(member);
    if (link_let_go(member)) {
        record_clear(member);
        store_give(member, STORE_RECORD);
    }
}

static void group_take_requests(struct task *group) {
    void *oldest = NULL;
    for (void *request = exchange(&group->link_requests, NULL), *older; request; request = older) {
        older = request_next(request);
        request_set_next(request, oldest);
        oldest = request;
    }
    for (void *newer; oldest; oldest = newer) {
        newer = request_next(oldest);
        group_carry_out(group, oldest);
    }
}

void group_serve_requests(struct task *group) {
    if (UNLIKELY(load_relaxed(&group->link_requests)))
        group_take_requests(group);
}

uint64_t group_lock_children(struct task *group, enum lock_patience patience) {
    const uint64_t locked = task_lock_live(handle_of(group), 0, patience);
    ASSERT(locked);
    if (LIKELY(locked != LOCK_IS_BUSY))
        group_serve_requests(group);
    return locked;
}

bool group_link(struct task *task) {
    struct task *parent = task_parent(task);
    const uint64_t locked = group_lock_children(parent, LOCK_OR_GIVE_UP);
    if (UNLIKELY(locked == LOCK_IS_BUSY)) {
        group_push_request(parent, task);
        return !task_has_cancel_flag(parent);
    }
    if (!(locked & STATE_CANCELLED))
        hlist_push(&parent->group.children, &task->in_parent);
    task_unlock_pinned(parent, locked);
    return !(locked & STATE_CANCELLED);
}

bool group_try_unlink(struct task *task) {
    struct task *parent = task_parent(task);
    if (!parent)
        return true;
    const uint64_t locked = group_lock_children(parent, LOCK_OR_GIVE_UP);
    if (UNLIKELY(locked == LOCK_IS_BUSY))
        return false;
    member_unlink(task);
    task_unlock_pinned(parent, locked);
    return true;
}

bool group_unlink_ended(struct task *task) {
    if (LIKELY(group_try_unlink(task)))
        return true;
    store_relaxed(&task->parent,
                  (void *)((uintptr_t)load_relaxed(&task->parent) | PARENT_STILL_LINKS));
    group_push_request(task_parent(task), (void *)((uintptr_t)task | REQUEST_UNLINKS));
    return false;
}

bool group_take_child(struct task *group, struct hlist_node *const *list,
                      enum lock_patience patience, struct task_visit *child) {
    const uint64_t locked = group_lock_children(group, patience);
    if (locked == LOCK_IS_BUSY)
        return false;
    *child = (struct task_visit){{NULL, 0}, NULL};
    while (!child->handle.record) {
        if (!*list)
            group_take_requests(group); /* step 3 */
        if (!*list)
            break;
        struct task *member = CONTAINER_OF(*list, struct task, in_parent);
        hlist_remove(*list);
        /* One that has been disposed of has the generation of the record's next task. */
        const uint64_t state = load_relaxed(&member->state);
        if (state_phase(state) != PHASE_DONE)
            *child = (struct task_visit){{member, state_generation(state)},
                                         pool_retain_if_foreign(group, member)};
    }
    task_unlock_pinned(group, locked);
    return true;
}
