// hello.c in C++.
#include <bobbin.hpp>
#include <string>

// NOLINTNEXTLINE(bugprone-exception-escape): bobbin::stopped is thrown only inside a coroutine.
int main() try {
    bobbin::pool pool;
    bobbin::loop loop{pool};
    bobbin::task<std::string> script = loop.start([&] {
        const int square = pool.submit([] { return 12 * 12; }).get(); // frames continue meanwhile
        bobbin::yield(); // a cancel throws from any wait, so destructors run
        return "12 squared is " + std::to_string(square);
    });
    puts(loop.run(std::move(script)).c_str());
    return 0;
} catch (const std::exception &exception) {
    fprintf(stderr, "%s\n", exception.what());
    return 1;
}
