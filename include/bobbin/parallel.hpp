// Parallel loops, forks and reductions, with their bodies inlined.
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

// Adds to `partial` with a function that either changes it in place or returns the new value.
template <typename T, typename Function, typename... Arguments>
inline void accumulate(Function &function, T &partial, Arguments &&...arguments) {
    if constexpr (!std::is_invocable_v<Function &, T, Arguments...>)
        function(partial, std::forward<Arguments>(arguments)...);
    else if constexpr (std::is_void_v<std::invoke_result_t<Function &, T, Arguments...>>)
        function(partial, std::forward<Arguments>(arguments)...);
    else
        partial = function(std::move(partial), std::forward<Arguments>(arguments)...);
}

// Folds [begin, end) item by item, or in one call. A local partial can stay in a register.
template <typename T, typename Fold>
inline T fold_range(Fold &fold, T partial, std::size_t begin, std::size_t end) {
    if constexpr (std::is_invocable_v<Fold &, T &, std::size_t> ||
                  std::is_invocable_v<Fold &, T, std::size_t>) {
        for (std::size_t index = begin; index < end; index++)
            accumulate(fold, partial, std::size_t{index});
    } else {
        accumulate(fold, partial, begin, end);
    }
    return partial;
}

// The callbacks of bobbin_reduce. The C interface copies partials as bytes, so a T that does not
// allow that is kept on the heap, and its partial is a pointer: NULL stands for the identity.
template <typename T, typename Fold, typename Merge>
struct reduction {
    static constexpr bool is_direct =
        std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t);

    static void fold_chunk(void *argument, std::size_t begin, std::size_t end,
                           void *partial) noexcept {
        reduction &self = *static_cast<reduction *>(argument);
        if (self.failure.has_happened())
            return;
        self.failure.run([&]() -> int {
            if constexpr (is_direct) {
                T &value = *static_cast<T *>(partial);
                value = fold_range(self.fold, value, begin, end);
                return BOBBIN_OK;
            } else {
                T *&value = *static_cast<T **>(partial);
                const std::unique_ptr<T> old(std::exchange(value, nullptr));
                value = new (std::nothrow)
                    T(fold_range(self.fold, old ? std::move(*old) : T(self.identity), begin, end));
                return value ? BOBBIN_OK : BOBBIN_NO_MEMORY;
            }
        });
    }

    static void merge_partials(void *argument, void *left, const void *right) noexcept {
        reduction &self = *static_cast<reduction *>(argument);
        self.failure.run([&]() -> int {
            if constexpr (is_direct) {
                if (!self.failure.has_happened())
                    accumulate(self.merge, *static_cast<T *>(left),
                               T(*static_cast<const T *>(right)));
            } else {
                T *&into = *static_cast<T **>(left);
                std::unique_ptr<T> from(*static_cast<T *const *>(right));
                if (!into)
                    into = from.release();
                else if (from && !self.failure.has_happened())
                    accumulate(self.merge, *into, std::move(*from));
            }
            return BOBBIN_OK;
        });
    }

    const T &identity;
    Fold &fold;
    Merge &merge;
    first_failure failure;
};

} // namespace detail

// Calls body(index) for each index in [0, count). A body that takes (begin, end), or
// (begin, end, lane), gets whole ranges instead.
template <typename Body>
status parallel_for(pool_ref where, std::size_t count, Body &&body, std::size_t grain = 0) {
    detail::first_failure failure;
    auto range = [&](std::size_t begin, std::size_t end, unsigned lane) {
        return failure.run([&] { return detail::run_range(body, begin, end, lane); });
    };
    return failure.check(
        bobbin_for(where.handle(), count, grain, detail::call<decltype(range)>, &range));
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

// Reduces [0, count), with the same result at any worker count. Each chunk starts from a copy of
// `identity`. fold(partial, index), or fold(partial, begin, end), adds items to a partial, and
// merge(left, right) adds a partial to its left neighbour. Each may change a T & in place, or take
// a T and return the new one, as std::plus does.
template <typename T, typename Fold, typename Merge>
checked<T> reduce(pool_ref where, std::size_t count, T identity, Fold fold, Merge merge,
                  std::size_t grain = 0) {
    using reduction = detail::reduction<T, Fold, Merge>;
    reduction call{identity, fold, merge, {}};
    const auto run = [&](auto &total) {
        return bobbin_reduce(where.handle(), count, grain, &total, sizeof total,
                             reduction::fold_chunk, reduction::merge_partials, &call);
    };
    status outcome;
    if constexpr (reduction::is_direct) {
        outcome = call.failure.check(run(identity));
    } else {
        T *partial = nullptr;
        const int code = run(partial);
        const std::unique_ptr<T> total(partial);
        outcome = call.failure.check(code);
        if (outcome && total)
            return std::move(*total);
    }
    return detail::unwrap(outcome ? result<T>(std::move(identity)) : result<T>(outcome));
}

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
