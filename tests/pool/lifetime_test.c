/* Creating and destroying pools. */
#include "os/os.h"
#include "support/test.h"

TEST(a_pool_needs_no_options_and_defaults_to_the_usable_cpus_less_one) {
    bobbin_pool *pool = bobbin_pool_create(NULL);
    const unsigned cpus = bobbin_cpu_count();
    assert_true(cpus >= 1);
    assert_int_equal(bobbin_pool_workers(pool), cpus > 1 ? cpus - 1 : 1);
    assert_gives(bobbin_submit(pool, return_number, number(1), NULL), 1);
    bobbin_pool_destroy(pool);
    use_workers(5);
    assert_int_equal(bobbin_pool_workers(world.pool), 5);
}

TEST(the_library_and_its_headers_agree_on_the_version) {
    tell("%d.%d.%d", BOBBIN_VERSION_MAJOR, BOBBIN_VERSION_MINOR, BOBBIN_VERSION_PATCH);
    assert_story(bobbin_version());
    assert_string_equal(bobbin_version(), BOBBIN_VERSION_STRING);
}

TEST(bad_pool_options_give_null_and_errno) {
    const bobbin_pool_options bad[] = {{.on_error = reports_catch, .reserved[1] = 1},
                                       {.on_error = reports_catch, .workers = UINT_MAX}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        errno = 0;
        assert_misuse_gives(bobbin_pool_create(&bad[i]), NULL, BOBBIN_INVALID);
        assert_int_equal(errno, EINVAL);
    }
    bobbin_pool_destroy(NULL);
}

struct hooks {
    struct latch starts, stops;
};
static _Thread_local bool thread_is_prepared;

static void prepare_thread(void *hooks) {
    thread_is_prepared = true;
    latch_raise(&((struct hooks *)hooks)->starts);
}

static void retire_thread(void *hooks) {
    if (thread_is_prepared)
        latch_raise(&((struct hooks *)hooks)->stops);
}

static bobbin_result check_the_thread(void *unused) {
    (void)unused;
    char name[OS_THREAD_NAME_SIZE];
    os_thread_name(name);
    return bobbin_ok_int(thread_is_prepared && strncmp(name, "bobbin", 6) == 0);
}

TEST(every_pool_thread_is_named_and_runs_the_start_and_stop_hooks) {
    struct hooks hooks = {0};
    use_pool((bobbin_pool_options){.workers = 3,
                                   .on_thread_start = prepare_thread,
                                   .on_thread_stop = retire_thread,
                                   .user = &hooks});
    assert_value(await_unaided(launch(AS_JOB, check_the_thread, NULL)), true);
    assert_value(await_unaided(launch(AS_BLOCKING_JOB, check_the_thread, NULL)), true);
    destroy_pool();
    assert_true(latch_count(&hooks.starts) >= 4);
    assert_int_equal(latch_count(&hooks.stops), latch_count(&hooks.starts));
}

TEST(with_no_on_error_a_report_is_one_line_on_stderr_with_control_characters_escaped) {
    bobbin_pool *pool = bobbin_pool_create(&(bobbin_pool_options){.workers = 1});
    stderr_capture();
    bobbin_release(
        bobbin_submit(pool, fail_with, number(3), WITH(.name = "a\n\x1b[2J\xc2\x9b caf\xc3\xa9")));
    bobbin_pool_destroy(pool);
    const char *text = stderr_captured();
    assert_non_null(strstr(text, "a\\x0a\\x1b[2J\\xc2\\x9b caf\xc3\xa9"));
    assert_ptr_equal(strchr(text, '\n'), text + strlen(text) - 1);
}

static atomic_size_t saw_the_cancel;

static bobbin_result count_cancel_and_submit(void *generations) {
    if (bobbin_cancelled())
        count_run(&saw_the_cancel);
    if (number_of(generations) > 1)
        bobbin_release(submit(count_cancel_and_submit, number(number_of(generations) - 1)));
    return bobbin_ok();
}

TEST(destroy_runs_queued_jobs_and_what_they_submit_and_they_see_the_cancel) {
    struct latch began = {0};
    const unsigned workers = bobbin_pool_workers(world.pool);
    for (unsigned i = 0; i < workers; i++)
        bobbin_release(submit(run_until_cancelled, &began));
    bobbin_release(launch(AS_BLOCKING_JOB, run_until_cancelled, &began));
    latch_wait(&began, workers + 1);
    bobbin_task open = group();
    for (int i = 0; i < 100; i++) {
        submit(count_cancel_and_submit, number(3));
        assert_ok(bobbin_spawn(open, count_cancel_and_submit, number(3)));
    }

    destroy_pool();

    assert_int_equal(saw_the_cancel, 600);
}

static bobbin_result tell_previous(void *unused, bobbin_result previous) {
    (void)unused;
    tell_status(previous.status);
    return bobbin_ok();
}

TEST(destroy_cancels_delayed_jobs_and_open_promises) {
    struct latch drops = {0};
    bobbin_task open = promise();
    bobbin_submit(world.pool, raise_latch, &drops,
                  WITH(.delay = 1e6, .drop_arg = raise_latch_callback));
    bobbin_submit(world.pool, raise_latch, &drops,
                  WITH(AFTER(open), .drop_arg = raise_latch_callback));
    then(bobbin_retain(open), tell_previous, NULL);
    bobbin_retain(open);
    bobbin_release(submit(await_argument, &open));
    settle();

    destroy_pool();

    assert_int_equal(latch_count(&drops), 2);
    assert_story("cancelled");
}

static bobbin_result wait_on_new_tasks_once_cancelled(void *began) {
    run_until_cancelled(began);
    tell_status(bobbin_await(promise()).status);
    tell_status(
        bobbin_await(bobbin_submit(world.pool, tell_word, "ran", WITH(.delay = 1e6))).status);
    tell_status(bobbin_await(launch(AS_BLOCKING_JOB, return_number, NULL)).status);
    return bobbin_ok();
}

TEST(promises_and_delays_made_during_destroy_are_cancelled_too) {
    struct latch began = {0};
    bobbin_release(submit(wait_on_new_tasks_once_cancelled, &began));
    latch_wait(&began, 1);
    destroy_pool();
    assert_story("cancelled cancelled ok");
}

static bobbin_result receive_for_ever(void *unused) {
    (void)unused;
    bobbin_channel *channel = bobbin_channel_create(world.pool, 1, 1);
    tell_status(bobbin_receive(channel, &(char){0}));
    bobbin_channel_destroy(channel);
    return bobbin_ok();
}

TEST(destroy_wakes_a_job_that_sleeps_on_a_channel) {
    bobbin_release(submit(receive_for_ever, NULL));
    settle();
    destroy_pool();
    assert_story("cancelled");
}

TEST(destroy_drops_results_and_reports_failures_whose_handles_were_never_given_back) {
    bobbin_submit(world.pool, return_pointer, "dropped", WITH(.drop_result = tell_word_callback));
    bobbin_submit(world.pool, fail_with, number(4), WITH(.name = "forgotten"));
    destroy_pool();
    assert_story("dropped");
    assert_report(4, "forgotten");
}

TEST(ten_thousand_pools_are_created_and_destroyed_with_nothing_lost) {
    const size_t count = scaled(10000);
    atomic_size_t runs = 0;
    for (size_t i = 0; i < count; i++) {
        bobbin_pool *pool = make_pool((bobbin_pool_options){.workers = 1 + i % 2});
        bobbin_release(bobbin_submit(pool, count_run, &runs, WITH(.blocking = i % 16 == 0)));
        bobbin_pool_destroy(pool);
        assert_int_equal(runs, i + 1);
        watchdog_feed();
    }
}

static bobbin_result destroy_own_pool(void *unused) {
    (void)unused;
    bobbin_pool_destroy(world.pool);
    return bobbin_ok();
}

TEST(a_pool_destroyed_from_its_own_job_refuses_and_lives_on) {
    destroy_loop();
    assert_ok(await_unaided(launch(AS_JOB, destroy_own_pool, NULL)).status);
    assert_ok(await_unaided(launch(AS_BLOCKING_JOB, destroy_own_pool, NULL)).status);
    hold_workers();
    assert_ends(submit(destroy_own_pool, NULL), BOBBIN_OK); /* runs on this thread */
    release_workers();
    for (int i = 0; i < 3; i++)
        assert_report(BOBBIN_DEADLOCK, "bobbin_pool_destroy: ");
}

TEST(a_pool_destroyed_before_its_loop_refuses_and_lives_on) {
    assert_misuse_void(bobbin_pool_destroy(world.pool), BOBBIN_INVALID);
    assert_gives(submit(return_cancelled, NULL), false);
}

static void destroy_from_a_callback(void *unused) {
    destroy_own_pool(unused);
}

TEST(a_pool_destroyed_from_its_own_callback_refuses_and_lives_on) {
    destroy_loop();
    bobbin_task open = promise();
    assert_ok(bobbin_on_cancel(open, destroy_from_a_callback, NULL));
    bobbin_cancel(open);
    assert_report(BOBBIN_DEADLOCK, "bobbin_pool_destroy: ");
    assert_ends(open, BOBBIN_CANCELLED);
}

static void destroy_if_armed(void *armed) {
    if (atomic_exchange((atomic_bool *)armed, false))
        destroy_own_pool(NULL);
}

TEST(a_pool_destroyed_from_its_own_thread_hook_refuses_and_lives_on) {
    static atomic_bool armed;
    use_pool((bobbin_pool_options){.on_thread_start = destroy_if_armed, .user = &armed});
    destroy_loop();
    armed = true;
    assert_gives(launch(AS_BLOCKING_JOB, return_number, number(7)), 7);
    assert_report(BOBBIN_DEADLOCK, "own threads");
}
