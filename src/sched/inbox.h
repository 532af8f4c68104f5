/* A growable first-in, first-out queue. Its owner pushes, and any thread takes, without a lock.
 *
 * Each item has a position, which counts up and is never used twice. Items lie in segments of
 * INBOX_SEGMENT slots, and `directory` maps positions to segments. The segments from `head` up to
 * `tail` may hold items. Every earlier segment is used up, and all but the last are filled.
 *
 * The owner pushes:
 *   1. If `position` begins a segment, it reuses one from behind `head` or allocates one. It sets
 *      that segment's `cursor`, and then releases the directory's entry and the new `tail`.
 *   2. It writes the slot, and then releases the slot's `stamp`, which is `position` + 1.
 * A thread takes:
 *   3. It moves `head` by compare-and-swap past each segment whose `cursor` has reached its end.
 *   4. It reads the first segment's `cursor`, and acquires the `stamp` of that slot. Unless the
 *      stamp is `cursor` + 1, there is no item.
 *   5. It reads the slot, and claims the item by a compare-and-swap to `cursor` + 1.
 *   6. If another thread claimed the item first, it tries steps 4 and 5 on a random later segment.
 *
 * Step 6 spreads the takers of many tiny jobs over different cache lines, though no thread reserves
 * a batch that others cannot reach. A slow taker may still be reading a segment that step 1 has
 * reused. That is safe, because an old position matches neither the new stamps nor the cursor. */
#ifndef BOBBIN_SCHED_INBOX_H
#define BOBBIN_SCHED_INBOX_H

#include "sched/work.h"

#ifndef INBOX_SEGMENT
#define INBOX_SEGMENT 512
#endif

/* A compare-and-swap waits for every earlier cache miss, so slots are prefetched this far ahead. */
enum { INBOX_AHEAD = 48 };

struct inbox_segment {
    OWN_CACHE_LINE atomic_u64 cursor;
    atomic_u32 is_filled; /* a hint: the owner has moved on, so takers may prefetch the slots */
    OWN_CACHE_LINE struct inbox_slot {
        struct work_slot work;
        atomic_u64 stamp;
    } slots[INBOX_SEGMENT];
};

struct inbox_directory {
    uint64_t mask;
    struct inbox_directory *older; /* not freed, because a taker may still be reading it */
    atomic_ptr *segments;
};

struct inbox {
    /* Used by the owner only. */
    OWN_CACHE_LINE struct inbox_segment *open;
    uint64_t position;

    /* Written once for each segment. `head` and `tail` are positions at which segments begin. */
    OWN_CACHE_LINE atomic_u64 head;
    atomic_u64 tail;
    atomic_ptr directory;
};

INTERNAL void inbox_init(struct inbox *inbox, uint64_t origin);
INTERNAL void inbox_destroy(struct inbox *inbox);
INTERNAL OUT_OF_LINE bool inbox_open_segment(struct inbox *inbox);
INTERNAL bool inbox_looks_empty(struct inbox *inbox);
/* Whether the filter accepts an item in the first or the last segment. */
INTERNAL bool inbox_holds_owner(struct inbox *inbox, const struct work_filter *filter);
/* Steps 3 to 6. *source gets the item's segment, from which inbox_take_next can continue. `rng` is
 * any number that differs between takers. */
INTERNAL enum take inbox_take(struct inbox *inbox, const struct work_filter *filter, uint64_t rng,
                              struct inbox_segment **source, struct work *work);

/* Steps 1 and 2. False if there is no memory. */
HOT_INLINE bool inbox_push_owner(struct inbox *inbox, struct work work) {
    const uint64_t position = inbox->position;
    if (UNLIKELY(position % INBOX_SEGMENT == 0) && !inbox_open_segment(inbox))
        return false;
    struct inbox_slot *slot = &inbox->open->slots[position % INBOX_SEGMENT];
    if (position % INBOX_SEGMENT + INBOX_AHEAD < INBOX_SEGMENT)
        prefetch_to_write(slot + INBOX_AHEAD);
    work_write(&slot->work, work);
    store_release(&slot->stamp, position + 1);
    inbox->position = position + 1;
    return true;
}

/* Steps 4 and 5. */
HOT_INLINE enum take inbox_take_next(struct inbox_segment *segment,
                                     const struct work_filter *filter, struct work *work) {
    uint64_t position = load_acquire(&segment->cursor);
    const struct inbox_slot *slot = &segment->slots[position % INBOX_SEGMENT];
    if (load_acquire(&slot->stamp) != position + 1)
        return TAKE_NONE;
    *work = work_read(&slot->work);
    if (load_relaxed(&segment->is_filled) && position % INBOX_SEGMENT + INBOX_AHEAD < INBOX_SEGMENT)
        __builtin_prefetch(slot + INBOX_AHEAD);
    if (!work_is_accepted(filter, work))
        return TAKE_NONE;
    return compare_swap(&segment->cursor, &position, position + 1) ? TAKE_GOT : TAKE_LOST;
}

#endif
