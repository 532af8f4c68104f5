// generator<T>: a function that gives its values one at a time, for a range-for.
#ifndef BOBBIN_GENERATOR_HPP
#define BOBBIN_GENERATOR_HPP

#include <bobbin/common.hpp>
#include <bobbin/generator.h>

#include <memory>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {

template <typename T>
class generator;

// What a generator's body is given. Call it with each value, from any depth of that body's stack.
// If the generator is destroyed meanwhile, the call ends as a wait does on a stop.
template <typename T>
class yielder {
public:
    yielder(const yielder &) = delete;
    yielder &operator=(const yielder &) = delete;

    status operator()(T &&value) {
        current_ = std::addressof(value);
        const int code = bobbin_generator_yield(bobbin_ok_ptr(this).value);
        return code == BOBBIN_CANCELLED ? detail::unwind() : detail::check(code);
    }
    status operator()(const T &value) {
        return (*this)(T(value));
    }

protected:
    yielder() = default;
    ~yielder() = default;

private:
    friend generator<T>;
    T *current_ = nullptr;
};

// Runs body(yielder<T> &) on a stack of its own, only while a value is asked for. It belongs to the
// thread that made it. Destroying it early unwinds the body.
template <typename T>
class generator {
public:
    using iterator = detail::input_iterator<T, generator, T *>;

    template <typename Body, typename = std::invoke_result_t<Body &, yielder<T> &>>
    explicit generator(Body body, std::size_t stack_size = 0)
        : state_(new (std::nothrow) state_with<Body>(std::move(body))) {
        bobbin_generator_options how{};
        how.stack_size = stack_size;
        how.stop_returns = true;
        if (state_)
            state_->handle = detail::created(bobbin_generator_create_with(run, state_.get(), &how));
        else
            detail::check(BOBBIN_NO_MEMORY);
    }
    generator(generator &&) noexcept = default;
    generator &operator=(generator &&) noexcept = default;

    explicit operator bool() const noexcept {
        return state_ && state_->handle;
    }
    // The next value, which may be moved from and lasts until the next call; NULL at the end. It
    // throws what the body threw.
    T *next() {
        bobbin_value from;
        if (!bobbin_generator_next(state_ ? state_->handle : nullptr, &from))
            return finish();
        if (from.ptr != static_cast<yielder<T> *>(state_.get()))
            detail::report_and_terminate(BOBBIN_INVALID, "bobbin::generator",
                                         "its body yielded for another generator");
        return state_->current_;
    }
    // How the body ended, or BOBBIN_PENDING.
    status peek() const noexcept {
        return status(*this ? state_->code : BOBBIN_NO_MEMORY);
    }

    iterator begin() {
        return iterator(this);
    }
    iterator end() noexcept {
        return {};
    }

private:
    struct state : yielder<T> {
        virtual ~state() = default;
        virtual int call() = 0;
        bobbin_generator *handle = nullptr;
        int code = BOBBIN_PENDING;
        bool is_ending_seen = false;
        detail::exception_holder thrown;
    };
    template <typename Body>
    struct state_with final : state {
        explicit state_with(Body &&from) : body(std::move(from)) {
        }
        int call() override {
            return detail::status_of(body, static_cast<yielder<T> &>(*this));
        }
        Body body;
    };
    // The body must unwind before its captures are destroyed.
    struct destroy_state {
        void operator()(state *ending) const noexcept {
            const int code = bobbin_generator_destroy(ending->handle).status;
            if (code != BOBBIN_OK && code != BOBBIN_CANCELLED)
                detail::report_and_terminate(code, "bobbin::generator",
                                             "its destructor cannot unwind the body");
#ifdef __cpp_exceptions
            if (ending->thrown && !ending->is_ending_seen)
                bobbin_report(BOBBIN_EXCEPTION, "a generator threw as it was destroyed",
                              detail::describe(ending->thrown));
#endif
            delete ending;
        }
    };

    static bobbin_result run(void *argument) noexcept {
        state &own = *static_cast<state *>(argument);
        own.code = detail::catching(own.thrown, [&] { return own.call(); });
        return bobbin_ok();
    }
    // BOBBIN_PENDING here means that bobbin_generator_next was refused, and has reported why.
    T *finish() {
        if (!*this || state_->code == BOBBIN_PENDING)
            detail::check(BOBBIN_INVALID);
        else if (!std::exchange(state_->is_ending_seen, true))
            detail::check_wait(state_->code, state_->thrown);
        return nullptr;
    }
    friend iterator;
    void advance(T *&item) {
        item = next();
    }

    std::unique_ptr<state, destroy_state> state_;
};

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
