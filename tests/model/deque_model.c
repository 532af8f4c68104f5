/* The deque: one owner and two thieves, through growth, reuse of slots and wrapping positions. */
#include "model/queue_items.h"
#include "sched/deque.h"

struct scene {
    struct deque deque;
    struct queue_items items;
    atomic_u32 claim;
    const struct work_slot *slots[MOST_QUEUE_ITEMS];
    struct tally is_over;
};

static void *steal_until_over(void *argument) {
    struct scene *scene = argument;
    struct moment look;
    const struct noting_filter filter = {{note_look}, &look};
    for (unsigned tries = 0; tries < 12 && !tally_read(&scene->is_over); tries++) {
        struct work work;
        if (deque_steal(&scene->deque, &filter.filter, &work) == TAKE_GOT) {
            item_check(&scene->items, work);
            moment_copy(&scene->items.looks[work.code], &look);
        }
    }
    return NULL;
}

static void push(struct scene *scene, uint64_t number) {
    const struct work work = item_make(&scene->items, number);
    while (!deque_push_owner(&scene->deque, work))
        require(deque_make_room(&scene->deque));
    scene->slots[number] = deque_newest_owner(&scene->deque);
    for (uint64_t earlier = 0; earlier < number; earlier++)
        if (scene->slots[earlier] == scene->slots[number])
            item_check_slot_was_read(&scene->items, earlier);
}

static bool pop(struct scene *scene) {
    struct work work;
    const bool popped = deque_pop_owner(&scene->deque, NULL, &work);
    if (popped)
        item_check(&scene->items, work);
    return popped;
}

/* Pops as an await does, with a read-modify-write as the fence. The deque may be empty. */
static void pop_in_halves(struct scene *scene) {
    const struct work work = work_read(deque_newest_owner(&scene->deque));
    const uint64_t index = deque_begin_pop_owner(&scene->deque);
    fetch_add(&scene->claim, 1);
    fence_full_after_rmw();
    if (deque_finish_pop_owner(&scene->deque, index))
        item_check(&scene->items, work);
}

MODEL(deque_gives_each_item_once, 20000) {
    struct scene scene = {0};
    deque_init(&scene.deque, NULL, any_origin());
    const pthread_t thieves[] = {thread_start(steal_until_over, &scene),
                                 thread_start(steal_until_over, &scene)};
    const unsigned count = 2 + engine_random(6);
    const unsigned pop_odds = 2 + engine_random(4);
    for (unsigned pushed = 0; pushed < count;) {
        if (!one_in(pop_odds))
            push(&scene, pushed++);
        else if (one_in(2))
            pop(&scene);
        else
            pop_in_halves(&scene);
    }
    while (pop(&scene)) {
    }
    tally_add(&scene.is_over);
    thread_join(thieves[0]);
    thread_join(thieves[1]);
    require(tally_read(&scene.items.taken) == count);
    require(deque_looks_empty(&scene.deque));
    deque_destroy(&scene.deque);
}
