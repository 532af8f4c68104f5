// A pipeline of three typed stages: serial, parallel, and serial in the order read.
#ifndef BOBBIN_PIPELINE_HPP
#define BOBBIN_PIPELINE_HPP

#include <bobbin/parallel.h>
#include <bobbin/pool.hpp>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {
namespace detail {

template <typename T>
result<T> item_or_end(std::optional<T> &&item) {
    return item ? result<T>(std::move(*item)) : result<T>(status(BOBBIN_CLOSED));
}
template <typename T>
result<T> item_or_end(result<T> &&item) {
    return std::move(item);
}

// The callbacks of bobbin_pipeline. That gives the status of the earliest item that failed, so each
// stage keeps its exception where the matching one can be found afterwards.
template <typename Read, typename Transform, typename Write>
struct stages {
    using input = typename decltype(item_or_end(std::declval<Read &>()()))::stored;
    using output = value_of<Transform, input>;
    static_assert(!std::is_void_v<output>, "the transform must return what is to be written");

    struct item {
        std::optional<input> read;
        std::optional<output> transformed;
        exception_holder thrown;
    };

    static int read_item(void *argument, void **next) noexcept {
        stages &self = *static_cast<stages *>(argument);
        return catching(self.thrown_by_read, [&]() -> int {
            result<input> got = item_or_end(self.read());
            self.thrown_by_read = got.exception();
            if (!got)
                return got.code();
            *next = new (std::nothrow) item{std::move(*got), std::nullopt, {}};
            return *next ? BOBBIN_OK : BOBBIN_NO_MEMORY;
        });
    }
    static int transform_item(void *argument, void *current) noexcept {
        stages &self = *static_cast<stages *>(argument);
        item &own = *static_cast<item *>(current);
        return catching(own.thrown, [&] {
            result<output> outcome = self.transform(std::move(*own.read));
            own.read.reset();
            own.thrown = outcome.exception();
            if (outcome)
                own.transformed.emplace(std::move(*outcome));
            return outcome.code();
        });
    }
    static int write_item(void *argument, void *current) noexcept {
        stages &self = *static_cast<stages *>(argument);
        const std::unique_ptr<item> own(static_cast<item *>(current));
        return catching(self.thrown,
                        [&] { return status_of(self.write, std::move(*own->transformed)); });
    }
    static void discard_item(void *argument, void *current) noexcept {
        const std::unique_ptr<item> own(static_cast<item *>(current));
        static_cast<stages *>(argument)->keep_if_first(own->thrown);
    }
    void keep_if_first([[maybe_unused]] const exception_holder &later) noexcept {
#ifdef __cpp_exceptions
        if (!thrown)
            thrown = later;
#endif
    }

    Read &read;
    Transform &transform;
    Write &write;
    exception_holder thrown, thrown_by_read;
};

} // namespace detail

// Runs write(transform(item)) for each item that read() gives, as bobbin_pipeline does.
// - read() returns a std::optional, which is empty at the end; or a result, BOBBIN_CLOSED there.
// - transform(item) returns a value of any type, or a result. Many calls run at once.
// - write(value) returns void or a status.
// A failure ends it as it would a serial loop: earlier items are written, and later ones destroyed.
template <typename Read, typename Transform, typename Write>
status pipeline(pool_ref where, Read read, Transform transform, Write write,
                std::size_t window = 0) {
    using stages = detail::stages<Read, Transform, Write>;
    stages call{read, transform, write, {}, {}};
    bobbin_stages callbacks{};
    callbacks.read = stages::read_item;
    callbacks.transform = stages::transform_item;
    callbacks.write = stages::write_item;
    callbacks.discard = stages::discard_item;
    callbacks.window = window;
    const int code = bobbin_pipeline(where.handle(), &callbacks, &call);
    call.keep_if_first(call.thrown_by_read);
    return detail::check_wait(code, call.thrown);
}

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
