// generator<T>.
#include "cxx/test.hpp"

static bobbin::generator<int> counter(const char *word) {
    return bobbin::generator<int>([word, captured = witness("captures")](auto &yield) {
        const witness local(word);
        for (int i = 0;; i++)
            yield(i);
    });
}

TEST(a_generator_gives_move_only_values_to_a_range_for) {
    bobbin::generator<std::unique_ptr<int>> numbers([](auto &yield) {
        for (int i = 1; i <= 3; i++)
            yield(std::make_unique<int>(i));
    });
    for (std::unique_ptr<int> &number : numbers)
        tell("%d", *std::unique_ptr<int>(std::move(number)));
    assert_story("1 2 3");
    assert_null(numbers.next());
    assert_ok(numbers.peek().code());
}

TEST(a_generator_that_is_destroyed_early_unwinds_before_its_captures_go) {
    for (const int number : counter("local"))
        if (number == 2)
            break;
    assert_story("local captures");
    counter("never begun");
    assert_story("captures");
}

TEST(an_exception_from_a_generator_comes_out_of_the_loop_once) {
    bobbin::generator<int> failing([](auto &yield) {
        yield(1);
        throw_text("second");
    });
    assert_throws(for (const int number : failing) tell("%d", number), "second");
    assert_null(failing.next());
    assert_story("1");
}

TEST(an_exception_thrown_as_a_generator_is_destroyed_is_reported) {
    stderr_capture();
    bobbin::generator<int>([](auto &yield) { throw_text(thrown_by([&] { yield(1); })); }).next();
    assert_non_null(strstr(stderr_captured(), "threw as it was destroyed: stopped"));
}

TEST(a_stop_unwinds_the_generators_of_a_coroutine) {
    auto coroutine = the_loop().start([] {
        const witness local("coroutine");
        auto suspended = counter("suspended");
        suspended.next();
        bobbin::generator<int> waiting([](auto &) {
            const witness inner("waiting");
            bobbin::wait_seconds(9);
        });
        tell("%s", thrown_by([&] { waiting.next(); }).c_str());
        bobbin::yield();
    });
    coroutine.cancel();
    assert_throws(coroutine.get(), "cancelled");
    assert_story("waiting stopped suspended captures coroutine");
}
