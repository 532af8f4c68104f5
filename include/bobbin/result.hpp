// Statuses, results and exceptions, and the conversions between them.
#ifndef BOBBIN_RESULT_HPP
#define BOBBIN_RESULT_HPP

#include <bobbin/binding.h>
#include <bobbin/loop.h>

#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

// The two builds have different inline namespaces, so that one program can hold both.
#ifdef __cpp_exceptions
#define BOBBIN_CXX_BUILD with_exceptions
#else
#define BOBBIN_CXX_BUILD without_exceptions
#endif

#if defined(__cpp_exceptions) && defined(__GXX_ABI_VERSION)
// The Itanium C++ ABI defines it, but the <cxxabi.h> of libc++ does not declare it.
namespace __cxxabiv1 {
struct __cxa_eh_globals;
extern "C" __cxa_eh_globals *__cxa_get_globals() noexcept;
} // namespace __cxxabiv1

namespace bobbin {
inline const bool is_runtime_registered =
    (bobbin_register_exception_state([]() -> void * { return __cxxabiv1::__cxa_get_globals(); }),
     true);
} // namespace bobbin
#endif

namespace bobbin {

// A failure of the C interface, or a status of your own. A body that throws it ends with `status`.
class error final : public std::exception {
public:
    explicit error(int status) noexcept : status_(status) {
    }
    int status() const noexcept {
        return status_;
    }
    const char *what() const noexcept override {
        return bobbin_strerror(status_);
    }

private:
    int status_;
};

// The awaited task, or the calling job, was cancelled. A body that throws it ends as cancelled.
class cancelled final : public std::exception {
public:
    const char *what() const noexcept override {
        return bobbin_strerror(BOBBIN_CANCELLED);
    }
};

// Unwinds a stopped coroutine, or a generator that is destroyed early. It is no std::exception, so
// that a handler for errors does not catch it. After catch (...), rethrow it.
class stopped final {};

// A status of the C interface, which is true for BOBBIN_OK. A body may return one.
class status {
public:
    constexpr status() noexcept = default;
    constexpr explicit status(int code) noexcept : code_(code) {
    }
    constexpr int code() const noexcept {
        return code_;
    }
    constexpr explicit operator bool() const noexcept {
        return code_ == BOBBIN_OK;
    }

private:
    int code_ = BOBBIN_OK;
};

inline namespace BOBBIN_CXX_BUILD {
namespace detail {

// Keeps the exception of a body whose status is BOBBIN_EXCEPTION.
#ifdef __cpp_exceptions
using exception_holder = std::exception_ptr;
#else
struct exception_holder {};
#endif

// What a result<void> holds.
struct nothing {};

#ifdef __cpp_exceptions
[[noreturn]] inline void throw_status(int code, const exception_holder &thrown) {
    if (code == BOBBIN_EXCEPTION && thrown)
        std::rethrow_exception(thrown);
    if (code == BOBBIN_CANCELLED)
        throw cancelled();
    throw error(code);
}

// Inside a handler: the status that stands for the current exception.
inline int current_status(exception_holder &thrown) noexcept {
    try {
        throw;
    } catch (const stopped &) {
        return BOBBIN_CANCELLED;
    } catch (const cancelled &) {
        return BOBBIN_CANCELLED;
    } catch (const error &failure) {
        return failure.status() == BOBBIN_OK ? BOBBIN_INVALID : failure.status();
    } catch (...) {
        thrown = std::current_exception();
        return BOBBIN_EXCEPTION;
    }
}

// The text lasts as long as the exception.
inline const char *describe(const exception_holder &thrown) noexcept {
    try {
        std::rethrow_exception(thrown);
    } catch (const std::exception &exception) {
        return exception.what();
    } catch (...) {
        return "an exception that is no std::exception";
    }
}
#endif

// Calls `body`, which returns a status, and turns an exception into one.
template <typename Body>
inline int catching([[maybe_unused]] exception_holder &thrown, Body &&body) noexcept {
#ifdef __cpp_exceptions
    try {
        return body();
    } catch (...) {
        return current_status(thrown);
    }
#else
    return body();
#endif
}

// Throws for any status but BOBBIN_OK, if the build has exceptions.
inline status check(int code, [[maybe_unused]] const exception_holder &thrown = {}) {
#ifdef __cpp_exceptions
    if (code != BOBBIN_OK)
        throw_status(code, thrown);
#endif
    return status(code);
}

// For a wait that gave BOBBIN_CANCELLED because of a stop. While an exception is unwinding the
// stack the caller is a destructor, and a second exception would terminate the program.
inline status unwind() {
#ifdef __cpp_exceptions
    if (std::uncaught_exceptions() == 0)
        throw stopped();
#endif
    return status(BOBBIN_CANCELLED);
}

// As check, for the status of a call in which a stop can land.
inline status check_wait(int code, const exception_holder &thrown = {}) {
    if (code == BOBBIN_OK)
        return status();
    return code == BOBBIN_CANCELLED && bobbin_stopping() ? unwind() : check(code, thrown);
}

[[noreturn]] inline void report_and_terminate(int code, const char *caller, const char *why) {
    bobbin_report(code, caller, why);
    std::terminate();
}

} // namespace detail

// A value, or the status that says why there is none. A body may return one: its task is a task<T>.
template <typename T>
class result {
public:
    using stored = std::conditional_t<std::is_void_v<T>, detail::nothing, T>;

    result(stored &&value) : value_(std::move(value)) {
    }
    result(const stored &value) : value_(value) {
    }
    // Success without a value is BOBBIN_INVALID, unless T is void.
    result(status why = status(), detail::exception_holder thrown = {}) noexcept
        : code_(why.code()), thrown_(std::move(thrown)) {
        if constexpr (std::is_void_v<T>) {
            if (why)
                value_.emplace();
        } else if (why) {
            code_ = BOBBIN_INVALID;
        }
    }

    explicit operator bool() const noexcept {
        return code_ == BOBBIN_OK;
    }
    int code() const noexcept {
        return code_;
    }
    // What the body threw, if the code is BOBBIN_EXCEPTION.
    const detail::exception_holder &exception() const noexcept {
        return thrown_;
    }

    // Unchecked, as in std::optional.
    stored &operator*() noexcept {
        return *value_;
    }
    const stored &operator*() const noexcept {
        return *value_;
    }
    stored *operator->() noexcept {
        return &*value_;
    }
    const stored *operator->() const noexcept {
        return &*value_;
    }

    // Moves the value out. If there is none it throws, or without exceptions terminates.
    T value() {
        if (!detail::check(code_, thrown_))
            detail::report_and_terminate(code_, "bobbin::result::value", bobbin_strerror(code_));
        if constexpr (!std::is_void_v<T>)
            return std::move(*value_);
    }

private:
    int code_ = BOBBIN_OK;
    detail::exception_holder thrown_;
    std::optional<stored> value_;
};

// What a call gives that can fail: T, or without exceptions a result<T>.
#ifdef __cpp_exceptions
template <typename T>
using checked = T;
#else
template <typename T>
using checked = result<T>;
#endif

namespace detail {

template <typename T>
inline checked<T> unwrap(result<T> &&outcome) {
#ifdef __cpp_exceptions
    return outcome.value();
#else
    return std::move(outcome);
#endif
}

template <typename Returned>
struct value_in {
    using type = Returned;
};
template <>
struct value_in<status> {
    using type = void;
};
template <typename T>
struct value_in<result<T>> {
    using type = T;
};

template <typename Body, typename... Arguments>
using returned_by = std::decay_t<std::invoke_result_t<Body &, Arguments...>>;
// The T of a body that returns T or result<T>; void for one that returns void or a status.
template <typename Body, typename... Arguments>
using value_of = typename value_in<returned_by<Body, Arguments...>>::type;

// Calls a body of any of those kinds, and lets no exception out.
template <typename Body>
inline result<value_of<Body>> attempt(Body &&body) noexcept {
#ifdef __cpp_exceptions
    try {
#endif
        if constexpr (std::is_void_v<returned_by<Body>>)
            return body(), status();
        else
            return body();
#ifdef __cpp_exceptions
    } catch (...) {
        exception_holder thrown;
        const int code = current_status(thrown);
        return {status(code), std::move(thrown)};
    }
#endif
}

// Calls a body that gives no value, and returns its status.
template <typename Body, typename... Arguments>
inline int status_of(Body &body, Arguments &&...arguments) {
    using returned = returned_by<Body, Arguments...>;
    static_assert(std::is_void_v<returned> || std::is_same_v<returned, status>,
                  "this body must return void or bobbin::status");
    if constexpr (std::is_void_v<returned>)
        return body(std::forward<Arguments>(arguments)...), BOBBIN_OK;
    else
        return body(std::forward<Arguments>(arguments)...).code();
}

} // namespace detail
} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
