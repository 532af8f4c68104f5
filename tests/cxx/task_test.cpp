// task<T>: values, exceptions, ownership, continuations, and handles shared with C.
#include "cxx/test.hpp"

#include <array>

TEST(a_job_gives_a_value_of_any_type) {
    enum class colour : short { red = -3 };
    struct pair_of_floats {
        pair_of_floats(float first, float second) : x(first), y(second) {
        }
        float x, y;
    };
    assert_int_equal(the_pool().submit([] { return -7; }).get(), -7);
    assert_true(the_pool().submit([] { return UINT64_MAX; }).get() == UINT64_MAX);
    assert_true(the_pool().submit([] { return 0.1F; }).get() == 0.1F);
    assert_true(the_pool().submit([] { return colour::red; }).get() == colour::red);
    assert_true(the_pool().submit([] { return pair_of_floats(1, 2); }).get().y == 2);
    assert_true(the_pool().submit([] { return std::string(99, 'x'); }).get().size() == 99);
    assert_int_equal(the_pool().submit([] { return over_aligned{4}; }).get().value, 4);
    the_pool().submit([] { tell("void"); }).get();
    assert_story("void");
}

TEST(a_body_may_be_move_only_or_over_aligned) {
    auto moved = the_pool().submit([own = std::make_unique<int>(5)]() mutable { //
        return std::move(own);
    });
    assert_int_equal(*moved.get(), 5);
    assert_false(moved.valid());
    assert_true(the_pool().submit([wide = over_aligned{}] { return wide.is_aligned(); }).get());
}

TEST(captures_are_destroyed_once_whether_or_not_the_body_runs) {
    the_pool().submit([seen = witness("ran")] {}).get();
    hold_workers();
    auto skipped = the_pool().submit([seen = witness("skipped")] { tell("body"); });
    skipped.cancel();
    assert_throws(skipped.get(), "cancelled");
    release_workers();
    auto refused = the_pool().submit([seen = witness("refused")] {}, bobbin::options().delay(NAN));
    assert_throws(refused.get(), "invalid argument");
    assert_report(BOBBIN_INVALID, "not a number");
    assert_story("ran skipped refused");
}

TEST(a_value_that_nobody_takes_is_destroyed) {
    auto shared = std::make_shared<int>(1);
    {
        auto job = the_pool().submit([&] { return shared; });
        assert_true(job.wait_for(INFINITY));
        assert_int_equal(shared.use_count(), 2);
    }
    assert_int_equal(shared.use_count(), 1);
}

TEST(an_exception_comes_out_of_get_with_its_type) {
    auto job = the_pool().submit([]() -> int { throw std::out_of_range("index 9"); });
    try {
        job.get();
    } catch (const std::out_of_range &exception) {
        tell("%s", exception.what());
    }
    assert_story("index 9");
    assert_throws(the_pool().submit([] { throw 3; }).get(), "unknown");
    assert_status(the_pool().submit([] { throw bobbin::error(12); }).try_get().code(), 12);
}

TEST(a_value_whose_move_throws_fails_its_task) {
    struct fragile {
        fragile() = default;
        fragile(const fragile &) {
            throw_text("no copy");
        }
    };
    assert_throws(the_pool().submit([] { return fragile(); }).get(), "no copy");
}

TEST(an_exception_that_nobody_takes_is_reported_with_its_text) {
    const auto how = bobbin::options().name("decode");
    the_pool().submit([] { throw_text("bad header"); }, how).detach();
    assert_report(BOBBIN_EXCEPTION, "\"decode\" failed, and nobody awaited it: bad header");
    assert_true(the_pool().submit([] { throw_text("dropped"); }).wait_for(INFINITY));
    assert_report(BOBBIN_EXCEPTION, "dropped");
}

TEST(a_task_that_goes_out_of_scope_is_cancelled_and_waited_for) {
    std::atomic<bool> begun{false};
    const auto body = [&] {
        run_until_cancelled(begun);
        tell("ended");
    };
    {
        const auto job = the_pool().submit(body);
        wait_for_flag(begun);
    }
    assert_story("ended");
    begun = false;
    auto job = the_pool().submit(body);
    wait_for_flag(begun);
    job = {};
    assert_story("ended");
}

TEST(a_detached_task_runs_on) {
    hold_workers();
    the_pool().submit([] { tell("ran"); }).detach();
    release_workers();
    wait_for_no_tasks();
    assert_story("ran");
}

TEST(a_second_get_is_reported) {
    auto job = the_pool().submit([] { return std::string("once"); });
    job.get();
    stderr_capture();
    assert_throws(job.get(), "stale handle");
    assert_non_null(strstr(stderr_captured(), "bobbin::task::get: it owns no task"));
}

TEST(a_refused_get_keeps_the_task) {
    auto coroutine = the_loop().start([] {
        bobbin::yield();
        return std::string("kept");
    });
    assert_throws(coroutine.get(), "deadlock");
    assert_report(BOBBIN_DEADLOCK, "bobbin_loop_run");
    assert_true(the_loop().run(std::move(coroutine)) == "kept");
}

TEST(continuations_pass_values_between_the_pool_and_the_loop) {
    auto chain = the_pool()
                     .submit([] { return std::make_unique<int>(20); })
                     .then(the_loop(),
                           [](std::unique_ptr<int> number) {
                               bobbin::yield();
                               return std::to_string(*number + on_test_thread());
                           })
                     .then(the_pool(), [](const std::string &text) { tell("%s", text.c_str()); })
                     .then(the_pool(), [] { return 1.5; });
    assert_true(the_loop().run(std::move(chain)) == 1.5);
    assert_story("21");
}

TEST(a_failure_skips_then_and_reaches_continue_with) {
    const auto failing = [] {
        return the_pool().submit([]() -> int { throw_text("first"); }).then(the_pool(), [](int) {
            tell("skipped");
            return 0;
        });
    };
    assert_throws(failing().get(), "first");
    const auto recover = [](bobbin::result<int> previous) {
        return thrown_by([&] { previous.value(); });
    };
    assert_true(failing().continue_with(the_pool(), recover).get() == "first");
    assert_story("");
}

TEST(dropping_a_continuation_cancels_the_whole_chain) {
    std::atomic<bool> begun{false};
    {
        const auto chain = the_pool()
                               .submit([&] {
                                   run_until_cancelled(begun);
                                   return witness("value");
                               })
                               .then(the_pool(), [](witness) { tell("body"); });
        wait_for_flag(begun);
    }
    wait_for_no_tasks();
    assert_story("value");
}

TEST(options_reach_the_task) {
    bobbin::promise<> gate(the_pool());
    auto opened = gate.get_task();
    auto held = the_pool().submit([] { return 1; }, bobbin::options().after(opened).blocking());
    assert_false(held.wait_for(0));
    gate.resolve();
    assert_int_equal(held.get(), 1);
    assert_throws(the_pool().submit([] {}, bobbin::options().timeout(-1)).get(), "timed out");

    auto input = the_pool().submit([] { throw_text("input"); });
    assert_throws(the_pool().submit([] {}, bobbin::options().after(input)).get(), "input");
}

TEST(a_cancel_callback_lasts_for_its_scope) {
    bobbin::promise<> first(the_pool()), second(the_pool());
    const bobbin::on_cancel kept([] { tell("first"); }, first);
    {
        const bobbin::on_cancel gone([] { tell("second"); }, second);
    }
    bobbin::task_ref(first).cancel();
    bobbin::task_ref(second).cancel();
    assert_story("first");
}

TEST(handles_convert_both_ways) {
    const bobbin_fn half = [](void *) { return bobbin_ok_double(0.5); };
    assert_true(bobbin::task<double>::adopt(submit(half, nullptr)).get() == 0.5);
    assert_gives(the_pool().submit([] { return -2; }).release(), -2);
    assert_true(bobbin_await(the_pool().submit([] { return &world; }).release()).value.ptr ==
                &world);

    bobbin::pool own = bobbin::pool::adopt(make_pool({}));
    bobbin::loop own_loop = bobbin::loop::adopt(bobbin_loop_create(own.handle(), nullptr));
    bobbin_loop_destroy(own_loop.release());
    assert_false(static_cast<bool>(own_loop));
}

TEST(c_code_sees_an_exception_as_a_status_and_has_nothing_to_free) {
    const auto failing = [] { return the_pool().submit([] { throw_text("thrown"); }).release(); };
    const bobbin_result seen = bobbin_await(failing());
    assert_status(seen.status, BOBBIN_EXCEPTION);
    assert_null(seen.value.ptr);

    const bobbin_then_fn pass_on = [](void *, bobbin_result previous) { return previous; };
    assert_status(bobbin::task<>::adopt(then(failing(), pass_on, nullptr)).try_get().code(),
                  BOBBIN_EXCEPTION);
}

TEST(c_code_may_give_the_status_of_an_exception_with_any_value) {
    const bobbin_fn odd = [](void *) {
        bobbin_result result = bobbin_ok_int(5);
        result.status = BOBBIN_EXCEPTION;
        return result;
    };
    assert_int_equal(bobbin_await(submit(odd, nullptr)).value.i, 5);
    assert_throws(bobbin::task<>::adopt(submit(odd, nullptr)).get(), "a C++ exception");
}

TEST(a_limit_lets_tasks_in_by_priority) {
    const bobbin::limit one(the_pool(), 1);
    const auto limited = bobbin::options().limit(one);
    auto holder = the_loop().start(bobbin::yield, limited);
    auto early = the_pool().submit([] { tell("early"); }, limited);
    auto urgent = the_pool().submit([] { tell("urgent"); }, limited);
    urgent.set_priority(BOBBIN_HIGH);
    the_loop().run(bobbin::all(holder, early, urgent));
    assert_story("urgent early");
}

TEST(a_pool_describes_its_threads_and_shrinks) {
    const auto kind = [] { return the_pool().this_thread().kind; };
    assert_int_equal(kind(), BOBBIN_THREAD_EXTERNAL);
    assert_int_equal(the_pool().submit(kind, bobbin::options().blocking()).get(),
                     BOBBIN_THREAD_BLOCKING);
    assert_ok(the_pool().set_active_workers(1).code());
    assert_throws(the_pool().set_active_workers(0), "invalid argument");
    assert_report(BOBBIN_INVALID, "bobbin_pool_set_active_workers");
}

TEST(a_pool_takes_an_allocator_in_its_options) {
    static std::atomic<size_t> held;
    const bobbin_allocator counting{[](void *, size_t size, size_t alignment) {
                                        held += size;
                                        return operator new(size, std::align_val_t(alignment),
                                                            std::nothrow);
                                    },
                                    [](void *, void *block, size_t size, size_t alignment) {
                                        held -= size;
                                        operator delete(block, std::align_val_t(alignment));
                                    },
                                    nullptr};
    bobbin_pool_options how{};
    how.allocator = &counting;
    {
        const bobbin::pool counted(how);
        const bobbin::guard<std::array<char, 50000>> large(counted);
        assert_true(held >= 50000);
    }
    assert_int_equal(held, 0);
}
