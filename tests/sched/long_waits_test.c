/* When a long wait asks for a search for deadlocks. */
#include "support/test.h"
#include "task/pool_state.h"

static struct latch checks;

static void count_check(struct long_waits *waits) {
    (void)waits;
    latch_raise(&checks);
}

/* As if another thread had listed its wait just after this one had found the list empty. */
static bool describe_beside_another_wait(struct long_waits *waits, struct long_wait *wait) {
    (void)wait;
    store_relaxed(&waits->have_any, 1);
    return false;
}

static bobbin_result resolve_after_check(void *task) {
    latch_wait(&checks, 1);
    return resolve_with_seven(task);
}

TEST(of_two_waits_that_become_long_together_the_later_asks_for_a_check) {
    struct long_waits *waits = &world.pool->scheduler.long_waits;
    waits->describe = describe_beside_another_wait;
    waits->check = count_check;
    waits->long_seconds = 1e-3;
    bobbin_task event = promise();
    const bobbin_task resolver = launch(AS_THREAD, resolve_after_check, &event);
    assert_gives(bobbin_retain(event), 7);
    assert_ends(resolver, BOBBIN_OK);
    bobbin_release(event);
}
