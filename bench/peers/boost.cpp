// Boost.Fiber and Boost.Context, on small pooled stacks with no guard page: their fastest set-up.
#include "harness/peer.h"

#include <boost/context/fiber.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>
#include <boost/fiber/pooled_fixedsize_stack.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace {

// Not a multiple of the page size, so that the stacks' tops fall in different cache sets.
constexpr size_t stack_size = 16 * 1024 + 256;

std::optional<boost::fibers::pooled_fixedsize_stack> stacks;
std::vector<boost::fibers::fiber> fibers;
uint64_t steps;
bool stopping;

uint64_t take_steps() {
    return std::exchange(steps, 0);
}

// Round robin: every other fiber runs once before this one runs again.
uint64_t run_tick() {
    boost::this_fiber::yield();
    return take_steps();
}

void start_yielders() {
    for (size_t i = 0; i < trial.size; i++) {
        fibers.emplace_back(std::allocator_arg, *stacks, [] {
            while (!stopping) {
                steps++;
                boost::this_fiber::yield();
            }
        });
    }
    run_tick();
}

void join_all() {
    for (boost::fibers::fiber &fiber : fibers)
        fiber.join();
    fibers.clear();
}

void stop_yielders() {
    stopping = true;
    join_all();
}

// Round robin: every fiber has started before the first one finishes.
uint64_t run_burst() {
    for (size_t i = 0; i < trial.size; i++) {
        fibers.emplace_back(std::allocator_arg, *stacks, [] {
            boost::this_fiber::yield();
            steps++;
        });
    }
    join_all();
    return take_steps();
}

void warm_stacks() {
    run_burst();
}

const char *const launches[] = {"launch::dispatch", "launch::post", nullptr};

uint64_t run_start() {
    using boost::fibers::launch;
    const launch policy = trial.idiom == 0 ? launch::dispatch : launch::post;
    for (size_t i = 0; i < trial.size; i++)
        boost::fibers::fiber(policy, std::allocator_arg, *stacks, [] { steps++; }).join();
    return take_steps();
}

boost::context::fiber generator;
uint64_t generated;

void start_generator() {
    generator = boost::context::fiber([](boost::context::fiber &&caller) {
        while (!stopping) {
            generated = 1;
            caller = std::move(caller).resume();
        }
        return std::move(caller);
    });
}

uint64_t run_generator() {
    uint64_t sum = 0;
    for (size_t i = 0; i < trial.size; i++) {
        generator = std::move(generator).resume();
        sum += std::exchange(generated, 0);
    }
    return sum;
}

void stop_generator() {
    stopping = true;
    generator = std::move(generator).resume();
}

void host(void (*measure)()) {
    stacks.emplace(stack_size);
    measure();
}

constexpr entry entries[] = {
    {KIND_TICK, run_tick, nullptr, start_yielders, stop_yielders},
    {KIND_START, run_start, launches, nullptr, nullptr},
    {KIND_COROUTINE_BURST, run_burst, nullptr, warm_stacks, nullptr},
    {KIND_GENERATOR, run_generator, nullptr, start_generator, stop_generator},
    {KIND_NONE, nullptr, nullptr, nullptr, nullptr},
};

} // namespace

const struct peer peer = {entries, host, nullptr};
