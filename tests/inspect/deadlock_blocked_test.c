/* Reports of cycles that pass through a blocked thread: a loop's, or a parallel call's. */
#include "inspect/cycles.h"
#include "sched/forks.h"

static bobbin_guard *scene;

static void lock_scene_if_possible(void) {
    if (bobbin_lock(scene))
        bobbin_unlock(scene);
}

/* ---- Parallel calls whose caller holds the guard that another thread's part needs ---- */

static struct latch part_has_begun;
static _Thread_local bool is_caller;

static void run_part(void *unused) {
    (void)unused;
    if (is_caller) {
        latch_wait(&part_has_begun, 1);
    } else {
        latch_raise(&part_has_begun);
        lock_scene_if_possible();
    }
}

static int read_two_items(void *count, void **item) {
    *item = NULL;
    return ++*(int *)count <= 2 ? BOBBIN_OK : BOBBIN_CLOSED;
}

static int transform_as_part(void *unused, void *item) {
    (void)unused;
    run_part(item);
    return BOBBIN_OK;
}

static int write_nothing(void *unused, void *item) {
    (void)unused, (void)item;
    return BOBBIN_OK;
}

static int range_as_part(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)begin, (void)end, (void)lane;
    run_part(unused);
    return BOBBIN_OK;
}

static void call_pipeline(bobbin_pool *pool) {
    const bobbin_stages stages = {
        .read = read_two_items, .transform = transform_as_part, .write = write_nothing};
    bobbin_pipeline(pool, &stages, &(int){0});
}

static void call_join(bobbin_pool *pool) {
    bobbin_join(pool, run_part, NULL, run_part, NULL);
}

static void call_for(bobbin_pool *pool) {
    bobbin_for_with(pool, 2, range_as_part, NULL, &(bobbin_for_options){.max_chunk = 1});
}

struct nesting {
    bobbin_pool *pool;
    unsigned levels;
};

static void do_nothing(void *unused) {
    (void)unused;
}

static void nest_joins(void *argument) {
    struct nesting *nesting = argument;
    if (nesting->levels--)
        (bobbin_join)(nesting->pool, nest_joins, nesting, do_nothing, NULL);
    else
        call_join(nesting->pool);
}

/* Beyond a thread's slots for forks, a join's second half is a job. */
static void call_deep_join(bobbin_pool *pool) {
    nest_joins(&(struct nesting){pool, FORK_SLOTS});
}

struct locked_call {
    bobbin_pool *pool;
    void (*call)(bobbin_pool *pool);
};

static bobbin_result call_with_scene_locked(void *argument) {
    const struct locked_call *locked = argument;
    bobbin_lock(scene);
    is_caller = true;
    locked->call(locked->pool);
    is_caller = false;
    return bobbin_fail(bobbin_unlock(scene));
}

static void assert_locked_call_is_reported(void (*call)(bobbin_pool *pool), bool blocking) {
    use_workers(2);
    search_for_deadlock_after(SOON);
    scene = named_guard("scene");
    struct locked_call locked = {world.pool, call};
    bobbin_release(bobbin_submit(world.pool, call_with_scene_locked, &locked,
                                 WITH(.name = "caller", .blocking = blocking)));
    WAIT_UNTIL(report_is_waiting());
    assert_report(BOBBIN_DEADLOCK, "waits for guard \"scene\", which is held by job \"caller\"");
    destroy_pool();
    assert_report(BOBBIN_DEADLOCK, "waits for a part of its parallel call");
    bobbin_guard_destroy(scene);
    part_has_begun = (struct latch){0};
}

TEST(a_cycle_through_a_stage_of_a_pipeline_is_reported) {
    assert_locked_call_is_reported(call_pipeline, false);
}

TEST(a_cycle_through_a_join_in_a_blocking_job_is_reported) {
    assert_locked_call_is_reported(call_join, true);
}

TEST(a_cycle_through_a_deeply_nested_join_is_reported) {
    assert_locked_call_is_reported(call_deep_join, false);
}

TEST(a_cycle_through_a_parallel_for_is_reported) {
    assert_locked_call_is_reported(call_for, false);
}

/* The test's thread holds the guard here, and is free to unlock it. */
static bobbin_result run_pipeline(void *unused) {
    (void)unused;
    is_caller = true;
    call_pipeline(world.pool);
    is_caller = false;
    return bobbin_ok();
}

TEST(a_pipeline_that_waits_for_a_guard_of_a_running_thread_is_not_reported) {
    search_for_deadlock_after(SOON);
    scene = named_guard("scene");
    bobbin_lock(scene);
    const bobbin_task caller = launch(AS_THREAD, run_pipeline, NULL);
    latch_wait(&part_has_begun, 1);
    assert_search_finds_nothing();
    bobbin_unlock(scene);
    assert_ends(caller, BOBBIN_OK);
    bobbin_guard_destroy(scene);
    part_has_begun = (struct latch){0};
}

/* ---- A loop's thread that is blocked outside a coroutine ---- */

struct holder {
    bobbin_task coroutine;
    struct latch has_guard;
};

static bobbin_result await_coroutine_with_scene_locked(void *argument) {
    struct holder *holder = argument;
    bobbin_lock(scene);
    latch_raise(&holder->has_guard);
    bobbin_wait_for(holder->coroutine, INFINITY);
    return bobbin_fail(bobbin_unlock(scene));
}

static bobbin_result post_until_report(void *coroutine) {
    while (!report_is_waiting()) {
        bobbin_release(bobbin_post(world.loop, return_number, NULL, NULL));
        for (int naps = 0; naps < 10; naps++)
            nap();
    }
    return cancel_argument(coroutine);
}

static bobbin_result cancel_once_reported(void *coroutine) {
    WAIT_UNTIL(report_is_waiting());
    return cancel_argument(coroutine);
}

/* This thread waits for a guard, whose holder waits for a coroutine of this thread. */
static void assert_blocked_loop_is_reported(const bobbin_options *options, bobbin_fn rescue) {
    scene = named_guard("scene");
    struct holder holder = {bobbin_start(world.loop, wait_for_ever, NULL, options), {0}};
    const bobbin_task job = submit(await_coroutine_with_scene_locked, &holder);
    latch_wait(&holder.has_guard, 1);
    const bobbin_task rescuer = launch(AS_THREAD, rescue, &holder.coroutine);
    lock_scene_if_possible();
    assert_report(BOBBIN_DEADLOCK, "needs its loop, whose thread is blocked as thread ");
    assert_ends(rescuer, BOBBIN_OK);
    assert_ends(job, BOBBIN_OK);
    assert_ends(holder.coroutine, BOBBIN_CANCELLED);
    bobbin_guard_destroy(scene);
}

TEST(a_loop_thread_in_a_lock_is_reported_although_mail_keeps_waking_it) {
    search_for_deadlock_after(SOON);
    assert_blocked_loop_is_reported(NULL, post_until_report);
}

TEST(a_game_timeout_is_no_way_out_while_its_loops_thread_is_blocked) {
    search_for_deadlock_after(SOON);
    assert_blocked_loop_is_reported(WITH(.timeout = 1e6, .game_timeout = true),
                                    cancel_once_reported);
}

/* ---- A thread that is in bobbin_loop_run ---- */

static bobbin_result lock_scene(void *unused) {
    (void)unused;
    lock_scene_if_possible();
    return bobbin_ok();
}

static void assert_run_is_reported(bobbin_task task, const char *text) {
    const bobbin_task rescuer = launch(AS_THREAD, cancel_once_reported, &task);
    assert_status(bobbin_loop_run(world.loop, bobbin_retain(task)).status, BOBBIN_CANCELLED);
    assert_ends(rescuer, BOBBIN_OK);
    assert_report(BOBBIN_DEADLOCK, text);
    bobbin_release(task);
}

TEST(a_run_for_a_task_that_needs_the_threads_guard_is_reported) {
    search_for_deadlock_after(SOON);
    scene = named_guard("scene");
    bobbin_lock(scene);
    assert_run_is_reported(start(lock_scene, NULL), "guard \"scene\", which is held by thread ");
    bobbin_unlock(scene);
    bobbin_guard_destroy(scene);
}

TEST(a_run_for_a_coroutine_of_the_threads_other_loop_is_reported) {
    search_for_deadlock_after(SOON);
    bobbin_loop *other = bobbin_loop_create(world.pool, NULL);
    assert_run_is_reported(bobbin_start(other, wait_for_ever, NULL, NULL),
                           "needs its loop, whose thread is blocked as thread ");
    bobbin_loop_destroy(other);
}

static void unlock_scene_once_reported(void *has_unlocked) {
    if (report_is_waiting() && !*(bool *)has_unlocked)
        *(bool *)has_unlocked = bobbin_unlock(scene) == BOBBIN_OK;
}

/* Its cycle begins long after the run has been listed. */
static bobbin_result post_pair_later(void *pair) {
    bobbin_wait_real_seconds(4 * SOON);
    post_pair(pair, WITH(.name = "true cycle"));
    return bobbin_ok();
}

TEST(a_run_whose_frame_callback_may_unlock_the_guard_is_not_reported) {
    search_for_deadlock_after(SOON);
    bool has_unlocked = false;
    use_loop((bobbin_loop_options){.on_update = unlock_scene_once_reported, .user = &has_unlocked});
    scene = named_guard("scene");
    bobbin_lock(scene);
    struct pair pair;
    bobbin_release(start(post_pair_later, &pair));
    assert_ok(bobbin_loop_run(world.loop, start(lock_scene, NULL)).status);
    assert_report(BOBBIN_DEADLOCK, "coroutine \"true cycle\"");
    destroy_loop();
    bobbin_guard_destroy(scene);
}
