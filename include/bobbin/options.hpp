// A borrowed task, and the options that a task is made with.
#ifndef BOBBIN_OPTIONS_HPP
#define BOBBIN_OPTIONS_HPP

#include <bobbin/common.hpp>

#include <vector>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {

// Borrows a task of any kind and type. It is good while its owner has not given the task back.
class task_ref {
public:
    task_ref(bobbin_task handle = {}) noexcept : handle_(handle) {
    }
    // For calls of the C interface that borrow.
    bobbin_task handle() const noexcept {
        return handle_;
    }

    void cancel() const noexcept {
        bobbin_cancel(handle_);
    }
    status set_priority(bobbin_priority level) const {
        return detail::check(bobbin_set_priority(handle_, level));
    }
    bool done() const noexcept {
        return bobbin_done(handle_);
    }
    // How it ended, or BOBBIN_PENDING.
    status peek() const noexcept {
        return status(bobbin_peek(handle_).status);
    }
    // True once it has ended.
    bool wait_for(seconds time) const {
        const bool ended = bobbin_wait_for(handle_, time.count);
        if (bobbin_stopping())
            detail::unwind();
        return ended;
    }

private:
    bobbin_task handle_;
};

// Borrows a limit. A bobbin_limit * converts to it.
using limit_ref = detail::borrowed<bobbin_limit>;

// bobbin_options, set by chained calls: options().name("decode").group(level).timeout(2).
// bobbin/task.h says what each means.
class options {
public:
    options() noexcept = default;
    // Ignores copy, drop_arg and drop_result, which the C++ interface sets itself.
    explicit options(const bobbin_options &fields) noexcept : fields_(fields) {
        fields_.copy = 0;
        fields_.drop_arg = fields_.drop_result = nullptr;
    }

    // Borrowed, as in C, so usually a literal.
    options &name(const char *text) noexcept {
        return set(fields_.name, text);
    }
    options &group(task_ref parent) noexcept {
        return set(fields_.group, parent.handle());
    }
    // No parent. The task object still owns the task; see task::detach.
    options &detached(bool on = true) noexcept {
        return set(fields_.detached, on);
    }
    // Each call adds one. The input must outlive the new task, or have ended.
    options &after(task_ref input) {
        after_.push_back(input.handle());
        return *this;
    }
    options &delay(seconds time) noexcept {
        return set(fields_.delay, time.count);
    }
    options &timeout(seconds time) noexcept {
        return set(fields_.timeout, time.count);
    }
    // For a coroutine: a timeout in its loop's game time.
    options &game_timeout(seconds time) noexcept {
        return timeout(time).set(fields_.game_timeout, true);
    }
    options &limit(limit_ref permits) noexcept {
        return set(fields_.limit, permits.handle());
    }
    options &priority(bobbin_priority level) noexcept {
        return set(fields_.priority, level);
    }
    options &blocking(bool on = true) noexcept {
        return set(fields_.blocking, on);
    }
    options &stack_size(std::size_t bytes) noexcept {
        return set(fields_.stack_size, bytes);
    }

    // For calls of the C interface. It points into this object.
    bobbin_options fields() const noexcept {
        bobbin_options all = fields_;
        if (!after_.empty()) {
            all.after = after_.data();
            all.after_count = after_.size();
            all.take_after = false;
        }
        return all;
    }

private:
    template <typename T>
    options &set(T &field, T value) noexcept {
        field = value;
        return *this;
    }
    bobbin_options fields_{};
    std::vector<bobbin_task> after_;
};

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
