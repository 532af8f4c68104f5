// terminates CASE: does one of the things that must end in std::terminate, and says if it did.
#include <bobbin.hpp>

#include <cstdlib>
#include <string_view>

static void stop_under_noexcept(bobbin::loop &loop) {
    // NOLINTNEXTLINE(bugprone-exception-escape): that is what is being tested
    const auto coroutine = loop.start([]() noexcept { bobbin::yield(); });
}

static void refused_wait(bobbin::loop &loop) {
    const auto coroutine = loop.start([] {
        const bobbin::shield on;
        bobbin::yield();
    });
}

static void foreign_yield(bobbin::loop &) {
    bobbin::generator<int>([](auto &outer) {
        bobbin::generator<double>([&](auto &) { outer(1); }).next();
    }).next();
}

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char **argv) {
    std::set_terminate([] {
        fputs("terminated\n", stderr);
        std::_Exit(0);
    });
    bobbin::pool pool(1);
    bobbin::loop loop(pool);
    const std::string_view wanted = argc > 1 ? argv[1] : "";
    if (wanted == "stop_under_noexcept")
        stop_under_noexcept(loop);
    else if (wanted == "refused_wait")
        refused_wait(loop);
    else if (wanted == "foreign_yield")
        foreign_yield(loop);
    return 1;
}
