// parallel_for, join, reduce, sort and pipeline.
#include "cxx/test.hpp"

static void increment_all(std::vector<int> &items) {
    const auto range = [&](size_t begin, size_t end) {
        for (; begin < end; begin++)
            items[begin]++;
    };
    bobbin::parallel_for(the_pool(), items.size(), [&](size_t index) { items[index]++; });
    bobbin::parallel_for(the_pool(), items.size(), range, 100);
    bobbin::parallel_for(the_pool(), items.size(), [&](size_t begin, size_t end, unsigned lane) {
        if (lane <= the_pool().workers())
            range(begin, end);
    });
}

TEST(each_form_of_loop_body_covers_each_item_once) {
    std::vector<int> items(10000);
    increment_all(items);
    the_loop().run(the_loop().start([&] { increment_all(items); }));
    assert_true(items == std::vector<int>(10000, 6));
}

TEST(an_exception_stops_a_loop_and_reaches_its_caller) {
    // Unless it stops, this loop outlasts the watchdog.
    const auto endless = [] {
        bobbin::parallel_for(the_pool(), SIZE_MAX / 2, [](size_t index) {
            bobbin::parallel_for(the_pool(), 2, [&](size_t) { index == 99 ? throw 1 : nap(); });
        });
    };
    assert_throws(endless(), "unknown");
    assert_throws(the_loop().run(the_loop().start(endless)), "unknown");
}

TEST(a_loop_in_a_cancelled_job_throws_cancelled) {
    auto job = the_pool().submit([] {
        bobbin::self().cancel();
        bobbin::parallel_for(the_pool(), 100, [](size_t) { tell("ran"); });
    });
    assert_throws(job.get(), "cancelled");
    assert_story("");
}

TEST(both_halves_of_a_join_run_even_if_one_throws) {
    const auto failing = [] { throw_text("half"); };
    const auto other = [] { tell("other"); };
    assert_throws(bobbin::join(the_pool(), failing, other), "half");
    assert_throws(bobbin::join(the_pool(), other, failing), "half");
    assert_story("other other");
}

static std::string letters(size_t count, size_t failing_index) {
    const auto fold = [&](std::string &text, size_t index) {
        if (index == failing_index)
            throw_text("fold");
        text += static_cast<char>('a' + index % 26);
    };
    return bobbin::reduce(the_pool(), count, std::string(), fold, std::plus<>());
}

TEST(a_reduction_keeps_the_order_of_values_that_own_memory) {
    std::string expected;
    for (size_t index = 0; index < 5000; index++)
        expected += static_cast<char>('a' + index % 26);
    assert_true(letters(5000, SIZE_MAX) == expected);
    assert_true(letters(0, SIZE_MAX).empty());
    assert_throws(letters(5000, 3000), "fold");
}

TEST(a_fold_may_change_its_partial_or_return_a_new_one) {
    const auto returns = [](size_t sum, size_t index) { return sum + index; };
    const auto changes = [](size_t &sum, size_t begin, size_t end) { return sum += end - begin; };
    const auto merge = [](auto &left, size_t right) { left += right; };
    assert_int_equal(bobbin::reduce(the_pool(), 1000, size_t{0}, returns, std::plus<>()), 499500);
    assert_int_equal(bobbin::reduce(the_pool(), 1000, size_t{0}, changes, merge), 1000);
    const auto failing = [](size_t, size_t) -> size_t { throw_text("merge"); };
    assert_throws(bobbin::reduce(the_pool(), 1000, size_t{0}, returns, failing), "merge");
}

namespace {
struct keyed {
    unsigned key, place;
};
} // namespace

static std::vector<keyed> scrambled(unsigned count) {
    std::vector<keyed> items;
    for (unsigned place = 0; place < count; place++)
        items.push_back({place * 2654435761U >> 22, place});
    return items;
}

static void assert_permutation(const std::vector<keyed> &items) {
    std::vector<char> seen(items.size());
    for (const keyed &item : items)
        assert_int_equal(seen.at(item.place)++, 0);
}

TEST(the_sort_is_stable_at_every_size) {
    for (const unsigned count : {0U, 1U, 2U, 3U, 17U, 1023U, 1024U, 1025U, 3000U, 20001U}) {
        std::vector<keyed> items = scrambled(count);
        for (int round = 0; round < 2; round++)
            bobbin::sort(the_pool(), items, [](keyed a, keyed b) { return a.key < b.key; });
        assert_permutation(items);
        for (size_t i = 1; i < count; i++)
            assert_true(std::pair(items[i - 1].key, items[i - 1].place) <
                        std::pair(items[i].key, items[i].place));
    }
}

TEST(the_sort_moves_items_that_cannot_be_copied) {
    std::vector<std::unique_ptr<unsigned>> items;
    for (unsigned i = 0; i < 3001; i++)
        items.push_back(std::make_unique<unsigned>(i * 7 % 3001));
    const auto less = [](const auto &a, const auto &b) { return *a < *b; };
    the_loop().run(
        the_loop().start([&] { bobbin::sort(the_pool(), items.rbegin(), items.rend(), less); }));
    for (unsigned i = 0; i < 3001; i++)
        assert_int_equal(*items[i], 3000 - i);
}

TEST(the_sort_loses_no_item_to_an_exception_a_cancel_or_a_wrong_comparison) {
    enum { THROW, CANCEL, LIE };
    for (const int fault : {THROW, CANCEL, LIE}) {
        for (const unsigned at : {0U, 5000U, 130000U, 150000U}) {
            std::vector<keyed> items = scrambled(12000);
            std::atomic<unsigned> calls{0};
            const auto less = [&](keyed a, keyed b) {
                const unsigned call = calls++;
                if (call == at && fault == THROW)
                    throw_text("less");
                if (call == at && fault == CANCEL)
                    bobbin::self().cancel();
                return fault == LIE && call >= at ? call % 3 == 0 : a.key < b.key;
            };
            auto job = the_pool().submit([&] { bobbin::sort(the_pool(), items, less); });
            const std::string thrown = thrown_by([&] { job.get(); });
            assert_true(calls > at);
            assert_true(fault == THROW ? thrown == "less"
                                       : thrown == "nothing" || thrown == "cancelled");
            assert_permutation(items);
        }
    }
}

// Each stage throws at the item given. Returns what was thrown, after the count written.
static std::string run_pipeline(int read_fails, int transform_fails, int write_fails) {
    int next = 0, written = 0;
    const auto read = [&]() -> std::optional<std::unique_ptr<int>> {
        if (next == read_fails)
            throw_text("read");
        return next < 100 ? std::optional(std::make_unique<int>(next++)) : std::nullopt;
    };
    const auto transform = [&](std::unique_ptr<int> number) {
        if (transform_fails >= 0 && *number >= transform_fails)
            throw_text("transform " + std::to_string(*number));
        return std::string(static_cast<size_t>(*number), 'x');
    };
    const auto write = [&](const std::string &text) {
        if (written == write_fails || text.size() != static_cast<size_t>(written))
            throw_text("write");
        written++;
    };
    const std::string thrown =
        thrown_by([&] { bobbin::pipeline(the_pool(), read, transform, write); });
    return std::to_string(written) + " " + thrown;
}

TEST(a_pipeline_throws_the_exception_of_the_earliest_item) {
    assert_string_equal(run_pipeline(-1, -1, -1).c_str(), "100 nothing");
    assert_string_equal(run_pipeline(50, -1, -1).c_str(), "50 read");
    assert_string_equal(run_pipeline(52, 50, -1).c_str(), "50 transform 50");
    assert_string_equal(run_pipeline(52, 51, 50).c_str(), "50 write");
}

TEST(max_chunk_bounds_each_range) {
    std::atomic<size_t> covered{0};
    const auto count_short = [&](size_t begin, size_t end) {
        covered += end - begin <= 3 ? end - begin : 0;
    };
    bobbin::parallel_for(the_pool(), 1000, count_short, 0, 3);
    assert_int_equal(covered, 1000);
}

TEST(tiles_cover_the_rectangle_once) {
    std::vector<int> pixels(size_t{50} * 30);
    bobbin::parallel_for_tiles(the_pool(), 50, 30, 16, 8, [&](bobbin::tile part) {
        for (size_t y = part.y_begin; y < part.y_end; y++)
            for (size_t x = part.x_begin; x < part.x_end; x++)
                pixels.at(50 * y + x)++;
    });
    assert_true(pixels == std::vector<int>(pixels.size(), 1));
    const auto failing = [](bobbin::tile) { throw_text("tile"); };
    assert_throws(bobbin::parallel_for_tiles(the_pool(), 9, 9, 2, 2, failing), "tile");
}

TEST(a_scan_may_overwrite_its_items) {
    std::vector<size_t> items(10000, 2);
    const auto add = [&](size_t sum, size_t index) { return sum + items[index]; };
    const auto store = [&](size_t index, size_t before) { items[index] = before; };
    assert_int_equal(bobbin::scan(the_pool(), items.size(), size_t{0}, add, std::plus<>(), store),
                     20000);
    for (size_t index = 0; index < items.size(); index++)
        assert_int_equal(items[index], 2 * index);
    const auto failing = [](size_t, size_t, size_t) { throw_text("emit"); };
    assert_throws(bobbin::scan(the_pool(), 100, size_t{0}, add, std::plus<>(), failing), "emit");
}
