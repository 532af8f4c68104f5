// Waiting for the first of several sends, receives and tasks.
#ifndef BOBBIN_SELECT_HPP
#define BOBBIN_SELECT_HPP

#include <bobbin/channel.hpp>

#include <limits>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {

// The cases of a select. Each calls its handler if it is the one chosen. select calls describe(),
// then settle() on every case, and then finish() on the chosen one.

// Calls handler(result<T>) with an item, or with BOBBIN_CLOSED.
template <typename T, typename Handler>
class on_receive {
public:
    on_receive(channel_ref<T> from, Handler handler) : from_(from), handler_(std::move(handler)) {
    }
    bobbin_case describe() noexcept {
        return {BOBBIN_CASE_RECEIVE, from_.handle(), item_.bytes, {}, BOBBIN_PENDING};
    }
    void settle(int) noexcept {
    }
    void finish(int code) {
        handler_(code == BOBBIN_OK ? result<T>(detail::unpack<T>(item_)) : result<T>(status(code)));
    }

private:
    channel_ref<T> from_;
    Handler handler_;
    detail::raw<detail::carried<T>> item_;
};

// Calls handler(status) with BOBBIN_OK or BOBBIN_CLOSED. `value` is moved from only if it is sent.
template <typename T, typename Handler>
class on_send {
public:
    template <typename Value>
    on_send(channel_ref<T> to, Value &&value, Handler handler)
        : to_(to), handler_(std::move(handler)), value_(std::forward<Value>(value)) {
        static_assert(std::is_same_v<std::decay_t<Value>, T>, "the value must be a T already");
    }
    bobbin_case describe() noexcept {
        return {BOBBIN_CASE_SEND, to_.handle(), value_.item(), {}, BOBBIN_PENDING};
    }
    void settle(int code) {
        value_.settle(code == BOBBIN_OK);
    }
    void finish(int code) {
        handler_(status(code));
    }

private:
    channel_ref<T> to_;
    Handler handler_;
    detail::outgoing<T> value_;
};

// Calls handler() once the task has ended. The task is borrowed: take its result with get().
template <typename Handler>
class on_done {
public:
    on_done(task_ref awaited, Handler handler) : awaited_(awaited), handler_(std::move(handler)) {
    }
    bobbin_case describe() noexcept {
        return {BOBBIN_CASE_TASK, nullptr, nullptr, awaited_.handle(), BOBBIN_PENDING};
    }
    void settle(int) noexcept {
    }
    void finish(int) {
        handler_();
    }

private:
    task_ref awaited_;
    Handler handler_;
};

// Carries out exactly one ready case, as bobbin_select does, and calls its handler. If none is
// ready in time it gives BOBBIN_TIMED_OUT, which it does not throw.
template <typename... Cases>
status select_for(seconds time, Cases &&...cases) {
    static_assert((!std::is_lvalue_reference_v<Cases> && ...), "a case is good for one select");
    bobbin_case described[] = {cases.describe()...};
    const int chosen = bobbin_select(described, sizeof...(cases), time.count);
    const bobbin_case *each = described;
    (cases.settle(each++->status), ...);
    if (chosen < 0)
        return detail::check_transfer(chosen);
    int index = 0;
    ((index++ == chosen ? cases.finish(described[chosen].status) : void()), ...);
    return status();
}

// The same, with no time limit.
template <typename... Cases>
status select(Cases &&...cases) {
    return select_for(std::numeric_limits<double>::infinity(), std::forward<Cases>(cases)...);
}

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
