#include "parallel/share.h"

#include "os/fork.h"

static THREAD_LOCAL const char *share_current_name;
RESET_IN_FORKED_CHILD(share_current_name, NULL);

int share_run_recorded(bobbin_pool *pool, const char *name, int (*run)(void *call), void *call) {
    struct thread_state *thread = thread_state_in(&pool->scheduler);
    if (!thread)
        return run(call);
    const char *outer_name = share_current_name;
    share_current_name = name;
    trace_record(&pool->scheduler.trace, &thread->trace, TRACE_SHARE_BEGIN, 0, name);
    const int status = run(call);
    trace_record(&pool->scheduler.trace, &thread->trace, TRACE_SHARE_END, 0, NULL);
    share_current_name = outer_name;
    return status;
}

const char *share_name(const char *otherwise) {
    return share_current_name ? share_current_name : otherwise;
}
