// Combinations, promises and groups.
#include "cxx/test.hpp"

TEST(all_waits_for_tasks_of_any_types) {
    auto number = the_pool().submit([] { return 1; });
    auto text = the_pool().submit([] { return std::string("two"); });
    bobbin::all(number, text).get();
    assert_true(number.done() && text.get() == "two");

    std::vector<bobbin::task<int>> many;
    bobbin::all(many).get();
    for (int i = 0; i < 100; i++)
        many.push_back(the_pool().submit([i] { return i; }));
    bobbin::all(many).get();
    assert_true(many[99].done() && many[99].get() == 99);
}

TEST(all_throws_the_first_exception_in_the_order_given) {
    auto second = the_pool().submit([] { throw_text("second"); });
    assert_true(second.wait_for(INFINITY));
    auto first = the_pool().submit([] { throw_text("first"); });
    assert_throws(bobbin::all(first, second).get(), "first");
    assert_throws(second.get(), "second");
}

TEST(any_leaves_the_rest_and_race_cancels_them) {
    bobbin::promise<> never(the_pool());
    auto slow = never.get_task();
    auto quick = the_pool().submit([] { return 3; });
    assert_int_equal(bobbin::any(slow, quick).get(), 1);
    assert_false(slow.done());
    assert_int_equal(bobbin::race(slow, quick).get(), 1);
    assert_throws(slow.get(), "cancelled");
    assert_int_equal(quick.get(), 3);
}

TEST(a_promise_gives_a_value_once) {
    bobbin::promise<witness> answer(the_pool());
    auto awaited = answer.get_task();
    assert_false(answer.get_task().valid());
    assert_ok(answer.resolve(witness("first")).code());
    assert_status(answer.resolve(witness("second")).code(), BOBBIN_CLOSED);
    assert_story("second");
    awaited.get();
    assert_story("first");
}

TEST(a_promise_can_be_rejected_or_broken) {
    bobbin::promise<int> rejected(the_pool());
    rejected.reject(std::make_exception_ptr(std::runtime_error("refused")));
    assert_status(rejected.reject(std::make_exception_ptr(1)).code(), BOBBIN_CLOSED);
    assert_throws(rejected.get_task().get(), "refused");
    auto broken = bobbin::promise<int>(the_pool()).get_task();
    assert_throws(broken.get(), "cancelled");
}

TEST(a_group_waits_for_what_its_members_spawn) {
    std::atomic<int> ran{0};
    bobbin::group members(the_pool());
    for (int i = 0; i < 50; i++)
        members.spawn([&] { members.spawn([&] { ran++; }); });
    members.wait();
    assert_int_equal(ran, 50);
    assert_throws(members.spawn([] {}), "closed");
    assert_report(BOBBIN_CLOSED, "the group is closed");
}

TEST(a_group_throws_the_exception_of_a_member_at_any_depth) {
    bobbin::group outer(the_pool());
    bobbin::group inner(the_pool(), bobbin::options().group(outer));
    inner.spawn([] { throw_text("member"); });
    inner.close();
    assert_throws(outer.wait(), "member");
}

TEST(a_group_that_goes_out_of_scope_ends_its_members_and_reports_their_exception) {
    std::atomic<bool> begun{false};
    {
        const bobbin::group owner(the_pool());
        owner.spawn([&] {
            run_until_cancelled(begun);
            throw_text("too late");
        });
        const auto body = [] {
            const witness local("unwound");
            bobbin::wait_seconds(100);
        };
        the_loop().start(body, bobbin::options().group(owner)).detach();
        wait_for_flag(begun);
    }
    assert_story("unwound");
    assert_report(BOBBIN_EXCEPTION, "too late");
}
