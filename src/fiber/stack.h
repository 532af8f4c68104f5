/* Pooled stacks, touched on demand, each above a guard page. One thread at a time takes and gives
 * the stacks of a pool. It keeps a few warm for itself, and passes the rest on in batches to lists
 * that a trim (base/trimmer.h) can reach. */
#ifndef BOBBIN_FIBER_STACK_H
#define BOBBIN_FIBER_STACK_H

#include "base/memory.h"
#include "base/trimmer.h"

#include <stdbool.h>

/* Sizes are rounded up to a power of two between these. What is not touched costs only addresses.
 */
enum { STACK_SMALLEST_LOG2 = 14, STACK_LARGEST_LOG2 = sizeof(size_t) > 4 ? 32 : 30 };
enum { STACK_CLASSES = STACK_LARGEST_LOG2 - STACK_SMALLEST_LOG2 + 1 };
enum { STACK_DEFAULT_SIZE = 256 * 1024 };

struct stack {
    char *base; /* the lowest usable byte */
    char *top;  /* aligned to a cache line, and staggered so that tops do not share cache sets */
};

/* The pool's record of a stack. It lies at `top`, in the page that every user touches anyway. */
struct stack_header {
    struct stack_header *next_warm;
    struct stack_header *next_batch; /* these two are set in the first stack of an idle batch */
    unsigned batch_size;
    struct stack_class *size_class;
    struct stack_chunk *chunk;
    char *base;
    char *limit; /* see os_stack_commit; fiber_discard brings it up to date */
    unsigned valgrind_id;
};

static inline struct stack_header *stack_header_of(const struct stack *stack) {
    return (struct stack_header *)(void *)stack->top;
}

/* The stacks of one size. */
struct stack_class {
    /* The owner's alone. */
    struct stack_header *warm; /* given back with their pages in place, newest first */
    unsigned warm_count, warm_limit;

    atomic_u64 slots; /* in all of its mappings */

    /* Under the pool's lock. */
    struct stack_header *idle[TRIM_GENERATIONS]; /* stacks of batches, youngest first */
    struct stack_chunk *open;                    /* the mappings that have a vacant slot */
    size_t idle_count;                           /* meaningful only in a pool that has no trimmer */
};

/* All zero is an empty pool. It must not move while it has stacks. */
struct stack_pool {
    struct allocator *allocator; /* set by the owner before the first use */
    bool under_valgrind, has_lock;
    struct stack_class classes[STACK_CLASSES];
    struct os_mutex lock; /* a trim holds it only for a few steps, and never across a system call */
    struct trimmed_cache trimmed;
};

INTERNAL const char *stack_take_cold(struct stack_pool *pool, unsigned class_index,
                                     struct stack *stack);
/* As stack_take, with a mapping of its own. It needs no lock, and any thread may call it. */
INTERNAL const char *stack_take_alone(struct stack_pool *pool, size_t size, struct stack *stack);
INTERNAL void stack_spill(struct stack_pool *pool, struct stack_class *size_class);
INTERNAL void stack_forget_contents(struct stack stack);

static inline bool stack_size_is_allowed(size_t size) {
    return size <= (size_t)1 << STACK_LARGEST_LOG2;
}

#define STACK_TOO_LARGE                                                                            \
    (sizeof(size_t) > 4 ? "a stack cannot be larger than 4 GiB"                                    \
                        : "a stack cannot be larger than 1 GiB")

static inline unsigned stack_class_index(size_t size) {
    return size <= (size_t)1 << STACK_SMALLEST_LOG2
               ? 0
               : 64 - count_leading_zeros(size - 1) - STACK_SMALLEST_LOG2;
}

/* A stack with at least `size` bytes. NULL on success; else a constant string that names the cause.
 * Leaves errno alone. */
static inline const char *stack_take(struct stack_pool *pool, size_t size, struct stack *stack) {
    if (UNLIKELY(!stack_size_is_allowed(size)))
        return STACK_TOO_LARGE;
    const unsigned index = stack_class_index(size);
    struct stack_class *size_class = &pool->classes[index];
    struct stack_header *header = size_class->warm;
    if (UNLIKELY(!header))
        return stack_take_cold(pool, index, stack);
    size_class->warm = header->next_warm;
    size_class->warm_count--;
    stack->base = header->base;
    stack->top = (char *)header;
    return NULL;
}

/* Nothing may be running on it, and what lay on it is gone at once. Leaves errno alone. */
static inline void stack_give(struct stack_pool *pool, struct stack stack) {
    if (UNLIKELY(pool->under_valgrind))
        stack_forget_contents(stack);
    struct stack_header *header = stack_header_of(&stack);
    struct stack_class *size_class = header->size_class;
    header->next_warm = size_class->warm;
    size_class->warm = header;
    if (UNLIKELY(++size_class->warm_count > size_class->warm_limit))
        stack_spill(pool, size_class);
}

/* Frees all but the stacks that are still taken. Once all have been given back, nothing is left. */
INTERNAL void stack_pool_destroy(struct stack_pool *pool);

#endif
