/* Runs threads as Relacy's fibers, and atomic steps in Relacy's memory model. The program's own
 * memory holds each atomic's newest value; its history is kept beside it, by address. */
#include "model/checker/engine.h"

#include "model/checker/schedule.hpp"
#include "model/checker/shadow.h"

#include <cerrno>
#include <cinttypes>
#include <relacy/atomic.hpp>
#include <relacy/context_base_impl.hpp>
#include <relacy/stdlib/condition_variable.hpp>
#include <relacy/stdlib/event.hpp>
#include <relacy/stdlib/mutex.hpp>
#include <relacy/stdlib/semaphore.hpp>
#include <relacy/var.hpp>

struct history {
    rl::atomic_data_impl<ENGINE_THREADS> orders;
    uint64_t values[rl::atomic_history_size];
};

namespace {

enum { MOST_ATOMICS = 1 << 14, MOST_STEPS = 200000 };

/* Relacy's threads all exist from the start, so each waits until it is given a body. */
struct Carrier {
    void (*body)(void *argument);
    void *argument;
    const void *sleeps_on;
    const site *last_step;
};

struct Run {
    Carrier carriers[ENGINE_THREADS];
    unsigned last_started;
    bool is_over;
    size_t atomics;
    rl::sync_var<ENGINE_THREADS> light_fences, heavy_barriers;
} run;

history histories[MOST_ATOMICS];
void (*model_body)();

rl::thread_info<ENGINE_THREADS> &self() {
    return *static_cast<rl::thread_info<ENGINE_THREADS> *>(rl::ctx().threadx_);
}

void resume() {
    engine.thread = static_cast<unsigned>(self().index_);
    engine.clock = self().acq_rel_order_;
    /* Relacy would make a thread that has slept see newer values, and C promises no such thing. */
    self().last_yield_ = 0;
}

void offer_turn(uint32_t occasion) {
    const int saved_errno = errno;
    Schedule::occasion = occasion;
    rl::ctx().sched();
    resume();
    errno = saved_errno;
}

void arrive(site *step) {
    step->executions++;
    offer_turn(step->line);
    run.carriers[engine.thread].last_step = step;
}

uint64_t read_word(const void *word, size_t size) {
    return size == sizeof(uint32_t) ? *static_cast<const uint32_t *>(word)
                                    : *static_cast<const uint64_t *>(word);
}

void write_word(void *word, size_t size, uint64_t value) {
    if (size == sizeof(uint32_t))
        *static_cast<uint32_t *>(word) = static_cast<uint32_t>(value);
    else
        *static_cast<uint64_t *>(word) = value;
}

/* A history begins afresh wherever the memory has been written by other means. */
history &history_of(const void *atom, size_t size) {
    atom_slot &slot = *shadow_atom(atom);
    if (!slot.history && run.atomics == MOST_ATOMICS)
        engine_fail("the model has too many atomics");
    if (!slot.history)
        slot.history = &histories[run.atomics++];
    history &past = *slot.history;
    const uint64_t newest = read_word(atom, size);
    if (slot.size != size ||
        past.values[past.orders.current_index_ % rl::atomic_history_size] != newest) {
        slot.size = size;
        new (&past.orders) rl::atomic_data_impl<ENGINE_THREADS>(self());
        past.orders.history_[0].acq_rel_timestamp_ = 0;
        past.values[0] = newest;
    }
    return past;
}

unsigned store(history &past, unsigned order) {
    rl::thread_info_base &thread = self();
    if (order & ORDER_RELEASE)
        return thread.atomic_store_release(&past.orders);
    /* As in C++20, and unlike C11, a plain store does not extend its thread's earlier release. */
    const unsigned index = thread.atomic_store_relaxed(&past.orders);
    std::copy_n(self().release_fence_order_, ENGINE_THREADS,
                past.orders.history_[index].acq_rel_order_);
    return index;
}

unsigned modify(history &past, unsigned order) {
    rl::thread_info_base &thread = self();
    bool unseen;
    return order == ORDER_BOTH      ? thread.atomic_rmw_acq_rel(&past.orders, unseen)
           : order == ORDER_ACQUIRE ? thread.atomic_rmw_acquire(&past.orders, unseen)
                                    : thread.atomic_rmw_release(&past.orders, unseen);
}

void full_fence() {
    self().atomic_thread_fence_seq_cst(rl::ctx().seq_cst_fence_order_);
}

void carry(Carrier &carrier) {
    while (carrier.body || !run.is_over) {
        if (!carrier.body) {
            engine_sleep(&carrier, false);
            continue;
        }
        carrier.body(carrier.argument);
        carrier.body = nullptr;
    }
}

struct Test : rl::test_suite<Test, ENGINE_THREADS> {
    static void before() {
        new (&run) Run();
        shadow_reset();
    }

    static void thread(unsigned index) {
        resume();
        if (index)
            return carry(run.carriers[index]);
        model_body();
        run.is_over = true;
        for (Carrier &carrier : run.carriers)
            engine_wake(&carrier, 1);
    }
};

void print_step(unsigned thread, const site *step) {
    printf("thread %u  %s:%u  %s  %s", thread, step->file, step->line, step->function, step->text);
}

} // namespace

engine_state engine;

void engine_explore(void (*body)(), uint64_t first_seed, uint64_t runs) {
    model_body = body;
    rl::ostringstream unread;
    rl::test_params params;
    params.initial_state = std::to_string(first_seed).c_str();
    params.iteration_count = first_seed + runs - 1;
    params.execution_depth_limit = MOST_STEPS;
    params.output_stream = params.progress_stream = &unread;
    const rl::test_result_e result = rl::run_test<Test, Schedule>(params, unread, false);
    if (result == rl::test_result_success)
        return;
    for (unsigned thread = 0; thread < ENGINE_THREADS; thread++) {
        const Carrier &carrier = run.carriers[thread];
        if ((carrier.body || !thread) && carrier.last_step) {
            print_step(thread, carrier.last_step);
            puts(carrier.sleeps_on ? ", then slept" : "");
        }
    }
    engine_fail("%s", rl::test_result_str(result));
}

unsigned engine_random(unsigned limit) {
    return rl::rand(limit);
}

uint64_t engine_step(site *step, const void *atom, size_t size, uint64_t operand, void *expected) {
    arrive(step);
    history &past = history_of(atom, size);
    rl::thread_info_base &thread = self();
    const bool acquires = step->order & ORDER_ACQUIRE;
    const uint64_t newest = read_word(atom, size);
    uint64_t found = newest;
    const bool writes = expected ? read_word(expected, size) == newest : step->kind != STEP_LOAD;
    if (writes) {
        const unsigned index =
            step->kind == STEP_STORE ? store(past, step->order) : modify(past, step->order);
        write_word(const_cast<void *>(atom), size, operand + (step->kind == STEP_ADD ? newest : 0));
        past.values[index] = read_word(atom, size);
    } else if (expected) {
        acquires ? thread.atomic_load_acquire_rmw(&past.orders)
                 : thread.atomic_load_relaxed_rmw(&past.orders);
        write_word(expected, size, newest);
    } else {
        found = past.values[acquires ? thread.atomic_load_acquire(&past.orders)
                                     : thread.atomic_load_relaxed(&past.orders)];
    }
    if (engine.is_tracing) {
        print_step(engine.thread, step);
        printf("  at %p: %" PRIx64, atom, found);
        writes ? printf(" -> %" PRIx64 "\n", read_word(atom, size))
               : puts(found == newest ? "" : " (stale)");
    }
    shadow_access(atom, size, ACCESS_ATOMIC | (writes ? ACCESS_WRITE : ACCESS_READ),
                  __builtin_return_address(0));
    return expected ? writes : found;
}

void engine_fence(site *step) {
    const site *previous = run.carriers[engine.thread].last_step;
    if (step->kind == STEP_FENCE_AFTER_SWAP &&
        (!previous || previous->kind < STEP_EXCHANGE || previous->kind > STEP_COMPARE_SWAP))
        engine_fail("%s:%u: %s follows no swap", step->file, step->line, step->text);
    arrive(step);
    if (engine.is_tracing) {
        print_step(engine.thread, step);
        puts("");
    }
    /* Of a light fence and a heavy barrier, whichever comes second sees all before the first. */
    if (step->order == ORDER_LIGHT) {
        run.heavy_barriers.acquire(&self());
        run.light_fences.release(&self());
    } else if (step->order == ORDER_HEAVY) {
        full_fence();
        run.heavy_barriers.release(&self());
        run.light_fences.acquire(&self());
        full_fence();
    } else if (step->order == ORDER_FULL) {
        full_fence();
    } else {
        if (step->order & ORDER_ACQUIRE)
            self().atomic_thread_fence_acquire();
        if (step->order & ORDER_RELEASE)
            self().atomic_thread_fence_release();
    }
}

bool engine_keeps_barrier(site *step) {
    step->executions++;
    if (step->order != ORDER_HEAVY)
        engine_fence(step);
    return step->order == ORDER_HEAVY;
}

void engine_yield() {
    offer_turn(Schedule::SPINS);
}

/* Carriers are used in turn, since a second body inherits all that the first has seen. */
bool engine_start(void (*body)(void *argument), void *argument) {
    for (unsigned tried = 1; tried < ENGINE_THREADS; tried++) {
        run.last_started = run.last_started % (ENGINE_THREADS - 1) + 1;
        Carrier &carrier = run.carriers[run.last_started];
        if (!carrier.body) {
            carrier.body = body;
            carrier.argument = argument;
            engine_wake(&carrier, 1);
            return true;
        }
    }
    return false;
}

bool engine_sleep(const void *key, bool may_time_out) {
    const int saved_errno = errno;
    Carrier &carrier = run.carriers[engine.thread];
    carrier.sleeps_on = key;
    rl::ctx().park_current_thread(may_time_out, false, false, RL_INFO);
    resume();
    errno = saved_errno;
    return !std::exchange(carrier.sleeps_on, nullptr);
}

void engine_wake(const void *key, unsigned most) {
    const unsigned first = engine_random(ENGINE_THREADS);
    for (unsigned step = 0; step < ENGINE_THREADS && most; step++) {
        const unsigned thread = (first + step) % ENGINE_THREADS;
        if (run.carriers[thread].sleeps_on == key) {
            run.carriers[thread].sleeps_on = nullptr;
            rl::ctx().unpark_thread(static_cast<rl::thread_id_t>(thread), false, RL_INFO);
            most--;
        }
    }
}
