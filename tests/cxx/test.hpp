// The one header that a test of the C++ interface includes. support/test.h says how tests run.
#ifndef TESTS_CXX_TEST_HPP
#define TESTS_CXX_TEST_HPP

#include <bobbin.hpp>

#include <atomic>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// After the standard headers, whose names cmocka's macros would replace.
extern "C" {
#include "support/test.h"
void nap(void); // of support/latch.h
}

inline bobbin::pool_ref the_pool() {
    return world.pool;
}

inline bobbin::loop_ref the_loop() {
    return world.loop;
}

inline void wait_for_flag(const std::atomic<bool> &flag) {
    while (!flag)
        nap();
}

// A job that says when it has begun, and runs until it is cancelled.
inline void run_until_cancelled(std::atomic<bool> &begun) {
    begun = true;
    while (!bobbin::cancellation_requested())
        nap();
}

// Ticks until the task has ended.
template <typename T>
bobbin::task<T> &ticked(bobbin::task<T> &running) {
    for (; !running.done(); nap())
        tick();
    return running;
}

// Tells its word when it is destroyed, unless it was moved from.
class witness {
public:
    explicit witness(const char *word) : word_(word) {
    }
    witness(witness &&other) noexcept : word_(std::exchange(other.word_, nullptr)) {
    }
    ~witness() {
        if (word_)
            tell("%s", word_);
    }

private:
    const char *word_;
};

template <typename Action>
struct on_exit_of_scope {
    ~on_exit_of_scope() {
        action();
    }
    Action action;
};
template <typename Action>
on_exit_of_scope(Action) -> on_exit_of_scope<Action>;

struct alignas(256) over_aligned {
    bool is_aligned() const {
        return reinterpret_cast<uintptr_t>(this) % alignof(over_aligned) == 0;
    }
    int value;
};

#ifdef __cpp_exceptions
// What `action` throws: its what(), "stopped", "unknown" or "nothing".
template <typename Action>
std::string thrown_by(Action action) {
    try {
        action();
    } catch (const std::exception &exception) {
        return exception.what();
    } catch (const bobbin::stopped &) {
        return "stopped";
    } catch (...) {
        return "unknown";
    }
    return "nothing";
}

#define assert_throws(statement, text)                                                             \
    assert_string_equal(thrown_by([&] { statement; }).c_str(), text)

[[noreturn]] inline void throw_text(const std::string &text) {
    throw std::runtime_error(text);
}
#endif

#endif
