/* Every atomic operation of the library, with its ordering in its name. Read-modify-writes acquire
 * and release. base/atomic_choice.h chooses between Concurrency Kit and the compiler's builtins;
 * the model checker has its own back end. */
#ifndef BOBBIN_BASE_ATOMIC_H
#define BOBBIN_BASE_ATOMIC_H

#include "base/atomic_choice.h"
#include "os/compiler.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef BOBBIN_MODEL
#include "model/atomic_relacy.h"
#else

typedef struct {
    uint32_t value;
} atomic_u32;
typedef struct {
    _Alignas(8) uint64_t value; /* i686 would align it to 4 bytes, across two cache lines */
} atomic_u64;
typedef struct {
    void *value;
} atomic_ptr;

#ifdef ATOMICS_FROM_CK
#include "base/atomic_ck.h"
#else
#include "base/atomic_builtin.h"
#endif

#ifdef BOBBIN_CHAOS
#include "base/atomic_chaos.h"
#define ATOMIC_STEP(step, size) chaotic_##step##_##size
#else
#define ATOMIC_STEP(step, size) step##_##size
#endif

/* clang-format off */
#define ATOMIC_PICK(atom, step) _Generic((atom)->value, \
    uint32_t: ATOMIC_STEP(step, 32), uint64_t: ATOMIC_STEP(step, 64), \
    void *: ATOMIC_STEP(step, ptr))
#define ATOMIC_PICK_NUMBER(atom, step) _Generic((atom)->value, \
    uint32_t: ATOMIC_STEP(step, 32), uint64_t: ATOMIC_STEP(step, 64))
/* clang-format on */

#define load_relaxed(atom) ATOMIC_PICK(atom, load_relaxed)(atom)
#define load_acquire(atom) ATOMIC_PICK(atom, load_acquire)(atom)
#define store_relaxed(atom, to) ATOMIC_PICK(atom, store_relaxed)(atom, to)
#define store_release(atom, to) ATOMIC_PICK(atom, store_release)(atom, to)
#define exchange(atom, to) ATOMIC_PICK(atom, exchange)(atom, to)
/* True if it stored `to`. Otherwise *expected gets what was there, with acquire ordering. */
#define compare_swap(atom, expected, to) ATOMIC_PICK(atom, compare_swap)(atom, expected, to)
#define fetch_add(atom, amount) ATOMIC_PICK_NUMBER(atom, fetch_add)(atom, amount)

/* Keeps the compiler from moving accesses across it. It pairs with barrier_heavy. */
HOT_INLINE void fence_light(void) {
    compiler_barrier();
}

#endif

#define fetch_sub(atom, amount) fetch_add(atom, 0 - (amount))

/* Adds one to a counter that one thread writes and any may read. */
HOT_INLINE void count_one(atomic_u64 *counter) {
    store_relaxed(counter, load_relaxed(counter) + 1);
}

/* Sets bits, and returns the word as it was. */
static inline uint32_t fetch_or(atomic_u32 *word, uint32_t bits) {
    uint32_t seen = load_relaxed(word);
    while (!compare_swap(word, &seen, seen | bits)) {
    }
    return seen;
}

#endif
