// Where a task's callable, value and exception are kept. Nothing here is for direct use.
#ifndef BOBBIN_STORAGE_HPP
#define BOBBIN_STORAGE_HPP

#include <bobbin/common.hpp>

#include <atomic>
#include <cstdint>
#include <memory>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {
namespace detail {

// ---- Objects in the pool's blocks, or on the heap if they are too large ----

template <typename T>
constexpr bool fits_block = size_of<T> <= BOBBIN_BLOCK_SIZE && alignof(T) <= BOBBIN_BLOCK_ALIGNMENT;

template <typename T>
struct deallocate {
    void operator()(void *memory) const noexcept {
        if constexpr (fits_block<T>)
            bobbin_block_free(memory, sizeof(T));
        else
            ::operator delete(memory, std::align_val_t(alignof(T)));
    }
};

// NULL if there is no memory.
template <typename T, typename... Arguments>
T *create([[maybe_unused]] bobbin_pool *pool, Arguments &&...arguments) {
    std::unique_ptr<void, deallocate<T>> memory;
    if constexpr (fits_block<T>)
        memory.reset(bobbin_block_allocate(pool, sizeof(T)));
    else
        memory.reset(::operator new(sizeof(T), std::align_val_t(alignof(T)), std::nothrow));
    if (!memory)
        return nullptr;
    ::new (memory.get()) T(std::forward<Arguments>(arguments)...);
    return static_cast<T *>(memory.release());
}

template <typename T>
struct destroy {
    static void call(void *object) noexcept {
        static_cast<T *>(object)->~T();
        deallocate<T>()(object);
    }
    void operator()(T *object) const noexcept {
        call(object);
    }
};

// ---- Exceptions, which a task shares with its group and its dependents ----

#ifdef __cpp_exceptions
class shared_exception : public bobbin_exception {
public:
    explicit shared_exception(const exception_holder &exception) noexcept
        : bobbin_exception{describe(exception), add_reference, drop_reference}, thrown(exception) {
    }
    const exception_holder thrown;

private:
    static void add_reference(bobbin_exception *self) noexcept {
        static_cast<shared_exception *>(self)->references_.fetch_add(1, std::memory_order_relaxed);
    }
    static void drop_reference(bobbin_exception *self) noexcept {
        auto *shared = static_cast<shared_exception *>(self);
        if (shared->references_.fetch_sub(1, std::memory_order_acq_rel) == 1)
            delete shared;
    }
    std::atomic<std::size_t> references_{1};
};
#endif

inline bobbin_result attach(bobbin_exception *exception) noexcept {
    bobbin_result encoded =
        bobbin_fail(exception ? int{BOBBIN_EXCEPTION_ATTACHED} : int{BOBBIN_EXCEPTION});
    encoded.value.ptr = exception;
    return encoded;
}

inline bobbin_result encode_failure(int code, [[maybe_unused]] const exception_holder &thrown) {
#ifdef __cpp_exceptions
    if (code == BOBBIN_EXCEPTION && thrown)
        return attach(new (std::nothrow) shared_exception(thrown));
#endif
    return bobbin_fail(code);
}

// Gives back the reference to `exception`, which may be NULL.
inline exception_holder take_exception(bobbin_exception *exception) noexcept {
    exception_holder thrown;
    if (!exception)
        return thrown;
#ifdef __cpp_exceptions
    thrown = static_cast<shared_exception *>(exception)->thrown;
#endif
    exception->release(exception);
    return thrown;
}

// ---- Values. One that fits is the bobbin_value itself, in the member that C would use ----

template <typename T>
constexpr bool is_direct = std::is_trivially_copyable_v<T> &&size_of<T> <= sizeof(bobbin_value);
template <>
inline constexpr bool is_direct<void> = true;

template <typename T>
constexpr bobbin_callback value_dropper() noexcept {
    if constexpr (is_direct<T>)
        return nullptr;
    else
        return destroy<T>::call;
}

template <typename T>
bobbin_result encode_value([[maybe_unused]] bobbin_pool *pool, T &value) noexcept {
    bobbin_result encoded = bobbin_ok();
    if constexpr (!is_direct<T>) {
        result<T *> copy = attempt([&] { return create<T>(pool, std::move(value)); });
        if (!copy || !*copy)
            return encode_failure(copy ? BOBBIN_NO_MEMORY : copy.code(), copy.exception());
        encoded.value.ptr = *copy;
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number, and keeps its sign
        encoded.value.i = static_cast<std::int64_t>(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        encoded.value.d = static_cast<double>(value);
    } else {
        std::memcpy(&encoded.value, std::addressof(value), size_of<T>);
    }
    return encoded;
}

template <typename T>
bobbin_result encode(bobbin_pool *pool, result<T> &&outcome) noexcept {
    if (!outcome)
        return encode_failure(outcome.code(), outcome.exception());
    if constexpr (std::is_void_v<T>)
        return bobbin_ok();
    else
        return encode_value<T>(pool, *outcome);
}

// Takes over the value, or the reference to an attached exception.
template <typename T>
result<T> decode(bobbin_result encoded) {
    if (encoded.status == BOBBIN_EXCEPTION_ATTACHED)
        return {status(BOBBIN_EXCEPTION),
                take_exception(static_cast<bobbin_exception *>(encoded.value.ptr))};
    if (encoded.status != BOBBIN_OK)
        return status(encoded.status);
    if constexpr (std::is_void_v<T>) {
        return status();
    } else if constexpr (!is_direct<T>) {
        const std::unique_ptr<T, destroy<T>> value(static_cast<T *>(encoded.value.ptr));
        return std::move(*value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        return static_cast<T>(encoded.value.i);
    } else if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(encoded.value.d);
    } else {
        raw<T> value;
        std::memcpy(value.bytes, &encoded.value, size_of<T>);
        return std::move(value.get());
    }
}

// ---- Callables ----

// The argument of a task whose body is a Body.
template <typename Body>
class closure {
public:
    template <typename From>
    closure(bobbin_pool *pool, From &&body)
        : pool_(pool), body_(std::in_place, std::forward<From>(body)) {
    }

    // The captures are destroyed here, inside the task, where their destructors are free to wait.
    template <typename... Arguments>
    static bobbin_result run(void *argument, Arguments... arguments) noexcept {
        closure &self = *static_cast<closure *>(argument);
        const bobbin_result encoded =
            encode(self.pool_, attempt([&] { return (*self.body_)(arguments...); }));
        self.body_.reset();
        return encoded;
    }

private:
    bobbin_pool *pool_;
    std::optional<Body> body_;
};

} // namespace detail
} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
