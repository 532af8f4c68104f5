/* Runs a function on each kind of stack that the library makes. */
#ifndef TESTS_FIBER_STACK_KINDS_H
#define TESTS_FIBER_STACK_KINDS_H

#include <bobbin.h>

enum stack_kind {
    OF_COROUTINE,
    OF_GENERATOR,
    OF_WORKER,
    OF_BLOCKING_THREAD,
    LENT_TO_WAITER,
    STACK_KINDS,
};

/* The size to ask for. Under Wine, the smallest thread has 2 MiB, and touches half of that. */
enum { STACK_OF_ANY_KIND = 8 * 1024 * 1024 };

/* It makes a pool of its own, so `body` need not return. `body` must not suspend. */
bobbin_result run_on_stack(enum stack_kind kind, bobbin_fn body, void *arg);
/* A body that recurses without end. It first stores its frame's address through its argument. */
bobbin_result note_frame_and_overflow(void *first_frame);

#endif
