#include "sched/step_thread.h"

#include "base/clock.h"
#include "os/fork.h"

#include <string.h>

DEFINE_SHARED atomic_u32 unfinished_step_calls;
RESET_IN_FORKED_CHILD(unfinished_step_calls, (atomic_u32){0});

static THREAD_LOCAL bool is_step_thread;
RESET_IN_FORKED_CHILD(is_step_thread, false);

/* NULL once the calling thread has been replaced. */
static THREAD_LOCAL struct step_thread *served_by_caller;
RESET_IN_FORKED_CHILD(served_by_caller, NULL);

bool step_thread_has_caller(void) {
    return is_step_thread;
}

static struct step_call *step_thread_take_call(struct step_thread *thread) {
    for (struct step_call *call = thread->taken ? NULL : exchange(&thread->calls, NULL), *older;
         call; call = older) {
        older = call->next;
        call->next = thread->taken;
        thread->taken = call;
    }
    struct step_call *oldest = thread->taken;
    if (oldest)
        thread->taken = oldest->next;
    return oldest;
}

static double step_thread_make_calls(struct service_thread *service) {
    struct step_thread *thread = CONTAINER_OF(service, struct step_thread, service);
    is_step_thread = true;
    served_by_caller = thread;
    for (struct step_call *call; served_by_caller && (call = step_thread_take_call(thread));) {
        call->run(call);
        if (served_by_caller)
            fetch_sub(&unfinished_step_calls, 1U);
        fetch_sub(&thread->unfinished, 1U);
    }
    const bool was_replaced = !served_by_caller;
    served_by_caller = NULL; /* for on_thread_stop, which may wait too */
    return was_replaced ? SERVICE_WAS_REPLACED : NEVER;
}

bool step_thread_before_wait(void) {
    struct step_thread *thread = served_by_caller;
    if (LIKELY(!thread))
        return true;
    const int error = service_thread_replace(&thread->service);
    if (!error) {
        served_by_caller = NULL;
        fetch_sub(&unfinished_step_calls, 1U);
    } else if (!thread->has_reported) {
        thread->has_reported = true;
        report(thread->reporter, BOBBIN_NO_MEMORY,
               "a callback on the step thread is waiting, and no thread can be started in its "
               "place (%s): trying again",
               strerror(error));
    }
    return !error;
}

void step_thread_init(struct step_thread *thread, struct thread_set *threads,
                      const struct reporter *reporter) {
    thread->reporter = reporter;
    service_thread_init(&thread->service, threads, "step", step_thread_make_calls);
}

bool step_thread_serves_ticks(struct step_thread *thread) {
    return !thread->service.threads->takes_turns && service_thread_start(&thread->service);
}

void step_thread_post(struct step_thread *thread, struct step_call *call) {
    fetch_add(&unfinished_step_calls, 1);
    fetch_add(&thread->unfinished, 1);
    void *newest = load_relaxed(&thread->calls);
    do {
        call->next = newest;
    } while (!compare_swap(&thread->calls, &newest, call));
    if (!newest)
        service_thread_wake(&thread->service);
}
