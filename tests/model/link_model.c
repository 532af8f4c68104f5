/* Members join and leave a group's list while its lock is busy, so that they leave requests. See
 * task/links.h. */
#include "model/stage.h"
#include "task/complete.h"

enum { MEMBERS = 4 };

struct scene {
    bobbin_pool *pool;
    bobbin_task group;
    bool is_cancelled;
    struct tally made;
    bobbin_task members[MEMBERS];
    unsigned count;
};

/* With a cancel to come, a promise may be left to it, and the run hangs if the cancel misses it. */
static void *add_two_members(void *argument) {
    struct scene *scene = argument;
    bobbin_task own[2];
    for (size_t index = 0; index < 2; index++) {
        own[index] = bobbin_promise(scene->pool, &(bobbin_options){.group = scene->group});
        scene->members[tally_add(&scene->made)] = own[index];
        if (scene->is_cancelled && one_in(2)) {
            require(bobbin_await(own[index]).status == BOBBIN_CANCELLED);
            continue;
        }
        bobbin_resolve(own[index], bobbin_ok());
        dawdle();
        bobbin_release(own[index]);
    }
    return NULL;
}

MODEL(a_member_that_asks_to_be_linked_is_cancelled_and_freed, 3000) {
    struct scene scene = {.pool = stage_pool(1), .is_cancelled = one_in(2)};
    scene.group = bobbin_group(scene.pool, NULL);
    const pthread_t threads[] = {thread_start(add_two_members, &scene),
                                 thread_start(add_two_members, &scene)};
    hold_lock_awhile(scene.group);
    if (one_in(4))
        require(bobbin_cancel_named(scene.group, NULL) == 0);
    if (scene.is_cancelled)
        bobbin_cancel(scene.group);
    else
        hold_lock_awhile(scene.group);
    thread_join(threads[0]);
    thread_join(threads[1]);
    require(bobbin_await(scene.group).status ==
            (scene.is_cancelled ? BOBBIN_CANCELLED : BOBBIN_OK));
    /* A record is cleared as it is freed. */
    for (size_t index = 0; index < MEMBERS; index++)
        require(!scene.members[index].record ||
                !task_of(scene.members[index])->promise.on_last_release);
    bobbin_pool_destroy(scene.pool);
}

static void *count_and_resolve(void *argument) {
    struct scene *scene = argument;
    bobbin_resolve(scene->members[0], count_up(&scene->count));
    return NULL;
}

static void *look_without_a_reference(void *argument) {
    const struct scene *scene = argument;
    while (handle_is_live(scene->members[0]))
        dawdle();
    require(scene->count == 1);
    return NULL;
}

MODEL(a_borrower_sees_the_end_of_a_member_that_is_still_linked, 1000) {
    struct scene scene = {.pool = stage_pool(1)};
    scene.group = bobbin_group(scene.pool, NULL);
    scene.members[0] = bobbin_promise(scene.pool, &(bobbin_options){.group = scene.group});
    const uint64_t locked = task_lock(scene.group, IF_LIVE, 0);
    const pthread_t borrower = thread_start(look_without_a_reference, &scene);
    thread_join(thread_start(count_and_resolve, &scene));
    bobbin_release(scene.members[0]);
    task_unlock(task_of(scene.group), locked);
    thread_join(borrower);
    require(bobbin_await(scene.group).status == BOBBIN_OK);
    bobbin_pool_destroy(scene.pool);
}
