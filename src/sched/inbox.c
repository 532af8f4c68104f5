#include "sched/inbox.h"

#include "base/assert.h"
#include "sched/queue_pages.h"

/* So many segments are on the heap. Further ones are mapped, so that they can be purged. */
#ifndef INBOX_KEPT_SEGMENTS
#define INBOX_KEPT_SEGMENTS 8
#endif

enum { INBOX_FIRST_DIRECTORY = 2, INBOX_SPREAD = 64, INBOX_SHORT = 2 * INBOX_SEGMENT };
#define INBOX_SLOT_BYTES (INBOX_SEGMENT * sizeof(struct inbox_slot))

_Static_assert(sizeof(struct inbox_segment) <= CACHE_LINE, "a queue block's header is one line");

void inbox_init(struct inbox *inbox, struct allocator *allocator, uint64_t origin) {
    const uint64_t position = origin - origin % INBOX_SEGMENT;
    *inbox = (struct inbox){.position = position,
                            .room_until = position,
                            .compact_at = INBOX_SHORT,
                            .allocator = allocator};
    store_relaxed(&inbox->head, position);
    store_relaxed(&inbox->tail, position);
}

static size_t inbox_directory_bytes(uint64_t mask) {
    return sizeof(struct inbox_directory) + (size_t)(mask + 1) * sizeof(atomic_ptr);
}

void inbox_destroy(struct inbox *inbox) {
    for (struct inbox_segment *segment = inbox->made_last; segment;) {
        struct inbox_segment *made_before = segment->made_before;
        queue_block_free(inbox->allocator, segment, segment->slots, INBOX_SLOT_BYTES);
        segment = made_before;
    }
    for (struct inbox_directory *directory = load_relaxed(&inbox->directory); directory;) {
        struct inbox_directory *older = directory->older;
        memory_free_lines(inbox->allocator, directory, inbox_directory_bytes(directory->mask));
        directory = older;
    }
}

static void segments_push(atomic_ptr *stack, struct inbox_segment *segment) {
    void *top = load_relaxed(stack);
    do {
        store_relaxed(&segment->next_unused, top);
    } while (!compare_swap(stack, &top, segment));
}

static struct inbox_segment *segments_pop_owner(atomic_ptr *stack) {
    void *top = load_acquire(stack);
    while (top &&
           !compare_swap(stack, &top, load_relaxed(&((struct inbox_segment *)top)->next_unused))) {
    }
    return top;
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
        if (compare_swap(&inbox->head, head, *head + INBOX_SEGMENT)) {
            /* `head` had not passed this position, so the entry was the right one. */
            ASSERT(segment);
            segments_push(&inbox->unused[SEGMENTS_RECENT], segment);
            *head += INBOX_SEGMENT;
        }
    }
    return NULL;
}

/* Every entry of the older directory is in use, so all of its segments move to the new one. */
static struct inbox_directory *inbox_grow(struct inbox *inbox, struct inbox_directory *older) {
    const uint64_t size = older ? 2 * (older->mask + 1) : (uint64_t)INBOX_FIRST_DIRECTORY;
    struct inbox_directory *directory =
        memory_alloc_lines(inbox->allocator, inbox_directory_bytes(size - 1));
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

static struct inbox_segment *inbox_new_segment(struct inbox *inbox) {
    const struct queue_block block = queue_block_allocate(
        inbox->allocator, INBOX_SLOT_BYTES, inbox->segments_made >= INBOX_KEPT_SEGMENTS);
    struct inbox_segment *segment = block.header;
    if (!segment)
        return NULL;
    segment->slots = block.slots;
    segment->made_before = inbox->made_last;
    inbox->made_last = segment;
    inbox->segments_made++;
    return segment;
}

static bool segment_is_mapped(const struct inbox_segment *segment) {
    return queue_block_is_mapped(segment, segment->slots);
}

static struct inbox_segment *inbox_next_segment(struct inbox *inbox) {
    struct inbox_segment *segment = NULL;
    /* Any inbox needs two segments sooner or later, and a warm pool should not allocate then. */
    if (inbox->segments_made >= 2 &&
        ((segment = segments_pop_owner(&inbox->unused[SEGMENTS_RECENT])) ||
         (segment = segments_pop_owner(&inbox->unused[SEGMENTS_OLD]))))
        return segment;
    segment = segments_pop_owner(&inbox->unused[SEGMENTS_PURGED]);
    if (!segment)
        segment = inbox_new_segment(inbox);
    if (segment && segment_is_mapped(segment))
        fetch_add(&inbox->resident, 1);
    return segment;
}

/* A directory with a free entry for the segment at `position`, or NULL if there is no memory. */
static struct inbox_directory *inbox_directory_with_room(struct inbox *inbox) {
    struct inbox_directory *directory = load_relaxed(&inbox->directory);
    uint64_t head = load_acquire(&inbox->head);
    if (directory && (inbox->position - head) / INBOX_SEGMENT > directory->mask) {
        uint64_t cursor;
        inbox_front(inbox, &head, &cursor);
    }
    if (directory && (inbox->position - head) / INBOX_SEGMENT <= directory->mask)
        return directory;
    return inbox_grow(inbox, directory);
}

bool inbox_make_room(struct inbox *inbox) {
    const uint64_t position = inbox->position;
    if (position != inbox->room_until)
        return true;
    ASSERT(position % INBOX_SEGMENT == 0 && position == load_relaxed(&inbox->tail));
    const struct inbox_directory *directory = inbox_directory_with_room(inbox);
    struct inbox_segment *segment = directory ? inbox_next_segment(inbox) : NULL;
    if (!segment)
        return false;
    /* New and purged slots hold zero, which is the last slot's stamp where positions wrap. The
     * release is for inbox_looks_empty: a thread that sees this stamp sees that the cursor
     * moved. */
    if (position + INBOX_SEGMENT == 0)
        store_release(&segment->slots[INBOX_SEGMENT - 1].stamp, position);
    for (size_t index = 0; index < INBOX_AHEAD && index < INBOX_SEGMENT; index += 2)
        prefetch_to_write(&segment->slots[index]);
    if (inbox->open)
        store_relaxed(&inbox->open->is_filled, 1);
    store_relaxed(&segment->is_filled, 0);
    store_release(&segment->cursor, position);
    store_release(inbox_entry(directory, position), segment);
    inbox->room_until = position + INBOX_SEGMENT;
    store_release(&inbox->tail, inbox->room_until);
    inbox->open = segment;
    inbox->open_slots = segment->slots;
    return true;
}

bool inbox_looks_empty(struct inbox *inbox) {
    uint64_t head;
    uint64_t cursor;
    const struct inbox_segment *segment = inbox_front(inbox, &head, &cursor);
    /* If the cursor has moved, the segment may have been reused or purged. Its stamp then says
     * nothing about the segments that follow. */
    return !segment || (load_acquire(&segment->slots[cursor % INBOX_SEGMENT].stamp) != cursor + 1 &&
                        load_relaxed(&segment->cursor) == cursor);
}

uint64_t inbox_least_length(struct inbox *inbox) {
    uint64_t head;
    uint64_t cursor;
    if (!inbox_front(inbox, &head, &cursor))
        return 0;
    const uint64_t most = load_acquire(&inbox->tail) - cursor;
    uint64_t length = 0;
    for (uint64_t tried = 1; tried <= most && tried <= INBOX_SEGMENT; tried *= 2) {
        const uint64_t last = cursor + tried - 1;
        const struct inbox_segment *segment = inbox_segment_at(inbox, last);
        if (!segment || load_relaxed(&segment->slots[last % INBOX_SEGMENT].stamp) != last + 1)
            break;
        length = tried;
    }
    return length;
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
            prefetch_to_read(&(*source)->slots[index]);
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

static bool inbox_is_mostly_stale(const struct inbox *inbox, uint64_t length,
                                  const struct work_filter *stale, uint64_t *rng) {
    unsigned found = 0;
    for (unsigned sample = 0; sample < STALE_SAMPLES; sample++) {
        const uint64_t position = inbox->position - 1 - rng_next(rng) % length;
        const struct work work =
            work_read(&inbox_segment_at(inbox, position)->slots[position % INBOX_SEGMENT].work);
        found += work_is_accepted(stale, &work);
    }
    return found >= STALE_SAMPLES / 2;
}

static void inbox_remove_stale(struct inbox *inbox, const struct work_filter *stale) {
    const uint64_t end = inbox->position;
    uint64_t head;
    uint64_t cursor;
    for (struct inbox_segment *segment; inbox_make_room(inbox) &&
                                        (segment = inbox_front(inbox, &head, &cursor)) &&
                                        distance(cursor, end) > 0;) {
        struct work work;
        if (inbox_take_next(segment, NULL, &work) == TAKE_GOT && !work_is_accepted(stale, &work))
            inbox_push_owner(inbox, work);
    }
}

static uint64_t inbox_length_owner(struct inbox *inbox) {
    uint64_t head;
    uint64_t cursor;
    return inbox_front(inbox, &head, &cursor) ? inbox->position - cursor : 0;
}

bool inbox_compact_owner(struct inbox *inbox, const struct work_filter *stale, uint64_t *rng) {
    /* This reads no cursor, whose cache line the takers are writing. */
    const uint64_t most_items = inbox->position - load_relaxed(&inbox->head);
    if (most_items < inbox->compact_at) {
        if (most_items < inbox->compact_at / 4)
            inbox->compact_at = INBOX_SHORT + 2 * most_items;
        return false;
    }
    const uint64_t length = inbox_length_owner(inbox);
    const bool is_stale = length && inbox_is_mostly_stale(inbox, length, stale, rng);
    if (is_stale)
        inbox_remove_stale(inbox, stale);
    inbox->compact_at = INBOX_SHORT + 2 * inbox_length_owner(inbox);
    return is_stale;
}

void inbox_trim(struct inbox *inbox) {
    struct inbox_segment *old =
        exchange(&inbox->unused[SEGMENTS_OLD], exchange(&inbox->unused[SEGMENTS_RECENT], NULL));
    while (old) {
        struct inbox_segment *segment = old;
        old = load_relaxed(&segment->next_unused);
        if (segment_is_mapped(segment)) {
            queue_block_purge(segment->slots, INBOX_SLOT_BYTES);
            fetch_sub(&inbox->resident, 1U);
        }
        segments_push(&inbox->unused[SEGMENTS_PURGED], segment);
    }
}
