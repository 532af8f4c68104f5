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

TEST(a_select_carries_out_one_case_and_leaves_the_other_values_alone) {
    bobbin::channel<std::string> in(the_pool(), 1), out(the_pool(), 1);
    bobbin::promise<> quit(the_pool());
    std::string outgoing = "outgoing";
    const auto step = [&] {
        const auto received = [](bobbin::result<std::string> item) {
            tell("%s", item ? item->c_str() : "closed");
        };
        return bobbin::select_for(
            0, bobbin::on_receive(in, received),
            bobbin::on_send(out, std::move(outgoing),
                            [](bobbin::status sent) { tell_status(sent.code()); }),
            bobbin::on_done(quit, [] { tell("quit"); }));
    };
    out.send("filler");
    assert_status(step().code(), BOBBIN_TIMED_OUT);
    in.send("incoming");
    step();
    out.receive();
    step();
    quit.resolve();
    step();
    assert_story("incoming ok quit");
    assert_true(*out.receive() == "outgoing");
    in.close();
    bobbin::select(bobbin::on_receive(in, [](auto item) { tell_status(item.code()); }));
    assert_story("closed");
}

TEST(a_timed_send_or_receive_gives_up_without_losing_an_item) {
    bobbin::channel<std::string> one(the_pool(), 1);
    auto script = the_loop().start([&] {
        tell_status(one.receive_for(2 * DT).code());
        std::string item = "second";
        one.send_for(DT, "first");
        tell_status(one.send_for(DT, std::move(item)).code());
        return *one.receive_for(DT) + item; // NOLINT(bugprone-use-after-move)
    });
    assert_true(ticked(script).get() == "firstsecond");
    assert_story("timed-out timed-out");
}

TEST(a_report_names_a_guard_or_a_channel) {
    bobbin::guard<int> score(the_pool());
    score.set_name("score");
    const auto lock = score.lock();
    assert_throws(static_cast<void>(score.lock()), "deadlock");
    assert_report(BOBBIN_DEADLOCK, "score");
    bobbin::channel<int> events(the_pool(), 1);
    events.set_name("events");
    const auto waiting = the_loop().start([&] { events.receive(); });
    bobbin_channel_destroy(events.handle());
    assert_report(BOBBIN_INVALID, "events");
}
