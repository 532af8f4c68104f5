/* What a trace shows: tracks, slices, arrows, names and times. */
#include "inspect/trace/reader.h"
#include "inspect/trace_json.h"

#include <time.h>

static bobbin_result load(void *gate) {
    bobbin_yield();
    return bobbin_await(bobbin_submit(world.pool, pass_gate, gate, WITH(.name = "parse")));
}

TEST(arrows_lead_from_a_submit_to_its_job_to_the_coroutine_that_it_wakes) {
    use_workers(1);
    struct gate gate = {0};
    assert_ok(bobbin_trace_start(world.pool));
    bobbin_task loader = bobbin_start(world.loop, load, &gate, WITH(.name = "load"));
    tick();
    latch_raise(&gate.opened);
    assert_ok(finish(loader).status);
    run_job("the worker has moved on");

    const struct trace trace = stop_trace();
    const struct slice *job = find_slice(trace, "parse", 0);
    const struct slice *submitter = find_slice(trace, "load", 1);
    const struct slice *woken = find_slice(trace, "load", 2);
    assert_null(submitter->cause);
    assert_ptr_equal(job->cause, submitter);
    assert_ptr_equal(woken->cause, job);
    assert_string_equal(job->thread, "bobbin-w-0");
    assert_string_equal(job->category, "job");
    assert_string_equal(woken->thread, "main");
    assert_string_equal(woken->category, "coroutine");
    assert_int_equal(submitter->outer->frame, 1);
    assert_int_equal(count_slices(trace, "frame"), frame());
}

TEST(a_wake_after_a_job_is_not_taken_for_that_jobs) {
    bobbin_task signal = promise();
    bobbin_task waiter = bobbin_start(world.loop, await_argument, &signal, WITH(.name = "waiter"));
    hold_workers();
    assert_ok(bobbin_trace_start(world.pool));
    assert_ends(submit(return_number, NULL), BOBBIN_OK);
    assert_ok(bobbin_resolve(signal, bobbin_ok()));
    assert_ok(finish(waiter).status);
    assert_string_equal(find_slice(stop_trace(), "waiter", 0)->cause->name, "wake");
    release_workers();
}

TEST(spawned_jobs_have_their_groups_name_and_an_arrow_each) {
    assert_ok(bobbin_trace_start(world.pool));
    bobbin_task crowd = bobbin_group(world.pool, WITH(.name = "crowd"));
    for (int index = 0; index < 100; index++)
        assert_ok(bobbin_spawn(crowd, return_number, NULL));
    assert_ends(crowd, BOBBIN_OK);
    const struct trace trace = stop_trace();
    assert_int_equal(count_slices(trace, "crowd"), 100);
    assert_int_equal(trace.arrows, 100);
}

TEST(any_bytes_in_a_name_come_back_as_text) {
#define BAD "\xef\xbf\xbd"
#define TEN "0123456789"
    static const char *const names[][2] = {
        {"say \"hi\" \\ \n\t\x01\x7f é € 🧵 \xe2\x80\xa8", NULL},
        {"\xff\x80", BAD BAD},
        {"\xc0\xaf \xe0\x80\xaf", BAD BAD " " BAD BAD BAD},
        {"\xed\xa0\x80", BAD BAD BAD},
        {"\xf4\x90\x80\x80", BAD BAD BAD BAD},
        {"\xe2\x82\"", BAD BAD "\""},
        {TEN "123456", NULL},
        {TEN TEN TEN TEN TEN TEN "12€", TEN TEN TEN TEN TEN TEN "12" BAD},
        {"", NULL},
        {NULL, "job"}};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        assert_ok(bobbin_trace_start(world.pool));
        run_job(names[index][0]);
        assert_int_equal(count_slices(stop_trace(), names[index][names[index][1] != NULL]), 1);
    }
}

static void *run_named_thread(void *name) {
    name_this_thread(name);
    bobbin_await(bobbin_submit(world.pool, return_number, NULL, WITH(.name = name)));
    return NULL;
}

TEST(threads_that_come_one_after_another_have_a_track_each) {
    static char *const names[] = {"first", "\"second\""};
    assert_ok(bobbin_trace_start(world.pool));
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, run_named_thread, names[index]), 0);
        pthread_join(thread, NULL);
    }
    const struct trace trace = stop_trace();
    for (size_t index = 0; index < COUNT_OF(names); index++)
        assert_string_equal(find_slice(trace, names[index], 0)->cause->thread, names[index]);
}

TEST(a_frame_that_the_host_never_ends_lasts_until_the_next) {
    assert_ok(bobbin_trace_start(world.pool));
    assert_ok(bobbin_loop_begin_frame(world.loop, DT));
    assert_ok(bobbin_loop_begin_frame(world.loop, DT));
    assert_null(find_slice(stop_trace(), "frame", 1)->outer);
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

TEST(times_are_true_microseconds) {
    assert_ok(bobbin_trace_start(world.pool));
    const double before = microseconds();
    assert_ok(bobbin_loop_begin_frame(world.loop, DT));
    const double begun = microseconds();
    WAIT_UNTIL(microseconds() > begun + 20000);
    assert_ok(bobbin_loop_end_frame(world.loop));
    const double after = microseconds();
    const struct slice *slice = find_slice(stop_trace(), "frame", 0);
    assert_in_range(slice->end - slice->begin, 20000 * 0.99, (after - before) * 1.01);
}

TEST(a_track_that_ran_out_of_room_ends_its_slices_there_and_says_so) {
    const struct trace_event events[] = {{0, TRACE_THREAD, 0, 7},
                                         {1000, TRACE_JOB_END, 0, 1},
                                         {2000, TRACE_RESUME, 0, 2},
                                         {3000, TRACE_SUBMIT, 0, 3}};
    const struct trace_track track = {events, events + COUNT_OF(events), 5};
    FILE *out = open_temporary_file();
    assert_true(trace_write_json(&(struct recording){NULL, &track, 1, {1000000, 1000000}}, out));
    char *text = close_and_read(out);
    const struct trace trace = read_trace(text);
    free(text);
    assert_int_equal(trace.count, 1);
    assert_true(trace.slices[0].end < 4);
    assert_int_equal(trace.arrows, 0);
    assert_int_equal(trace.dropped, 5);
    assert_int_equal(trace.dropped_on_tracks, 5);
}

static bobbin_result begin_a_frame_and_leave(void *unused) {
    (void)unused;
    bobbin_loop *loop = bobbin_loop_create(world.pool, NULL);
    const int status = bobbin_loop_begin_frame(loop, DT);
    bobbin_loop_destroy(loop);
    return bobbin_fail(status);
}

TEST(a_frame_that_a_job_never_ends_ends_with_the_job) {
    use_workers(1);
    assert_ok(bobbin_trace_start(world.pool));
    assert_ok(await_unaided(
                  bobbin_submit(world.pool, begin_a_frame_and_leave, NULL, WITH(.name = "host")))
                  .status);
    run_job("next");
    const struct trace trace = stop_trace();
    assert_ptr_equal(find_slice(trace, "frame", 0)->outer, find_slice(trace, "host", 0));
    assert_null(find_slice(trace, "next", 0)->outer);
}

TEST(an_arrow_joins_a_submit_and_a_job_that_the_clock_could_not_tell_apart) {
    const struct trace_event events[] = {{1000, TRACE_JOB_BEGIN, 0, 3}, {1000, TRACE_SUBMIT, 0, 3}};
    const struct trace_track tracks[] = {{events, events + 1, 0}, {events + 1, events + 2, 0}};
    uint32_t *arrows =
        trace_match_arrows(&(struct recording){NULL, tracks, 2, {1000, 1000}}).numbers;
    assert_int_equal(arrows[0], 1);
    assert_int_equal(arrows[1], 1);
    free(arrows);
}
