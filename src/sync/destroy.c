#include "sync/destroy.h"

#include "base/memory.h"
#include "sync/wait_target.h"
#include "task/step.h"

struct destroy_step {
    struct step step;
    struct sync_object object;
};

static bool destroy_step_advance(struct step *step, enum lock_patience patience,
                                 struct completion_list *completions) {
    (void)completions;
    const struct sync_object *object = &((struct destroy_step *)step)->object;
    struct spin spin = {0};
    for (size_t index = 0; index < object->queue_count; index++) {
        for (uint64_t users; (users = load_acquire(&object->queues[index].users));) {
            if (users >= QUEUE_WAITER) {
                object->report_in_use(object->block);
                return true;
            }
            if (!spin_again(&spin, patience))
                return false;
            if (patience == LOCK_OR_WAIT) /* the call may be a close, whose rest is a later step */
                step_thread_before_wait();
        }
    }
    while (wait_target_has_readers())
        if (!spin_again(&spin, patience))
            return false;
    memory_free_lines(object->allocator, object->block, object->size);
    return true;
}

/* The object may have outlived its pool. The pool of the caller's own loop is known to be there. */
void sync_object_destroy(struct sync_object object) {
    bobbin_pool *pool = tick_pool();
    struct destroy_step destroy = {STEP(destroy_step_advance, destroy, pool), object};
    if (pool && pool->scheduler.allocator == object.allocator)
        step_run(&destroy.step, &(struct completion_list){0});
    else
        destroy_step_advance(&destroy.step, LOCK_OR_WAIT, NULL);
}
