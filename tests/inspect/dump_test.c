/* What bobbin_dump says of each kind of task and wait. */
#include "inspect/dumping.h"
#include "task/record.h"

#define NUMBER "#[0-9]+ "

static void start_named(const char *name, bobbin_fn fn, void *arg) {
    bobbin_release(bobbin_start(world.loop, fn, arg, WITH(.name = name)));
}

static bobbin_result await_named_promise(void *name) {
    return bobbin_await(bobbin_promise(world.pool, WITH(.name = name)));
}

TEST(the_dump_shows_live_tasks_as_a_tree_with_what_each_waits_for) {
    bobbin_task level = bobbin_group(world.pool, WITH(.name = "level"));
    bobbin_release(bobbin_start(world.loop, await_named_promise, "download",
                                WITH(.name = "loader", .group = level)));
    bobbin_task ended = bobbin_start(world.loop, return_number, NULL, WITH(.name = "finished"));

    assert_dump("^3 live tasks\n"
                "#1 group \"level\", [0-9]+\\.[0-9]{2} s old: open\n"
                "  #2 coroutine \"loader\", .*: awaits #3 promise \"download\"\n"
                "    #3 promise \"download\", .*: unresolved\n");
    bobbin_release(ended);
    bobbin_release(level);
}

TEST(the_dump_gives_ages_and_puts_the_oldest_first) {
    bobbin_task young = bobbin_promise(world.pool, WITH(.name = "young"));
    bobbin_task old = bobbin_promise(world.pool, WITH(.name = "old"));
    task_of(old)->created_ms -= 3600 * 1000;
    assert_dump("^#1 promise \"old\", 36[0-9]{2}\\.[0-9]{2} s old.*\n#2 promise \"young\"");
    bobbin_release(young);
    bobbin_release(old);
}

static bobbin_result leave_a_child(void *unused) {
    start_named("orphan", wait_for_ever, unused);
    return bobbin_ok();
}

TEST(the_dump_shows_the_child_of_a_returned_coroutine_in_the_enclosing_group) {
    bobbin_task level = group();
    bobbin_release(bobbin_start(world.loop, leave_a_child, NULL, WITH(.group = level)));
    assert_dump("^2 live tasks\n#1 group, .*\n  #2 coroutine \"orphan\"");
    bobbin_release(level);
}

static bobbin_result wait_in_each_way(void *unused) {
    (void)unused;
    bool never = false;
    bobbin_wait_frames(3);
    bobbin_wait_real_seconds(1.25);
    bobbin_wait_seconds(0.25);
    bobbin_yield();
    bobbin_wait_fixed_update();
    bobbin_wait_end_of_frame();
    bobbin_shield(true);
    return bobbin_fail(bobbin_wait_until(flag_is_set, &never));
}

TEST(on_the_loop_thread_the_dump_names_each_frame_and_time_wait) {
    bobbin_task task = start(wait_in_each_way, NULL);
    assert_dump(": waits another 3 frames$");
    ticks(2);
    assert_dump(": waits another 1 frame$");
    tick();
    assert_dump(": waits another 1.250 s of real time$");
    ticks(80);
    assert_dump(": waits another 0.250 s of game time$");
    ticks(16);
    assert_dump(": waits for the next frame$");
    tick();
    assert_dump(": waits for a fixed update$");
    assert_ok(bobbin_loop_begin_frame(world.loop, 0.1));
    assert_true(bobbin_loop_fixed_step(world.loop, NULL, NULL));
    assert_dump(": waits for the end of the frame$");
    assert_ok(bobbin_loop_end_frame(world.loop));
    bobbin_cancel(task);
    assert_dump(", cancelled, shielded: waits for a predicate$");

    FILE *out = open_temporary_file();
    assert_ok(await_unaided(submit(dump_into, out)).status);
    char *text = close_and_read(out);
    assert_true(matches(text, "coroutine, .*, cancelled: on another thread's loop$"));
    free(text);
    bobbin_release(task);
}

static bobbin_result receive_byte(void *channel) {
    char byte;
    return bobbin_fail(bobbin_receive(channel, &byte));
}

static bobbin_result send_twice(void *channel) {
    bobbin_send(channel, "a");
    return bobbin_fail(bobbin_send(channel, "b"));
}

static bobbin_result lock_guard(void *guard) {
    bobbin_lock(guard);
    return bobbin_fail(bobbin_unlock(guard));
}

TEST(the_dump_names_waits_for_guards_and_channels) {
    bobbin_channel *empty = bobbin_channel_create(world.pool, 1, 1);
    bobbin_channel *full = bobbin_channel_create(world.pool, 1, 1);
    bobbin_guard *guard = bobbin_guard_create(world.pool, "x", 1);
    bobbin_channel_set_name(empty, "in\nbox");
    bobbin_guard_set_name(guard, "scene");
    bobbin_lock(guard);
    start_named("r", receive_byte, empty);
    start_named("s", send_twice, full);
    start_named("g", lock_guard, guard);

    assert_dump("\"r\".*: waits to receive from a channel \"in\\\\u000abox\"$");
    assert_dump("\"s\".*: waits to send on a channel at 0x[0-9a-f]+$");
    assert_dump("\"g\".*: waits for a guard \"scene\", held by this thread$");
    destroy_loop();
    bobbin_unlock(guard);
    bobbin_guard_destroy(guard);
    bobbin_channel_destroy(full);
    bobbin_channel_destroy(empty);
}

TEST(the_dump_names_the_inputs_that_have_not_ended) {
    bobbin_pool *other = make_pool((bobbin_pool_options){.workers = 1});
    bobbin_task inputs[7] = {promise(), bobbin_promise(other, NULL)};
    for (size_t index = 2; index < COUNT_OF(inputs); index++)
        inputs[index] = bobbin_promise(world.pool, WITH(.name = "in"));
    bobbin_task all = bobbin_all(inputs, COUNT_OF(inputs));
    bobbin_release(bobbin_submit(world.pool, return_number, NULL, WITH(AFTER(all))));
    assert_ok(bobbin_resolve(inputs[0], bobbin_ok()));

    assert_dump("all, .*: waits for a task of another pool(, " NUMBER
                "promise \"in\"){3} and 2 more$");
    assert_dump("job, .*: starts after " NUMBER "all$");
    for (size_t index = 0; index < COUNT_OF(inputs); index++)
        bobbin_release(inputs[index]);
    assert_ends(all, BOBBIN_CANCELLED);
    bobbin_pool_destroy(other);
}

TEST(the_dump_shows_threads_and_jobs_in_each_state) {
    use_workers(1);
    WAIT_UNTIL(
        matches(dump(), "^1 thread for 1 worker: 0 active, 0 in a wait, 1 idle\n0 live tasks$"));
    struct gate gate = {0};
    bobbin_task crowd = group();
    hold_workers();
    assert_ok(bobbin_spawn(crowd, return_number, NULL));
    for (int index = 0; index < 3; index++)
        assert_ok(bobbin_spawn(crowd, pass_gate, &gate));
    release_workers();
    latch_wait(&gate.entered, 1);
    bobbin_release(bobbin_submit(world.pool, pass_gate, &gate,
                                 WITH(.name = "io", .blocking = true, .group = crowd)));
    latch_wait(&gate.entered, 2);
    bobbin_release(bobbin_submit(world.pool, return_number, NULL, WITH(.name = "next")));
    bobbin_release(bobbin_submit(world.pool, return_number, NULL, WITH(.delay = 1e6)));
    bobbin_release(bobbin_post(world.loop, return_number, NULL, NULL));

    assert_dump("^1 thread for 1 worker: 1 active, 0 in a wait, 0 idle; "
                "1 for blocking jobs: 0 idle$");
    assert_dump(": open, 3 spawned jobs\n  " NUMBER "blocking job \"io\", .*: running$");
    assert_dump("job \"next\", .*: queued$");
    assert_dump("job, .*: delayed$");
    assert_dump("coroutine, .*: posted$");
    latch_raise(&gate.opened);
    assert_ends(crowd, BOBBIN_OK);
}

TEST(the_dump_calls_an_endless_wait_what_it_is) {
    start_named("sleeper", wait_seconds, &(double){INFINITY});
    assert_dump("\"sleeper\", .*: waits for ever$");
}

TEST(the_dump_shows_those_whom_the_end_of_a_task_has_yet_to_reach) {
    struct hold_up hold;
    prepare_late_wake(&hold);
    bobbin_retain(hold.subject);
    start_named("waiter", await_argument, &hold.subject);
    begin_late_wake(&hold);
    assert_dump("\"waiter\", .*: awaits a task that has ended$");
    end_hold_up(&hold);
}

static void dump_from_a_callback(void *text) {
    *(const char **)text = dump();
}

TEST(the_dump_shows_a_combination_whose_inputs_have_ended_as_ending) {
    const char *text = "";
    const bobbin_task inputs[] = {promise(), promise()};
    assert_ok(bobbin_on_cancel(inputs[1], dump_from_a_callback, (void *)&text));
    bobbin_release(bobbin_all(inputs, 1));
    bobbin_release(bobbin_race(inputs, 2));
    end_promise(inputs[0], BOBBIN_OK);
    assert_true(matches(text, NUMBER "all, .*: ending$"));
    assert_ends(inputs[1], BOBBIN_CANCELLED);
}

TEST(the_dump_leaves_out_the_threads_loop_on_another_pool) {
    bobbin_pool *other = make_pool((bobbin_pool_options){.workers = 1});
    bobbin_loop *loop = bobbin_loop_create(other, NULL);
    bobbin_release(bobbin_start(loop, wait_for_ever, NULL, WITH(.name = "foreign")));
    start_named("own", wait_frames, number(1));
    assert_dump("^1 live task\n#1 coroutine \"own\", .*: waits for the next frame$");
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(other);
}

static bobbin_result hold_guard_for_ever(void *guard) {
    bobbin_lock(guard);
    return wait_for_ever(NULL);
}

static bobbin_result lock_and_unlock_guard(void *guard) {
    bobbin_lock(guard);
    return bobbin_fail(bobbin_unlock(guard));
}

TEST(the_dump_shows_the_programs_own_threads_holders_permits_and_functions) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    bobbin_limit *limit = bobbin_limit_create(world.pool, 1);
    bobbin_task holder = bobbin_start(world.loop, hold_guard_for_ever, guard,
                                      WITH(.name = "holder", .limit = limit));
    bobbin_task unnamed = bobbin_submit(world.pool, return_number, NULL, WITH(.limit = limit));
    bobbin_task thread = launch(AS_THREAD, lock_and_unlock_guard, guard);
    WAIT_UNTIL(matches(
        dump(),
        "^thread [0-9]+: waits for a guard at 0x[0-9a-f]+, held by #[0-9]+ coroutine \"holder\"$"));
    char pattern[80];
    snprintf(pattern, sizeof pattern, "job, function 0x%llx, .*: waits for a permit$",
             (unsigned long long)(uintptr_t)return_number);
    assert_dump(pattern);
    bobbin_cancel(holder);
    assert_ends(holder, BOBBIN_CANCELLED);
    assert_ends(thread, BOBBIN_OK);
    assert_ends(unnamed, BOBBIN_OK);
    bobbin_limit_destroy(limit);
    bobbin_guard_destroy(guard);
}

static bobbin_result run_own_loop(void *task) {
    bobbin_loop *loop = bobbin_loop_create(world.pool, NULL);
    const bobbin_result result = bobbin_loop_run(loop, bobbin_retain(*(bobbin_task *)task));
    bobbin_loop_destroy(loop);
    return result;
}

TEST(the_dump_shows_what_a_thread_runs_its_loop_for) {
    bobbin_task quit = bobbin_promise(world.pool, WITH(.name = "quit"));
    const bobbin_task thread = launch(AS_THREAD, run_own_loop, &quit);
    WAIT_UNTIL(matches(dump(), "^thread [0-9]+: awaits #[0-9]+ promise \"quit\"$"));
    bobbin_resolve(quit, bobbin_ok());
    assert_ends(thread, BOBBIN_OK);
    bobbin_release(quit);
}
