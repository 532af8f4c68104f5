/* Waits on the loop thread that look like deadlocks while another thread is halfway through a
 * cancel. A cancel callback holds that thread there. */
#include "support/test.h"

struct pause {
    struct latch in_callback, awaiting;
};

static void stay_until_the_waiter_sleeps(void *argument) {
    struct pause *pause = argument;
    latch_raise(&pause->in_callback);
    latch_wait(&pause->awaiting, 1);
    settle();
}

/* Races a gate against the two losers. The first one's cancel is held up. */
static void assert_the_gate_wins(bobbin_task first_loser, bobbin_task second_loser) {
    struct pause pause = {0};
    bobbin_task inputs[] = {bobbin_promise(world.pool, NULL), first_loser, second_loser};
    assert_ok(bobbin_on_cancel(first_loser, stay_until_the_waiter_sleeps, &pause));
    bobbin_task race = bobbin_race(inputs, COUNT_OF(inputs));
    bobbin_task opener = launch(AS_THREAD, resolve_argument, &inputs[0]);
    latch_wait(&pause.in_callback, 1);
    latch_raise(&pause.awaiting);
    assert_gives(race, 0);
    assert_ends(opener, BOBBIN_OK);
    assert_ends(inputs[0], BOBBIN_OK);
    assert_ends(first_loser, BOBBIN_CANCELLED);
    assert_ends(second_loser, BOBBIN_CANCELLED);
}

TEST(a_race_that_has_yet_to_cancel_its_coroutine_is_no_deadlock) {
    assert_the_gate_wins(bobbin_promise(world.pool, NULL), start(wait_for_ever, NULL));
}

TEST(a_losing_combination_that_has_yet_to_leave_its_coroutine_is_no_deadlock) {
    bobbin_task live = start(wait_for_ever, NULL);
    assert_the_gate_wins(bobbin_all(&live, 1), bobbin_promise(world.pool, NULL));
    assert_the_gate_wins(bobbin_any(&live, 1), bobbin_promise(world.pool, NULL));
    assert_pending(live);
    assert_the_gate_wins(bobbin_race(&live, 1), bobbin_promise(world.pool, NULL));
    assert_ends(live, BOBBIN_CANCELLED);
}

TEST(a_loser_that_follows_a_coroutine_which_the_race_will_cancel_is_no_deadlock) {
    bobbin_task live = start(wait_for_ever, NULL);
    assert_the_gate_wins(then(bobbin_retain(live), then_add, NULL), live);
}

TEST(a_race_whose_loser_is_shielded_is_a_true_deadlock) {
    const bobbin_task inputs[] = {start(wait_for_ever_shielded, NULL), submit(return_number, NULL)};
    assert_misuse(bobbin_await(bobbin_race(inputs, 2)).status, BOBBIN_DEADLOCK);
}
