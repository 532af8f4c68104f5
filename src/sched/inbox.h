/* A growable first-in, first-out queue. Its owner pushes, and any thread takes, without a lock.
 *
 * Each item has a position, which counts up and is never used twice. Items lie in segments of
 * INBOX_SEGMENT slots, and `directory` maps positions to segments. The segments from `head` up to
 * `tail` may hold items. Every earlier segment is used up, and all but the last are filled.
 *
 * The owner pushes:
 *   1. If `position` begins a segment, it reuses a used-up one or allocates one. It sets
 *      that segment's `cursor`, and then releases the directory's entry and the new `tail`.
 *   2. It writes the slot, and then releases the slot's `stamp`, which is `position` + 1.
 * A thread takes:
 *   3. It moves `head` by compare-and-swap past each segment whose `cursor` has reached its end,
 *      and pushes that segment on the stack `unused[SEGMENTS_RECENT]`.
 *   4. It reads the first segment's `cursor`, and acquires the `stamp` of that slot. Unless the
 *      stamp is `cursor` + 1, there is no item.
 *   5. It reads the slot, and claims the item by a compare-and-swap to `cursor` + 1.
 *   6. If another thread claimed the item first, it tries steps 4 and 5 on a random later segment.
 *
 * Step 6 spreads the takers of many tiny jobs over different cache lines, though no thread reserves
 * a batch that others cannot reach. A slow taker may still be reading a segment that step 1 has
 * reused. That is safe, because an old position matches neither the new stamps nor the cursor.
 *
 * One thread at a time trims:
 *   7. It takes the whole SEGMENTS_OLD stack, and moves the SEGMENTS_RECENT stack there.
 *   8. It purges the slots of the segments that it took, and pushes them on SEGMENTS_PURGED.
 * Only the owner pops single segments, and a segment comes back to a stack only after the owner has
 * popped it. So a pop cannot suffer from the ABA problem. */
#ifndef BOBBIN_SCHED_INBOX_H
#define BOBBIN_SCHED_INBOX_H

#include "base/memory.h"
#include "sched/work.h"

#ifndef INBOX_SEGMENT
#define INBOX_SEGMENT 512
#endif

/* A compare-and-swap waits for every earlier cache miss, so slots are prefetched this far ahead.
 * The workload `jobs` needs this. */
enum { INBOX_AHEAD = 48 };

struct inbox_slot {
    struct work_slot work;
    atomic_u64 stamp;
};

/* Segments are freed only with the inbox, because a taker may still be reading any of them. */
struct inbox_segment {
    atomic_u64 cursor;
    atomic_u32 is_filled; /* a hint: the owner has moved on, so takers may prefetch the slots */
    struct inbox_slot *slots;
    atomic_ptr next_unused;
    struct inbox_segment *made_before;
};

enum segment_age { SEGMENTS_RECENT, SEGMENTS_OLD, SEGMENTS_PURGED, SEGMENT_AGES };

struct inbox_directory {
    uint64_t mask;
    struct inbox_directory *older; /* not freed, because a taker may still be reading it */
    atomic_ptr *segments;
};

struct inbox {
    /* Used by the owner only. */
    OWN_CACHE_LINE struct inbox_slot *open_slots;
    uint64_t position;
    uint64_t room_until; /* a copy of `tail` */
    uint64_t compact_at; /* the length at which to look for stale items */
    struct inbox_segment *open, *made_last;
    size_t segments_made;
    struct allocator *allocator;

    /* Written once for each segment. `head` and `tail` are positions at which segments begin. */
    OWN_CACHE_LINE atomic_u64 head;
    atomic_u64 tail;
    atomic_ptr directory;
    atomic_ptr unused[SEGMENT_AGES];
    atomic_u32 resident; /* mapped segments that have not been purged since their last use */
};

INTERNAL void inbox_init(struct inbox *inbox, struct allocator *allocator, uint64_t origin);
INTERNAL void inbox_destroy(struct inbox *inbox);
/* Step 1: ensures that the next push succeeds. False if there is no memory. For the owner. */
INTERNAL bool inbox_make_room(struct inbox *inbox);
/* If the inbox has doubled in length, and is mostly items that `stale` accepts, removes those. It
 * takes each item and pushes the live ones again, so they keep their order. True if it did so. */
INTERNAL bool inbox_compact_owner(struct inbox *inbox, const struct work_filter *stale,
                                  uint64_t *rng);
/* Steps 7 and 8: purges the segments that have not been used since the last call. */
INTERNAL void inbox_trim(struct inbox *inbox);
INTERNAL bool inbox_looks_empty(struct inbox *inbox);
/* An estimate of the number of items, to within a factor of two up to INBOX_SEGMENT. */
INTERNAL uint64_t inbox_least_length(struct inbox *inbox);
/* Whether the filter accepts an item in the first or the last segment. */
INTERNAL bool inbox_holds_owner(struct inbox *inbox, const struct work_filter *filter);
/* Steps 3 to 6. *source gets the item's segment, from which inbox_take_next can continue. `rng` is
 * any number that differs between takers. */
INTERNAL enum take inbox_take(struct inbox *inbox, const struct work_filter *filter, uint64_t rng,
                              struct inbox_segment **source, struct work *work);

/* Whether a later inbox_trim may have memory to give back. */
static inline bool inbox_needs_trim(const struct inbox *inbox) {
    /* The open segment may be one of them, and is never purged. */
    return load_relaxed(&inbox->resident) > 1;
}

/* Step 2. False if inbox_make_room must be called first. */
HOT_INLINE bool inbox_push_owner(struct inbox *inbox, struct work work) {
    const uint64_t position = inbox->position;
    if (UNLIKELY(position == inbox->room_until))
        return false;
    struct inbox_slot *slot = &inbox->open_slots[position % INBOX_SEGMENT];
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
        prefetch_to_read(slot + INBOX_AHEAD);
    if (!work_is_accepted(filter, work))
        return TAKE_NONE;
    return compare_swap(&segment->cursor, &position, position + 1) ? TAKE_GOT : TAKE_LOST;
}

#endif
