// Small parts that several of the C++ headers share: times, owners and iteration.
#ifndef BOBBIN_COMMON_HPP
#define BOBBIN_COMMON_HPP

#include <bobbin/result.hpp>

#include <cerrno>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <new>

namespace bobbin {

// A span of time: a number of seconds, or a std::chrono::duration.
struct seconds {
    constexpr seconds(double value) noexcept : count(value) {
    }
    template <typename Duration, typename Period = typename Duration::period>
    constexpr seconds(Duration span) noexcept
        : count(static_cast<double>(span.count()) * Period::num / Period::den) {
    }
    double count;
};

inline namespace BOBBIN_CXX_BUILD {
namespace detail {

// A callback for the C interface whose argument is a Callable *, which must not throw.
template <typename Callable, typename... Arguments>
std::invoke_result_t<Callable &, Arguments...> call(void *callable,
                                                    Arguments... arguments) noexcept {
    return (*static_cast<Callable *>(callable))(arguments...);
}

// Passes on what a create function returned. For NULL it throws, if the build has exceptions.
template <typename Handle>
Handle *created(Handle *handle) {
    if (!handle)
        check(errno == EINVAL ? BOBBIN_INVALID : BOBBIN_NO_MEMORY);
    return handle;
}

// The base of each class that borrows a pointer of the C interface.
template <typename Handle>
class borrowed {
public:
    borrowed(Handle *handle = nullptr) noexcept : handle_(handle) {
    }
    // For calls of the C interface.
    Handle *handle() const noexcept {
        return handle_;
    }
    explicit operator bool() const noexcept {
        return handle_ != nullptr;
    }

private:
    Handle *handle_;
};

// Adds ownership to a borrowing class.
template <typename Ref, auto destroy>
class owner : public Ref {
public:
    owner(owner &&other) noexcept : Ref(other.release()) {
    }
    owner &operator=(owner &&other) noexcept {
        destroy(std::exchange<Ref, Ref>(*this, other.release()).handle());
        return *this;
    }
    ~owner() {
        destroy(this->handle());
    }
    // Gives up ownership: the caller must destroy the handle.
    [[nodiscard]] auto release() noexcept {
        return std::exchange<Ref, Ref>(*this, nullptr).handle();
    }

protected:
    explicit owner(Ref owned) noexcept : Ref(owned) {
    }
};

// sizeof(T), for a T that may well be a pointer.
template <typename T>
constexpr std::size_t size_of = sizeof(T); // NOLINT(bugprone-sizeof-expression)

// Room for a trivially copyable T that arrives as bytes. T needs no default constructor.
template <typename T>
struct raw {
    T &get() noexcept {
        return *std::launder(reinterpret_cast<T *>(bytes));
    }
    alignas(T) unsigned char bytes[size_of<T>];
};

// An input iterator over a source whose advance() stores the next item, or none, in an Item.
template <typename T, typename Source, typename Item>
class input_iterator {
public:
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = T *;
    using reference = T &;

    input_iterator() = default;
    explicit input_iterator(Source *source) : source_(source) {
        ++*this;
    }
    T &operator*() const noexcept {
        return *item_;
    }
    T *operator->() const noexcept {
        return &*item_;
    }
    input_iterator &operator++() {
        source_->advance(item_);
        return *this;
    }
    void operator++(int) {
        ++*this;
    }
    bool operator==(const input_iterator &other) const noexcept {
        return !item_ == !other.item_;
    }
    bool operator!=(const input_iterator &other) const noexcept {
        return !(*this == other);
    }

private:
    Source *source_ = nullptr;
    mutable Item item_{};
};

} // namespace detail
} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
