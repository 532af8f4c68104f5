/* What a tick leaves to the step thread when a lock is busy. The test's own thread holds the lock,
 * so if the tick waited for it, these would time out. */
#include "coroutine/state.h"
#include "fiber/shared_stacks.h"
#include "sched/idle.h"
#include "support/held_lock.h"
#include "support/test.h"
#include "sync/channel.h"
#include "task/permit.h"

/* Each test uses those that it needs. */
static bobbin_task input, other, subject, made[4];
static bobbin_options subject_options;
static bobbin_channel *channel;

static void (*next_action)(void);

static void run_next_action(void *unused) {
    (void)unused;
    void (*action)(void) = next_action;
    next_action = NULL;
    if (action)
        action();
}

static void use_acting_loop(void) {
    use_loop((bobbin_loop_options){.on_update = run_next_action});
}

/* It runs on the test's own stack, so it may assert. */
static void in_a_tick(void (*action)(void)) {
    next_action = action;
    tick();
    assert_null(next_action);
}

static void resolve_input(void) {
    assert_ok(bobbin_resolve(input, bobbin_ok_int(7)));
}

static void fail_input(void) {
    assert_ok(bobbin_resolve(input, bobbin_fail(5)));
}

/* ---- A task's lock ---- */

static void follow_input_in_each_way(void) {
    made[0] = then(bobbin_retain(input), then_add, number(1));
    made[1] = bobbin_submit(world.pool, return_number, number(9), WITH(AFTER(input)));
    made[2] = bobbin_all(&input, 1);
    made[3] = bobbin_any((bobbin_task[]){other, input}, 2);
}

TEST(a_tick_makes_followers_of_a_locked_task_and_they_need_no_later_tick) {
    use_acting_loop();
    for (int ends_while_locked = 0; ends_while_locked <= 1; ends_while_locked++) {
        input = promise();
        other = promise();
        hold_lock(input);
        in_a_tick(follow_input_in_each_way);
        if (ends_while_locked)
            resolve_input();
        release_lock();
        if (!ends_while_locked)
            resolve_input();
        bobbin_release(input);
        assert_value(await_unaided(made[0]), 8);
        assert_value(await_unaided(made[1]), 9);
        assert_ok(await_unaided(made[2]).status);
        assert_value(await_unaided(made[3]), 1);
        end_promise(other, BOBBIN_OK);
        wait_for_no_tasks();
    }
}

static void make_an_any_and_decide_it(void) {
    subject = bobbin_any((bobbin_task[]){other, input}, 2);
    resolve_input();
}

TEST(an_any_whose_loser_is_locked_ends_once_it_has_left_that_loser) {
    use_acting_loop();
    for (int is_locked_first = 0; is_locked_first <= 1; is_locked_first++) {
        input = promise();
        other = promise();
        if (!is_locked_first)
            subject = bobbin_any((bobbin_task[]){other, input}, 2);
        hold_lock(other);
        in_a_tick(is_locked_first ? make_an_any_and_decide_it : resolve_input);
        assert_pending(subject);
        release_lock();
        assert_value(await_unaided(subject), 1);
        assert_null(task_of(other)->waiters);
        bobbin_release(input);
        end_promise(other, BOBBIN_OK);
    }
}

static bobbin_result release_lock_once_all_sleep(void *unused) {
    (void)unused;
    settle();
    release_lock();
    return bobbin_ok();
}

TEST(a_race_cancels_a_locked_loser_later_and_an_await_of_it_is_not_refused_meanwhile) {
    use_acting_loop();
    input = promise();
    other = promise();
    assert_ok(bobbin_on_cancel(other, tell_word_callback, "cancelled"));
    const bobbin_task last = start(wait_for_ever, "stopped");
    subject = bobbin_race((bobbin_task[]){other, input, last}, 3);
    hold_lock(other);
    in_a_tick(resolve_input);
    assert_pending(other);
    const bobbin_task holder = launch(AS_THREAD, release_lock_once_all_sleep, NULL);
    assert_ends(last, BOBBIN_CANCELLED);
    assert_gives(subject, 1);
    assert_story("cancelled stopped");
    assert_ends(other, BOBBIN_CANCELLED);
    assert_ends(holder, BOBBIN_OK);
    bobbin_release(input);
}

static void race_and_resolve_both(void) {
    subject = bobbin_race((bobbin_task[]){other, input}, 2);
    resolve_input();
    bobbin_resolve(other, bobbin_ok()); /* the step thread may have cancelled it already */
}

TEST(a_race_is_won_by_the_input_that_ended_first_though_that_was_locked) {
    use_acting_loop();
    input = promise();
    other = promise();
    hold_lock(input);
    in_a_tick(race_and_resolve_both);
    release_lock();
    assert_gives(subject, 1);
    bobbin_release(input);
    bobbin_release(other);
}

TEST(a_locked_job_whose_input_ends_in_a_tick_starts_whatever_its_options) {
    use_acting_loop();
    bobbin_limit *limit = bobbin_limit_create(world.pool, 1);
    const bobbin_options each[] = {{.limit = limit}, {.delay = 1e-6}, {.blocking = true}, {0}};
    for (size_t index = 0; index < COUNT_OF(each); index++) {
        bobbin_options options = each[index];
        input = promise();
        options.after = &input;
        options.after_count = 1;
        subject = bobbin_submit(world.pool, return_number, number(3), &options);
        assert_ok(bobbin_set_priority(subject, BOBBIN_HIGH));
        hold_lock(subject);
        in_a_tick(resolve_input);
        assert_pending(subject);
        release_lock();
        assert_value(await_unaided(subject), 3);
        bobbin_release(input);
    }
    bobbin_limit_destroy(limit);
}

TEST(a_locked_coroutine_whose_input_fails_in_a_tick_is_skipped_even_after_its_loop_has_gone) {
    use_acting_loop();
    input = promise();
    subject = bobbin_post(world.loop, tell_word, "ran", WITH(AFTER(input)));
    hold_lock(subject);
    in_a_tick(fail_input);
    destroy_loop();
    release_lock();
    assert_ends(subject, 5);
    assert_ends(input, 5);
    assert_story("");
}

static void raise_and_lower_subject(void) {
    assert_ok(bobbin_set_priority(subject, BOBBIN_HIGH));
    assert_ok(bobbin_set_priority(subject, BOBBIN_NORMAL));
}

TEST(changes_of_priority_that_a_tick_left_behind_keep_their_order) {
    use_acting_loop();
    input = promise();
    subject = then(bobbin_retain(input), then_add, number(1));
    hold_lock(subject);
    in_a_tick(raise_and_lower_subject);
    release_lock();
    assert_ok(bobbin_set_priority(subject, BOBBIN_LOW));
    WAIT_UNTIL(step_thread_is_idle(&world.pool->scheduler.step_thread));
    assert_int_equal(task_priority(task_of(subject)), PRIORITY_LOW);
    resolve_input();
    assert_gives(subject, 8);
    bobbin_release(input);
}

static void release_input(void) {
    bobbin_release(input);
}

TEST(a_locked_promise_that_a_tick_abandons_is_cancelled_without_another_tick) {
    use_acting_loop();
    input = promise();
    subject = bobbin_submit(world.pool, tell_word, "ran", WITH(AFTER(input)));
    hold_lock(input);
    in_a_tick(release_input);
    release_lock();
    assert_status(await_unaided(subject).status, BOBBIN_CANCELLED);
}

TEST(the_last_release_of_a_task_that_ended_while_locked_drops_its_result_at_once_and_once) {
    use_acting_loop();
    input = bobbin_promise(world.pool, WITH(.drop_result = tell_word_callback));
    hold_lock(input);
    assert_ok(bobbin_resolve(input, bobbin_ok_ptr("dropped")));
    in_a_tick(release_input);
    assert_story("dropped");
    release_lock();
    assert_story("");
    wait_for_no_tasks();
}

static bobbin_result select_input_or_item(void *unused) {
    (void)unused;
    bobbin_case cases[] = {{.kind = BOBBIN_CASE_TASK, .task = input},
                           {.kind = BOBBIN_CASE_RECEIVE, .channel = channel, .item = &(char){0}}};
    return bobbin_ok_int(bobbin_select(cases, COUNT_OF(cases), INFINITY));
}

static void send_an_item(void) {
    assert_ok(bobbin_try_send(channel, "x"));
}

TEST(a_tick_wakes_a_thread_whose_select_has_a_locked_task) {
    use_acting_loop();
    input = promise();
    channel = bobbin_channel_create(world.pool, 1, 1);
    subject = launch(AS_THREAD, select_input_or_item, NULL);
    WAIT_UNTIL(load_acquire(&channel->ring.ends[END_SEND].word) & END_HAS_WAITERS);
    hold_lock(input);
    in_a_tick(send_an_item);
    release_lock();
    assert_value(await_unaided(subject), 1);
    end_promise(input, BOBBIN_OK);
    bobbin_channel_destroy(channel);
}

TEST(a_tick_ends_a_member_of_another_pools_locked_group) {
    use_acting_loop();
    bobbin_pool *second = make_pool((bobbin_pool_options){.workers = 1});
    subject = bobbin_group(second, NULL);
    input = bobbin_promise(world.pool, WITH(.group = subject));
    hold_lock(subject);
    in_a_tick(resolve_input);
    assert_gives(input, 7);
    release_lock();
    destroy_pool();
    assert_ends(subject, BOBBIN_OK);
    bobbin_pool_destroy(second);
}

/* ---- Mutexes ---- */

static void submit_three(void) {
    static const char *const words[] = {"a", "b", "c"};
    for (size_t index = 0; index < COUNT_OF(words); index++)
        made[index] = bobbin_submit(world.pool, tell_word, (void *)words[index], &subject_options);
}

static void assert_jobs_keep_their_order_behind(struct os_mutex *mutex) {
    os_mutex_lock(mutex);
    in_a_tick(submit_three);
    made[3] = bobbin_submit(world.pool, tell_word, "d", &subject_options);
    os_mutex_unlock(mutex);
    for (size_t index = 0; index < COUNT_OF(made); index++)
        assert_ok(await_unaided(made[index]).status);
    assert_story("a b c d");
}

TEST(jobs_with_a_limit_keep_their_order_while_its_mutex_is_busy) {
    use_acting_loop();
    bobbin_limit *limit = bobbin_limit_create(world.pool, 1);
    subject_options = (bobbin_options){.limit = limit};
    assert_jobs_keep_their_order_behind(&limit->lock);
    bobbin_limit_destroy(limit);
}

static bobbin_result submit_the_fourth(void *unused) {
    (void)unused;
    made[3] = bobbin_submit(world.pool, tell_word, "d", &subject_options);
    return bobbin_ok();
}

static void release_input_and_submit_three(void) {
    release_input(); /* the step thread waits for this lock first */
    os_mutex_lock(&subject_options.limit->lock);
    submit_three();
    os_mutex_unlock(&subject_options.limit->lock);
}

static void start_with_subject_options(void) {
    subject = bobbin_start(world.loop, tell_word, "started", &subject_options);
    assert_story("started");
}

TEST(what_the_step_thread_has_of_a_limit_holds_back_every_thread_but_no_other_limit) {
    use_acting_loop();
    bobbin_limit *busy = bobbin_limit_create(world.pool, 1);
    bobbin_limit *idle = bobbin_limit_create(world.pool, 1);
    subject_options = (bobbin_options){.limit = busy};
    input = promise();
    hold_lock(input);
    in_a_tick(release_input_and_submit_three);
    assert_ends(launch(AS_THREAD, submit_the_fourth, NULL), BOBBIN_OK);
    subject_options = (bobbin_options){.limit = idle};
    in_a_tick(start_with_subject_options);
    release_lock();
    for (size_t index = 0; index < COUNT_OF(made); index++)
        assert_ok(await_unaided(made[index]).status);
    assert_story("a b c d");
    assert_ends(subject, BOBBIN_OK);
    bobbin_limit_destroy(busy);
    bobbin_limit_destroy(idle);
}

TEST(blocking_jobs_keep_their_order_while_their_queue_is_locked_or_no_thread_can_start_yet) {
    for (int locks_queue = 0; locks_queue <= 1; locks_queue++) {
        use_pool((bobbin_pool_options){.blocking_threads = 1});
        use_acting_loop();
        subject_options = (bobbin_options){.blocking = true};
        assert_jobs_keep_their_order_behind(locks_queue ? &world.pool->blocking.lock
                                                        : &world.pool->scheduler.threads.lock);
    }
}

TEST(a_coroutine_ends_while_its_limit_is_locked_and_the_limit_may_be_destroyed_then) {
    for (int has_successor = 0; has_successor <= 1; has_successor++) {
        bobbin_limit *limit = bobbin_limit_create(world.pool, 1);
        subject = bobbin_start(world.loop, wait_frames, number(1), WITH(.limit = limit));
        if (has_successor)
            other = bobbin_submit(world.pool, return_number, number(2), WITH(.limit = limit));
        struct os_mutex *mutex = &limit->lock;
        os_mutex_lock(mutex);
        tick();
        assert_ends(subject, BOBBIN_OK);
        if (!has_successor)
            bobbin_limit_destroy(limit);
        os_mutex_unlock(mutex);
        if (has_successor) {
            assert_value(await_unaided(other), 2);
            bobbin_limit_destroy(limit);
        }
    }
}

TEST(a_race_cancels_a_job_whose_queue_is_locked) {
    use_pool((bobbin_pool_options){.blocking_threads = 1});
    use_acting_loop();
    bobbin_limit *limit = bobbin_limit_create(world.pool, 1);
    for (int is_blocking = 0; is_blocking <= 1; is_blocking++) {
        const bobbin_options options = {.blocking = is_blocking,
                                        .limit = is_blocking ? NULL : limit};
        struct os_mutex *mutex = is_blocking ? &world.pool->blocking.lock : &limit->lock;
        struct gate gate = {0};
        const bobbin_task ahead = bobbin_submit(world.pool, pass_gate, &gate, &options);
        latch_wait(&gate.entered, 1);
        input = promise();
        other = bobbin_submit(world.pool, tell_word, "ran", &options);
        subject = bobbin_race((bobbin_task[]){other, input}, 2);
        os_mutex_lock(mutex);
        in_a_tick(resolve_input);
        os_mutex_unlock(mutex);
        assert_value(await_unaided(subject), 1);
        assert_ends(other, BOBBIN_CANCELLED);
        latch_raise(&gate.opened);
        assert_ends(ahead, BOBBIN_OK);
        bobbin_release(input);
    }
    assert_story("");
    bobbin_limit_destroy(limit);
}

static void start_and_stop_timers(void) {
    made[0] = bobbin_promise(world.pool, WITH(.timeout = 1));
    made[1] = bobbin_submit(world.pool, return_number, number(4), WITH(.delay = 1));
    made[2] = bobbin_promise(world.pool, WITH(.timeout = 1));
    assert_ok(bobbin_resolve(made[2], bobbin_ok_int(5)));
    resolve_input();
}

TEST(a_tick_starts_and_stops_timers_while_their_mutex_is_busy) {
    testing_clock_freeze();
    use_acting_loop();
    input = bobbin_promise(world.pool, WITH(.timeout = 1000));
    os_mutex_lock(&world.pool->timers.lock);
    in_a_tick(start_and_stop_timers);
    assert_gives(input, 7);
    assert_gives(made[2], 5);
    testing_clock_advance(1); /* they count from the call, and not from the unlock */
    os_mutex_unlock(&world.pool->timers.lock);
    assert_status(await_unaided(made[0]).status, BOBBIN_TIMED_OUT);
    assert_value(await_unaided(made[1]), 4);
    WAIT_UNTIL(step_thread_is_idle(&world.pool->scheduler.step_thread));
    os_mutex_lock(&world.pool->timers.lock);
    const size_t left = world.pool->timers.heap.count;
    os_mutex_unlock(&world.pool->timers.lock);
    assert_int_equal(left, 0);
}

static bobbin_result yield_once(void *value) {
    return bobbin_fail(bobbin_generator_yield((bobbin_value){.i = number_of(value)}));
}

static void use_generators(void) {
    for (int64_t round = 0; round < 3; round++) {
        bobbin_generator *generator = bobbin_generator_create(yield_once, number(round), 0);
        bobbin_value value;
        assert_true(bobbin_generator_next(generator, &value));
        assert_int_equal(value.i, round);
        bobbin_generator_destroy(generator);
    }
}

TEST(a_tick_makes_and_destroys_generators_while_their_stacks_are_locked) {
    use_acting_loop();
    os_mutex_lock(&generator_stacks.mutex);
    in_a_tick(use_generators);
    os_mutex_unlock(&generator_stacks.mutex);
    use_generators();
}

TEST(a_burst_of_coroutines_starts_and_ends_while_the_loops_stacks_are_locked) {
    enum { BURST = 300 };
    use_loop((bobbin_loop_options){.stack_size = (size_t)1 << 20});
    assert_gives(start(return_number, number(1)), 1);
    const bobbin_task burst = group();
    for (size_t index = 0; index < BURST; index++)
        bobbin_release(bobbin_post(world.loop, wait_frames, number(1), WITH(.group = burst)));
    os_mutex_lock(&world.loop->stacks.lock);
    ticks(2);
    assert_int_equal(bobbin_loop_count(world.loop), 0);
    os_mutex_unlock(&world.loop->stacks.lock);
    assert_ends(burst, BOBBIN_OK);
}

static void destroy_channel(void) {
    bobbin_channel_destroy(channel);
}

TEST(a_tick_destroys_a_channel_that_a_call_is_still_returning_from) {
    enum { CAPACITY = 1 << 20 };
    use_acting_loop();
    const uint64_t with_channel = bobbin_pool_stats(world.pool).heap_bytes + CAPACITY;
    channel = bobbin_channel_create(world.pool, 1, CAPACITY);
    wait_queue_begin_call(&channel->queues[END_RECEIVE]);
    in_a_tick(destroy_channel);
    assert_true(bobbin_pool_stats(world.pool).heap_bytes > with_channel);
    wait_queue_end_call(&channel->queues[END_RECEIVE]);
    WAIT_UNTIL(bobbin_pool_stats(world.pool).heap_bytes < with_channel);
}

/* ---- The service threads ---- */

TEST(a_loop_alone_adds_no_thread_that_runs_hooks_or_is_counted) {
    struct latch starts = {0};
    use_pool((bobbin_pool_options){
        .workers = 1, .on_thread_start = raise_latch_callback, .user = &starts});
    never_search_for_deadlock();
    ticks(2);
    settle();
    assert_int_equal(bobbin_pool_stats(world.pool).threads, 1);
    assert_int_equal(latch_count(&starts), 1);
    assert_ends(bobbin_promise(world.pool, WITH(.timeout = 1e-6)), BOBBIN_TIMED_OUT);
    assert_int_equal(bobbin_pool_stats(world.pool).threads, 2);
    assert_int_equal(latch_count(&starts), 2);
    destroy_pool();
}

static void submit_a_blocking_job(void) {
    subject = bobbin_submit(world.pool, return_number, number(6), WITH(.blocking = true));
}

TEST(a_callback_that_holds_up_the_timers_does_not_hold_up_what_a_tick_has_left) {
    testing_clock_freeze();
    use_acting_loop();
    struct gate gate = {0};
    other = bobbin_promise(world.pool, WITH(.timeout = 1));
    assert_ok(bobbin_on_cancel(other, pass_gate_callback, &gate));
    testing_clock_advance(1);
    latch_wait(&gate.entered, 1);
    in_a_tick(submit_a_blocking_job);
    assert_value(await_unaided(subject), 6);
    latch_raise(&gate.opened);
    assert_ends(other, BOBBIN_TIMED_OUT);
}

static bobbin_result await_input(void *began) {
    latch_raise(began);
    return bobbin_await(bobbin_retain(input));
}

static void submit_a_plain_job(void) {
    subject = submit(return_number, number(6));
}

TEST(a_tick_does_not_wait_for_the_start_of_a_spare_thread) {
    use_workers(2);
    use_acting_loop();
    struct gate gate = {0};
    struct latch began = {0};
    input = promise();
    const bobbin_task running = submit(pass_gate, &gate);
    latch_wait(&gate.entered, 1);
    const bobbin_task waiting = submit(await_input, &began);
    latch_wait(&began, 1);
    WAIT_UNTIL(counts_active(load_relaxed(&world.pool->scheduler.worker_counts)) == 1);
    os_mutex_lock(&world.pool->scheduler.threads.lock);
    in_a_tick(submit_a_plain_job);
    os_mutex_unlock(&world.pool->scheduler.threads.lock);
    assert_value(await_unaided(subject), 6);
    latch_raise(&gate.opened);
    end_promise(input, BOBBIN_OK);
    assert_ends(running, BOBBIN_OK);
    assert_ends(waiting, BOBBIN_OK);
}

static void end_the_other(void *unused) {
    (void)unused;
    tell_status(bobbin_cancel_and_wait(other));
}

static void submit_an_owner_and_cancel_it(void) {
    release_input(); /* the step thread waits for this lock first */
    subject = bobbin_submit(world.pool, return_number, NULL,
                            WITH(.blocking = true, .drop_arg = end_the_other));
    other = bobbin_submit(world.pool, return_number, NULL, WITH(.blocking = true));
    bobbin_cancel(subject);
}

TEST(a_callback_on_the_step_thread_may_wait_for_a_later_step) {
    for (int lacks_threads = 0; lacks_threads <= 1; lacks_threads++) {
        use_pool((bobbin_pool_options){.workers = 1});
        use_acting_loop();
        input = promise();
        hold_lock(input);
        in_a_tick(submit_an_owner_and_cancel_it);
        testing_fail(FAULT_THREAD, lacks_threads ? 1 : 0, true);
        release_lock();
        if (lacks_threads) {
            WAIT_UNTIL(testing_failures(FAULT_THREAD) > 1);
            assert_report(BOBBIN_NO_MEMORY, "no thread can be started in its place");
            testing_fail(FAULT_THREAD, 0, false);
        }
        assert_ends(subject, BOBBIN_CANCELLED);
        assert_ends(other, BOBBIN_CANCELLED);
        assert_story("ok");
        WAIT_UNTIL(bobbin_pool_stats(world.pool).threads == 2); /* the first step thread exits */
    }
}

static void await_the_other(void *unused) {
    (void)unused;
    tell_status(bobbin_await(other).status);
}

TEST(a_callback_that_waits_on_the_step_thread_does_not_prevent_the_refusal_of_an_await) {
    use_acting_loop();
    input = promise();
    other = promise();
    assert_ok(bobbin_on_cancel(input, await_the_other, NULL));
    bobbin_retain(other);
    hold_lock(input);
    in_a_tick(release_input);
    release_lock();
    subject = start(wait_frames, number(1));
    assert_status(bobbin_await(subject).status, BOBBIN_DEADLOCK);
    assert_report(BOBBIN_DEADLOCK, "needs a coroutine of this thread");
    assert_ok(finish(subject).status);
    end_promise(other, BOBBIN_OK);
    wait_for_no_tasks();
    assert_story("ok");
}

static bobbin_result spawn_into_other(void *unused) {
    (void)unused;
    tell_status(bobbin_spawn(other, return_number, NULL));
    bobbin_release(other);
    return bobbin_ok();
}

static void submit_a_spawner(void) {
    bobbin_release(bobbin_submit(world.pool, spawn_into_other, NULL, WITH(.blocking = true)));
}

static void *release_lock_in_a_thread(void *unused) {
    release_lock_once_all_sleep(unused);
    return NULL;
}

TEST(a_destroy_leaves_groups_open_for_a_job_that_the_step_thread_has_yet_to_start) {
    use_acting_loop();
    bobbin_pool *second = make_pool((bobbin_pool_options){.workers = 1});
    other = group();
    input = bobbin_promise(second, NULL);
    hold_lock(input);
    in_a_tick(release_input); /* the step thread now waits for the other pool's lock */
    in_a_tick(submit_a_spawner);
    const pthread_t holder = start_thread(release_lock_in_a_thread, NULL, 0);
    destroy_pool();
    assert_story("ok");
    assert_int_equal(pthread_join(holder, NULL), 0);
    bobbin_pool_destroy(second);
}
