#include "sched/lent_stack.h"

#include "fiber/fiber.h"

/* It stays with the thread state, for later owners too, until the pool is destroyed. */
struct lent_stack {
    struct fiber helper, waiter;
    struct stack stack;
    struct stack_pool pool;
    bool (*help)(void *arg); /* NULL while the stack is not in use */
    void *arg;
    bool helped;
};

static struct lent_stack *lent_stack_create(const struct scheduler *scheduler) {
    struct lent_stack *lent = memory_alloc_lines(scheduler->allocator, sizeof *lent);
    if (!lent)
        return NULL;
    lent->pool.allocator = scheduler->allocator;
    if (!stack_take(&lent->pool, scheduler->threads.stack_size, &lent->stack))
        return lent;
    stack_pool_destroy(&lent->pool);
    memory_free_lines(scheduler->allocator, lent, sizeof *lent);
    return NULL;
}

void lent_stack_destroy(struct thread_state *thread) {
    struct lent_stack *lent = thread->lent_stack;
    if (!lent)
        return;
    stack_give(&lent->pool, lent->stack);
    stack_pool_destroy(&lent->pool);
    memory_free_lines(thread->scheduler->allocator, lent, sizeof *lent);
}

static void lent_stack_main(struct fiber *fiber) {
    struct lent_stack *lent = CONTAINER_OF(fiber, struct lent_stack, helper);
    lent->helped = lent->help(lent->arg);
    fiber_switch(&lent->helper, &lent->waiter);
}

/* False on a generator's stack, for example, where no thread runs jobs. */
static bool is_on_thread_stack(void) {
    uintptr_t low;
    uintptr_t high;
    return !thread_stack_bounds(&low, &high) || (uintptr_t)FRAME_ADDRESS() - low < high - low;
}

bool lent_stack_call(struct thread_state *thread, bool (*help)(void *arg), void *arg) {
    ASSERT(thread_state_is_own(thread));
    if (!is_on_thread_stack())
        return false;
    if (!thread->lent_stack)
        thread->lent_stack = lent_stack_create(thread->scheduler);
    struct lent_stack *lent = thread->lent_stack;
    if (!lent || lent->help)
        return false;
    /* Thieves of this thread's jobs read the range, so it is set only before the first job. */
    if (!thread->help_stack_size) {
        thread->help_stack_low =
            (uintptr_t)lent->stack.base + thread->scheduler->threads.stack_size / 2;
        thread->help_stack_size = (uintptr_t)lent->stack.top - thread->help_stack_low;
    }
    lent->help = help;
    lent->arg = arg;
    fiber_prepare(&lent->helper, &lent->stack, lent->stack.top, lent_stack_main);
    fiber_switch(&lent->waiter, &lent->helper);
    fiber_discard(&lent->helper, &lent->stack);
    lent->help = NULL;
    return lent->helped;
}
