#include "task/step.h"

#include <string.h>

static void step_finish(struct step *step, struct completion_list *completions) {
    const bool has_finished = step->advance(step, LOCK_OR_WAIT, completions);
    ASSERT(has_finished);
    (void)has_finished;
}

void step_leave_order(struct step *step) {
    if (step->counted_in)
        fetch_sub(step->counted_in, 1U);
    step->counted_in = NULL;
}

static void step_run_on_step_thread(struct step_call *call) {
    struct step *step = CONTAINER_OF(call, struct step, call);
    const bobbin_pool *pool = step->pool;
    struct completion_list completions = {0};
    step_finish(step, &completions);
    step_leave_order(step);
    store_give(step, STORE_BLOCK);
    pool->run_completions(&completions);
}

/* Once it has been posted, the step may end the pool's last task. */
static bool step_post(const struct step *step, atomic_u32 *handed_over) {
    ASSERT(step->size >= sizeof *step && step->size <= BLOCK_SIZE_IN_SLAB);
    struct scheduler *scheduler = &step->pool->scheduler;
    struct step *copy = service_thread_start(&scheduler->step_thread.service)
                            ? store_take(task_thread_in(step->pool), STORE_BLOCK)
                            : NULL;
    if (!copy)
        return false;
    memcpy(copy, step, step->size);
    const struct call_in_flight call = call_begin(scheduler);
    copy->counted_in = handed_over;
    if (handed_over)
        fetch_add(handed_over, 1);
    copy->call.run = step_run_on_step_thread;
    step_thread_post(&scheduler->step_thread, &copy->call);
    call_end(call);
    return true;
}

static bool step_post_for_tick(const struct step *step, atomic_u32 *handed_over) {
    return step_thread_serves_ticks(&step->pool->scheduler.step_thread) &&
           step_post(step, handed_over);
}

bool step_try_handing_over(const struct step *step) {
    return step_post(step, NULL);
}

void step_hand_over(struct step *step, struct completion_list *completions) {
    if (!step_post_for_tick(step, NULL))
        step_finish(step, completions);
}

static bool step_would_overtake(const atomic_u32 *handed_over) {
    return UNLIKELY(load_acquire(handed_over));
}

void step_run_in_order(struct step *step, atomic_u32 *handed_over,
                       struct completion_list *completions) {
    if ((!step_would_overtake(handed_over) && step->advance(step, tick_patience(), completions)) ||
        step_post_for_tick(step, handed_over))
        return;
    /* There is no memory. The step thread cannot wait for itself, so it gives up the order. */
    for (unsigned turns = 0; !step_thread_has_caller() && step_would_overtake(handed_over);)
        spin_wait(&turns);
    step_finish(step, completions);
}
