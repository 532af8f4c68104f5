/* Zones and the shares of parallel calls in a trace, and what an observer gets. */
#include "inspect/trace/reader.h"

static bobbin_result zones_across_a_wait(void *name) {
    bobbin_zone_begin(name);
    bobbin_zone_begin("inner");
    bobbin_yield();
    bobbin_zone_end();
    bobbin_yield();
    bobbin_zone_end();
    bobbin_yield();
    return bobbin_ok();
}

TEST(a_coroutines_zones_continue_in_its_later_slices) {
    enum { COROUTINES = 300 };
    static char names[COROUTINES][16];
    assert_ok(bobbin_trace_start(world.pool));
    for (int index = 0; index < COROUTINES; index++) {
        snprintf(names[index], sizeof names[index], "c%d", index);
        bobbin_release(bobbin_start(world.loop, zones_across_a_wait, names[index],
                                    WITH(.name = names[index])));
    }
    ticks(3);
    const struct trace trace = stop_trace();
    assert_int_equal(count_slices(trace, "inner"), 2 * COROUTINES);
    assert_int_equal(count_slices(trace, "c7"), 4 + 3);
    for (const struct slice *slice = trace.slices; slice != trace.slices + trace.count; slice++) {
        if (strcmp(slice->name, "inner") != 0)
            continue;
        assert_string_equal(slice->outer->category, "zone");
        assert_string_equal(slice->outer->outer->category, "coroutine");
        assert_string_equal(slice->outer->name, slice->outer->outer->name);
    }
}

static bobbin_result unbalanced_zones(void *unused) {
    (void)unused;
    bobbin_zone_end();
    bobbin_zone_begin(NULL);
    return bobbin_ok();
}

TEST(a_jobs_unbalanced_zones_do_not_disturb_those_of_its_thread) {
    hold_workers();
    assert_ok(bobbin_trace_start(world.pool));
    bobbin_zone_end();
    bobbin_zone_begin("outer");
    assert_ends(submit(unbalanced_zones, NULL), BOBBIN_OK);
    bobbin_zone_begin("second");
    bobbin_zone_end();
    bobbin_zone_end();
    bobbin_zone_begin("last");
    const struct trace trace = stop_trace();
    assert_string_equal(find_slice(trace, "zone", 0)->outer->name, "job");
    assert_string_equal(find_slice(trace, "second", 0)->outer->name, "outer");
    assert_null(find_slice(trace, "last", 0)->outer);
    release_workers();
}

TEST(a_zone_that_outlasts_its_frame_continues_outside_it) {
    assert_ok(bobbin_trace_start(world.pool));
    bobbin_loop_begin_frame(world.loop, DT);
    bobbin_zone_begin("render");
    bobbin_loop_update(world.loop);
    bobbin_loop_end_frame(world.loop);
    bobbin_zone_end();
    const struct trace trace = stop_trace();
    assert_string_equal(find_slice(trace, "render", 0)->outer->name, "frame");
    assert_null(find_slice(trace, "render", 1)->outer);
}

/* The test's thread goes on only once another has joined in. */
static void meet(void *latch) {
    if (on_test_thread())
        latch_wait(latch, 1);
    else
        latch_raise(latch);
}

static int meet_in_range(void *latch, size_t begin, size_t end, unsigned lane) {
    (void)begin, (void)end, (void)lane;
    meet(latch);
    return BOBBIN_OK;
}

static int meet_in_comparison(const void *a, const void *b, void *latch) {
    meet(latch);
    return *(const int *)a - *(const int *)b;
}

static void assert_shared(struct trace trace, const char *name) {
    size_t own = 0;
    for (size_t index = 0; index < count_slices(trace, name); index++) {
        const struct slice *share = find_slice(trace, name, index);
        assert_string_equal(share->category, "parallel");
        own += strcmp(share->thread, "main") == 0;
    }
    assert_in_range(own, 1, count_slices(trace, name) - 1);
}

TEST(the_caller_and_each_thief_have_a_slice_of_a_parallel_call) {
    static int items[2048];
    struct latch for_met = {0}, sort_met = {0};
    assert_ok(bobbin_trace_start(world.pool));
    assert_ok(bobbin_for_with(world.pool, 2, meet_in_range, &for_met, NULL));
    assert_ok(bobbin_sort(world.pool, items, COUNT_OF(items), sizeof *items, meet_in_comparison,
                          &sort_met));
    const struct trace trace = stop_trace();
    assert_shared(trace, "bobbin_for_with");
    assert_shared(trace, "bobbin_sort");
}

struct heard {
    bobbin_event events[32];
    size_t count;
};

static void hear_test_thread(void *user, const bobbin_event *event) {
    struct heard *heard = user;
    if (on_test_thread() && heard->count < COUNT_OF(heard->events))
        heard->events[heard->count++] = *event;
    errno = EDOM;
}

static bobbin_result start_child_in_zone(void *unused) {
    bobbin_zone_begin("zone");
    bobbin_release(bobbin_start(world.loop, return_number, unused, NULL));
    bobbin_yield();
    bobbin_zone_end();
    return bobbin_ok();
}

TEST(an_observer_follows_each_coroutine_by_its_id) {
    struct heard heard = {0};
    assert_ok(bobbin_observe(world.pool,
                             &(bobbin_observer){.on_event = hear_test_thread, .user = &heard}));
    bobbin_release(bobbin_start(world.loop, start_child_in_zone, NULL, WITH(.name = "parent")));
    tick();
    assert_ok(bobbin_observe(world.pool, NULL));
    const uint64_t parent = heard.events[0].id, child = heard.events[2].id;
    const uint64_t expected[][3] = {
        {BOBBIN_EVENT_RESUME, parent, 0},       {BOBBIN_EVENT_ZONE_BEGIN, parent, 0},
        {BOBBIN_EVENT_RESUME, child, 0},        {BOBBIN_EVENT_SUSPEND, child, parent},
        {BOBBIN_EVENT_COROUTINE_END, child, 0}, {BOBBIN_EVENT_SUSPEND, parent, 0},
        {BOBBIN_EVENT_RESUME, parent, 0},       {BOBBIN_EVENT_ZONE_END, parent, 0},
        {BOBBIN_EVENT_SUSPEND, parent, 0},      {BOBBIN_EVENT_COROUTINE_END, parent, 0}};
    assert_true(parent && child && parent != child);
    assert_string_equal(heard.events[0].name, "parent");
    assert_int_equal(heard.count, COUNT_OF(expected));
    for (size_t index = 0; index < heard.count; index++) {
        assert_int_equal(heard.events[index].kind, expected[index][0]);
        assert_int_equal(heard.events[index].id, expected[index][1]);
        assert_int_equal(heard.events[index].outer_id, expected[index][2]);
    }
}

TEST(a_zone_outside_any_task_reaches_every_pool_and_leaves_errno_alone) {
    struct heard heard = {0};
    const bobbin_observer observer = {.on_event = hear_test_thread, .user = &heard};
    bobbin_pool *other = make_pool((bobbin_pool_options){0});
    assert_ok(bobbin_observe(world.pool, &observer));
    assert_ok(bobbin_observe(other, &observer));
    errno = 0;
    bobbin_zone_begin("both");
    assert_int_equal(errno, 0);
    assert_int_equal(heard.count, 2);
    bobbin_pool_destroy(other);
    heard.count = 0;
    bobbin_zone_end();
    assert_int_equal(heard.count, 1);
    assert_ok(bobbin_observe(world.pool, NULL));
}

static void count_kinds(void *latches, const bobbin_event *event) {
    latch_raise((struct latch *)latches + event->kind);
}

TEST(an_observer_gets_sleeps_and_jobs_but_no_end_without_its_beginning) {
    struct latch kinds[BOBBIN_EVENT_COROUTINE_END + 1] = {0};
    struct gate gate = {0};
    use_workers(1);
    assert_ok(bobbin_trace_start(world.pool));
    const bobbin_task earlier = submit(pass_gate, &gate);
    latch_wait(&gate.entered, 1);
    assert_ok(
        bobbin_observe(world.pool, &(bobbin_observer){.on_event = count_kinds, .user = kinds}));
    latch_raise(&gate.opened);
    assert_ok(await_unaided(earlier).status);
    latch_wait(&kinds[BOBBIN_EVENT_SLEEP], 1);
    run_job("heard");
    assert_ok(bobbin_observe(world.pool, NULL));
    assert_true(latch_count(&kinds[BOBBIN_EVENT_WAKE]) > 0);
    assert_int_equal(latch_count(&kinds[BOBBIN_EVENT_JOB_BEGIN]), 1);
    assert_int_equal(latch_count(&kinds[BOBBIN_EVENT_JOB_END]), 1);
    assert_ok(bobbin_trace_stop(world.pool, NULL));
}

static void hold_at_gate(void *gate, const bobbin_event *event) {
    if (event->kind == BOBBIN_EVENT_JOB_BEGIN)
        pass_gate(gate);
}

static void *remove_observer(void *latch) {
    bobbin_observe(world.pool, NULL);
    latch_raise(latch);
    return NULL;
}

TEST(removing_an_observer_waits_for_a_call_in_progress) {
    struct gate gate = {0};
    struct latch removed = {0};
    pthread_t remover;
    assert_ok(
        bobbin_observe(world.pool, &(bobbin_observer){.on_event = hold_at_gate, .user = &gate}));
    const bobbin_task job = submit(return_number, NULL);
    latch_wait(&gate.entered, 1);
    assert_int_equal(pthread_create(&remover, NULL, remove_observer, &removed), 0);
    for (int chances = 0; chances < 50; chances++)
        nap();
    assert_int_equal(latch_count(&removed), 0);
    latch_raise(&gate.opened);
    pthread_join(remover, NULL);
    assert_ends(job, BOBBIN_OK);
    run_job("not heard");
    assert_int_equal(latch_count(&gate.entered), 1);
}

static void remove_itself(void *status, const bobbin_event *event) {
    if (event->kind == BOBBIN_EVENT_ZONE_END)
        *(int *)status = bobbin_observe(world.pool, NULL);
}

TEST(a_wrong_call_of_observe_is_reported) {
    int status = BOBBIN_OK;
    const bobbin_observer empty = {0}, newer = {.on_event = remove_itself, .reserved = {1}};
    assert_misuse(bobbin_observe(world.pool, &empty), BOBBIN_INVALID);
    assert_misuse(bobbin_observe(world.pool, &newer), BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_observe(NULL, NULL) == BOBBIN_INVALID);
    assert_ok(
        bobbin_observe(world.pool, &(bobbin_observer){.on_event = remove_itself, .user = &status}));
    bobbin_zone_end();
    assert_status(status, BOBBIN_DEADLOCK);
    assert_report(BOBBIN_DEADLOCK, "called from the observer");
    assert_ok(bobbin_observe(world.pool, NULL));
}
