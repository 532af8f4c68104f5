#include "sched/state.h"

DEFINE_SHARED THREAD_LOCAL struct thread_lookup own_states;

/* Every job gets at least half of the pool's stack size, whichever thread runs it. */
void thread_state_bind(struct thread_state *thread) {
    uintptr_t low;
    uintptr_t high;
    const size_t reserve = thread->scheduler->threads.stack_size / 2;
    const size_t size = thread_stack_bounds(&low, &high) ? high - low : 0;
    thread->owner = os_thread_identity();
    thread->has_small_stack = size < reserve + reserve / 2 && !thread->is_worker;
    thread->help_stack_low = low + reserve;
    thread->help_stack_size = size > reserve && !thread->has_small_stack ? size - reserve : 0;
}
