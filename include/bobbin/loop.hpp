// Loops, their coroutines, and the waits.
#ifndef BOBBIN_LOOP_HPP
#define BOBBIN_LOOP_HPP

#include <bobbin/compose.hpp>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {

// Borrows a loop. A bobbin_loop * converts to it. bobbin/loop.h describes each call.
class loop_ref : public detail::borrowed<bobbin_loop> {
public:
    using borrowed::borrowed;

    // Runs body() as a coroutine that a stop unwinds, and returns its task<T>. The coroutine owns a
    // copy of `body`, as a job does.
    template <typename Body>
    auto start(Body &&body, const options &how = {}) const {
        return launch(bobbin_start, std::forward<Body>(body), how);
    }
    template <typename Body>
    auto post(Body &&body, const options &how = {}) const {
        return launch(bobbin_post, std::forward<Body>(body), how);
    }

    status tick(seconds delta) const {
        return detail::check(bobbin_loop_tick(handle(), delta.count));
    }
    status begin_frame(seconds delta) const {
        return detail::check(bobbin_loop_begin_frame(handle(), delta.count));
    }
    bool fixed_step() const noexcept {
        return bobbin_loop_fixed_step(handle(), nullptr, nullptr);
    }
    // An exception from step() is rethrown once the fixed waits have been resumed.
    template <typename Step>
    bool fixed_step(Step step) const {
        result<void> outcome;
        auto call = [&] { outcome = detail::attempt(step); };
        const bool stepped = bobbin_loop_fixed_step(handle(), detail::call<decltype(call)>, &call);
        detail::check(outcome.code(), outcome.exception());
        return stepped;
    }
    status update() const {
        return detail::check(bobbin_loop_update(handle()));
    }
    status end_frame() const {
        return detail::check(bobbin_loop_end_frame(handle()));
    }
    status poll() const {
        return detail::check(bobbin_loop_poll(handle()));
    }
    // Drives the loop until the task ends, and then is its get().
    template <typename T>
    checked<T> run(task<T> &&awaited) const {
        const status ran = run_until_ended(awaited);
        return ran ? awaited.get() : detail::unwrap<T>(ran);
    }
    // The same for a group's wait().
    checked<void> run(const group &awaited) const {
        const status ran = run_until_ended(awaited);
        return ran ? awaited.wait() : detail::unwrap<void>(ran);
    }

    bobbin_time time() const noexcept {
        return bobbin_loop_time(handle());
    }
    status set_time_scale(double scale) const {
        return detail::check(bobbin_loop_set_time_scale(handle(), scale));
    }
    std::size_t count() const noexcept {
        return bobbin_loop_count(handle());
    }
    bool on_loop_thread() const noexcept {
        return bobbin_on_loop_thread(handle());
    }

    operator detail::executor() const noexcept {
        return {bobbin_loop_pool(handle()), handle()};
    }

private:
    // Gives the refusal, if there is one.
    status run_until_ended(task_ref awaited) const noexcept {
        const int code = bobbin_loop_run(handle(), bobbin_retain(awaited.handle())).status;
        if (code == awaited.peek().code())
            return status();
        bobbin_release(awaited.handle());
        return status(code);
    }
    template <typename Body>
    auto launch(decltype(&bobbin_start) make, Body &&body, const options &how) const {
        return detail::launch(bobbin_loop_pool(handle()), std::forward<Body>(body), how,
                              [&](bobbin_fn body_fn, void *argument, bobbin_options &fields) {
                                  fields.stop_returns = true;
                                  return make(handle(), body_fn, argument, &fields);
                              });
    }
};

// Owns a loop, which belongs to the thread that makes it.
class loop : public detail::owner<loop_ref, bobbin_loop_destroy> {
public:
    explicit loop(pool_ref where, const bobbin_loop_options &how = {})
        : owner(detail::created(bobbin_loop_create(where.handle(), &how))) {
    }
    // Takes over a loop of the C interface.
    static loop adopt(loop_ref owned) noexcept {
        return loop(owned);
    }

private:
    using owner::owner;
};

// ---- Waiting, inside a coroutine. ----
//
// On a stop each throws bobbin::stopped. It gives BOBBIN_CANCELLED instead in a build without
// exceptions, and in a destructor that an exception is running.

inline status yield() {
    return detail::check_wait(bobbin_yield());
}
inline status yield_if_over_budget() {
    return detail::check_wait(bobbin_yield_if_over_budget());
}
inline status wait_frames(std::uint64_t frames) {
    return detail::check_wait(bobbin_wait_frames(frames));
}
inline status wait_seconds(seconds time) {
    return detail::check_wait(bobbin_wait_seconds(time.count));
}
inline status wait_real_seconds(seconds time) {
    return detail::check_wait(bobbin_wait_real_seconds(time.count));
}
inline status wait_until_time(seconds game_time) {
    return detail::check_wait(bobbin_wait_until_time(game_time.count));
}
inline status wait_fixed_update() {
    return detail::check_wait(bobbin_wait_fixed_update());
}
inline status wait_end_of_frame() {
    return detail::check_wait(bobbin_wait_end_of_frame());
}

// An exception from ready() ends the wait, and comes out of it.
template <typename Predicate>
status wait_until(Predicate ready) {
    result<bool> answer = false;
    auto ask = [&] {
        answer = detail::attempt([&] { return static_cast<bool>(ready()); });
        return !answer || *answer;
    };
    const int code = bobbin_wait_until(detail::call<decltype(ask)>, &ask);
    return code ? detail::check_wait(code) : detail::check(answer.code(), answer.exception());
}
template <typename Predicate>
status wait_while(Predicate busy) {
    return wait_until([&] { return !busy(); });
}

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
