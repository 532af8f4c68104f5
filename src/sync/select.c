/* Only the selecting thread or coroutine ever moves an item, in select_try, and it returns after
 * the first success. A notification only tells it to try. So exactly one case happens or none does,
 * whatever else ends the wait at the same moment. */
#include "sync/select.h"

#include "base/clock.h"
#include "base/memory.h"
#include "group/cancel_callback.h"
#include "job/self.h"
#include "sync/queue_wait.h"
#include "task/handle.h"

#include <limits.h>
#include <stdio.h>

enum { SELECT_LOCAL_ENTRIES = 8 };

struct select {
    bobbin_case *cases;
    size_t count;
    const char *caller;
    bobbin_pool *pool; /* of the first case that has one */
    enum copy_policy policy;
    size_t first; /* the case to try first */
    struct queue_wait waiting;
    struct queue_entry local_entries[SELECT_LOCAL_ENTRIES];
};

static enum ring_end case_end(const bobbin_case *option) {
    return option->kind == BOBBIN_CASE_SEND ? END_SEND : END_RECEIVE;
}

/* NULL for a task that has no record, which has always ended. */
static bobbin_pool *cases_pool(const bobbin_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (cases[i].kind == BOBBIN_CASE_TASK && cases[i].task.record)
            return pool_of(cases[i].task.record);
        if ((cases[i].kind == BOBBIN_CASE_SEND || cases[i].kind == BOBBIN_CASE_RECEIVE) &&
            cases[i].channel)
            return cases[i].channel->pool;
    }
    return NULL;
}

static int case_try(const bobbin_case *option, enum copy_policy policy) {
    if (option->kind == BOBBIN_CASE_TASK)
        return handle_is_live(option->task) ? BOBBIN_PENDING : BOBBIN_OK;
    return channel_try(option->channel, case_end(option), option->item, policy);
}

/* Carries out the first ready case and returns its index, or returns BOBBIN_PENDING. */
HOT_INLINE int select_try(const struct select *select) {
    size_t index = select->first;
    do {
        const int status = case_try(&select->cases[index], select->policy);
        if (status != BOBBIN_PENDING) {
            select->cases[index].status = status;
            return (int)index;
        }
        index = index + 1 < select->count ? index + 1 : 0;
    } while (index != select->first);
    return BOBBIN_PENDING;
}

/* A random start keeps every ready case from starving. A rotating one would not: two selects that
 * take turns on one thread could each see the same start every time. */
static size_t select_first_case(bobbin_pool *pool, size_t count) {
    if (count == 1)
        return 0;
    struct thread_state *thread = pool ? thread_state_in(&pool->scheduler) : NULL;
    return (size_t)((thread ? rng_next(&thread->rng) : clock_rough_ns() / 64) % count);
}

static void select_end_wait(struct queue_wait *waiting) {
    const struct select *select = CONTAINER_OF(waiting, struct select, waiting);
    queue_wait_end(waiting);
    if (waiting->entries != select->local_entries)
        memory_free(select->pool->scheduler.allocator, waiting->entries,
                    select->count * sizeof *waiting->entries);
}

/* False if there is no memory. */
static bool select_begin_wait(struct select *select) {
    struct queue_entry *entries =
        select->count <= SELECT_LOCAL_ENTRIES
            ? select->local_entries
            : memory_alloc_array(select->pool->scheduler.allocator, select->count, sizeof *entries);
    if (!entries)
        return false;
    queue_wait_init(&select->waiting, select->pool, entries, select->count);
    select->waiting.on_stop = select_end_wait;
    for (size_t i = 0; i < select->count; i++) {
        const bobbin_case *option = &select->cases[i];
        if (option->kind == BOBBIN_CASE_TASK)
            queue_wait_set_task(&select->waiting, i, option->task);
        else
            queue_wait_set_queue(&select->waiting, i, &option->channel->queues[case_end(option)]);
    }
    return true;
}

/* Tries the cases after a queue_wait_block. Returns BOBBIN_PENDING if it should block again. */
static int select_after_block(struct select *select, int block_status) {
    if (block_status == BOBBIN_CLOSED || context_must_stop(current_context))
        return BOBBIN_CANCELLED;
    const int index = select_try(select);
    if (index >= 0)
        select->waiting.entries[index].was_notified = false;
    return index >= 0 || block_status == BOBBIN_OK ? index : block_status;
}

/* `job` is the record of the calling job, if its cancellation must end the wait. */
static int select_block(struct select *select, double seconds, struct task *job) {
    struct hook hook = {.fn = queue_wait_cancel, .arg = &select->waiting};
    if (job)
        hook_attach(handle_of(job), &hook, IF_LIVE);
    const double deadline = seconds == NEVER ? NEVER : wait_clock() + seconds;
    int outcome;
    do {
        const int status = queue_wait_block(&select->waiting, seconds);
        if (status == BOBBIN_CANCELLED)
            return status;
        outcome = select_after_block(select, status);
        if (outcome == BOBBIN_PENDING && seconds != NEVER &&
            (seconds = deadline - wait_clock()) <= 0)
            outcome = BOBBIN_TIMED_OUT;
    } while (outcome == BOBBIN_PENDING);
    select_end_wait(&select->waiting);
    if (job)
        hook_detach(job, &hook);
    return outcome;
}

static OUT_OF_LINE int select_wait(struct select *select, double seconds) {
    const int status = wait_check_allowed(select->pool, select->caller);
    if (status)
        return status;
    const bool can_be_cancelled =
        current_context->kind == CONTEXT_JOB && !current_context->shielded;
    struct task *job = can_be_cancelled ? context_record() : NULL;
    const int outcome = (job || !can_be_cancelled) && select_begin_wait(select)
                            ? select_block(select, seconds, job)
                            : BOBBIN_NO_MEMORY;
    return outcome == BOBBIN_NO_MEMORY ? fail_no_memory(select->pool, select->caller) : outcome;
}

int select_run(bobbin_case *cases, size_t count, double seconds, const char *caller) {
    struct select select;
    select.cases = cases;
    select.count = count;
    select.caller = caller;
    select.pool = cases_pool(cases, count);
    select.policy = current_context->kind == CONTEXT_COROUTINE ? COPY_GIVE_UP
                    : seconds > 0                              ? COPY_WAIT
                                                               : copy_policy_for_try();
    select.first = select_first_case(select.pool, count);
    const int index = select_try(&select);
    if (index != BOBBIN_PENDING)
        return index;
    return seconds > 0 ? select_wait(&select, seconds) : BOBBIN_TIMED_OUT;
}

/* NULL if the case is valid. */
static const char *case_error(const bobbin_case *option) {
    if (option->kind == BOBBIN_CASE_TASK)
        return handle_is_stale(option->task) ? "has a stale task handle" : NULL;
    if (option->kind != BOBBIN_CASE_SEND && option->kind != BOBBIN_CASE_RECEIVE)
        return "has an unknown kind";
    if (!option->channel)
        return "has a NULL channel";
    return !option->item && option->channel->ring.item_size ? "has a NULL item" : NULL;
}

static int select_check(const bobbin_case *cases, size_t count, double seconds,
                        const char *caller) {
    if (!cases || !count)
        return fail_call(NULL, BOBBIN_INVALID, caller, "there are no cases");
    if (count > INT_MAX)
        return fail_call(NULL, BOBBIN_INVALID, caller, "there are more than INT_MAX cases");
    if (isnan(seconds))
        return fail_call(cases_pool(cases, count), BOBBIN_INVALID, caller,
                         "the time is not a number");
    for (size_t i = 0; i < count; i++) {
        const char *error = case_error(&cases[i]);
        if (!error)
            continue;
        char why[64];
        snprintf(why, sizeof why, "case %d %s", (int)i, error);
        return fail_call(cases_pool(cases, count),
                         cases[i].kind == BOBBIN_CASE_TASK ? BOBBIN_STALE : BOBBIN_INVALID, caller,
                         why);
    }
    return BOBBIN_OK;
}

int bobbin_select(bobbin_case *cases, size_t count, double seconds) {
    const int status = select_check(cases, count, seconds, __func__);
    if (status)
        return status;
    if (wait_checkpoint(NULL) || context_must_stop(current_context))
        return BOBBIN_CANCELLED;
    return select_run(cases, count, seconds, __func__);
}
