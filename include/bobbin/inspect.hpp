// Zones and observers, for profiling.
#ifndef BOBBIN_INSPECT_HPP
#define BOBBIN_INSPECT_HPP

#include <bobbin/pool.hpp>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {

// A zone that lasts as long as this object: `const bobbin::zone physics("physics");`
class [[nodiscard]] zone {
public:
    explicit zone(const char *name) noexcept {
        bobbin_zone_begin(name);
    }
    ~zone() {
        bobbin_zone_end();
    }
    zone(const zone &) = delete;
    zone &operator=(const zone &) = delete;
};

// Calls on_event(const bobbin_event &) for as long as this object lives, on several threads at
// once. A pool has one observer at a time. Declare it after the pool. If on_event throws, the
// program ends.
template <typename OnEvent>
class observer {
public:
    observer(pool_ref observed, OnEvent on_event)
        : pool_(observed.handle()), on_event_(std::move(on_event)) {
        bobbin_observer functions{};
        functions.on_event = call;
        functions.user = this;
        static_cast<void>(detail::check(bobbin_observe(pool_, &functions)));
    }
    ~observer() {
        bobbin_observe(pool_, nullptr);
    }
    observer(const observer &) = delete;
    observer &operator=(const observer &) = delete;

private:
    static void call(void *self, const bobbin_event *event) noexcept {
        static_cast<observer *>(self)->on_event_(*event);
    }

    bobbin_pool *pool_;
    OnEvent on_event_;
};

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
