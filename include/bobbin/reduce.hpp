// Reductions and prefix scans, with their functions inlined. The rules of bobbin/parallel.hpp hold.
#ifndef BOBBIN_REDUCE_HPP
#define BOBBIN_REDUCE_HPP

#include <bobbin/parallel.hpp>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {
namespace detail {

template <typename Function, typename... Arguments>
constexpr bool returns_partial() {
    if constexpr (std::is_invocable_v<Function &, Arguments...>)
        return !std::is_void_v<std::invoke_result_t<Function &, Arguments...>>;
    else
        return false;
}

// Adds to `partial` with a function that either changes it in place or returns the new value.
template <typename T, typename Function, typename... Arguments>
inline void accumulate(Function &function, T &partial, Arguments &&...arguments) {
    if constexpr (returns_partial<Function, T, Arguments...>())
        partial = function(std::move(partial), std::forward<Arguments>(arguments)...);
    else
        function(partial, std::forward<Arguments>(arguments)...);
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

// The callbacks of bobbin_scan.
template <typename T, typename Fold, typename Merge, typename Emit>
struct prefix_scan : reduction<T, Fold, Merge> {
    static void emit_chunk(void *argument, std::size_t begin, std::size_t end,
                           const void *before) noexcept {
        auto &self =
            static_cast<prefix_scan &>(*static_cast<reduction<T, Fold, Merge> *>(argument));
        if (self.failure.has_happened())
            return;
        self.failure.run(
            [&] { return self.emit_range(begin, end, *static_cast<const T *>(before)); });
    }
    // Each item is folded before it is emitted, since `emit` may overwrite it.
    int emit_range(std::size_t begin, std::size_t end, T running) {
        if constexpr (std::is_invocable_v<Emit &, std::size_t, const T &>) {
            for (std::size_t index = begin; index < end; index++) {
                const T before = running;
                running = fold_range(this->fold, running, index, index + 1);
                if (const int code = status_of(emit, std::size_t{index}, before))
                    return code;
            }
            return BOBBIN_OK;
        } else {
            return status_of(emit, begin, end, running);
        }
    }
    Emit &emit;
};

} // namespace detail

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
        return bobbin_reduce(where.handle(), count, grain, &total, detail::size_of<decltype(total)>,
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

// As reduce, for a trivially copyable T, but it also calls emit(index, before) for each item, with
// the reduction of all items before it. emit(begin, end, before) gets whole chunks instead.
template <typename T, typename Fold, typename Merge, typename Emit>
checked<T> scan(pool_ref where, std::size_t count, T identity, Fold fold, Merge merge, Emit emit,
                std::size_t grain = 0) {
    using steps = detail::prefix_scan<T, Fold, Merge, Emit>;
    static_assert(steps::is_direct, "a scan's T must be trivially copyable, and not over-aligned");
    steps call{{identity, fold, merge, {}}, emit};
    const status outcome =
        call.failure.check(bobbin_scan(where.handle(), count, grain, &identity, sizeof identity,
                                       steps::fold_chunk, steps::merge_partials, steps::emit_chunk,
                                       static_cast<detail::reduction<T, Fold, Merge> *>(&call)));
    return detail::unwrap(outcome ? result<T>(identity) : result<T>(outcome));
}

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
