/* A group's count: members join and leave on several threads, with the leaving done in batches,
 * while the group is closed, cancelled, awaited or simply let go. */
#include "model/stage.h"

enum { MOST_MEMBERS = 6, FAILURE = 7 };

struct scene {
    bobbin_pool *pool;
    bobbin_task group;
    bool may_cancel, may_fail;
    struct tally places, admitted, failures;
    struct member {
        struct scene *scene;
        unsigned runs;
    } members[MOST_MEMBERS];
};

static bobbin_result run_member(void *argument);

static void add_member(struct scene *scene) {
    const unsigned place = tally_add(&scene->places);
    if (place >= MOST_MEMBERS)
        return;
    struct member *member = &scene->members[place];
    member->scene = scene;
    const bobbin_options options = {.group = scene->group};
    if (one_in(3))
        bobbin_release(bobbin_submit(scene->pool, run_member, member, &options));
    else if (bobbin_spawn(scene->group, run_member, member) != BOBBIN_OK)
        require(scene->may_cancel);
    tally_add(&scene->admitted);
}

static bobbin_result run_member(void *argument) {
    struct member *member = argument;
    struct scene *scene = member->scene;
    if (one_in(2))
        add_member(scene);
    if (scene->may_cancel && one_in(4))
        bobbin_cancel(scene->group);
    member->runs++;
    if (scene->may_fail && tally_add(&scene->failures) == 0)
        return bobbin_fail(FAILURE);
    return bobbin_ok();
}

static bobbin_result add_members(void *argument) {
    add_member(argument);
    add_member(argument);
    return bobbin_ok();
}

static bobbin_result check_members(void *argument, bobbin_result result) {
    const struct scene *scene = argument;
    unsigned runs = 0;
    for (size_t place = 0; place < MOST_MEMBERS; place++) {
        require(scene->members[place].runs <= 1);
        runs += scene->members[place].runs;
    }
    if (tally_read(&scene->failures))
        require(result.status == FAILURE);
    else
        require(result.status == BOBBIN_OK ||
                (scene->may_cancel && result.status == BOBBIN_CANCELLED));
    require(scene->may_cancel || runs == tally_read(&scene->admitted));
    return bobbin_ok();
}

MODEL(a_group_ends_after_its_last_member, 4000) {
    struct scene scene = {.pool = stage_pool(2), .may_cancel = one_in(3), .may_fail = one_in(4)};
    scene.group = bobbin_group(scene.pool, NULL);
    struct actor outsider;
    actor_start(&outsider, scene.pool, AS_THREAD, add_members, &scene);
    add_members(&scene);
    actor_finish(&outsider);
    if (scene.may_cancel && one_in(2))
        bobbin_cancel(scene.group);
    check_members(&scene, bobbin_await(scene.group));
    bobbin_pool_destroy(scene.pool);
}

static bobbin_result await_what_never_comes(void *argument) {
    struct scene *scene = argument;
    const bobbin_task inner = bobbin_group(scene->pool, NULL);
    const bobbin_task promise = bobbin_promise(scene->pool, &(bobbin_options){.group = inner});
    bobbin_release(inner);
    require(bobbin_await(promise).status == BOBBIN_CANCELLED);
    return bobbin_ok();
}

/* The promise links itself in, two groups down, while the cancel walks the same links. */
MODEL(a_cancel_reaches_a_task_that_is_being_made, 3000) {
    struct scene scene = {.pool = stage_pool(1)};
    scene.group = bobbin_group(scene.pool, NULL);
    require(bobbin_spawn(scene.group, await_what_never_comes, &scene) == BOBBIN_OK);
    dawdle();
    bobbin_cancel(scene.group);
    require(bobbin_await(scene.group).status == BOBBIN_CANCELLED);
    bobbin_pool_destroy(scene.pool);
}
