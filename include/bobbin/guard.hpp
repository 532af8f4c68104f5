// guard<T>: a mutex that owns a T, and the scoped lock that reaches it.
#ifndef BOBBIN_GUARD_HPP
#define BOBBIN_GUARD_HPP

#include <bobbin/pool.hpp>
#include <bobbin/sync.h>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {
namespace detail {

// A guard's data is aligned to 64 bytes. A type that needs more gets room to be moved up.
template <typename T>
constexpr std::size_t guarded_size = sizeof(T) + (alignof(T) > 64 ? alignof(T) : 0);

template <typename T>
T *guarded_in(void *data) noexcept {
    std::size_t room = guarded_size<T>;
    if constexpr (alignof(T) > 64)
        data = data ? std::align(alignof(T), sizeof(T), data, room) : nullptr;
    return static_cast<T *>(data);
}

// If the guard is in use, its data stays too, and bobbin_guard_destroy reports that.
template <typename T>
void destroy_guard(bobbin_guard *handle) noexcept {
    if constexpr (!std::is_trivially_destructible_v<T>) {
        if (T *data = handle ? guarded_in<T>(bobbin_try_lock(handle)) : nullptr) {
            data->~T();
            bobbin_unlock(handle);
        }
    }
    bobbin_guard_destroy(handle);
}

} // namespace detail

// Holds a guard for its scope, and points to the data. It is false if it holds none.
//
// A stop unlocks a coroutine's guards before any local is destroyed, so a destructor that runs
// because of a stop must not use a lock that was taken before it.
template <typename T>
class [[nodiscard]] locked {
public:
    locked(bobbin_guard *handle, void *data) noexcept
        : handle_(handle), data_(detail::guarded_in<T>(data)) {
    }
    locked(locked &&other) noexcept
        : handle_(other.handle_), data_(std::exchange(other.data_, nullptr)) {
    }
    locked &operator=(locked &&other) noexcept {
        locked old(std::move(other));
        std::swap(handle_, old.handle_);
        std::swap(data_, old.data_);
        return *this;
    }
    ~locked() {
        unlock();
    }

    void unlock() noexcept {
        if (std::exchange(data_, nullptr))
            bobbin_unlock(handle_);
    }
    explicit operator bool() const noexcept {
        return data_ != nullptr;
    }
    T &operator*() const noexcept {
        return *data_;
    }
    T *operator->() const noexcept {
        return data_;
    }

private:
    bobbin_guard *handle_;
    T *data_;
};

// Borrows a guard whose data is a T. A bobbin_guard * converts to it.
template <typename T>
class guard_ref : public detail::borrowed<bobbin_guard> {
public:
    using borrowed::borrowed;

    // Waits as bobbin_lock does. Where a wait would give a status, the lock is false.
    locked<T> lock() const {
        void *data = bobbin_lock(handle());
        if (!data && bobbin_stopping())
            detail::unwind();
        else if (!data)
            detail::check(handle() ? BOBBIN_DEADLOCK : BOBBIN_INVALID);
        return {handle(), data};
    }
    // False if the guard is held.
    locked<T> try_lock() const noexcept {
        return {handle(), bobbin_try_lock(handle())};
    }
    // For dumps and reports. The name is borrowed.
    void set_name(const char *name) const noexcept {
        bobbin_guard_set_name(handle(), name);
    }
};

// Owns a guard and its T, which is made in place from the arguments and never moves.
template <typename T>
class guard : public detail::owner<guard_ref<T>, detail::destroy_guard<T>> {
public:
    template <typename... Arguments>
    explicit guard(pool_ref where, Arguments &&...arguments)
        : guard::owner(make(where, std::forward<Arguments>(arguments)...)) {
    }

private:
    template <typename... Arguments>
    static bobbin_guard *make(pool_ref where, Arguments &&...arguments) {
        std::unique_ptr<bobbin_guard, decltype(&bobbin_guard_destroy)> made(
            detail::created(bobbin_guard_create(where.handle(), nullptr, detail::guarded_size<T>)),
            bobbin_guard_destroy);
        if (!made)
            return nullptr;
        void *place = guard_ref<T>(made.get()).try_lock().operator->();
        ::new (place) T(std::forward<Arguments>(arguments)...);
        return made.release();
    }
};

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
