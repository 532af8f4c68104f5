/* Tasks that would wait for a group that they are in. */
#include "support/test.h"

static bobbin_result follow_group(void *owner) {
    return bobbin_await(
        bobbin_submit(world.pool, tell_word, "ran", WITH(.after = owner, .after_count = 1)));
}

TEST(a_task_cannot_follow_a_group_that_it_is_in) {
    bobbin_task outer = group(), inner = bobbin_group(world.pool, WITH(.group = outer));
    assert_misuse_task(
        bobbin_submit(world.pool, tell_word, "ran", WITH(.group = outer, AFTER(outer))),
        BOBBIN_DEADLOCK);
    assert_misuse_task(
        bobbin_then(bobbin_retain(outer), world.pool, then_tell, "ran", WITH(.group = inner)),
        BOBBIN_DEADLOCK);
    assert_ends(bobbin_start(world.loop, follow_group, &outer, WITH(.group = inner)),
                BOBBIN_DEADLOCK);
    assert_report(BOBBIN_DEADLOCK, "cannot follow a group that it is in");
    bobbin_release(inner);
    assert_ends(outer, BOBBIN_DEADLOCK);
    assert_story("");
}

static bobbin_result follow_self(void *unused) {
    (void)unused;
    bobbin_release(bobbin_submit(world.pool, tell_word, "after", WITH(AFTER(bobbin_self()))));
    return tell_word("before");
}

TEST(a_task_may_follow_its_parent_coroutine_or_a_group_beside_it) {
    bobbin_task outer = group(), inner = bobbin_group(world.pool, WITH(.group = outer));
    bobbin_release(bobbin_start(world.loop, follow_self, NULL, WITH(.group = inner)));
    bobbin_release(bobbin_then(inner, world.pool, then_tell, "beside", WITH(.group = outer)));
    assert_ends(outer, BOBBIN_OK);
    assert_story("before after beside");
}
