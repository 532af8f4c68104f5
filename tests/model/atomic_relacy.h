/* The back end of base/atomic.h for the model checker. Each step in the source has a site, which
 * holds its ordering as data, so that a run can weaken any one of them without a new build. */
#ifndef BOBBIN_MODEL_ATOMIC_RELACY_H
#define BOBBIN_MODEL_ATOMIC_RELACY_H

#include "model/checker/engine.h"

typedef struct {
    uint32_t value;
} atomic_u32;
typedef struct {
    uint64_t value;
} atomic_u64;
typedef struct {
    void *value;
} atomic_ptr;

#define STEP_ON(atom, kind, order, name, operand, expected)                                        \
    engine_step(SITE(kind, order, name "(" #atom ")"), &(atom)->value, sizeof(*(atom)),            \
                (uint64_t)(operand), expected)
#define VALUE_OF(atom, kind, order, name, operand)                                                 \
    __extension__(                                                                                 \
        { (__typeof__((atom)->value + 0))STEP_ON(atom, kind, order, name, operand, NULL); })

#define load_relaxed(atom) VALUE_OF(atom, STEP_LOAD, ORDER_RELAXED, "load_relaxed", 0)
#define load_acquire(atom) VALUE_OF(atom, STEP_LOAD, ORDER_ACQUIRE, "load_acquire", 0)
#define store_relaxed(atom, to)                                                                    \
    (void)STEP_ON(atom, STEP_STORE, ORDER_RELAXED, "store_relaxed", to, NULL)
#define store_release(atom, to)                                                                    \
    (void)STEP_ON(atom, STEP_STORE, ORDER_RELEASE, "store_release", to, NULL)
#define exchange(atom, to) VALUE_OF(atom, STEP_EXCHANGE, ORDER_BOTH, "exchange", to)
#define fetch_add(atom, amount) VALUE_OF(atom, STEP_ADD, ORDER_BOTH, "fetch_add", amount)
#define compare_swap(atom, expected, to)                                                           \
    __extension__(                                                                                 \
        { STEP_ON(atom, STEP_COMPARE_SWAP, ORDER_BOTH, "compare_swap", to, expected) != 0; })

#define fence_acquire() engine_fence(SITE(STEP_FENCE, ORDER_ACQUIRE, "fence_acquire()"))
#define fence_release() engine_fence(SITE(STEP_FENCE, ORDER_RELEASE, "fence_release()"))
#define fence_full() engine_fence(SITE(STEP_FENCE, ORDER_FULL, "fence_full()"))
#define fence_full_after_rmw()                                                                     \
    engine_fence(SITE(STEP_FENCE_AFTER_SWAP, ORDER_FULL, "fence_full_after_rmw()"))
#define fence_light() engine_fence(SITE(STEP_FENCE, ORDER_LIGHT, "fence_light()"))
#define spin_pause() engine_yield()

/* Gives each call of barrier_heavy a site, and leaves its declaration and its body as they are. */
#define barrier_heavy(parameters) BARRIER_HEAVY_##parameters
#define BARRIER_HEAVY_void (barrier_heavy)(void)
#define BARRIER_HEAVY_                                                                             \
    (engine_keeps_barrier(SITE(STEP_FENCE, ORDER_HEAVY, "barrier_heavy()")) ? (barrier_heavy)()    \
                                                                            : (void)0)

#endif
