/* The last item moves from a queue to an active thread. scheduler_state must see it in one of the
 * two, or a destroy would take the pool for idle. */
#include "model/bare_scheduler.h"
#include "sched/preempt.h"
#include "sched/submit.h"

static const struct work any_work = {1, NULL, NULL};

/* The second search moves an inbox's head, and unlists a thread state whose owner is asleep. */
static void *wake_and_take(void *argument) {
    struct bare_scheduler *bare = argument;
    struct find find;
    fetch_add(&bare->scheduler.worker_counts, COUNTS_ACTIVE);
    if (load_relaxed(&bare->other->forks.depth))
        require(forks_pop_owner(&bare->other->forks, 0));
    else
        require(search_once(bare->other, NULL, &find));
    if (one_in(2))
        require(!search_once(bare->other, NULL, &find));
    return NULL;
}

static void require_running_during(struct bare_scheduler *bare, void *(*take)(void *bare)) {
    const pthread_t thread = thread_start(take, bare);
    if (one_in(2))
        dawdle();
    for (unsigned look = 0; look < 3; look++)
        require(scheduler_state(&bare->scheduler) == POOL_RUNNING);
    thread_join(thread);
    bare_scheduler_stop(bare);
}

/* Leaves one item, in any slot of a segment. */
static void leave_one_in_inbox(struct inbox *inbox) {
    for (unsigned taken = engine_random(INBOX_SEGMENT);; taken--) {
        require(inbox_make_room(inbox) && inbox_push_owner(inbox, any_work));
        if (!taken)
            return;
        struct work work;
        require(inbox_take_next(inbox->open, NULL, &work) == TAKE_GOT);
    }
}

MODEL(a_pool_whose_last_item_is_being_taken_is_running, 8000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 1, COUNTS_THREAD);
    struct thread_state *holder = one_in(2) ? bare.own : bare.other;
    if (one_in(3)) {
        leave_one_in_inbox(&holder->inboxes[PRIORITY_NORMAL]);
    } else if (one_in(2)) {
        deque_push_owner(&holder->deques[PRIORITY_NORMAL], any_work);
    } else {
        forks_push_owner(&holder->forks, 0, NULL, NULL, NULL);
        if (holder == bare.own)
            forks_publish_owner(&holder->forks);
    }
    if (holder == bare.own && one_in(2))
        registry_begin_sleep(holder);
    require_running_during(&bare, wake_and_take);
}

MODEL(a_pool_whose_last_intrusive_job_is_being_taken_is_running, 1000) {
    struct bare_scheduler bare;
    struct intrusive_job job;
    bare_scheduler_start(&bare, 1, COUNTS_RUNNING_THREAD);
    submit_intrusive_job(&bare.scheduler, &job);
    fetch_sub(&bare.scheduler.worker_counts, COUNTS_ACTIVE);
    require_running_during(&bare, wake_and_take);
}

static void *resume_either(void *argument) {
    struct scheduler *scheduler = &((struct bare_scheduler *)argument)->scheduler;
    require(preempt_resume(scheduler, PRIORITY_NORMAL) || preempt_resume(scheduler, PRIORITY_LOW));
    return NULL;
}

MODEL(a_pool_whose_preempted_thread_is_being_resumed_is_running, 1000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 1, COUNTS_THREAD);
    const enum priority priority = one_in(2) ? PRIORITY_NORMAL : PRIORITY_LOW;
    struct preempted_thread preempted = {0};
    list_append(&bare.scheduler.preempted[priority], &preempted.list);
    store_relaxed(&bare.scheduler.preempted_count[priority], 1);
    require_running_during(&bare, resume_either);
}
