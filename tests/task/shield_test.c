/* bobbin_shield in a job. */
#include "support/test.h"

TEST(a_shield_does_nothing_on_a_plain_thread) {
    stderr_capture();
    const bool was_on = bobbin_shield(true), is_on = bobbin_shield(false);
    assert_string_equal(stderr_captured(), "");
    assert_false(was_on || is_on);
}

static bobbin_result submit_with_and_without_shield(void *owner) {
    bobbin_cancel(*(bobbin_task *)owner);
    tell("%d", bobbin_shield(true));
    const bobbin_task self = bobbin_self();
    tell("%d", bobbin_cancelled());
    tell("%d", (int)bobbin_await(submit(return_cancelled, NULL)).value.i);
    bobbin_release(submit(fail_with, number(7)));
    tell("%d", bobbin_shield(false));
    tell("%d", self.record == bobbin_self().record);
    tell_status(bobbin_await(submit(tell_word, "ran")).status);
    bobbin_shield(true); /* a job may return with its shield on */
    return bobbin_ok();
}

TEST(what_a_shielded_job_submits_is_not_cancelled_but_its_group_waits_for_it) {
    bobbin_task owner = group();
    assert_ok(bobbin_spawn(owner, submit_with_and_without_shield, &owner));
    assert_ends(bobbin_retain(owner), 7);
    bobbin_release(owner);
    assert_story("0 1 0 1 1 cancelled");
    wait_for_no_tasks();
}

static struct latch halves;

static void half_tells_shield(void *word) {
    latch_raise(&halves);
    latch_wait(&halves, 2);
    const bool was_on = bobbin_shield(word != NULL);
    latch_raise(&halves);
    latch_wait(&halves, 4);
    tell("%d%d", was_on, bobbin_shield(was_on) == (word != NULL));
}

static bobbin_result join_under_shield(void *unused) {
    (void)unused;
    bobbin_shield(true);
    bobbin_join(world.pool, half_tells_shield, NULL, half_tells_shield, "on");
    return bobbin_ok_int(bobbin_shield(false));
}

TEST(each_thread_of_a_job_inherits_the_shield_and_then_has_its_own) {
    use_workers(2);
    halves = (struct latch){0};
    assert_gives(submit(join_under_shield, NULL), true);
    assert_story("11 11");
}
