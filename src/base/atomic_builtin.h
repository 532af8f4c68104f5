/* The back end of base/atomic.h that needs nothing installed: the compiler's builtins. */
#ifndef BOBBIN_BASE_ATOMIC_BUILTIN_H
#define BOBBIN_BASE_ATOMIC_BUILTIN_H

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define DEFINE_STEPS(size, atomic, type)                                                           \
    HOT_INLINE type load_relaxed_##size(const atomic *atom) {                                      \
        return __atomic_load_n(&atom->value, __ATOMIC_RELAXED);                                    \
    }                                                                                              \
    HOT_INLINE type load_acquire_##size(const atomic *atom) {                                      \
        return __atomic_load_n(&atom->value, __ATOMIC_ACQUIRE);                                    \
    }                                                                                              \
    HOT_INLINE void store_relaxed_##size(atomic *atom, type to) {                                  \
        __atomic_store_n(&atom->value, to, __ATOMIC_RELAXED);                                      \
    }                                                                                              \
    HOT_INLINE void store_release_##size(atomic *atom, type to) {                                  \
        __atomic_store_n(&atom->value, to, __ATOMIC_RELEASE);                                      \
    }                                                                                              \
    HOT_INLINE type exchange_##size(atomic *atom, type to) {                                       \
        return __atomic_exchange_n(&atom->value, to, __ATOMIC_ACQ_REL);                            \
    }                                                                                              \
    HOT_INLINE bool compare_swap_##size(atomic *atom, type *expected, type to) {                   \
        return __atomic_compare_exchange_n(&atom->value, expected, to, false, __ATOMIC_ACQ_REL,    \
                                           __ATOMIC_ACQUIRE);                                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_STEPS(32, atomic_u32, uint32_t)
DEFINE_STEPS(64, atomic_u64, uint64_t)
DEFINE_STEPS(ptr, atomic_ptr, void *)

HOT_INLINE uint32_t fetch_add_32(atomic_u32 *atom, uint32_t amount) {
    return __atomic_fetch_add(&atom->value, amount, __ATOMIC_ACQ_REL);
}

HOT_INLINE uint64_t fetch_add_64(atomic_u64 *atom, uint64_t amount) {
    return __atomic_fetch_add(&atom->value, amount, __ATOMIC_ACQ_REL);
}

#define fence_acquire() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define fence_release() __atomic_thread_fence(__ATOMIC_RELEASE)
#define fence_full() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define spin_pause() processor_pause()

/* On x86 every read-modify-write is a full fence already. */
#if defined(__x86_64__) || defined(__i386__)
#define fence_full_after_rmw() compiler_barrier()
#else
#define fence_full_after_rmw() fence_full()
#endif

#endif
