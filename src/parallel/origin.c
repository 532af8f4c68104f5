#include "parallel/origin.h"

#include "base/clock.h"
#include "os/fork.h"
#include "wait/wait.h"

#define FIRST_STEP_SECONDS 0.002
#define LONGEST_STEP_SECONDS 0.1

DEFINE_SHARED THREAD_LOCAL const struct origin_help *current_origin_help;
RESET_IN_FORKED_CHILD(current_origin_help, NULL);

struct thread_settings thread_settings_swap(struct thread_settings settings) {
    const struct thread_settings before = {current_context, current_piece_awaits,
                                           fp_mode_exchange(settings.mode)};
    current_context = settings.context;
    current_piece_awaits = settings.awaits;
    return before;
}

void origin_begin_help(struct origin_help *help, const struct origin *origin) {
    *help =
        (struct origin_help){origin, current_origin_help, thread_settings_swap(origin->settings)};
    current_origin_help = help;
}

void origin_end_help(const struct origin_help *help) {
    current_origin_help = help->outer;
    thread_settings_swap(help->own);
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
    struct long_wait long_wait = {.helped = origin};
    origin_wait(origin, &(struct thread_wait){.scheduler = &pool->scheduler,
                                              .sleeper = sleeper,
                                              .long_wait = &long_wait});
    long_wait_end(&pool->scheduler.long_waits, &long_wait);
}
