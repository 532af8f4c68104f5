/* A stack pool that all threads use, under a mutex. A tick does not wait for the mutex: it maps a
 * stack of its own, and leaves one that it gives back for the mutex's next holder. */
#ifndef BOBBIN_FIBER_SHARED_STACKS_H
#define BOBBIN_FIBER_SHARED_STACKS_H

#include "fiber/stack.h"

struct shared_stacks {
    struct os_mutex mutex;
    struct stack_pool pool;
    atomic_ptr left; /* given while the mutex was busy, and linked by `next_warm` */
};

/* Generators belong to no pool. Stacks for each thread would need a destructor at thread exit, and
 * that would outlive the library's code after dlclose. */
DECLARE_SHARED struct shared_stacks generator_stacks;

/* As stack_take, stack_give and stack_pool_destroy. The last one's caller holds the mutex. */
INTERNAL const char *shared_stack_take(struct shared_stacks *shared, size_t size,
                                       struct stack *stack);
INTERNAL void shared_stack_give(struct shared_stacks *shared, struct stack stack);
INTERNAL void shared_stacks_destroy(struct shared_stacks *shared);

#endif
