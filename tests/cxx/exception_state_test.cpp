// Each coroutine and generator has exceptions of its own. These are started through the C
// interface, since that must be enough.
#include "cxx/test.hpp"

static bobbin_result wait_in_a_handler(void *text) {
    tell("%s", thrown_by([&] {
                   try {
                       throw_text(static_cast<const char *>(text));
                   } catch (const std::exception &exception) {
                       bobbin_yield();
                       bobbin_yield();
                       tell("%s", exception.what());
                       throw;
                   }
               }).c_str());
    return bobbin_ok();
}

TEST(coroutines_that_wait_in_handlers_keep_their_own_exceptions) {
    char a[] = "a", b[] = "b";
    const bobbin_task first = start(wait_in_a_handler, a), second = start(wait_in_a_handler, b);
    assert_false(static_cast<bool>(std::current_exception()));
    ticks(2);
    assert_ends(first, BOBBIN_OK);
    assert_ends(second, BOBBIN_OK);
    assert_story("a a b b");
}

static bobbin_result tell_exception_state(void *) {
    for (int turn = 0; turn < 2; turn++, bobbin_yield())
        tell("%d%s", std::uncaught_exceptions(), std::current_exception() ? "+" : "-");
    return bobbin_ok();
}

TEST(uncaught_exceptions_counts_only_the_coroutines_own) {
    const bobbin_fn wait_while_unwinding = [](void *) {
        thrown_by([] {
            const on_exit_of_scope waits{[] { tell_exception_state(nullptr); }};
            throw 1;
        });
        return bobbin_ok();
    };
    const bobbin_task unwinding = start(wait_while_unwinding, nullptr);
    const bobbin_task other = start(tell_exception_state, nullptr);
    assert_int_equal(std::uncaught_exceptions(), 0);
    ticks(2);
    assert_ends(unwinding, BOBBIN_OK);
    assert_ends(other, BOBBIN_OK);
    assert_story("1- 0- 1- 0-");
}

TEST(a_coroutine_does_not_see_the_exception_of_whoever_resumes_it) {
    const auto handle_and_tick = [] {
        try {
            throw_text("host");
        } catch (...) {
            const bobbin_task coroutine = start(tell_exception_state, nullptr);
            ticks(2);
            bobbin_release(coroutine);
            throw;
        }
    };
    assert_throws(handle_and_tick(), "host");
    assert_story("0- 0-");
}

TEST(generators_that_yield_in_handlers_keep_their_own_exceptions) {
    const bobbin_fn body = [](void *text) {
        try {
            throw_text(static_cast<const char *>(text));
        } catch (...) {
            bobbin_generator_yield(bobbin_value{});
            tell("%s", thrown_by([] { throw; }).c_str());
        }
        return bobbin_ok();
    };
    char a[] = "a", b[] = "b";
    bobbin_generator *both[] = {bobbin_generator_create(body, a, 0),
                                bobbin_generator_create(body, b, 0)};
    for (int turn = 0; turn < 2; turn++)
        for (bobbin_generator *each : both)
            bobbin_generator_next(each, nullptr);
    for (bobbin_generator *each : both)
        assert_ok(bobbin_generator_destroy(each).status);
    assert_story("a b");
}
