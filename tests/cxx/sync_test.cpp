// guard<T> and channel<T>.
#include "cxx/test.hpp"

TEST(a_guard_makes_and_destroys_its_value) {
    { const bobbin::guard<witness> guarded(the_pool(), "destroyed"); }
    assert_story("destroyed");
    assert_true(bobbin::guard<over_aligned>(the_pool()).lock()->is_aligned());
    struct failing {
        failing() {
            throw_text("constructor");
        }
    };
    assert_throws(bobbin::guard<failing>{the_pool()}, "constructor");
}

TEST(a_lock_excludes_others_for_its_scope) {
    bobbin::guard<std::vector<size_t>> list(the_pool());
    bobbin::parallel_for(the_pool(), 1000, [&](size_t index) { list.lock()->push_back(index); });
    auto lock = list.lock();
    assert_int_equal(lock->size(), 1000);
    assert_false(static_cast<bool>(list.try_lock()));
    assert_throws(static_cast<void>(list.lock()), "deadlock");
    assert_report(BOBBIN_DEADLOCK, "already holds");
    lock.unlock();
    assert_true(static_cast<bool>(list.try_lock()));
}

TEST(c_code_can_share_a_guard_and_a_channel) {
    bobbin::guard<int> number(the_pool(), 4);
    *static_cast<int *>(bobbin_lock(number.handle())) += 1;
    bobbin_unlock(number.handle());
    assert_int_equal(*bobbin::guard_ref<int>(number.handle()).lock(), 5);

    bobbin::channel<int> numbers(the_pool(), 1);
    bobbin::channel_ref<int>(numbers.handle()).send(6);
    int received = 0;
    assert_ok(bobbin_receive(numbers.handle(), &received));
    assert_int_equal(received, 6);
}

TEST(a_channel_carries_strings_in_order_until_it_is_closed) {
    bobbin::channel<std::string> lines(the_pool(), 4);
    const auto produce = [&] {
        for (size_t length = 0; length < 200; length++)
            lines.send(std::string(length, 'x'));
        lines.close();
    };
    auto producer = the_pool().submit(produce);
    size_t count = 0;
    for (const std::string &line : lines)
        assert_int_equal(line.size(), count++);
    assert_int_equal(count, 200);
    producer.get();
}

TEST(an_item_that_is_not_sent_stays_with_the_sender) {
    bobbin::channel<std::unique_ptr<int>> one(the_pool(), 1);
    assert_status(one.try_receive().code(), BOBBIN_PENDING);
    one.send(std::make_unique<int>(1));
    auto item = std::make_unique<int>(2);
    assert_status(one.try_send(std::move(item)).code(), BOBBIN_PENDING);
    one.close();
    // NOLINTBEGIN(bugprone-use-after-move): that it is not moved from is the test.
    assert_status(one.send(std::move(item)).code(), BOBBIN_CLOSED);
    assert_int_equal(*item, 2);
    // NOLINTEND(bugprone-use-after-move)
}

TEST(a_channel_destroys_the_items_left_in_it) {
    bobbin::channel<witness>(the_pool(), 2).send(witness("left"));
    assert_story("left");
}

TEST(a_receive_throws_in_a_cancelled_job) {
    bobbin::channel<int> empty(the_pool(), 1);
    auto job = the_pool().submit([&] {
        bobbin::self().cancel();
        return thrown_by([&] { empty.receive(); });
    });
    assert_true(job.get() == "cancelled");
}
