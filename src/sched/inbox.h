/* A growable first-in, first-out queue: its owner adds, and any thread takes, without a lock.
 * Items lie in segments, each with a cursor of its own. Takers that collide move to different
 * segments, so a flood of tiny jobs spreads over cache lines, yet nobody ever holds a batch.
 * Invariant: every segment before `head` is used up, and every one but the last is filled. */
#ifndef BOBBIN_SCHED_INBOX_H
#define BOBBIN_SCHED_INBOX_H

#include "sched/work.h"

#ifndef INBOX_SEGMENT
#define INBOX_SEGMENT 512
#endif

/* A swap waits for every earlier miss, so slots are fetched this far ahead of it. */
enum { INBOX_AHEAD = 48 };

/* Positions count items from the start and are never used twice, so a segment can be reused while a
 * slow taker still looks at it. A slot is filled when its stamp is its position plus one. */
struct inbox_segment {
    OWN_CACHE_LINE atomic_u64 cursor;
    atomic_u32 is_filled; /* a hint: fetching ahead takes no line from under the owner */
    OWN_CACHE_LINE struct inbox_slot {
        struct work_slot work;
        atomic_u64 stamp;
    } slots[INBOX_SEGMENT];
};

struct inbox_directory {
    uint64_t mask;
    struct inbox_directory *older; /* kept, for a taker may still be reading it */
    atomic_ptr *segments;
};

struct inbox {
    /* The owner's alone. */
    OWN_CACHE_LINE struct inbox_segment *open;
    uint64_t position;

    /* Written once a segment. Both are positions at which segments begin. */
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
/* Takes the oldest item, or after a collision a later one. *source gets its segment, from which
 * inbox_take_next can go on. `rng` is any number that differs between takers. */
INTERNAL enum take inbox_take(struct inbox *inbox, const struct work_filter *filter, uint64_t rng,
                              struct inbox_segment **source, struct work *work);

/* False if there is no memory. */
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
