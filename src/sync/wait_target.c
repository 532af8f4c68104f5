#include "sync/wait_target.h"

#include "sync/channel.h"
#include "sync/guard.h"

/* It belongs to the process, because a guard or a channel may outlive its pool. */
static atomic_u32 wait_target_readers;

static void wait_target_read_guard(const bobbin_guard *guard, struct wait_target *target) {
    target->object = guard;
    target->name = load_acquire(&guard->name);
    target->owner = guard_owner(load_relaxed(&guard->word));
    target->is_held_by_coroutine = load_relaxed(&guard->holding_thread) != NULL;
    target->holder = target->owner ? load_relaxed(&guard->holding_task) : NULL;
}

bool wait_target_read(const atomic_ptr *waits_for, struct wait_target *target) {
    fetch_add(&wait_target_readers, 1);
    const uintptr_t word = (uintptr_t)load_acquire(waits_for);
    struct wait_queue *queue = (struct wait_queue *)(word & ~(uintptr_t)WAIT_KIND_MASK);
    *target = (struct wait_target){.kind = (enum wait_kind)(word & WAIT_KIND_MASK)};
    if (target->kind == WAITS_FOR_GUARD) {
        wait_target_read_guard(CONTAINER_OF(queue, bobbin_guard, queue), target);
    } else if (target->kind == WAITS_FOR_SEND || target->kind == WAITS_FOR_RECEIVE) {
        const bobbin_channel *channel = channel_of_queue(queue);
        target->object = channel;
        target->name = load_acquire(&channel->name);
    }
    fetch_sub(&wait_target_readers, 1U);
    return (word & WAIT_KIND_MASK) != 0;
}

bool wait_target_has_readers(void) {
    return fetch_add(&wait_target_readers, 0) != 0;
}
