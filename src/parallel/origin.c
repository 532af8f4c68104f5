#include "parallel/origin.h"

#include "base/clock.h"
#include "wait/wait.h"

#define FIRST_STEP_SECONDS 0.002
#define LONGEST_STEP_SECONDS 0.1

struct thread_settings thread_settings_swap(struct thread_settings settings) {
    const struct thread_settings before = {current_context, current_piece_awaits,
                                           fp_mode_exchange(settings.mode)};
    current_context = settings.context;
    current_piece_awaits = settings.awaits;
    return before;
}

void origin_wait(struct origin *origin, struct thread_wait *waiting) {
    const bool serves = origin->loop_thread == &thread_loops &&
                        wait_services_loops(current_context) && own_loops_have_coroutines();
    for (double step = FIRST_STEP_SECONDS;; step *= step < LONGEST_STEP_SECONDS ? 2 : 1) {
        waiting->deadline = serves ? clock_now() + step : NEVER;
        if (thread_wait_run(waiting))
            return;
        piece_awaits_serve(&origin->own_awaits);
    }
}

void origin_sleep(struct origin *origin, bobbin_pool *pool, struct sleeper *sleeper) {
    origin_wait(origin, &(struct thread_wait){.scheduler = &pool->scheduler, .sleeper = sleeper});
}
