/* The bounded ring behind a channel: any number of senders and receivers, one swap for each item.
 * Each end has a position, and each cell a stamp that says whose turn it is (after Vyukov).
 * An end can be flagged, which makes its quick path fail: so a sender learns that a receiver sleeps
 * from the very swap that claims its cell, and need not fence and look afterwards.
 * A position counts cells in its low bits and laps above them, so any capacity wraps correctly. */
#ifndef BOBBIN_SYNC_BUFFER_H
#define BOBBIN_SYNC_BUFFER_H

#include "base/atomic.h"

#include <string.h>

enum ring_end { END_SEND, END_RECEIVE };

enum end_flag {
    END_WATCHED = 1, /* somebody sleeps until this end moves */
    END_CLOSED = 2,
    END_FLAGS = 3,
    END_STEP = 4,
};

struct item_ring {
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

HOT_INLINE atomic_u64 *ring_stamp(const struct item_ring *ring, uint64_t position) {
    return (atomic_u64 *)(void *)(ring->cells +
                                  (position & (ring->lap - 1)) / END_STEP * ring->cell_size);
}

HOT_INLINE uint64_t ring_after(const struct item_ring *ring, uint64_t position) {
    const uint64_t index = (position & (ring->lap - 1)) / END_STEP;
    return index + 1 < ring->capacity ? position + END_STEP : (position | (ring->lap - 1)) + 1;
}

/* A cell is the sender's when its stamp is the position, and the receiver's when it is one more.
 * `refused` are the flags that stop the claim. */
HOT_INLINE enum claim ring_claim(struct item_ring *ring, enum ring_end end, uint64_t refused,
                                 uint64_t *position) {
    atomic_u64 *word = &ring->ends[end].word;
    for (uint64_t seen = load_acquire(word);;) {
        if (UNLIKELY(seen & refused))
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

/* Copies the item in or out of a claimed cell. Passing the cell on is its last touch of the ring.
 */
HOT_INLINE void ring_transfer(struct item_ring *ring, enum ring_end end, uint64_t position,
                              void *item) {
    atomic_u64 *stamp = ring_stamp(ring, position);
    if (end == END_SEND)
        ring_copy(stamp + 1, item, ring->item_size);
    else
        ring_copy(item, stamp + 1, ring->item_size);
    store_release(stamp, position + (end == END_SEND ? 1 : ring->lap));
}

/* The other end's word if this end cannot move until that one does, with no copy under way. */
static inline bool ring_is_stuck(const struct item_ring *ring, enum ring_end end, uint64_t *other) {
    const uint64_t own = load_acquire(&ring->ends[end].word) & ~(uint64_t)END_FLAGS;
    *other = load_acquire(&ring->ends[!end].word);
    return (*other & ~(uint64_t)END_FLAGS) + (end == END_SEND ? ring->lap : 0) == own;
}

#endif
