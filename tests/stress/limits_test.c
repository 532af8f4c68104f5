/* The limits that docs/guarantees.md states, each reached. */
#include "group/group.h"
#include "support/test.h"

TEST(a_pool_has_at_most_4095_workers) {
    errno = 0;
    assert_misuse_gives(
        bobbin_pool_create(&(bobbin_pool_options){.workers = 4096, .on_error = reports_catch}),
        NULL, BOBBIN_INVALID);
    assert_int_equal(errno, EINVAL);
}

TEST(a_coroutine_too_many_is_refused_and_a_stack_given_back_serves_again) {
    enum { SOME = 100 };
    const bobbin_task gate = promise();
    bobbin_task held[SOME];
    size_t count = 0;
    testing_fail(FAULT_MAPPING, SOME, true);
    for (;; count++) {
        assert_true(count < SOME);
        held[count] = start(await_argument, (void *)&gate);
        if (bobbin_done(held[count]))
            break;
        bobbin_retain(gate);
    }
    assert_report(BOBBIN_NO_MEMORY, "vm.max_map_count");
    assert_ends(held[count], BOBBIN_NO_MEMORY);
    assert_int_equal(bobbin_loop_count(world.loop), count);

    end_promise(gate, BOBBIN_OK);
    while (count > 0)
        assert_ok(finish(held[--count]).status);
    assert_value(finish(start(return_number, number(7))), 7);
}

/* Each takes 16 KiB, so that a few dozen fill the half of a small stack that a waiter may use. */
static bobbin_result nest(void *depth) {
    char room[16 * 1024];
    char *volatile ballast = room; /* the compiler must not shrink it */
    ballast[0] = 1;
    if (number_of(depth) == 0)
        return bobbin_ok();
    const bobbin_result inner = bobbin_await(submit(nest, number(number_of(depth) - 1)));
    return bobbin_ok_int(inner.value.i + ballast[0]);
}

TEST(waits_that_outgrow_the_threads_are_reported_and_go_on_once_one_can_start) {
    enum { DEPTH = 1000 }; /* the C library may hand out a larger stack that it has cached */
    use_pool((bobbin_pool_options){.workers = 1, .stack_size = (size_t)2 << 20});
    testing_fail(FAULT_THREAD, 1, true);
    const bobbin_task outermost = submit(nest, number(DEPTH));
    assert_report(BOBBIN_NO_MEMORY, "cannot start a spare thread");
    WAIT_UNTIL(testing_failures(FAULT_THREAD) > 5);
    assert_pending(outermost);

    testing_fail(FAULT_THREAD, 0, false);
    assert_value(await_unaided(outermost), DEPTH);
}

TEST(a_group_refuses_members_beyond_a_billion_rather_than_wrapping) {
    const uint64_t all_but_one = MEMBERS_COUNT / 2 - 1;
    bobbin_task full = group();
    fetch_add(&task_of(full)->group.members, all_but_one);
    bobbin_task last = bobbin_promise(world.pool, WITH(.group = full));
    assert_misuse(bobbin_spawn(full, tell_word, "ran"), BOBBIN_NO_MEMORY);
    assert_misuse_task(bobbin_promise(world.pool, WITH(.group = full)), BOBBIN_NO_MEMORY);

    end_promise(last, BOBBIN_OK);
    assert_ok(bobbin_spawn(full, tell_word, "admitted"));
    group_leave(task_of(full), all_but_one);
    assert_ends(full, BOBBIN_OK);
    assert_story("admitted");
}
