#include "task/context.h"

#include "base/spin.h"
#include "os/fork.h"

static struct exec_context no_context;
DEFINE_SHARED THREAD_LOCAL struct exec_context *current_context = &no_context;
RESET_IN_FORKED_CHILD(current_context, &no_context);

void callback_run(bobbin_callback fn, void *arg) {
    struct exec_context callback;
    callback_begin(&callback);
    fn(arg);
    context_end(&callback);
}

static void job_context_fill_twin(struct job_context *job) {
    uint32_t stage = TWIN_EMPTY;
    if (compare_swap(&job->twin_stage, &stage, TWIN_FILLING)) {
        const struct exec_context *from = &job->unshielded;
        job->shielded = (struct exec_context){.kind = CONTEXT_JOB,
                                              .shielded = true,
                                              .parent = from->parent,
                                              .thread = from->thread,
                                              .outer = from->outer};
        store_release(&job->twin_stage, TWIN_READY);
    }
    for (unsigned turns = 0; load_acquire(&job->twin_stage) != TWIN_READY;)
        spin_wait(&turns);
    /* A spawned job may have been given its record since the last call. */
    struct task *task = context_task(&job->unshielded);
    if (task)
        store_release(&job->shielded.task, task);
}

bool job_context_shield(bool on) {
    ASSERT(current_context->kind == CONTEXT_JOB);
    const bool was_on = current_context->shielded;
    struct job_context *job =
        CONTAINER_OF(context_unshielded(current_context), struct job_context, unshielded);
    if (on)
        job_context_fill_twin(job);
    current_context = on ? &job->shielded : &job->unshielded;
    return was_on;
}

bool bobbin_cancelled(void) {
    turn_point(TURN_CHECK);
    return context_is_cancelled(current_context);
}
