/* A callback that waits for work which its own thread would have done next. */
#include "support/test.h"

enum { OWNERS = 4 };

/* As the destructor of a C++ lambda that has captured a task. */
static void end_owned_task(void *owned) {
    tell_status(bobbin_cancel_and_wait(*(const bobbin_task *)owned));
}

/* When the input fails, each owner's turn to be skipped comes before that of the task it owns. */
static void assert_owners_end_with_their_tasks(void) {
    const bobbin_task input = promise();
    bobbin_task owners[OWNERS], owned[OWNERS];
    for (size_t index = 0; index < OWNERS; index++) {
        const bobbin_task between =
            bobbin_submit(world.pool, return_number, NULL, WITH(AFTER(input)));
        owned[index] = bobbin_submit(world.pool, return_number, NULL,
                                     WITH(AFTER(between), .take_after = true));
        owners[index] = bobbin_submit(world.pool, return_number, &owned[index],
                                      WITH(AFTER(input), .drop_arg = end_owned_task));
    }
    bobbin_cancel(input);
    for (size_t index = 0; index < OWNERS; index++) {
        assert_ends(owners[index], BOBBIN_CANCELLED);
        assert_ends(owned[index], BOBBIN_CANCELLED);
    }
    assert_story("ok ok ok ok");
    bobbin_release(input);
}

TEST(a_drop_may_wait_for_a_task_that_the_same_input_skips) {
    assert_owners_end_with_their_tasks();
}

TEST(a_drop_may_wait_for_a_task_that_the_same_input_skips_under_replay) {
    use_pool((bobbin_pool_options){.replay_seed = 1});
    assert_owners_end_with_their_tasks();
}

static void outwait_a_promise(void *unused) {
    (void)unused;
    tell_status(bobbin_await(bobbin_promise(world.pool, WITH(.timeout = 1))).status);
}

/* The second drop needs the first to return, so it must not run on top of it. */
TEST(a_drop_may_wait_for_an_earlier_task_whose_own_drop_waits_long_under_replay) {
    use_pool((bobbin_pool_options){.replay_seed = 1});
    const bobbin_task input = promise();
    bobbin_task first = bobbin_submit(world.pool, return_number, NULL,
                                      WITH(AFTER(input), .drop_arg = outwait_a_promise));
    const bobbin_task second = bobbin_submit(world.pool, return_number, &first,
                                             WITH(AFTER(input), .drop_arg = end_owned_task));
    bobbin_cancel(input);
    assert_ends(second, BOBBIN_CANCELLED);
    assert_ends(first, BOBBIN_CANCELLED);
    assert_story("timed-out ok");
    bobbin_release(input);
}

TEST(the_drop_of_a_races_loser_may_wait_for_a_task_that_the_winner_skips) {
    const bobbin_task input = promise();
    bobbin_task owned = bobbin_submit(world.pool, return_number, NULL, WITH(AFTER(input)));
    const bobbin_task loser = bobbin_submit(world.pool, return_number, &owned,
                                            WITH(.delay = 1e6, .drop_arg = end_owned_task));
    const bobbin_task race = bobbin_race((bobbin_task[]){input, loser}, 2);
    end_promise(input, 5);
    assert_story("ok");
    assert_gives(race, 0);
    assert_ends(loser, BOBBIN_CANCELLED);
    assert_ends(owned, 5);
}

static bobbin_result allow_threads_after_two_refusals(void *unused) {
    (void)unused;
    WAIT_UNTIL(testing_failures(FAULT_THREAD) >= 2);
    testing_fail(FAULT_THREAD, 0, false);
    return bobbin_ok();
}

TEST(a_drop_that_waits_keeps_trying_to_start_the_step_thread) {
    bobbin_pool *loopless = make_pool((bobbin_pool_options){.workers = 1});
    const bobbin_task input = bobbin_promise(loopless, NULL);
    bobbin_task owned;
    const bobbin_task owner = bobbin_submit(loopless, return_number, &owned,
                                            WITH(AFTER(input), .drop_arg = end_owned_task));
    owned = bobbin_submit(loopless, return_number, NULL, WITH(AFTER(input)));
    const bobbin_task helper = launch(AS_THREAD, allow_threads_after_two_refusals, NULL);
    testing_fail(FAULT_THREAD, 1, true);
    bobbin_cancel(input);
    assert_story("ok");
    assert_ends(helper, BOBBIN_OK);
    assert_ends(owner, BOBBIN_CANCELLED);
    assert_ends(owned, BOBBIN_CANCELLED);
    bobbin_release(input);
    bobbin_pool_destroy(loopless);
}
