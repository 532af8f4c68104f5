#include "sched/state.h"

DEFINE_SHARED THREAD_LOCAL struct thread_lookup own_states;

/* Every job gets at least half of the pool's stack size, whichever thread runs it. */
void thread_state_bind(struct thread_state *thread) {
    thread->owner = &own_states;
    uintptr_t low;
    uintptr_t high;
    const size_t reserve = thread->scheduler->threads.stack_size / 2;
    const bool is_large_enough = thread_stack_bounds(&low, &high) && high - low > reserve;
    thread->help_stack_low = low + reserve;
    thread->help_stack_size = is_large_enough ? high - low - reserve : 0;
}
