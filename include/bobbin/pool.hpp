// The pool, submitting jobs to it, and limiting how many run at once.
#ifndef BOBBIN_POOL_HPP
#define BOBBIN_POOL_HPP

#include <bobbin/inspect.h>
#include <bobbin/task.hpp>
#include <bobbin/watch.h>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {

// Borrows a pool. A bobbin_pool * converts to it.
class pool_ref : public detail::borrowed<bobbin_pool> {
public:
    using borrowed::borrowed;

    // Queues body() as a job, and returns its task<T>. The job owns a copy of `body`, moved if it
    // can be, which is destroyed before the task ends.
    template <typename Body>
    auto submit(Body &&body, const options &how = {}) const {
        return detail::launch(handle(), std::forward<Body>(body), how,
                              [this](bobbin_fn run, void *argument, bobbin_options &fields) {
                                  return bobbin_submit(handle(), run, argument, &fields);
                              });
    }

    // As bobbin_watch. The task gives the events that would not block.
    task<int> watch(std::intptr_t descriptor, int events, const options &how = {}) const noexcept {
        const bobbin_options fields = how.fields();
        return task<int>::adopt(bobbin_watch(handle(), descriptor, events, &fields));
    }

    unsigned workers() const noexcept {
        return bobbin_pool_workers(handle());
    }
    status set_active_workers(unsigned count) const {
        return detail::check(bobbin_pool_set_active_workers(handle(), count));
    }
    bobbin_thread this_thread() const noexcept {
        return bobbin_this_thread(handle());
    }
    bobbin_stats stats() const noexcept {
        return bobbin_pool_stats(handle());
    }
    status dump(FILE *out = nullptr) const {
        return detail::check(bobbin_dump(handle(), out));
    }
    status trace_start() const {
        return detail::check(bobbin_trace_start(handle()));
    }
    status trace_stop(FILE *out) const {
        return detail::check(bobbin_trace_stop(handle(), out));
    }

    operator detail::executor() const noexcept {
        return {handle(), nullptr};
    }
};

// Owns a pool.
class pool : public detail::owner<pool_ref, bobbin_pool_destroy> {
public:
    pool() : pool(bobbin_pool_options{}) {
    }
    explicit pool(unsigned worker_count) : pool(with_workers(worker_count)) {
    }
    explicit pool(const bobbin_pool_options &how)
        : owner(detail::created(bobbin_pool_create(&how))) {
    }
    // Takes over a pool of the C interface.
    static pool adopt(pool_ref owned) noexcept {
        return pool(owned);
    }

private:
    using owner::owner;
    static bobbin_pool_options with_workers(unsigned worker_count) noexcept {
        bobbin_pool_options how{};
        how.workers = worker_count;
        return how;
    }
};

// Owns a limit, for options::limit. Declare it before its tasks, so that they end first.
class limit : public detail::owner<limit_ref, bobbin_limit_destroy> {
public:
    limit(pool_ref where, unsigned permits)
        : owner(detail::created(bobbin_limit_create(where.handle(), permits))) {
    }
};

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
