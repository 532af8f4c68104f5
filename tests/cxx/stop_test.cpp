// Coroutines: their waits, and how a stop unwinds them.
#include "cxx/test.hpp"

#include <chrono>
#include <functional>

template <typename Body>
static void start_and_stop(Body body) {
    auto coroutine = the_loop().start(body);
    coroutine.cancel();
    assert_throws(coroutine.get(), "cancelled");
}

TEST(each_wait_resumes_in_its_frame) {
    auto script = the_loop().start([] {
        bobbin::yield();
        tell_frame("yield");
        bobbin::wait_frames(2);
        tell_frame("frames");
        bobbin::wait_seconds(2 * DT);
        tell_frame("seconds");
        bobbin::wait_real_seconds(std::chrono::microseconds(15625));
        tell_frame("real");
        bobbin::wait_end_of_frame();
        tell_frame("end");
        bobbin::wait_until([] { return frame() == 8; });
        bobbin::wait_while([] { return frame() < 9; });
        tell_frame("while");
    });
    ticked(script).get();
    assert_story("yield1 frames3 seconds5 real6 end6 while9");
}

TEST(a_wait_outside_a_coroutine_throws) {
    stderr_capture();
    assert_throws(bobbin::yield(), "wrong thread");
    assert_non_null(strstr(stderr_captured(), "bobbin_yield"));
}

TEST(an_exception_from_a_predicate_comes_out_of_its_wait) {
    auto script = the_loop().start(
        [] { bobbin::wait_until([] { return frame() == 2 && (throw_text("predicate"), true); }); });
    assert_throws(ticked(script).get(), "predicate");
}

TEST(a_stop_unwinds_from_every_kind_of_wait) {
    bobbin::channel<std::string> empty(the_pool(), 1), full(the_pool(), 1);
    full.send("item");
    bobbin::guard<int> held(the_pool());
    const auto lock = held.lock();
    bobbin::promise<> outside(the_pool());
    auto never = outside.get_task();
    const std::function<void()> waits[] = {
        bobbin::yield,
        bobbin::wait_fixed_update,
        bobbin::wait_end_of_frame,
        [] { bobbin::wait_frames(9); },
        [] { bobbin::wait_seconds(9); },
        [] { bobbin::wait_until([] { return false; }); },
        [&] { never.get(); },
        [&] { never.wait_for(9); },
        [&] { empty.receive(); },
        [&] { bobbin::select(bobbin::on_send(full, std::string(99, 'x'), [](auto) {})); },
        [&] { full.send(std::string(99, 'x')); },
        [&] { static_cast<void>(held.lock()); },
        [] { bobbin::group(the_pool()).spawn([] {}), bobbin::yield(); },
        [] { bobbin::parallel_for(the_pool(), 100, [](size_t) {}), bobbin::yield(); },
        [] { bobbin::join(the_pool(), nap, nap), bobbin::yield(); },
    };
    for (const auto &wait : waits) {
        start_and_stop([&] {
            const witness local("unwound");
            tell("%s", thrown_by(wait).c_str());
            bobbin::yield();
        });
        assert_story("stopped unwound");
    }
    assert_true(never.valid() && !never.done());
}

TEST(guards_are_unlocked_and_children_end_before_any_local_is_destroyed) {
    bobbin::guard<int> shared(the_pool());
    std::atomic<bool> begun{false};
    start_and_stop([&] {
        const auto lock = shared.lock();
        const witness local("local");
        const auto child = [&] {
            run_until_cancelled(begun);
            const auto own_lock = shared.lock();
            tell("child");
        };
        the_pool().submit(child).detach();
        wait_for_flag(begun);
        bobbin::yield();
    });
    assert_story("child local");
}

TEST(a_cancelled_child_is_not_a_stop) {
    auto parent = the_loop().start([] {
        auto child = the_loop().start(bobbin::yield);
        child.cancel();
        return thrown_by([&] { child.get(); });
    });
    assert_true(ticked(parent).get() == "cancelled");
}

TEST(a_handler_for_errors_does_not_catch_a_stop) {
    start_and_stop([] {
        try {
            bobbin::yield();
        } catch (const std::exception &) {
            tell("caught");
        }
    });
    assert_story("");
}

TEST(a_body_that_swallows_every_stop_is_ended_and_reported) {
    start_and_stop([captured = std::make_shared<witness>("captures")] {
        for (;;) {
            try {
                bobbin::yield();
            } catch (...) {
            }
        }
    });
    assert_report(BOBBIN_INVALID, "it keeps waiting");
    assert_story("captures");
}

TEST(a_wait_in_a_destructor_gives_the_status_while_a_stop_unwinds) {
    start_and_stop([] {
        const on_exit_of_scope waits{[] { tell_status(bobbin::wait_frames(5).code()); }};
        bobbin::yield();
    });
    assert_story("cancelled");
}

TEST(a_shield_lets_a_destructor_wait_while_a_stop_unwinds) {
    auto coroutine = the_loop().start([] {
        const on_exit_of_scope saves{[] {
            const bobbin::shield on;
            tell("%d", the_pool().submit([] { return 7; }).get());
            tell_status(bobbin::wait_frames(2).code());
        }};
        bobbin::wait_seconds(9);
    });
    coroutine.cancel();
    assert_throws(ticked(coroutine).get(), "cancelled");
    assert_story("7 ok");
}

TEST(a_shield_holds_a_stop_off_until_the_next_wait) {
    auto coroutine = the_loop().start([] {
        {
            const bobbin::shield on;
            bobbin::wait_frames(2);
        }
        tell_frame("finished");
        bobbin::yield();
        tell("not reached");
    });
    coroutine.cancel();
    assert_throws(ticked(coroutine).get(), "cancelled");
    assert_story("finished2");
}

TEST(a_wait_of_the_c_interface_gives_the_status) {
    start_and_stop([] {
        tell_status(bobbin_yield());
        bobbin::yield();
    });
    assert_story("cancelled");
}

TEST(deferred_clean_ups_run_after_the_destructors) {
    start_and_stop([] {
        const witness first("first");
        bobbin_defer([](void *) { tell("deferred"); }, nullptr);
        const witness second("second");
        bobbin::yield();
    });
    assert_story("second first deferred");
}

// The job is no child, so only its task's destructor can end it.
static void own_a_detached_job(std::atomic<bool> &begun, bool waits) {
    const witness local("local");
    const auto body = [&] {
        run_until_cancelled(begun);
        tell("job");
    };
    const auto job = the_pool().submit(body, bobbin::options().detached());
    wait_for_flag(begun);
    if (waits)
        bobbin::yield();
}

TEST(a_stop_waits_for_an_owned_task_that_is_no_child) {
    std::atomic<bool> begun{false};
    start_and_stop([&] { own_a_detached_job(begun, true); });
    assert_story("job local");
}

TEST(no_stop_lands_in_the_destructor_of_a_task) {
    bobbin::guard<int> shared(the_pool());
    std::atomic<bool> begun{false};
    start_and_stop([&] {
        const auto lock = shared.lock();
        bobbin::self().cancel();
        own_a_detached_job(begun, false);
        tell(shared.try_lock() ? "unlocked" : "locked");
        bobbin::yield();
    });
    assert_story("job local locked");
}

TEST(destroying_the_loop_unwinds_even_a_shielded_coroutine) {
    std::atomic<bool> begun{false};
    auto coroutine = the_loop().start([&] {
        const bobbin::shield on;
        own_a_detached_job(begun, true);
    });
    destroy_loop();
    assert_story("job local");
    assert_throws(coroutine.get(), "cancelled");
}

TEST(a_skipped_body_may_own_a_coroutine) {
    auto inner = the_loop().start([] {
        const witness local("inner");
        bobbin::wait_seconds(9);
    });
    auto outer = the_loop().post([owned = std::move(inner)] {});
    outer.cancel();
    assert_throws(outer.get(), "cancelled");
    assert_story("inner");
}

TEST(a_deep_tree_of_coroutines_unwinds_from_its_leaves) {
    size_t unwound = 0;
    const std::function<void(size_t)> descend = [&](size_t depth) {
        const on_exit_of_scope counts{[&] { unwound += unwound == depth; }};
        if (depth == 0)
            bobbin::wait_seconds(9);
        the_loop().start([&] { descend(depth - 1); }).get();
    };
    start_and_stop([&] { descend(200); });
    assert_int_equal(unwound, 201);
}

TEST(a_game_timeout_stands_still_in_a_pause_and_then_unwinds) {
    const auto repeat = [] {
        const witness local("unwound");
        for (double next = 0;; tell_frame("timer"))
            bobbin::wait_until_time(next += 2 * DT);
    };
    the_loop().set_time_scale(0);
    auto timer = the_loop().start(repeat, bobbin::options().game_timeout(5 * DT));
    ticks(10);
    the_loop().set_time_scale(1);
    assert_throws(ticked(timer).get(), "timed out");
    assert_story("timer12 timer14 unwound");
}
