/* A step is a part of an operation that another thread can finish. It keeps a tick from waiting for
 * a preempted thread, and from going far past its budget. Outside a tick, a step simply runs.
 *
 *   1. The caller builds the step on its stack, in a struct that begins with a `struct step`.
 *   2. `advance` does as much as it can. In a tick, it stops when it has given up on a lock, or
 *      when slice_is_over() says so.
 *   3. The step is then copied, and the step thread of `pool` finishes it. So it does not depend on
 *      another tick. If there is no such thread, or no memory, the caller finishes it after all.
 *
 * Any thread may be preempted between two actions, so the protocols already allow for the delay.
 * But a step must keep alive what it will use, by a pin or a reference, and its creator must keep
 * `pool` from being destroyed until it has been posted. */
#ifndef BOBBIN_TASK_STEP_H
#define BOBBIN_TASK_STEP_H

#include "base/tick.h"
#include "task/store.h"
#include "task/waiter.h"

struct step;
/* True if it has finished. It always does with LOCK_OR_WAIT. It counts its items in the slice of
 * `completions`, which the caller runs afterwards. */
typedef bool step_function(struct step *step, enum lock_patience patience,
                           struct completion_list *completions);

struct step {
    step_function *advance;
    size_t size; /* of the struct that it begins; at most BLOCK_SIZE_IN_SLAB */
    bobbin_pool *pool;
    atomic_u32 *counted_in; /* NULL, unless step_run_in_order has handed it over */
    struct step_call call;
};

/* The initialiser of the `struct step` that begins `variable`. */
#define STEP(function, variable, step_pool)                                                        \
    { .advance = (function), .size = sizeof(variable), .pool = (step_pool) }

/* Step 3. */
INTERNAL RARE void step_hand_over(struct step *step, struct completion_list *completions);

/* Step 3 for a step that the caller must not finish itself, even under replay. False if there is no
 * memory or no thread. */
INTERNAL RARE bool step_try_handing_over(const struct step *step);

/* Steps 2 and 3. */
static inline void step_run(struct step *step, struct completion_list *completions) {
    if (UNLIKELY(!step->advance(step, tick_patience(), completions)))
        step_hand_over(step, completions);
}

/* The same, for steps that must not overtake each other. *handed_over counts those of them that the
 * step thread has. While it has one, any thread hands over its own too. */
INTERNAL void step_run_in_order(struct step *step, atomic_u32 *handed_over,
                                struct completion_list *completions);
/* Says that later steps may overtake this one now. `advance` must call it while *handed_over still
 * exists, unless that is a field of the pool. */
INTERNAL void step_leave_order(struct step *step);

/* The pool for a step that needs no particular one. NULL outside a tick, where none is needed. */
HOT_INLINE bobbin_pool *tick_pool(void) {
    return current_tick ? current_tick->pool : NULL;
}

#endif
