/* The inbox: one owner, two takers and a trimmer, through reuse of segments and growth of the
 * directory. */
#include "model/queue_items.h"
#include "sched/inbox.h"

struct scene {
    struct inbox inbox;
    struct queue_items items;
    atomic_u32 announced; /* how many have been pushed, where the owner chooses to say */
    const struct inbox_slot *slots[MOST_QUEUE_ITEMS];
    struct tally is_over;
};

/* Goes on from the last item's segment where it can, as a worker does. */
static bool take(struct scene *scene, struct inbox_segment **source) {
    struct moment look;
    const struct noting_filter filter = {{note_look}, &look};
    struct work work;
    if ((!*source || inbox_take_next(*source, &filter.filter, &work) != TAKE_GOT) &&
        inbox_take(&scene->inbox, &filter.filter, engine_random(4), source, &work) != TAKE_GOT) {
        *source = NULL;
        return false;
    }
    item_check(&scene->items, work);
    moment_copy(&scene->items.looks[work.code], &look);
    return true;
}

/* A worker parks if inbox_looks_empty is true, so that must never miss an item. */
static void look_for_any(struct scene *scene) {
    const uint32_t announced = load_acquire(&scene->announced);
    if (inbox_looks_empty(&scene->inbox))
        for (uint32_t number = 0; number < announced; number++)
            require(tally_read(&scene->items.takes[number]) == 1);
}

static void *take_until_over(void *argument) {
    struct scene *scene = argument;
    struct inbox_segment *source = NULL;
    const unsigned look_odds = 1U << engine_random(5);
    for (unsigned tries = 0; tries < 24 && !tally_read(&scene->is_over); tries++) {
        if (one_in(look_odds))
            look_for_any(scene);
        else
            take(scene, &source);
    }
    return NULL;
}

static void push(struct scene *scene, uint32_t number) {
    require(inbox_make_room(&scene->inbox));
    require(inbox_push_owner(&scene->inbox, item_make(&scene->items, number)));
    scene->slots[number] = &scene->inbox.open->slots[number % INBOX_SEGMENT];
    for (uint32_t earlier = 0; earlier < number; earlier++)
        if (scene->slots[earlier] == scene->slots[number])
            item_check_slot_was_read(&scene->items, earlier);
}

static void *trim_repeatedly(void *argument) {
    struct scene *scene = argument;
    for (unsigned trims = engine_random(5); trims > 0; trims--) {
        dawdle();
        inbox_trim(&scene->inbox);
    }
    return NULL;
}

MODEL(inbox_gives_each_item_once, 20000) {
    struct scene scene = {0};
    inbox_init(&scene.inbox, NULL, any_origin());
    const pthread_t takers[] = {thread_start(take_until_over, &scene),
                                thread_start(take_until_over, &scene)};
    const pthread_t trimmer = thread_start(trim_repeatedly, &scene);
    const unsigned count = 3 + engine_random(MOST_QUEUE_ITEMS - 2);
    const unsigned take_odds = 1U << engine_random(4);
    const unsigned announce_odds = 1U << engine_random(4);
    struct inbox_segment *source = NULL;
    for (uint32_t pushed = 0; pushed < count;) {
        push(&scene, pushed++);
        if (one_in(announce_odds))
            store_release(&scene.announced, pushed);
        if (one_in(take_odds))
            take(&scene, &source);
    }
    tally_add(&scene.is_over);
    thread_join(takers[0]);
    thread_join(takers[1]);
    thread_join(trimmer);
    while (take(&scene, &source)) {
    }
    require(tally_read(&scene.items.taken) == count);
    require(inbox_looks_empty(&scene.inbox));
    inbox_destroy(&scene.inbox);
}
