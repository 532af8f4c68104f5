/* Wraps a back end of base/atomic.h with a chaos point before each operation, and after each one
 * that writes. The second finds a thread that goes on using an object after releasing it. */
#ifndef BOBBIN_BASE_ATOMIC_CHAOS_H
#define BOBBIN_BASE_ATOMIC_CHAOS_H

#include "base/chaos.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define CHAOTIC_LOAD(step, atomic, type)                                                           \
    HOT_INLINE type chaotic_##step(const atomic *atom) {                                           \
        chaos_point();                                                                             \
        return step(atom);                                                                         \
    }

#define CHAOTIC_STORE(step, atomic, type)                                                          \
    HOT_INLINE void chaotic_##step(atomic *atom, type to) {                                        \
        chaos_point();                                                                             \
        step(atom, to);                                                                            \
        chaos_point();                                                                             \
    }

#define CHAOTIC_UPDATE(step, type, parameters, arguments)                                          \
    HOT_INLINE type chaotic_##step parameters {                                                    \
        chaos_point();                                                                             \
        type outcome = step arguments;                                                             \
        chaos_point();                                                                             \
        return outcome;                                                                            \
    }

/* clang-format off */
#define CHAOTIC_STEPS(size, atomic, type)                                                          \
    CHAOTIC_LOAD(load_relaxed_##size, atomic, type)                                                \
    CHAOTIC_LOAD(load_acquire_##size, atomic, type)                                                \
    CHAOTIC_STORE(store_relaxed_##size, atomic, type)                                              \
    CHAOTIC_STORE(store_release_##size, atomic, type)                                              \
    CHAOTIC_UPDATE(exchange_##size, type, (atomic *atom, type to), (atom, to))                     \
    CHAOTIC_UPDATE(compare_swap_##size, bool, (atomic *atom, type *expected, type to),             \
                   (atom, expected, to))
/* NOLINTEND(bugprone-macro-parentheses) */

CHAOTIC_STEPS(32, atomic_u32, uint32_t)
CHAOTIC_STEPS(64, atomic_u64, uint64_t)
CHAOTIC_STEPS(ptr, atomic_ptr, void *)
CHAOTIC_UPDATE(fetch_add_32, uint32_t, (atomic_u32 *atom, uint32_t amount), (atom, amount))
CHAOTIC_UPDATE(fetch_add_64, uint64_t, (atomic_u64 *atom, uint64_t amount), (atom, amount))
/* clang-format on */

#endif
