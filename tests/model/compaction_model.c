/* A queue discards stale items while a thief takes from it. Live items are taken exactly once. */
#include "model/queue_items.h"
#include "sched/deque.h"
#include "sched/inbox.h"

struct scene {
    bool uses_inbox;
    struct deque deque;
    struct inbox inbox;
    struct queue_items items;
};

static bool has_no_owner(const struct work_filter *filter, const struct work *work) {
    (void)filter;
    return !work->owner;
}

static bool take(struct scene *scene) {
    struct work work;
    struct inbox_segment *source;
    const enum take outcome = scene->uses_inbox ? inbox_take(&scene->inbox, NULL, 0, &source, &work)
                                                : deque_steal(&scene->deque, NULL, &work);
    if (outcome == TAKE_GOT && work.owner)
        item_check(&scene->items, work);
    return outcome != TAKE_NONE;
}

static void *take_a_few(void *scene) {
    for (unsigned tries = engine_random(8); tries > 0; tries--) {
        dawdle();
        take(scene);
    }
    return NULL;
}

static void push(struct scene *scene, struct work work, uint64_t *rng) {
    static const struct work_filter stale = {has_no_owner};
    while (scene->uses_inbox && !inbox_push_owner(&scene->inbox, work)) {
        inbox_compact_owner(&scene->inbox, &stale, rng);
        require(inbox_make_room(&scene->inbox));
    }
    while (!scene->uses_inbox && !deque_push_owner(&scene->deque, work)) {
        deque_compact_owner(&scene->deque, &stale, rng);
        require(deque_make_room(&scene->deque));
    }
}

MODEL(compaction_keeps_each_live_item_once, 6000) {
    struct scene scene = {.uses_inbox = one_in(2)};
    deque_init(&scene.deque, NULL, any_origin());
    inbox_init(&scene.inbox, NULL, any_origin());
    const pthread_t thief = thread_start(take_a_few, &scene);
    uint64_t rng = engine_random(1000);
    unsigned live = 0;
    for (unsigned pushes = 0; pushes < MOST_QUEUE_ITEMS; pushes++)
        push(&scene, one_in(3) ? item_make(&scene.items, live++) : (struct work){0}, &rng);
    thread_join(thief);
    while (take(&scene)) {
    }
    require(tally_read(&scene.items.taken) == live);
    deque_destroy(&scene.deque);
    inbox_destroy(&scene.inbox);
}
