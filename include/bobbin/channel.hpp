// channel<T>: a bounded queue of any type that can be moved.
#ifndef BOBBIN_CHANNEL_HPP
#define BOBBIN_CHANNEL_HPP

#include <bobbin/pool.hpp>
#include <bobbin/sync.h>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {
namespace detail {

// The C channel carries a trivially copyable T as it is, and any other as a pointer to the heap.
template <typename T>
constexpr bool is_carried_directly = std::is_trivially_copyable_v<T>;
template <typename T>
using carried = std::conditional_t<is_carried_directly<T>, T, T *>;

// Takes over an item that a receive has stored.
template <typename T>
T unpack(raw<carried<T>> &item) {
    if constexpr (is_carried_directly<T>)
        return std::move(item.get());
    else
        return std::move(*std::unique_ptr<T>(item.get()));
}

// An item on its way into a channel. Unless it is sent, a value that was moved in is moved back.
template <typename T, bool = is_carried_directly<T>>
class outgoing {
public:
    explicit outgoing(const T &value) noexcept : value_(value) {
    }
    // NULL if there is no memory.
    void *item() noexcept {
        return const_cast<T *>(std::addressof(value_));
    }
    void settle(bool) noexcept {
    }

private:
    const T &value_;
};

template <typename T>
class outgoing<T, false> {
public:
    explicit outgoing(const T &value) : copy_(new (std::nothrow) T(value)) {
    }
    explicit outgoing(T &&value)
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.Move): an unsent item has been moved back
        : copy_(new (std::nothrow) T(std::move(value))), source_(std::addressof(value)) {
    }
    void *item() noexcept {
        return (item_ = copy_.get()) ? &item_ : nullptr;
    }
    void settle(bool was_sent) {
        if (was_sent) {
            static_cast<void>(copy_.release());
        } else if constexpr (std::is_move_assignable_v<T>) {
            if (copy_ && source_)
                *source_ = std::move(*copy_);
        }
    }

private:
    std::unique_ptr<T> copy_;
    T *source_ = nullptr, *item_ = nullptr;
};

// A channel that is closed, or that stays full or empty, is no error.
inline status check_transfer(int code) {
    const bool is_usual =
        code == BOBBIN_CLOSED || code == BOBBIN_PENDING || code == BOBBIN_TIMED_OUT;
    return is_usual ? status(code) : check_wait(code);
}

// A send or a receive with a time limit, in the form of bobbin_send.
inline auto timed_transfer(bobbin_case_kind kind, seconds time) noexcept {
    return [=](bobbin_channel *handle, const void *item) {
        bobbin_case only{kind, handle, const_cast<void *>(item), {}, BOBBIN_PENDING};
        const int chosen = bobbin_select(&only, 1, time.count);
        return chosen < 0 ? chosen : only.status;
    };
}

template <typename T>
void destroy_channel(bobbin_channel *handle) noexcept {
    if constexpr (!is_carried_directly<T>) {
        for (T *item; handle && bobbin_try_receive(handle, &item) == BOBBIN_OK;)
            delete item;
    }
    bobbin_channel_destroy(handle);
}

} // namespace detail

// Borrows a channel of T. A bobbin_channel * converts to it, and C code can use the handle, if T is
// trivially copyable. BOBBIN_CLOSED, BOBBIN_PENDING and BOBBIN_TIMED_OUT are given as a status, and
// never thrown.
template <typename T>
class channel_ref : public detail::borrowed<bobbin_channel> {
public:
    using borrowed::borrowed;
    using iterator = detail::input_iterator<T, const channel_ref, std::optional<T>>;

    // A value that is not sent stays the caller's, if T can be assigned.
    status send(T &&value) const {
        return put(bobbin_send, detail::outgoing<T>(std::move(value)));
    }
    status send(const T &value) const {
        return put(bobbin_send, detail::outgoing<T>(value));
    }
    status try_send(T &&value) const {
        return put(bobbin_try_send, detail::outgoing<T>(std::move(value)));
    }
    status try_send(const T &value) const {
        return put(bobbin_try_send, detail::outgoing<T>(value));
    }
    status send_for(seconds time, T &&value) const {
        return put(detail::timed_transfer(BOBBIN_CASE_SEND, time),
                   detail::outgoing<T>(std::move(value)));
    }
    status send_for(seconds time, const T &value) const {
        return put(detail::timed_transfer(BOBBIN_CASE_SEND, time), detail::outgoing<T>(value));
    }
    result<T> receive() const {
        return take(bobbin_receive);
    }
    result<T> try_receive() const {
        return take(bobbin_try_receive);
    }
    result<T> receive_for(seconds time) const {
        return take(detail::timed_transfer(BOBBIN_CASE_RECEIVE, time));
    }
    // For dumps and reports. The name is borrowed.
    void set_name(const char *name) const noexcept {
        bobbin_channel_set_name(handle(), name);
    }
    void close() const noexcept {
        bobbin_channel_close(handle());
    }

    // A range-for receives until the channel is closed and empty.
    iterator begin() const {
        return iterator(this);
    }
    iterator end() const noexcept {
        return {};
    }

private:
    friend iterator;
    void advance(std::optional<T> &item) const {
        item.reset();
        if (result<T> received = receive())
            item.emplace(std::move(*received));
    }
    template <typename Transfer>
    status put(Transfer transfer, detail::outgoing<T> &&value) const {
        const void *item = value.item();
        const int code = item ? transfer(handle(), item) : BOBBIN_NO_MEMORY;
        value.settle(code == BOBBIN_OK);
        return detail::check_transfer(code);
    }
    template <typename Transfer>
    result<T> take(Transfer transfer) const {
        detail::raw<detail::carried<T>> item;
        const int code = transfer(handle(), item.bytes);
        if (code == BOBBIN_OK)
            return detail::unpack<T>(item);
        return detail::check_transfer(code);
    }
};

// Owns a channel, and destroys the items that are left in it.
template <typename T>
class channel : public detail::owner<channel_ref<T>, detail::destroy_channel<T>> {
public:
    channel(pool_ref where, std::size_t capacity)
        : channel::owner(detail::created(bobbin_channel_create(
              where.handle(), detail::size_of<detail::carried<T>>, capacity))) {
    }
};

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
