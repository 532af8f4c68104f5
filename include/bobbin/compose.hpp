// Tasks that have no body: combinations, promises and groups.
#ifndef BOBBIN_COMPOSE_HPP
#define BOBBIN_COMPOSE_HPP

#include <bobbin/pool.hpp>

#include <array>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {
namespace detail {

// The handles of several tasks, or of one container of tasks.
template <typename... Tasks>
auto handles_of(const Tasks &...tasks) {
    if constexpr ((std::is_convertible_v<const Tasks &, task_ref> && ...)) {
        return std::array<bobbin_task, sizeof...(Tasks)>{task_ref(tasks).handle()...};
    } else {
        static_assert(sizeof...(Tasks) == 1, "pass tasks, or one container of tasks");
        std::vector<bobbin_task> handles;
        handles.reserve(std::size(tasks...));
        for (const task_ref each : (tasks, ...))
            handles.push_back(each.handle());
        return handles;
    }
}

template <typename T, typename... Tasks>
task<T> combine(bobbin_task (*make)(const bobbin_task *, std::size_t), const Tasks &...tasks) {
    const auto handles = handles_of(tasks...);
    return task<T>::adopt(make(handles.data(), handles.size()));
}

} // namespace detail

// Each takes tasks of any types, or one container of tasks, and borrows them: take their values
// with get() afterwards.

// Ends when all have. Its get() throws the first failure, in the order given.
template <typename... Tasks>
task<> all(Tasks &...tasks) {
    return detail::combine<void>(bobbin_all, tasks...);
}

// Gives the index of the first to end.
template <typename... Tasks>
task<std::size_t> any(Tasks &...tasks) {
    return detail::combine<std::size_t>(bobbin_any, tasks...);
}

// The same, once the rest have been cancelled and have ended.
template <typename... Tasks>
task<std::size_t> race(Tasks &...tasks) {
    return detail::combine<std::size_t>(bobbin_race, tasks...);
}

// The resolver's side of a task with no body. Destroying it unresolved cancels the task.
template <typename T = void>
class promise {
public:
    explicit promise(pool_ref where, const options &how = {}) : pool_(where) {
        bobbin_options fields = how.fields();
        fields.drop_result = detail::value_dropper<T>();
        own_ = detail::reference(bobbin_promise(where.handle(), &fields));
    }
    promise(promise &&) noexcept = default;
    promise &operator=(promise &&other) noexcept {
        promise old(std::move(other));
        std::swap(pool_, old.pool_);
        std::swap(own_, old.own_);
        std::swap(has_awaiter_, old.has_awaiter_);
        return *this;
    }
    ~promise() {
        own_.cancel();
    }

    // The awaiter's side. There is only one: a second call gives a task that is not valid().
    task<T> get_task() noexcept {
        if (std::exchange(has_awaiter_, true))
            return {};
        return task<T>::adopt(bobbin_retain(own_.handle()));
    }

    // Ends the task with a value, a status or a result<T>. Any thread. If the task was resolved or
    // cancelled first, it gives BOBBIN_CLOSED and destroys the value.
    status resolve(result<T> outcome = status()) {
        const bobbin_result encoded = detail::encode(pool_.handle(), std::move(outcome));
        const int code = bobbin_resolve(own_.handle(), encoded);
        if (code != BOBBIN_OK)
            detail::decode<T>(encoded);
        return code == BOBBIN_CLOSED ? status(code) : detail::check(code);
    }
#ifdef __cpp_exceptions
    // The same, with an exception for get() to throw.
    status reject(const std::exception_ptr &exception) {
        return resolve(detail::attempt([&]() -> result<T> {
            return exception ? std::rethrow_exception(exception), status() : status(BOBBIN_INVALID);
        }));
    }
#endif

    // To ask whether the task has ended, or to watch it with on_cancel.
    operator task_ref() const noexcept {
        return own_;
    }

private:
    pool_ref pool_;
    detail::reference own_;
    bool has_awaiter_ = false;
};

// Owns a group. Like a task, it cancels its members and waits for them when it is destroyed. Any
// thread may call its const members.
class group : public task_ref {
public:
    explicit group(pool_ref where, const options &how = {}) : group(where, make(where, how)) {
    }
    // Takes over a reference to a group of the C interface.
    static group adopt(pool_ref where, bobbin_task owned) noexcept {
        return group(where, task<>::adopt(owned));
    }
    group(group &&other) noexcept
        : task_ref(std::exchange<task_ref, task_ref>(other, {})), pool_(other.pool_),
          owned_(std::move(other.owned_)) {
    }
    group &operator=(group &&other) noexcept {
        owned_ = std::move(other.owned_);
        pool_ = other.pool_;
        task_ref::operator=(std::exchange<task_ref, task_ref>(other, {}));
        return *this;
    }

    // Adds body() as a job that has no task object. Its failure goes to the group. In a cancelled
    // group it is skipped. It fails with BOBBIN_CLOSED or BOBBIN_NO_MEMORY.
    template <typename Body>
    status spawn(Body &&body, options how = {}) const {
        auto job = pool_.submit(std::forward<Body>(body), how.group(*this));
        // A call that could not make its task returns a handle with no record.
        const int code = job.handle().record ? BOBBIN_OK : job.peek().code();
        job.detach();
        return detail::check(code);
    }
    // Closes the group, and waits until it is empty. It throws its members' first failure.
    checked<void> wait() const {
        task<> waited = task<>::adopt(bobbin_retain(handle()));
        const auto detach = [](task<> *each) { each->detach(); };
        // After a refused wait or a stop, the members are still this object's to end.
        const std::unique_ptr<task<>, decltype(detach)> on_exit(&waited, detach);
        return waited.get();
    }
    void close() const noexcept {
        bobbin_close(handle());
    }
    std::size_t cancel_named(const char *name) const noexcept {
        return bobbin_cancel_named(handle(), name);
    }
    // Hands the reference to the C interface.
    [[nodiscard]] bobbin_task release() noexcept {
        task_ref::operator=({});
        return owned_.release();
    }

private:
    group(pool_ref where, task<> owned) noexcept
        : task_ref(owned), pool_(where), owned_(std::move(owned)) {
    }
    static task<> make(pool_ref where, const options &how) noexcept {
        const bobbin_options fields = how.fields();
        return task<>::adopt(bobbin_group(where.handle(), &fields));
    }
    pool_ref pool_;
    task<> owned_;
};

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
