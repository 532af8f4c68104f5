// A stable parallel merge sort whose comparison is inlined. It follows the same plan as
// bobbin_sort, which has to call its comparison through a pointer.
#ifndef BOBBIN_SORT_HPP
#define BOBBIN_SORT_HPP

#include <bobbin/parallel.hpp>

#include <algorithm>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {
namespace detail {

// Sorts trivially copyable items, by merging them back and forth between two buffers.
// Invariant: each step delivers all of its items to the buffer that it was asked to. After a cancel
// or an exception it copies them instead of merging, so the array always ends as a permutation.
template <typename T, typename Less>
class merge_sort {
public:
    merge_sort(bobbin_pool *where, Less &less, first_failure &failure) noexcept
        : pool_(where), less_(less), failure_(failure) {
    }

    void sort(T *items, T *scratch, std::size_t count, bool into_scratch) const noexcept {
        if (count <= serial_items || is_stopped()) {
            sort_block(items, scratch, count, into_scratch);
            return;
        }
        // Whole blocks on the left keep runs equal in length, which is the fastest case.
        const std::size_t half = (count / serial_items + 1) / 2 * serial_items;
        fork([&] { sort(items, scratch, half, !into_scratch); },
             [&] { sort(items + half, scratch + half, count - half, !into_scratch); });
        const T *from = into_scratch ? items : scratch;
        merge({from, from + half}, {from + half, from + count}, into_scratch ? scratch : items);
    }

private:
    static constexpr std::size_t serial_items = 1024, serial_merge_items = 8192;
    // Below this length, asking whether two runs are in order already costs too much of a merge.
    static constexpr std::size_t shortest_checked_run = 16;

    struct run {
        std::size_t size() const noexcept {
            return static_cast<std::size_t>(end - begin);
        }
        const T *begin, *end;
    };

    static void copy(T *to, const T *from, std::size_t count = 1) noexcept {
        std::memcpy(static_cast<void *>(to), from, count * sizeof(T));
    }
    static void concatenate(run left, run right, T *out) noexcept {
        copy(out, left.begin, left.size());
        copy(out + left.size(), right.begin, right.size());
    }
    // Compilers turn a conditional into a branch, which unsorted keys mispredict half of the time.
    static const T *select(std::ptrdiff_t bit, const T *if_set, const T *if_clear) noexcept {
        const auto set = reinterpret_cast<std::uintptr_t>(if_set);
        const auto clear = reinterpret_cast<std::uintptr_t>(if_clear);
        return reinterpret_cast<const T *>(clear ^ ((set ^ clear) & std::uintptr_t(-bit)));
    }
    std::ptrdiff_t is_less(const T *a, const T *b) const {
        return static_cast<bool>(less_(*a, *b));
    }

    bool is_stopped() const noexcept {
        return failure_.has_happened() ||
               failure_.run([] { return bobbin_cancelled() ? BOBBIN_CANCELLED : BOBBIN_OK; });
    }
    // False if `step` threw, or was skipped because the sort has stopped.
    template <typename Step>
    bool try_step(Step step) const noexcept {
        return !is_stopped() && failure_.run([&] { return status_of(step); }) == BOBBIN_OK;
    }
    template <typename First, typename Second>
    void fork(First first, Second second) const noexcept {
        bobbin_join(pool_, call<First>, &first, call<Second>, &second);
    }

    // Takes `steps` items from the front of the runs, and as many from the back. That is at most
    // the length of the shorter run, so neither end can run out, and the two chains of comparisons
    // overlap in the processor. False if both ends took the same item, which only an inconsistent
    // comparison causes.
    template <typename Count>
    bool merge_ends(run &left, run &right, T *out, Count steps) const {
        run a = left, b = right;
        T *back = out + a.size() + b.size();
        for (std::size_t step = 0; step < steps; step++) {
            const std::ptrdiff_t from_b = is_less(b.begin, a.begin);
            copy(out++, select(from_b, b.begin, a.begin));
            a.begin += 1 - from_b;
            b.begin += from_b;
            const std::ptrdiff_t from_a = is_less(b.end - 1, a.end - 1);
            copy(--back, select(from_a, a.end, b.end) - 1);
            a.end -= from_a;
            b.end -= 1 - from_a;
        }
        if (a.begin > a.end || b.begin > b.end)
            return false;
        left = a;
        right = b;
        return true;
    }

    void merge_serially(run left, run right, T *out) const {
        for (std::size_t steps; (steps = (std::min)(left.size(), right.size())); out += steps)
            if (!merge_ends(left, right, out, steps))
                break;
        if (left.size() || right.size())
            concatenate(left, right, out);
    }

    // Short runs of a constant length merge with no loop left.
    template <std::size_t width>
    void merge_short_pass(const T *from, T *to, std::size_t count) const {
        for (; count >= 2 * width; count -= 2 * width, from += 2 * width, to += 2 * width) {
            run left{from, from + width}, right{from + width, from + 2 * width};
            if (!merge_ends(left, right, to, std::integral_constant<std::size_t, width>()))
                concatenate(left, right, to);
        }
        merge_pass(from, to, count, width);
    }

    // Merges each two neighbouring runs of `width` items.
    void merge_pass(const T *from, T *to, std::size_t count, std::size_t width) const {
        for (std::size_t at = 0; at < count; at += 2 * width) {
            const T *middle = from + (std::min)(at + width, count);
            const run left{from + at, middle},
                right{middle, from + (std::min)(at + 2 * width, count)};
            if (width >= shortest_checked_run && right.size() && !is_less(middle, middle - 1))
                concatenate(left, right, to + at);
            else
                merge_serially(left, right, to + at);
        }
    }

    void sort_pairs(const T *from, T *to, std::size_t count) const {
        for (; count >= 2; count -= 2, from += 2, to += 2) {
            const std::ptrdiff_t swap = is_less(from + 1, from);
            copy(to, from + swap);
            copy(to + 1, from + 1 - swap);
        }
        copy(to, from, count);
    }

    void sort_block(T *items, T *scratch, std::size_t count, bool into_scratch) const noexcept {
        T *whole = items,
          *other = scratch; // a pass only reads `whole`, so it always has every item
        try_step([&] {
            for (std::size_t width = 1; width < count; width *= 2, std::swap(whole, other)) {
                if (width == 1)
                    sort_pairs(whole, other, count);
                else if (width == 2)
                    merge_short_pass<2>(whole, other, count);
                else if (width == 4)
                    merge_short_pass<4>(whole, other, count);
                else
                    merge_pass(whole, other, count, width);
            }
        });
        if ((whole == scratch) != into_scratch)
            copy(other, whole, count);
    }

    // Halves the longer run, and cuts the other to match. Ties keep the left run's items first.
    void merge_in_two(run left, run right, T *out) const {
        const auto less = [this](const T &a, const T &b) { return is_less(&a, &b) != 0; };
        const T *left_cut = left.begin + left.size() / 2;
        const T *right_cut = right.begin + right.size() / 2;
        if (left.size() >= right.size())
            right_cut = std::lower_bound(right.begin, right.end, *left_cut, less);
        else
            left_cut = std::upper_bound(left.begin, left.end, *right_cut, less);
        T *second_out = out + (left_cut - left.begin) + (right_cut - right.begin);
        fork(
            [&] {
                merge({left.begin, left_cut}, {right.begin, right_cut}, out);
            },
            [&] {
                merge({left_cut, left.end}, {right_cut, right.end}, second_out);
            });
    }

    void merge(run left, run right, T *out) const noexcept {
        const bool merged = try_step([&] {
            if (!left.size() || !right.size() || !is_less(right.begin, left.end - 1))
                concatenate(left, right, out);
            else if (left.size() + right.size() > serial_merge_items)
                merge_in_two(left, right, out);
            else
                merge_serially(left, right, out);
        });
        if (!merged)
            concatenate(left, right, out);
    }

    bobbin_pool *pool_;
    Less &less_;
    first_failure &failure_;
};

// Uninitialized room for `count` trivially copyable items; NULL if there is no memory.
template <typename T>
std::unique_ptr<raw<T>[]> buffer_of(std::size_t count) noexcept {
    return std::unique_ptr<raw<T>[]>(new (std::nothrow) raw<T>[count]);
}

template <typename T, typename Less>
int sort_directly(bobbin_pool *where, T *items, std::size_t count, Less &less,
                  first_failure &failure) noexcept {
    const auto scratch = buffer_of<T>(count);
    if (!scratch)
        return BOBBIN_NO_MEMORY;
    merge_sort<T, Less>(where, less, failure)
        .sort(items, reinterpret_cast<T *>(scratch.get()), count, false);
    return BOBBIN_OK;
}

// Moves items[sources[i]] to place i, one cycle of the permutation at a time.
template <typename Iterator, typename Index>
void permute(Iterator items, Index *sources, Index count) {
    for (Index first = 0; first < count; first++) {
        if (sources[first] == first)
            continue;
        typename std::iterator_traits<Iterator>::value_type spare = std::move(items[first]);
        Index place = first;
        for (; sources[place] != first; place = std::exchange(sources[place], place))
            items[place] = std::move(items[sources[place]]);
        items[place] = std::move(spare);
        sources[place] = place;
    }
}

// For items that cannot be copied as bytes, or are large: sorts their indices, and moves each once.
template <typename Iterator, typename Index, typename Less>
int sort_by_index(bobbin_pool *where, Iterator items, Index count, Less &less,
                  first_failure &failure) {
    const auto size = static_cast<std::size_t>(count);
    const std::unique_ptr<Index[]> sources(new (std::nothrow) Index[size]);
    if (!sources)
        return BOBBIN_NO_MEMORY;
    for (std::size_t index = 0; index < size; index++)
        sources[index] = static_cast<Index>(index);
    auto indexed_less = [&](Index a, Index b) { return less(items[a], items[b]); };
    const int code = sort_directly(where, sources.get(), size, indexed_less, failure);
    if (code == BOBBIN_OK && !failure.has_happened())
        permute(items, sources.get(), count);
    return code;
}

template <typename Iterator, typename T = typename std::iterator_traits<Iterator>::value_type>
constexpr bool is_sorted_directly = std::is_trivially_copyable_v<T> && sizeof(T) <= 128 &&
                                    (std::is_pointer_v<Iterator> ||
                                     (!std::is_same_v<T, bool> &&
                                      std::is_same_v<Iterator, typename std::vector<T>::iterator>));

struct less {
    template <typename A, typename B>
    bool operator()(const A &a, const B &b) const {
        return a < b;
    }
};

} // namespace detail

// A stable sort of a random-access range. less(a, b) runs on several threads at once, and may be
// shown copies of items. It allocates as much again as the range, or two indices an item. After a
// cancel, or an exception from `less`, the range holds all of its items, in some order.
template <typename Iterator, typename Less = detail::less,
          typename = typename std::iterator_traits<Iterator>::iterator_category>
status sort(pool_ref where, Iterator first, Iterator last, Less less = {}) {
    detail::first_failure failure;
    auto whole = [&](std::size_t, std::size_t, unsigned) {
        return failure.run([&] {
            if constexpr (detail::is_sorted_directly<Iterator>)
                return detail::sort_directly(where.handle(), std::addressof(*first),
                                             static_cast<std::size_t>(last - first), less, failure);
            else
                return detail::sort_by_index(where.handle(), first, last - first, less, failure);
        });
    };
    // A loop of one item runs it here, or for a coroutine in a job.
    return failure.check(bobbin_for(where.handle(), last - first > 1 ? 1 : 0, 0,
                                    detail::call<decltype(whole)>, &whole));
}

template <typename Range, typename Less = detail::less,
          typename = decltype(std::begin(std::declval<Range &>())),
          typename = std::enable_if_t<!std::is_convertible_v<Range &, Less>>>
status sort(pool_ref where, Range &&items, Less less = {}) {
    return bobbin::sort(where, std::begin(items), std::end(items), std::move(less));
}

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
