#include "sched/inbox.h"

#include "base/assert.h"
#include "base/memory.h"

enum { INBOX_FIRST_DIRECTORY = 2, INBOX_SPREAD = 64 };

void inbox_init(struct inbox *inbox, uint64_t origin) {
    inbox->open = NULL;
    inbox->position = origin - origin % INBOX_SEGMENT;
    store_relaxed(&inbox->head, inbox->position);
    store_relaxed(&inbox->tail, inbox->position);
    store_relaxed(&inbox->directory, NULL);
}

void inbox_destroy(struct inbox *inbox) {
    struct inbox_directory *directory = (struct inbox_directory *)load_relaxed(&inbox->directory);
    for (uint64_t index = 0; directory && index <= directory->mask; index++)
        free(load_relaxed(&directory->segments[index]));
    while (directory) {
        struct inbox_directory *older = directory->older;
        free(directory);
        directory = older;
    }
}

static atomic_ptr *inbox_entry(const struct inbox_directory *directory, uint64_t position) {
    return &directory->segments[position / INBOX_SEGMENT & directory->mask];
}

/* The segment that begins at `position`, which is below a `tail` that the caller has read. If
 * `head` has passed that position since, the result is another segment, or NULL. */
static struct inbox_segment *inbox_segment_at(const struct inbox *inbox, uint64_t position) {
    const struct inbox_directory *directory =
        (const struct inbox_directory *)load_acquire(&inbox->directory);
    return (struct inbox_segment *)load_acquire(inbox_entry(directory, position));
}

/* Step 3. Returns the first segment that is not used up, or NULL. */
static struct inbox_segment *inbox_front(struct inbox *inbox, uint64_t *head, uint64_t *cursor) {
    for (*head = load_acquire(&inbox->head); distance(*head, load_acquire(&inbox->tail)) > 0;) {
        struct inbox_segment *segment = inbox_segment_at(inbox, *head);
        if (segment) {
            *cursor = load_acquire(&segment->cursor);
            if (*cursor - *head < INBOX_SEGMENT)
                return segment;
        }
        if (compare_swap(&inbox->head, head, *head + INBOX_SEGMENT))
            *head += INBOX_SEGMENT;
    }
    return NULL;
}

/* Every entry of the older directory is in use, so all of its segments move to the new one. */
static struct inbox_directory *inbox_grow(struct inbox *inbox, struct inbox_directory *older) {
    const uint64_t size = older ? 2 * (older->mask + 1) : (uint64_t)INBOX_FIRST_DIRECTORY;
    struct inbox_directory *directory = (struct inbox_directory *)memory_allocate_lines(
        sizeof(struct inbox_directory) + size * sizeof(atomic_ptr));
    if (!directory)
        return NULL;
    directory->mask = size - 1;
    directory->older = older;
    directory->segments = (atomic_ptr *)(void *)(directory + 1);
    for (uint64_t back = 1; older && back <= older->mask + 1; back++) {
        const uint64_t position = inbox->position - back * INBOX_SEGMENT;
        store_relaxed(inbox_entry(directory, position), load_relaxed(inbox_entry(older, position)));
    }
    store_release(&inbox->directory, directory);
    return directory;
}

static struct inbox_segment *inbox_new_segment(uint64_t position) {
    struct inbox_segment *segment =
        (struct inbox_segment *)memory_allocate_lines(sizeof(struct inbox_segment));
    /* Zero is a valid stamp where positions wrap, but the segment's first position never is. */
    for (size_t index = 0; segment && index < INBOX_SEGMENT; index++)
        store_relaxed(&segment->slots[index].stamp, position);
    return segment;
}

/* Takes a used-up segment from just behind `head`, so that an inbox that once needed a large
 * directory does not allocate a segment for each of its entries. */
static struct inbox_segment *inbox_reclaim_segment(struct inbox *inbox,
                                                   const struct inbox_directory *directory) {
    uint64_t behind;
    uint64_t cursor;
    inbox_front(inbox, &behind, &cursor);
    for (unsigned looks = 0; looks < INBOX_SPREAD; looks++) {
        behind -= INBOX_SEGMENT;
        if ((inbox->position - behind) / INBOX_SEGMENT > directory->mask)
            break;
        struct inbox_segment *segment =
            (struct inbox_segment *)load_relaxed(inbox_entry(directory, behind));
        if (segment) {
            store_release(inbox_entry(directory, behind), NULL);
            return segment;
        }
    }
    return NULL;
}

bool inbox_open_segment(struct inbox *inbox) {
    const uint64_t position = inbox->position;
    ASSERT(position % INBOX_SEGMENT == 0 && position == load_relaxed(&inbox->tail));
    struct inbox_directory *directory = (struct inbox_directory *)load_relaxed(&inbox->directory);
    uint64_t head = load_acquire(&inbox->head);
    if (directory && (position - head) / INBOX_SEGMENT > directory->mask) {
        uint64_t cursor;
        inbox_front(inbox, &head, &cursor);
    }
    if (!directory || (position - head) / INBOX_SEGMENT > directory->mask)
        directory = inbox_grow(inbox, directory);
    if (!directory)
        return false;
    struct inbox_segment *segment =
        (struct inbox_segment *)load_relaxed(inbox_entry(directory, position));
    /* Any inbox needs two segments sooner or later, so the first directory is simply filled. */
    if (!segment && directory->mask >= INBOX_FIRST_DIRECTORY)
        segment = inbox_reclaim_segment(inbox, directory);
    if (!segment && !(segment = inbox_new_segment(position)))
        return false;
    for (size_t index = 0; index < INBOX_AHEAD && index < INBOX_SEGMENT; index += 2)
        prefetch_to_write(&segment->slots[index]);
    if (inbox->open)
        store_relaxed(&inbox->open->is_filled, 1);
    store_relaxed(&segment->is_filled, 0);
    store_release(&segment->cursor, position);
    store_release(inbox_entry(directory, position), segment);
    store_release(&inbox->tail, position + INBOX_SEGMENT);
    inbox->open = segment;
    return true;
}

bool inbox_looks_empty(struct inbox *inbox) {
    uint64_t head;
    uint64_t cursor;
    const struct inbox_segment *segment = inbox_front(inbox, &head, &cursor);
    /* A later stamp means that the segment has been reused, so other segments may hold items. */
    return !segment ||
           distance(cursor, load_acquire(&segment->slots[cursor % INBOX_SEGMENT].stamp)) <= 0;
}

static bool inbox_segment_holds(const struct inbox_segment *segment,
                                const struct work_filter *filter) {
    for (uint64_t position = load_relaxed(&segment->cursor);; position++) {
        const struct inbox_slot *slot = &segment->slots[position % INBOX_SEGMENT];
        if (load_relaxed(&slot->stamp) != position + 1)
            return false;
        const struct work work = work_read(&slot->work);
        /* The filter also accepts the entries of claimed jobs. An item that a taker has removed
         * meanwhile looks like one of those, so check that `cursor` has not passed it. */
        if (work_is_accepted(filter, &work) &&
            distance(load_relaxed(&segment->cursor), position) >= 0)
            return true;
    }
}

bool inbox_holds_owner(struct inbox *inbox, const struct work_filter *filter) {
    uint64_t head;
    uint64_t cursor;
    const struct inbox_segment *first = inbox_front(inbox, &head, &cursor);
    return first && (inbox_segment_holds(first, filter) ||
                     (first != inbox->open && inbox_segment_holds(inbox->open, filter)));
}

enum take inbox_take(struct inbox *inbox, const struct work_filter *filter, uint64_t rng,
                     struct inbox_segment **source, struct work *work) {
    uint64_t head;
    uint64_t cursor;
    *source = inbox_front(inbox, &head, &cursor);
    if (!*source)
        return TAKE_NONE;
    if (cursor == head && load_relaxed(&(*source)->is_filled))
        for (size_t index = 0; index < INBOX_AHEAD && index < INBOX_SEGMENT; index += 2)
            __builtin_prefetch(&(*source)->slots[index]);
    const enum take outcome = inbox_take_next(*source, filter, work);
    if (outcome != TAKE_LOST)
        return outcome;
    uint64_t later = (load_acquire(&inbox->tail) - head) / INBOX_SEGMENT - 1;
    if (later > INBOX_SPREAD)
        later = INBOX_SPREAD;
    if (!later)
        return TAKE_LOST;
    *source = inbox_segment_at(inbox, head + (1 + rng % later) * INBOX_SEGMENT);
    return *source && inbox_take_next(*source, filter, work) == TAKE_GOT ? TAKE_GOT : TAKE_LOST;
}
