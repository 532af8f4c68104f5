#include "fiber/shared_stacks.h"

#include "base/assert.h"
#include "base/tick.h"

static void shared_stacks_collect(struct shared_stacks *shared) {
    ASSERT(os_mutex_is_held(&shared->mutex));
    if (LIKELY(!load_relaxed(&shared->left)))
        return;
    for (struct stack_header *header = exchange(&shared->left, NULL), *next; header;
         header = next) {
        next = header->next_warm;
        stack_give(&shared->pool, (struct stack){header->base, (char *)header});
    }
}

const char *shared_stack_take(struct shared_stacks *shared, size_t size, struct stack *stack) {
    if (!mutex_acquire(&shared->mutex, tick_patience()))
        return stack_take_alone(&shared->pool, size, stack);
    shared_stacks_collect(shared);
    const char *failure = stack_take(&shared->pool, size, stack);
    os_mutex_unlock(&shared->mutex);
    return failure;
}

void shared_stack_give(struct shared_stacks *shared, struct stack stack) {
    if (mutex_acquire(&shared->mutex, tick_patience())) {
        shared_stacks_collect(shared);
        stack_give(&shared->pool, stack);
        os_mutex_unlock(&shared->mutex);
        return;
    }
    struct stack_header *header = stack_header_of(&stack);
    void *newest = load_relaxed(&shared->left);
    do {
        header->next_warm = newest;
    } while (!compare_swap(&shared->left, &newest, header));
}

void shared_stacks_destroy(struct shared_stacks *shared) {
    shared_stacks_collect(shared);
    stack_pool_destroy(&shared->pool);
}

DEFINE_SHARED struct shared_stacks generator_stacks = {.mutex = OS_MUTEX_INIT};

static void generator_stacks_lock(void) {
    os_mutex_lock(&generator_stacks.mutex);
}

static void generator_stacks_unlock(void) {
    os_mutex_unlock(&generator_stacks.mutex);
}

/* Without this, a child of fork could inherit the mutex from a thread that it does not have. */
RUNS_AT_LOAD static void generator_stacks_load(void) {
    os_on_fork(generator_stacks_lock, generator_stacks_unlock, generator_stacks_unlock);
}

RUNS_AT_UNLOAD(generator_stacks_unload) {
    if (!os_mutex_try_lock(&generator_stacks.mutex))
        return; /* the process is exiting while another thread still runs */
    shared_stacks_destroy(&generator_stacks);
    generator_stacks_unlock();
}
