/* Numbered work items for the models of the queues. Each points at plain memory that its pusher
 * writes and its taker reads, so an item that arrives torn, twice or too early fails the run. */
#ifndef BOBBIN_MODEL_QUEUE_ITEMS_H
#define BOBBIN_MODEL_QUEUE_ITEMS_H

#include "model/model.h"
#include "sched/work.h"

enum { MOST_QUEUE_ITEMS = 16 };

struct queue_items {
    uint64_t contents[MOST_QUEUE_ITEMS];
    struct tally takes[MOST_QUEUE_ITEMS];
    struct moment
        looks[MOST_QUEUE_ITEMS]; /* when its taker had read the slot, and had yet to claim it */
    struct tally taken;
};

/* Accepts everything, and notes when it was last asked. */
struct noting_filter {
    struct work_filter filter;
    struct moment *look;
};

static inline bool note_look(const struct work_filter *filter, const struct work *work) {
    (void)work;
    moment_note(((const struct noting_filter *)filter)->look);
    return true;
}

/* Zero, or so near the top that the positions wrap. */
static inline uint64_t any_origin(void) {
    return 0 - (uint64_t)engine_random(6);
}

static inline struct work item_make(struct queue_items *items, uint64_t number) {
    items->contents[number] = number + 1;
    return (struct work){number, &items->contents[number], &items->takes[number]};
}

static inline void item_check(struct queue_items *items, struct work work) {
    require(work.code < MOST_QUEUE_ITEMS && work.arg == &items->contents[work.code]);
    require(work.owner == &items->takes[work.code]);
    require(items->contents[work.code] == work.code + 1);
    require(tally_add(work.owner) == 0);
    tally_add(&items->taken);
}

/* Relacy never lets a load read a later store, as a weak processor may. So that rule is checked
 * outright: whoever took the item that a slot held had read it before the slot is written again. */
static inline void item_check_slot_was_read(const struct queue_items *items, uint64_t number) {
    require(moment_has_happened(&items->looks[number]));
}

#endif
