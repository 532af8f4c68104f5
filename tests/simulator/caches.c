/* The simulated caches. The library is compiled with ThreadSanitizer's instrumentation, and these
 * functions replace that tool's run time, so they see every shared access, atomic or not.
 *
 * A line moves when a CPU reads one that it lacks and that another CPU has, or writes one that
 * another CPU has. Writes to one line happen one after another. Caches have no size limit, memory
 * is sequentially consistent, and prefetches do nothing. */
#include "simulator/cpus.h"

#include <stdlib.h>
#include <string.h>

enum { LINES = 1 << 20 };
enum access { READ, WRITE, LOCKED };

static struct line {
    uintptr_t number;
    unsigned __int128 holders; /* a bit for each CPU */
    double free_at;            /* when the last write has arrived */
} lines[LINES];
static size_t lines_used;

void caches_reset(void) {
    memset(lines, 0, sizeof lines);
    lines_used = 0;
}

static struct line *line_of(const volatile void *address) {
    const uintptr_t number = (uintptr_t)address / CACHE_LINE;
    size_t index = number * UINT64_C(0x9E3779B97F4A7C15) >> 44;
    while (lines[index].number != number && lines[index].number)
        index = (index + 1) % LINES;
    if (!lines[index].number && ++lines_used == LINES)
        abort();
    lines[index].number = number;
    return &lines[index];
}

static double later(double a, double b) {
    return a > b ? a : b;
}

static void charge_fence(void) {
    this_cpu->now = later(this_cpu->now, this_cpu->stores_done) + LOCKED_NS;
}

static void charge(const volatile void *address, enum access access) {
    this_cpu->now += ACCESS_NS;
    if (is_thread_local((const void *)address))
        return;
    struct line *line = line_of(address);
    const unsigned __int128 own = (unsigned __int128)1 << (this_cpu - cpus);
    const bool moves = (line->holders & ~own) && (access != READ || !(line->holders & own));
    line->holders = access == READ ? line->holders | own : own;
    if (moves) {
        counts.lines_moved++;
        const double arrival = later(this_cpu->now, line->free_at) + LINE_NS;
        if (access == READ) {
            this_cpu->now = arrival;
        } else {
            line->free_at = arrival;
            this_cpu->stores_done = later(this_cpu->stores_done, arrival);
        }
    }
    if (access == LOCKED)
        charge_fence();
}

static void charge_atomic(const volatile void *address, enum access access) {
    cpu_take_turn();
    charge(address, access);
}

static void charge_range(const char *start, size_t size, enum access access) {
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        charge(start + offset, access);
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses,
 * readability-non-const-parameter): the compiler chooses these names and types. */
#define HOOK(type, name, parameters, body)                                                         \
    type __tsan_##name parameters;                                                                 \
    type __tsan_##name parameters {                                                                \
        body;                                                                                      \
    }

/* clang-format off */
#define PLAIN_HOOKS(bytes)                                                                         \
    HOOK(void, read##bytes, (void *at), charge(at, READ))                                          \
    HOOK(void, write##bytes, (void *at), charge(at, WRITE))

/* The calls also pass memory orders, which are not needed. */
#define ATOMIC_HOOKS(bits, type)                                                                   \
    HOOK(type, atomic##bits##_load, (const type *at), charge_atomic(at, READ); return *at)         \
    HOOK(void, atomic##bits##_store, (type *at, type to), charge_atomic(at, WRITE); *at = to)      \
    HOOK(type, atomic##bits##_exchange, (type *at, type to),                                       \
         charge_atomic(at, LOCKED); const type seen = *at; *at = to; return seen)                  \
    HOOK(type, atomic##bits##_fetch_add, (type *at, type amount),                                  \
         charge_atomic(at, LOCKED); *at += amount; return *at - amount)                            \
    HOOK(bool, atomic##bits##_compare_exchange_strong, (type *at, type *expected, type to),        \
         charge_atomic(at, LOCKED); const bool is_equal = *at == *expected;                        \
         *expected = *at; *at = is_equal ? to : *at; return is_equal)

PLAIN_HOOKS(1) PLAIN_HOOKS(2) PLAIN_HOOKS(4) PLAIN_HOOKS(8) PLAIN_HOOKS(16)
ATOMIC_HOOKS(32, uint32_t) ATOMIC_HOOKS(64, uint64_t)
HOOK(void, read_range, (void *at, size_t size), charge_range(at, size, READ))
HOOK(void, write_range, (void *at, size_t size), charge_range(at, size, WRITE))
HOOK(void, atomic_thread_fence, (int order), if (order == __ATOMIC_SEQ_CST) charge_fence())
/* With the builtin atomics, this is spin_pause. */
HOOK(void, atomic_signal_fence, (void), machine_compute(PAUSE_NS))
HOOK(void, init, (void), (void)0)
    /* clang-format on */
    /* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses,
     * readability-non-const-parameter) */
