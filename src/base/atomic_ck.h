/* The back end of base/atomic.h that is the default: Concurrency Kit's ck_pr. */
#ifndef BOBBIN_BASE_ATOMIC_CK_H
#define BOBBIN_BASE_ATOMIC_CK_H

#include <ck_pr.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define DEFINE_STEPS(size, atomic, type)                                                           \
    HOT_INLINE type load_relaxed_##size(const atomic *atom) {                                      \
        return ck_pr_md_load_##size(&atom->value);                                                 \
    }                                                                                              \
    HOT_INLINE type load_acquire_##size(const atomic *atom) {                                      \
        type seen = ck_pr_md_load_##size(&atom->value);                                            \
        ck_pr_fence_acquire();                                                                     \
        return seen;                                                                               \
    }                                                                                              \
    HOT_INLINE void store_relaxed_##size(atomic *atom, type to) {                                  \
        ck_pr_md_store_##size(&atom->value, to);                                                   \
    }                                                                                              \
    HOT_INLINE void store_release_##size(atomic *atom, type to) {                                  \
        ck_pr_fence_release();                                                                     \
        ck_pr_md_store_##size(&atom->value, to);                                                   \
    }                                                                                              \
    HOT_INLINE type exchange_##size(atomic *atom, type to) {                                       \
        ck_pr_fence_release();                                                                     \
        type seen = ck_pr_fas_##size(&atom->value, to);                                            \
        ck_pr_fence_acquire();                                                                     \
        return seen;                                                                               \
    }                                                                                              \
    HOT_INLINE bool compare_swap_##size(atomic *atom, type *expected, type to) {                   \
        ck_pr_fence_release();                                                                     \
        const bool stored = ck_pr_cas_##size##_value(&atom->value, *expected, to, expected);       \
        ck_pr_fence_acquire();                                                                     \
        return stored;                                                                             \
    }

#define DEFINE_ADD(size, atomic, type)                                                             \
    HOT_INLINE type fetch_add_##size(atomic *atom, type amount) {                                  \
        ck_pr_fence_release();                                                                     \
        const type seen = ck_pr_faa_##size(&atom->value, amount);                                  \
        ck_pr_fence_acquire();                                                                     \
        return seen;                                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_STEPS(32, atomic_u32, uint32_t)
DEFINE_STEPS(64, atomic_u64, uint64_t)
DEFINE_STEPS(ptr, atomic_ptr, void *)
DEFINE_ADD(32, atomic_u32, uint32_t)
DEFINE_ADD(64, atomic_u64, uint64_t)

HOT_INLINE void fence_acquire(void) {
    ck_pr_fence_acquire();
}

HOT_INLINE void fence_release(void) {
    ck_pr_fence_release();
}

/* Orders earlier stores before later loads. */
HOT_INLINE void fence_full(void) {
#ifdef __x86_64__
    /* A locked instruction orders ordinary memory as mfence does, in half the time. */
    uint32_t scratch = 0;
    (void)ck_pr_fas_32(&scratch, 0);
#else
    ck_pr_fence_memory();
#endif
}

/* A full fence, given that the operation before it was a read-modify-write. */
HOT_INLINE void fence_full_after_rmw(void) {
#ifdef __x86_64__
    ck_pr_barrier();
#else
    ck_pr_fence_memory();
#endif
}

HOT_INLINE void spin_pause(void) {
    ck_pr_stall();
}

#endif
