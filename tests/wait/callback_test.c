/* A callback that waits for work which its own thread would have done next. */
#include "support/test.h"

enum { OWNERS = 4 };

/* As the destructor of a C++ lambda that has captured a task. */
static void end_owned_task(void *owned) {
    tell_status(bobbin_cancel_and_wait(*(const bobbin_task *)owned));
}

static bobbin_result do_nothing(void *unused) {
    (void)unused;
    return bobbin_ok();
}

/* When the input fails, each owner's turn to be skipped comes before that of the task it owns. */
static void assert_owners_end_with_their_tasks(void) {
    const bobbin_task input = promise();
    bobbin_task owners[OWNERS], owned[OWNERS];
    for (size_t index = 0; index < OWNERS; index++) {
        const bobbin_task between = bobbin_submit(world.pool, do_nothing, NULL, WITH(AFTER(input)));
        owned[index] =
            bobbin_submit(world.pool, do_nothing, NULL, WITH(AFTER(between), .take_after = true));
        owners[index] = bobbin_submit(world.pool, do_nothing, &owned[index],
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
