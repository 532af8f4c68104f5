// Each part of the C++ interface, in a few lines. docs/cxx.md quotes them.
#include "check.h"

#include <bobbin.hpp>
#include <functional>
#include <stdexcept>
#include <string>

namespace {

void results_and_exceptions(bobbin::pool &pool) {
    bobbin::task<int> number = pool.submit([] { return std::stoi("12"); });
    bobbin::task<int> failing = pool.submit([] { return std::stoi("twelve"); });
    CHECK(number.get() == 12);
    try {
        CHECK(failing.get() != 0);
    } catch (const std::invalid_argument &) { // as thrown, on whichever thread
        puts("not a number");
    }
}

void continuations(bobbin::pool &pool, bobbin::loop &loop) {
    auto shown = pool.submit([] { return 6 * 7; })
                     .then(pool, [](int number) { return std::to_string(number); })
                     .then(loop, [](const std::string &text) { return "answer: " + text; });
    CHECK(loop.run(std::move(shown)) == "answer: 42");
}

void composing(bobbin::pool &pool) {
    bobbin::promise<std::string> from_network{pool};
    bobbin::task<std::string> remote = from_network.get_task();
    bobbin::task<std::string> cached = pool.submit([] { return std::string("cached"); });
    const size_t winner = bobbin::race(remote, cached).get();
    CHECK((winner == 0 ? remote : cached).get() == "cached");
}

void sharing(bobbin::pool &pool) {
    bobbin::channel<std::string> lines{pool, 16};
    bobbin::guard<std::vector<std::string>> log{pool};
    bobbin::group readers{pool};
    for (int i = 0; i < 2; i++)
        readers.spawn([&] {
            for (std::string &line : lines)
                log.lock()->push_back(std::move(line));
        });
    lines.send("first");
    lines.send("second");
    lines.close();
    readers.wait();
    CHECK(log.lock()->size() == 2);
}

void selecting(bobbin::pool &pool) {
    bobbin::channel<std::string> commands{pool, 4};
    bobbin::promise<> quit{pool};
    commands.send("jump");
    std::string seen;
    const bobbin::status chosen = bobbin::select_for(
        0.5,
        bobbin::on_receive(commands, [&](auto command) { seen = command ? *command : "closed"; }),
        bobbin::on_done(quit, [&] { seen = "quit"; }));
    CHECK(chosen && seen == "jump");
}

void generators() {
    bobbin::generator<long> fibonacci([](auto &yield) {
        for (long a = 1, b = 1;; a = std::exchange(b, a + b))
            yield(a);
    });
    long sum = 0;
    for (const long number : fibonacci) {
        if (number > 10)
            break;
        sum += number;
    }
    CHECK(sum == 20);
}

void data_parallelism(bobbin::pool &pool) {
    std::vector<long> squares(1000);
    bobbin::parallel_for(pool, squares.size(), [&](size_t i) { squares[i] = long(i * i); });
    bobbin::sort(pool, squares, std::greater<>());
    const auto add = [&](long partial, size_t i) { return partial + squares[i]; };
    const long sum = bobbin::reduce(pool, squares.size(), 0L, add, std::plus<>());
    CHECK(squares[0] == 999L * 999 && sum == 332833500);
}

void graphs(bobbin::pool &pool) {
    std::vector<int> heights;
    size_t count = 0;
    bobbin::graph frame{pool};
    const int spawn = frame.add("spawn", [&] { heights.resize(++count); });
    const int rise = frame.add_for("rise", &count, [&](size_t i) { heights[i]++; });
    frame.order(spawn, rise);
    for (int i = 0; i < 3; i++)
        frame.run().get();
    CHECK(heights == std::vector({3, 2, 1}));
}

void by_status(bobbin::loop &loop) {
    auto fade = loop.start([]() -> bobbin::result<int> {
        const std::vector<float> curve(100);
        if (const bobbin::status waited = bobbin::wait_seconds(10); !waited)
            return waited; // `curve` is destroyed on the way out
        return 1;
    });
    fade.cancel();
    CHECK(fade.try_get().code() == BOBBIN_CANCELLED);
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): bobbin::stopped is thrown only inside a coroutine.
int main() try {
    bobbin::pool pool;
    bobbin::loop loop{pool};
    results_and_exceptions(pool);
    continuations(pool, loop);
    composing(pool);
    sharing(pool);
    selecting(pool);
    generators();
    data_parallelism(pool);
    graphs(pool);
    by_status(loop);
    return 0;
} catch (const std::exception &exception) {
    fprintf(stderr, "cxx_tour: %s\n", exception.what());
    return 1;
}
