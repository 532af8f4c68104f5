// Parallel loops and forks, with their bodies inlined.
//
// The rules of bobbin/parallel.h hold. A body returns void or a status. An exception, or a status
// other than BOBBIN_OK, stops the call. It reaches the caller once the bodies that were running
// have returned; if several fail, one is kept.
#ifndef BOBBIN_PARALLEL_HPP
#define BOBBIN_PARALLEL_HPP

#include <bobbin/parallel.h>
#include <bobbin/pool.hpp>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {
namespace detail {

// The first failure among bodies that run on several threads.
class first_failure {
public:
    // Calls `body`, which returns a status, and returns that.
    template <typename Body>
    int run(Body &&body) noexcept {
#ifdef __cpp_exceptions
        try {
            return note(body(), {});
        } catch (...) {
            exception_holder thrown;
            const int code = current_status(thrown);
            return note(code, thrown);
        }
#else
        return note(body(), {});
#endif
    }
    bool has_happened() const noexcept {
        return code_.load(std::memory_order_relaxed) != BOBBIN_OK;
    }
    // Once every body has returned. `code` is what the C call gave. A stop comes before a failure.
    status check(int code) const {
        if (code == BOBBIN_CANCELLED && bobbin_stopping())
            return unwind();
        return detail::check(has_happened() ? code_.load() : code, thrown_);
    }

private:
    template <typename Holder = nothing>
    int note(int code, [[maybe_unused]] const Holder &thrown) noexcept {
        int none = BOBBIN_OK;
        if (code != BOBBIN_OK && code_.compare_exchange_strong(none, code)) {
            if constexpr (!std::is_same_v<Holder, nothing>)
                thrown_ = thrown;
        }
        return code;
    }
    std::atomic<int> code_{BOBBIN_OK};
    exception_holder thrown_;
};

// Gives [begin, end) to a loop body of any of the three forms.
template <typename Body>
inline int run_range(Body &body, std::size_t begin, std::size_t end, unsigned lane) {
    if constexpr (std::is_invocable_v<Body &, std::size_t>) {
        for (std::size_t index = begin; index < end; index++)
            if (const int code = status_of(body, std::size_t{index}))
                return code;
        return BOBBIN_OK;
    } else if constexpr (std::is_invocable_v<Body &, std::size_t, std::size_t>) {
        return status_of(body, begin, end);
    } else {
        return status_of(body, begin, end, lane);
    }
}

} // namespace detail

// Calls body(index) for each index in [0, count). A body that takes (begin, end), or
// (begin, end, lane), gets whole ranges instead. bobbin_for_options describes `grain` and
// `max_chunk`.
template <typename Body>
status parallel_for(pool_ref where, std::size_t count, Body &&body, std::size_t grain = 0,
                    std::size_t max_chunk = 0) {
    detail::first_failure failure;
    auto range = [&](std::size_t begin, std::size_t end, unsigned lane) {
        return failure.run([&] { return detail::run_range(body, begin, end, lane); });
    };
    bobbin_for_options how{};
    how.grain = grain;
    how.max_chunk = max_chunk;
    return failure.check(
        bobbin_for_with(where.handle(), count, detail::call<decltype(range)>, &range, &how));
}

// The part [x_begin, x_end) x [y_begin, y_end) of a rectangle, and the lane that it runs in.
struct tile {
    std::size_t x_begin, x_end, y_begin, y_end;
    unsigned lane;
};

// Calls body(tile) for each tile of [0, width) x [0, height), as bobbin_for_tiles does.
template <typename Body>
status parallel_for_tiles(pool_ref where, std::size_t width, std::size_t height,
                          std::size_t tile_width, std::size_t tile_height, Body &&body) {
    detail::first_failure failure;
    auto each = [&](auto... bounds) {
        return failure.run([&] { return detail::status_of(body, tile{bounds...}); });
    };
    return failure.check(bobbin_for_tiles(where.handle(), width, height, tile_width, tile_height,
                                          detail::call<decltype(each)>, &each));
}

// Runs first() and second(), at the same time if a worker is free. Both run even if one fails.
template <typename First, typename Second>
status join(pool_ref where, First &&first, Second &&second) {
    detail::first_failure failure;
    auto left = [&] { failure.run([&] { return detail::status_of(first); }); };
    auto right = [&] { failure.run([&] { return detail::status_of(second); }); };
    bobbin_join(where.handle(), detail::call<decltype(left)>, &left, detail::call<decltype(right)>,
                &right);
    return failure.check(bobbin_stopping() ? BOBBIN_CANCELLED : BOBBIN_OK);
}

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
