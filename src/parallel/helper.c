#include "parallel/helper.h"

#include "job/launch.h"

bobbin_task helper_start(bobbin_pool *pool, const char *caller, bobbin_fn fn, void *arg) {
    const struct thread_state *thread = thread_state_if_any(&pool->scheduler);
    const bobbin_options options = {
        .name = caller,
        .detached = true,
        .priority = thread ? priority_for_options(thread_state_priority(thread)) : BOBBIN_NORMAL};
    const bobbin_task helper = task_make(&(struct task_request){.caller = caller,
                                                                .pool = pool,
                                                                .kind = KIND_JOB,
                                                                .traits = TRAIT_UNSKIPPABLE,
                                                                .fn = fn,
                                                                .arg = arg,
                                                                .options = &options});
    handle_release(helper);
    return helper;
}

bool helper_withdraw(bobbin_task helper) {
    if (!helper.record || !task_advance(helper, PHASE_QUEUED, PHASE_RUNNING, 0))
        return false;
    task_end(task_of(helper), bobbin_ok());
    return true;
}
