// task<T>, which owns a task and takes its typed result; and cancellation as a body sees it.
#ifndef BOBBIN_TASK_HPP
#define BOBBIN_TASK_HPP

#include <bobbin/options.hpp>
#include <bobbin/storage.hpp>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {

template <typename T = void>
class task;

namespace detail {

// Where a continuation runs: as a coroutine of `loop`, or if that is NULL as a job of `pool`.
struct executor {
    bobbin_pool *pool;
    bobbin_loop *loop;
};

// Makes a task that owns `body`, by calling make(function, argument, options).
template <typename... Arguments, typename Body, typename Make>
auto launch(bobbin_pool *pool, Body &&body, const options &how, Make make) {
    using closure_type = closure<std::decay_t<Body>>;
    using T = value_of<std::decay_t<Body>, Arguments...>;
    auto *argument = create<closure_type>(pool, pool, std::forward<Body>(body));
    if (!argument)
        return task<T>::adopt(bobbin_resolved(pool, bobbin_fail(BOBBIN_NO_MEMORY)));
    bobbin_options fields = how.fields();
    fields.drop_arg = destroy<closure_type>::call;
    fields.drop_result = value_dropper<T>();
    return task<T>::adopt(make(closure_type::template run<Arguments...>, argument, fields));
}

// One reference to a task, which is only given back.
class reference : public task_ref {
public:
    explicit reference(bobbin_task owned = {}) noexcept : task_ref(owned) {
    }
    reference(reference &&other) noexcept : task_ref(other.release()) {
    }
    reference &operator=(reference &&other) noexcept {
        bobbin_release(std::exchange<task_ref, task_ref>(*this, other.release()).handle());
        return *this;
    }
    ~reference() {
        bobbin_release(handle());
    }
    bobbin_task release() noexcept {
        return std::exchange<task_ref, task_ref>(*this, {}).handle();
    }
};

// The result that the C interface gave for `ended`, with the exception that it leaves out.
template <typename T>
result<T> decode_with_exception(bobbin_result encoded, task_ref ended) {
    if (encoded.status == BOBBIN_EXCEPTION)
        encoded = attach(bobbin_exception_of(ended.handle()));
    return decode<T>(encoded);
}

// Calls `body` with the value, or passes the failure on.
template <typename T, typename Body>
auto call_with_value(Body &body, result<T> &previous) {
    const auto call = [&] {
        if constexpr (std::is_void_v<T>)
            return body();
        else
            return body(std::move(*previous));
    };
    using next = result<value_of<decltype(call)>>;
    return previous ? attempt(call) : next(status(previous.code()), previous.exception());
}

} // namespace detail

// Owns a job, a coroutine, a promise or a combination. One thread at a time may use the object.
//
// Like std::jthread, it cancels its task and waits for it when it is destroyed or assigned to, so
// the body may borrow whatever outlives the object. Where that wait is refused (bobbin_await lists
// the cases) it reports and calls std::terminate.
template <typename T>
class [[nodiscard]] task : public task_ref {
public:
    task() noexcept = default;
    task(task &&other) noexcept : task_ref(other), valid_(other.valid_) {
        other.forget();
    }
    task &operator=(task &&other) noexcept {
        task old(std::move(other));
        std::swap<task_ref>(*this, old);
        std::swap(valid_, old.valid_);
        return *this;
    }
    ~task() {
        if (valid_)
            end();
    }

    // Takes over a reference from the C interface. An integer or an enum is read from value.i, a
    // floating-point number from value.d, and a pointer from value.ptr.
    static task adopt(bobbin_task owned) noexcept {
        return task(owned);
    }
    // Hands the reference to the C interface, where the value is found in the same places.
    [[nodiscard]] bobbin_task release() noexcept {
        static_assert(detail::is_direct<T>, "C cannot take a value of this type: lend handle()");
        return forget();
    }
    // Lets the task run on without an owner. It keeps its parent.
    void detach() noexcept {
        bobbin_release(forget());
    }
    // Whether it owns a task. It does not after get, then, detach, release or a move.
    bool valid() const noexcept {
        return valid_;
    }

    // Waits as bobbin_await does, and gives the value. It throws what the body threw, cancelled, or
    // error. If the wait is refused or the caller is stopped, the object keeps its task.
    checked<T> get() {
        return detail::unwrap(try_get());
    }
    // The same, but only a stop of the caller throws.
    result<T> try_get() {
        if (!valid_)
            return status(bobbin_report(BOBBIN_STALE, "bobbin::task::get", "it owns no task"));
        bobbin_result encoded;
        const int refusal = bobbin_await_with_exception(handle(), &encoded);
        if (refusal != BOBBIN_OK)
            return refusal == BOBBIN_CANCELLED ? detail::unwind() : status(refusal);
        forget();
        return detail::decode<T>(encoded);
    }

    // Runs body(value) once this task has succeeded: as a job if `where` is a pool, and as a
    // coroutine if it is a loop. Any other ending skips the body, and passes to the new task. That
    // takes this one over, so cancelling it cancels both.
    template <typename Body>
    auto then(detail::executor where, Body &&body, const options &how = {}) && {
        return std::move(*this).continue_with(
            where,
            [call = std::forward<Body>(body)](result<T> previous) mutable {
                return detail::call_with_value(call, previous);
            },
            how);
    }
    // The same, but it runs body(result<T>) however this task ended.
    template <typename Body>
    auto continue_with(detail::executor where, Body &&body, const options &how = {}) && {
        if (!valid_)
            *this = adopt(bobbin_resolved(where.pool, bobbin_fail(try_get().code())));
        auto step =
            [call = std::forward<Body>(body),
             previous = detail::reference(bobbin_retain(handle()))](bobbin_result encoded) mutable {
                return call(detail::decode_with_exception<T>(encoded, previous));
            };
        return detail::launch<bobbin_result>(
            where.pool, std::move(step), how,
            [&](bobbin_then_fn run, void *argument, bobbin_options &fields) {
                fields.cancel_previous = true;
                fields.stop_returns = where.loop != nullptr;
                return where.loop
                           ? bobbin_then_on_loop(forget(), where.loop, run, argument, &fields)
                           : bobbin_then(forget(), where.pool, run, argument, &fields);
            });
    }

private:
    explicit task(bobbin_task owned) noexcept : task_ref(owned), valid_(true) {
    }
    bobbin_task forget() noexcept {
        valid_ = false;
        return std::exchange<task_ref, task_ref>(*this, {}).handle();
    }
    void end() noexcept {
        const int refusal = bobbin_cancel_and_wait(handle());
        if (refusal == BOBBIN_OK)
            bobbin_release(handle());
        else if (refusal != BOBBIN_STALE)
            detail::report_and_terminate(
                refusal, "bobbin::task",
                "its destructor cannot wait for the task, which may still use what it borrowed");
    }
    bool valid_ = false;
};

// The calling job or coroutine.
inline task_ref self() noexcept {
    return bobbin_self();
}

// Whether the calling task has been cancelled. A long job asks now and then, and returns.
inline bool cancellation_requested() noexcept {
    return bobbin_cancelled();
}

// Turns bobbin_shield on for its scope.
class [[nodiscard]] shield {
public:
    shield() noexcept : was_on_(bobbin_shield(true)) {
    }
    shield(const shield &) = delete;
    shield &operator=(const shield &) = delete;
    ~shield() {
        bobbin_shield(was_on_);
    }

private:
    bool was_on_;
};

// For its scope, has callback() called if a task is cancelled, as bobbin_on_cancel does. The
// default is the calling task. An exception from the callback terminates the program.
template <typename Callback>
class [[nodiscard]] on_cancel {
public:
    explicit on_cancel(Callback callback, task_ref watched = self())
        : callback_(std::move(callback)), watched_(bobbin_retain(watched.handle())),
          registered_(detail::check(bobbin_on_cancel(watched_.handle(), call, this))) {
    }
    on_cancel(const on_cancel &) = delete;
    on_cancel &operator=(const on_cancel &) = delete;
    ~on_cancel() {
        if (registered_)
            bobbin_off_cancel(watched_.handle(), call, this);
    }
    explicit operator bool() const noexcept {
        return static_cast<bool>(registered_);
    }

private:
    static void call(void *object) noexcept {
        static_cast<on_cancel *>(object)->callback_();
    }
    Callback callback_;
    detail::reference watched_;
    status registered_;
};

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
