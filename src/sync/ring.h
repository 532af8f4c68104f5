/* The ring buffer behind a channel: Vyukov's bounded queue for many senders and receivers.
 *
 * Each end has a `word` that holds its position and flags. A position counts cells in its low bits
 * and laps above them, so any capacity wraps correctly. Each cell has a stamp. To move one item:
 *   1. Read the end's position, and acquire the stamp of that cell. The cell is ready for a sender
 *      if the stamp equals the position, and for a receiver if it is one more.
 *   2. Claim the cell with a compare-and-swap that advances `word`.
 *   3. Copy the item in or out.
 *   4. Release a new stamp, which makes the cell ready for the other end.
 * A flag in `word` makes step 2 fail. So a sender learns that a receiver is waiting from the
 * compare-and-swap that it makes anyway, and needs no fence after step 4. */
#ifndef BOBBIN_SYNC_RING_H
#define BOBBIN_SYNC_RING_H

#include "base/assert.h"
#include "base/atomic.h"

#include <string.h>

enum ring_end { END_SEND, END_RECEIVE };

enum end_flag {
    END_HAS_WAITERS = 1, /* somebody at the other end is waiting for this end to move */
    END_CLOSED = 2,
    END_FLAGS = 3,
    END_STEP = 4,
};

struct ring {
    unsigned char *cells; /* each a stamp, and then an item */
    size_t item_size, cell_size, capacity;
    uint64_t lap; /* a power of two, more than capacity * END_STEP */
    struct {
        OWN_CACHE_LINE atomic_u64 word;
    } ends[2];
};

enum claim {
    CLAIM_MADE,
    CLAIM_NOT_YET, /* full or empty, or the other end has claimed the cell and is still copying */
    CLAIM_FLAGGED,
};

HOT_INLINE atomic_u64 *ring_stamp(const struct ring *ring, uint64_t position) {
    return (atomic_u64 *)(void *)(ring->cells +
                                  (position & (ring->lap - 1)) / END_STEP * ring->cell_size);
}

HOT_INLINE uint64_t ring_after(const struct ring *ring, uint64_t position) {
    const uint64_t index = (position & (ring->lap - 1)) / END_STEP;
    return index + 1 < ring->capacity ? position + END_STEP : (position | (ring->lap - 1)) + 1;
}

/* Steps 1 and 2. It fails if the end has any of `blocking_flags`. */
HOT_INLINE enum claim ring_claim(struct ring *ring, enum ring_end end, uint64_t blocking_flags,
                                 uint64_t *position) {
    atomic_u64 *word = &ring->ends[end].word;
    for (uint64_t seen = load_acquire(word);;) {
        if (UNLIKELY(seen & blocking_flags))
            return CLAIM_FLAGGED;
        *position = seen & ~(uint64_t)END_FLAGS;
        const int64_t lead = (int64_t)(load_acquire(ring_stamp(ring, *position)) - *position - end);
        if (lead < 0)
            return CLAIM_NOT_YET;
        if (lead > 0)
            seen = load_acquire(word);
        else if (compare_swap(word, &seen, ring_after(ring, *position) | (seen & END_FLAGS)))
            return CLAIM_MADE;
    }
}

HOT_INLINE void ring_copy(void *to, const void *from, size_t size) {
    if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else if (size)
        memcpy(to, from, size);
}

/* Steps 3 and 4. Another thread may free the ring as soon as the stamp is stored. */
HOT_INLINE void ring_transfer(struct ring *ring, enum ring_end end, uint64_t position, void *item) {
    atomic_u64 *stamp = ring_stamp(ring, position);
    ASSERT(load_relaxed(stamp) == position + end);
    if (end == END_SEND)
        ring_copy(stamp + 1, item, ring->item_size);
    else
        ring_copy(item, stamp + 1, ring->item_size);
    store_release(stamp, position + (end == END_SEND ? 1 : ring->lap));
}

/* True if the ring is full (for a sender) or empty (for a receiver), counting the cells that are
 * claimed and still being copied. *other gets the other end's word. */
static inline bool ring_must_wait(const struct ring *ring, enum ring_end end, uint64_t *other) {
    const uint64_t own = load_acquire(&ring->ends[end].word) & ~(uint64_t)END_FLAGS;
    *other = load_acquire(&ring->ends[!end].word);
    return (*other & ~(uint64_t)END_FLAGS) + (end == END_SEND ? ring->lap : 0) == own;
}

#endif
