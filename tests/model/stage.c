#include "model/stage.h"

#include "task/complete.h"

#include <string.h>

static void fail_at_report(void *user, int status, const char *message) {
    (void)user;
    if (status != BOBBIN_NO_MEMORY && !strstr(message, "spare_threads"))
        engine_fail("the pool reports: %s", message);
}

bobbin_pool *stage_pool(unsigned workers) {
    bobbin_pool *pool = bobbin_pool_create(
        &(bobbin_pool_options){.workers = workers, .spare_threads = 1, .on_error = fail_at_report});
    require(pool);
    return pool;
}

static void allow_refusal(void *user, int status, const char *message) {
    if (status != BOBBIN_INVALID)
        fail_at_report(user, status, message);
}

bobbin_pool *stage_pool_that_refuses(void) {
    bobbin_pool *pool =
        bobbin_pool_create(&(bobbin_pool_options){.workers = 1, .on_error = allow_refusal});
    require(pool);
    return pool;
}

void meet(void *meeting) {
    struct meeting *own = meeting;
    tally_add(&own->present);
    tally_await(&own->present, own->size);
}

bobbin_result meet_as_job(void *meeting) {
    meet(meeting);
    return bobbin_ok();
}

bobbin_result count_up(void *counter) {
    return bobbin_ok_int(++*(unsigned *)counter);
}

void hold_lock_awhile(bobbin_task task) {
    dawdle();
    const uint64_t locked = task_lock(task, IF_LIVE, 0);
    if (!locked)
        return;
    dawdle();
    dawdle();
    task_unlock(task_of(task), locked);
}

static void *actor_run(void *argument) {
    const struct actor *actor = argument;
    if (actor->kind == AS_THREAD) {
        require(actor->body(actor->argument).status == BOBBIN_OK);
        return NULL;
    }
    bobbin_loop *loop = bobbin_loop_create(actor->pool, NULL);
    const bobbin_task coroutine = bobbin_start(loop, actor->body, actor->argument, NULL);
    require(bobbin_loop_run(loop, coroutine).status == BOBBIN_OK);
    bobbin_loop_destroy(loop);
    return NULL;
}

void actor_start(struct actor *actor, bobbin_pool *pool, enum actor_kind kind, bobbin_fn body,
                 void *argument) {
    *actor = (struct actor){.pool = pool, .body = body, .argument = argument, .kind = kind};
    if (kind == AS_JOB)
        actor->job = bobbin_submit(pool, body, argument, NULL);
    else
        actor->thread = thread_start(actor_run, actor);
}

void actor_finish(struct actor *actor) {
    if (actor->kind == AS_JOB)
        require(bobbin_await(actor->job).status == BOBBIN_OK);
    else
        thread_join(actor->thread);
}

void act_together(bobbin_pool *pool, bobbin_fn first, bobbin_fn second, bobbin_fn own,
                  void *argument) {
    struct actor actors[2];
    /* The thread comes first, since a job that waits may use up the rest as spares. */
    actor_start(&actors[0], pool, one_in(4) ? AS_COROUTINE : AS_THREAD, first, argument);
    actor_start(&actors[1], pool, one_in(2) ? AS_JOB : AS_THREAD, second, argument);
    require(own(argument).status == BOBBIN_OK);
    actor_finish(&actors[1]);
    actor_finish(&actors[0]);
}
