// Each header, used by status alone. This is built with and without exceptions, in each standard.
#include "cxx/test.hpp"

// The result of a call that gives a checked<T>, or the status of one that gives a status.
#define OUTCOME(call) bobbin::detail::attempt([&] { return call; })

TEST(bodies_fail_by_status) {
    const auto parse = [](bool fails) {
        return the_pool().submit([fails]() -> bobbin::result<std::string> {
            if (fails)
                return bobbin::status(7);
            return std::string("parsed");
        });
    };
    const auto length = [](const std::string &text) { return text.size(); };
    assert_int_equal(*parse(false).then(the_pool(), length).try_get(), 6);
    assert_status(parse(true).then(the_pool(), length).try_get().code(), 7);
    assert_status(OUTCOME(the_pool().submit([] { return bobbin::status(8); }).get()).code(), 8);
}

TEST(a_stopped_body_leaves_and_its_destructors_run) {
    bobbin::guard<std::string> name(the_pool(), "name");
    auto coroutine = the_loop().start([&]() -> bobbin::result<int> {
        const witness local("local");
        const auto lock = name.lock();
        const auto child = the_pool().submit([] {}, bobbin::options().delay(99).detached());
        if (const bobbin::status waited = bobbin::wait_until([] { return false; }); !waited)
            return waited;
        return 1;
    });
    coroutine.cancel();
    assert_status(OUTCOME(the_loop().run(std::move(coroutine))).code(), BOBBIN_CANCELLED);
    assert_story("local");
}

TEST(a_generator_leaves_when_its_yield_fails) {
    const auto count = [](bobbin::yielder<int> &yield) {
        const witness local("local");
        for (int i = 0; yield(i); i++) {
        }
    };
    for (const int number : bobbin::generator<int>(count))
        if (tell("%d", number), number == 1)
            break;
    assert_story("0 1 local");
}

TEST(groups_promises_and_combinations_give_statuses) {
    bobbin::group members(the_pool());
    bobbin::promise<std::string> answer(the_pool());
    auto awaited = answer.get_task();
    members.spawn([&] { return answer.resolve(std::string("answer")), bobbin::status(9); });
    assert_status(OUTCOME(members.wait()).code(), 9);
    assert_ok(bobbin::all(awaited).try_get().code());
    assert_int_equal(*bobbin::race(awaited).try_get(), 0);
    assert_true(*awaited.try_get() == "answer");
}

TEST(parallel_calls_give_statuses) {
    const auto fails_at_five = [](size_t index) { return bobbin::status(index == 5 ? 3 : 0); };
    assert_status(OUTCOME(bobbin::parallel_for(the_pool(), 10, fails_at_five)).code(), 3);
    assert_ok(bobbin::join(the_pool(), nap, nap).code());

    int keys[] = {3, 1, 2};
    assert_ok(bobbin::sort(the_pool(), keys).code());
    const auto add = [&](int sum, size_t i) { return sum + keys[i]; };
    const auto emit = [](size_t, int) {};
    assert_int_equal(*OUTCOME(bobbin::scan(the_pool(), 3, 0, add, std::plus<>(), emit)), 6);
    assert_ok(bobbin::parallel_for_tiles(the_pool(), 4, 4, 2, 2, [](bobbin::tile) {}).code());
    const auto append = [&](std::string &text, size_t i) { text += std::to_string(keys[i]); };
    assert_true(*OUTCOME(bobbin::reduce(the_pool(), 3, std::string(), append, std::plus<>())) ==
                "123");

    bobbin::channel<std::string> words(the_pool(), 2);
    words.send("one");
    words.send("three");
    assert_status(bobbin::select_for(0, bobbin::on_send(words, std::string(), [](auto) {})).code(),
                  BOBBIN_TIMED_OUT);
    words.close();
    const auto length = [](const std::string &word) { return word.size(); };
    const auto write = [](size_t size) { tell("%zu", size); };
    const auto read = [&] { return words.receive(); };
    assert_ok(bobbin::pipeline(the_pool(), read, length, write).code());
    assert_story("3 5");
}

TEST(an_object_that_cannot_be_made_says_so) {
    const auto made = OUTCOME(static_cast<bool>(bobbin::channel<int>(the_pool(), 0)));
    assert_true(made ? !*made : made.code() == BOBBIN_INVALID);
    assert_report(BOBBIN_INVALID, "bobbin_channel_create");
}

TEST(an_engine_can_drive_the_phases_itself) {
    bobbin::pool own_pool(1);
    bobbin::loop own_loop(own_pool);
    auto posted = own_loop.post([] { return bobbin::wait_end_of_frame(); });
    own_loop.begin_frame(0.05);
    while (own_loop.fixed_step([] { tell("step"); })) {
    }
    own_loop.update();
    assert_int_equal(own_loop.count(), 1);
    own_loop.end_frame();
    assert_ok(posted.try_get().code());
    assert_story("step step");
}

TEST(a_graph_node_fails_by_status) {
    bobbin::graph steps(the_pool());
    steps.add("fails", [] { return bobbin::status(4); });
    assert_status(steps.run().try_get().code(), 4);
}

TEST(a_scoped_zone_reaches_a_scoped_observer) {
    int begun = 0, ended = 0;
    {
        const bobbin::observer counter(the_pool(), [&](const bobbin_event &event) {
            if (event.kind == BOBBIN_EVENT_ZONE_BEGIN)
                begun++;
            if (event.kind == BOBBIN_EVENT_ZONE_END)
                ended += begun;
        });
        const bobbin::zone heard("heard");
    }
    const bobbin::zone unheard("unheard");
    assert_int_equal(begun, 1);
    assert_int_equal(ended, 1);
}
