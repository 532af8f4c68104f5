/* A growable Chase-Lev deque, with the fences of Le, Pop, Cohen and Zappa Nardelli (PPoPP 2013).
 * It holds the items from index `top` up to `bottom`, and each is taken exactly once.
 *
 * The owner pushes:
 *   1. It writes the slot at `bottom`, and then stores `bottom` + 1 with release.
 * The owner pops:
 *   2. It stores `bottom` - 1, which reserves the newest item.
 *   3. It runs a full fence, which pairs with the one in step 6.
 *   4. It reads `top`. If `top` is below the reserved index, the item is the owner's. If they are
 *      equal, this is the last item, and the owner claims it as a thief does in step 7. Unless
 *      `top` was below, the owner then restores `bottom`.
 * A thief steals:
 *   5. It reads `top`.
 *   6. It runs a full fence, and then reads `bottom`. If that is not above `top`, it gives up.
 *   7. It reads the slot at `top`, and claims the item by a compare-and-swap to `top` + 1.
 * Because of the two fences, either step 6 sees the lower `bottom`, or step 4 sees a `top` at
 * least as new as the one in step 5. So both can want only the last item, and step 7 decides.
 *
 * A full deque copies its items to a buffer of twice the size, at the same indices. An empty
 * one can go back to a smaller buffer. A slow thief may then read a slot that has been reused or
 * purged, but `top` has moved since its step 5, so its step 7 fails. */
#ifndef BOBBIN_SCHED_DEQUE_H
#define BOBBIN_SCHED_DEQUE_H

#include "base/assert.h"
#include "base/memory.h"
#include "sched/work.h"

/* The most items in a buffer on the heap. Larger buffers are mapped, and purged after use. */
#ifndef DEQUE_KEPT_SIZE
#define DEQUE_KEPT_SIZE 32768
#endif

/* Buffers are freed only with the deque, because a thief may still be reading any of them. */
struct deque_buffer {
    uint64_t mask;
    struct work_slot *slots;
    struct deque_buffer *smaller, *larger;
};

struct deque {
    /* Written by the owner. */
    OWN_CACHE_LINE atomic_u64 bottom;
    atomic_ptr buffer;
    struct work_slot *slots; /* copies of the current buffer's fields */
    uint64_t mask;
    uint64_t room_until; /* a push below this index need not read `top` */
    struct allocator *allocator;

    /* Written by thieves. */
    OWN_CACHE_LINE atomic_u64 top;
};

INTERNAL void deque_init(struct deque *deque, struct allocator *allocator, uint64_t origin);
INTERNAL void deque_destroy(struct deque *deque);
/* Ensures that the next push succeeds. False if there is no memory. For the owner. */
INTERNAL OUT_OF_LINE bool deque_make_room(struct deque *deque);
/* If the deque is full, and mostly of items that `stale` accepts, removes those. It takes each item
 * from the top and pushes the live ones again, so they keep their order. True if it did so. */
INTERNAL bool deque_compact_owner(struct deque *deque, const struct work_filter *stale,
                                  uint64_t *rng);
INTERNAL RARE void deque_shrink_owner(struct deque *deque);
INTERNAL OUT_OF_LINE bool deque_pop_contested(struct deque *deque, uint64_t index, uint64_t top);
/* Steps 5 to 7. */
INTERNAL enum take deque_steal(struct deque *deque, const struct work_filter *filter,
                               struct work *work);

HOT_INLINE uint64_t deque_length(const struct deque *deque) {
    const uint64_t top = load_acquire(&deque->top);
    const int64_t length = distance(top, load_acquire(&deque->bottom));
    return length > 0 ? (uint64_t)length : 0;
}

HOT_INLINE bool deque_looks_empty(const struct deque *deque) {
    return deque_length(deque) == 0;
}

/* If the deque is empty, gives back the memory of the buffers above DEQUE_KEPT_SIZE. */
HOT_INLINE void deque_trim_owner(struct deque *deque) {
    if (UNLIKELY(deque->mask >= DEQUE_KEPT_SIZE) && deque_looks_empty(deque))
        deque_shrink_owner(deque);
}

/* Step 1. False if deque_make_room must be called first. */
HOT_INLINE bool deque_push_owner(struct deque *deque, struct work work) {
    const uint64_t bottom = load_relaxed(&deque->bottom);
    if (UNLIKELY(bottom == deque->room_until))
        return false;
    ASSERT(distance(bottom, deque->room_until) > 0);
    work_write(&deque->slots[bottom & deque->mask], work);
    store_release(&deque->bottom, bottom + 1);
    return true;
}

/* The slot that a pop would take, if the deque is not empty. */
HOT_INLINE const struct work_slot *deque_newest_owner(const struct deque *deque) {
    return &deque->slots[(load_relaxed(&deque->bottom) - 1) & deque->mask];
}

/* Step 2. The caller supplies the fence of step 3, so that one with a read-modify-write of its own
 * to make can use that as the fence. It then calls deque_finish_pop_owner. */
HOT_INLINE uint64_t deque_begin_pop_owner(struct deque *deque) {
    const uint64_t index = load_relaxed(&deque->bottom) - 1;
    store_release(&deque->bottom, index);
    return index;
}

/* Step 4. True if the owner has claimed the item at `index`. */
HOT_INLINE bool deque_finish_pop_owner(struct deque *deque, uint64_t index) {
    const uint64_t top = load_relaxed(&deque->top);
    return LIKELY(distance(top, index) > 0) || deque_pop_contested(deque, index, top);
}

HOT_INLINE bool deque_pop_owner(struct deque *deque, const struct work_filter *filter,
                                struct work *work) {
    if (load_relaxed(&deque->top) == load_relaxed(&deque->bottom))
        return false;
    *work = work_read(deque_newest_owner(deque));
    if (!work_is_accepted(filter, work))
        return false;
    const uint64_t index = deque_begin_pop_owner(deque);
    fence_full();
    return deque_finish_pop_owner(deque, index);
}

#endif
