/* Coroutines as parents: what a stop reaches, what outlives a return, and what a shield holds off.
 */
#include "support/test.h"

static bobbin_result raise_a_family(void *generations) {
    static char *const words[] = {"grandchild", "child", "parent"};
    const int64_t below = number_of(generations) - 1;
    if (below > 0)
        bobbin_release(start(raise_a_family, number(below)));
    return wait_for_ever(words[below]);
}

TEST(descendants_finish_before_their_stopped_parent_cleans_up) {
    bobbin_task parent = start(raise_a_family, number(3));
    bobbin_cancel(parent);
    assert_ends(parent, BOBBIN_CANCELLED);
    assert_story("grandchild child parent");
}

static bobbin_result start_a_detached_child(void *child) {
    *(bobbin_task *)child =
        bobbin_start(world.loop, wait_frames, number(2), WITH(.detached = true));
    return wait_for_ever(NULL);
}

TEST(a_detached_child_outlives_its_starters_stop_and_its_group) {
    bobbin_task child, owner = group();
    bobbin_release(bobbin_start(world.loop, start_a_detached_child, &child, WITH(.group = owner)));
    bobbin_cancel(owner);
    assert_ends(owner, BOBBIN_CANCELLED);
    assert_value(finish(child), 2);
}

static bobbin_result start_a_child_in(void *owner) {
    bobbin_release(
        bobbin_start(world.loop, wait_for_ever, "child", WITH(.group = *(bobbin_task *)owner)));
    return wait_for_ever("starter");
}

TEST(an_explicit_group_replaces_the_starter_as_parent) {
    bobbin_task owner = group();
    bobbin_task starter = start(start_a_child_in, &owner);
    bobbin_cancel(starter);
    assert_ends(starter, BOBBIN_CANCELLED);
    assert_story("starter");
    bobbin_cancel(owner);
    assert_ends(owner, BOBBIN_CANCELLED);
    assert_story("child");
}

static bobbin_result leave_a_child_behind(void *unused) {
    (void)unused;
    bobbin_release(start(wait_for_ever, "orphan"));
    return wait_frames(number(1));
}

TEST(children_of_a_coroutine_that_returned_carry_on_in_the_enclosing_group) {
    bobbin_task owner = group();
    bobbin_task parent = bobbin_start(world.loop, leave_a_child_behind, NULL, WITH(.group = owner));
    bobbin_close(owner);
    tick();
    bobbin_cancel(parent);
    assert_gives(parent, 1);
    tick();
    assert_pending(owner);
    assert_story("");

    bobbin_cancel(owner);

    assert_ends(owner, BOBBIN_CANCELLED);
    assert_story("orphan");
}

static bobbin_result submit_an_endless_job(void *began) {
    bobbin_release(submit(run_until_cancelled, began));
    return bobbin_ok();
}

static bobbin_result submit_through_a_job(void *began) {
    bobbin_await(submit(submit_an_endless_job, began));
    return wait_for_ever(NULL);
}

TEST(a_stop_reaches_the_job_that_a_child_job_submitted) {
    struct latch began = {0};
    bobbin_task parent = start(submit_through_a_job, &began);
    latch_wait(&began, 1);
    bobbin_cancel(parent);
    assert_ends(parent, BOBBIN_CANCELLED);
    wait_for_no_tasks();
}

static bobbin_result own_a_group_and_a_promise(void *unused) {
    (void)unused;
    bobbin_task inner = group();
    bobbin_release(bobbin_start(world.loop, wait_for_ever, "member", WITH(.group = inner)));
    bobbin_release(bobbin_submit(world.pool, tell_word, "delayed", WITH(.delay = 1e6)));
    bobbin_release(then(promise(), then_add, NULL));
    return bobbin_await(inner);
}

TEST(a_stop_reaches_groups_delayed_jobs_and_promises_that_the_coroutine_made) {
    bobbin_task parent = start(own_a_group_and_a_promise, NULL);
    bobbin_cancel(parent);
    assert_ends(parent, BOBBIN_CANCELLED);
    assert_story("member");
    wait_for_no_tasks();
}

TEST(a_stopped_coroutine_gives_back_the_reference_that_it_awaited) {
    bobbin_task awaited = promise();
    assert_ok(bobbin_on_cancel(awaited, tell_word_callback, "last-release"));
    bobbin_task waiter = start(await_argument, &awaited);
    bobbin_cancel(waiter);
    assert_ends(waiter, BOBBIN_CANCELLED);
    assert_story("last-release");
}

TEST(stopping_a_waiter_leaves_a_task_that_is_not_its_child_alone) {
    bobbin_task stranger = start(wait_frames, number(2));
    bobbin_task waiter = start(await_argument, &(bobbin_task[]){bobbin_retain(stranger)});
    bobbin_cancel(waiter);
    assert_ends(waiter, BOBBIN_CANCELLED);
    assert_value(finish(stranger), 2);
}

static bobbin_result save_under_a_shield(void *unused) {
    (void)unused;
    bobbin_defer(tell_word_callback, "unwound");
    tell("%d", bobbin_shield(true));
    tell_status(bobbin_wait_frames(2));
    tell("job%d", (int)bobbin_await(submit(return_number, number(1))).value.i);
    tell_status(bobbin_await(start(wait_frames, number(1))).status);
    tell("%d", bobbin_shield(false));
    return yield_then_tell_frame("passed");
}

TEST(a_shield_lets_waits_and_new_children_finish_and_the_coroutine_stops_after_it) {
    bobbin_task saver = start(save_under_a_shield, NULL);
    bobbin_cancel(saver);
    assert_status(finish(saver).status, BOBBIN_CANCELLED);
    assert_story("0 ok job1 ok 1 unwound");
}

static bobbin_result shield_a_child_of_a_cancelled_group(void *unused) {
    (void)unused;
    bobbin_shield(true);
    bobbin_yield();
    return bobbin_await(submit(return_cancelled, NULL));
}

TEST(a_shield_also_holds_off_an_owners_cancel) {
    bobbin_task owner = group();
    bobbin_task saver =
        bobbin_start(world.loop, shield_a_child_of_a_cancelled_group, NULL, WITH(.group = owner));
    bobbin_cancel(owner);
    assert_value(finish(saver), false);
    assert_ends(owner, BOBBIN_CANCELLED);
}

TEST(awaiting_a_stopped_but_shielded_coroutine_on_the_loop_thread_is_a_deadlock) {
    bobbin_task saver = start(wait_for_ever_shielded, "unwound");
    bobbin_cancel(saver);
    assert_misuse(bobbin_await(saver).status, BOBBIN_DEADLOCK);
    assert_story("");
    destroy_loop();
    assert_story("unwound");
}

enum { FILES = 20 };
static struct latch buffers_made, buffers_freed;

static void free_buffer(void *buffer) {
    free(buffer);
    latch_raise(&buffers_freed);
}

static bobbin_result read_file(void *unused) {
    (void)unused;
    latch_raise(&buffers_made);
    return bobbin_ok_ptr(malloc(100));
}

struct loader {
    bobbin_task reads[FILES];
    size_t next;
};

static void release_unread(void *arg) {
    struct loader *loader = arg;
    while (loader->next < FILES)
        bobbin_release(loader->reads[loader->next++]);
}

static bobbin_result load_files(void *arg) {
    struct loader *loader = arg;
    for (size_t i = 0; i < FILES; i++)
        loader->reads[i] =
            bobbin_submit(world.pool, read_file, NULL, WITH(.drop_result = free_buffer));
    bobbin_defer(release_unread, loader);
    while (loader->next < FILES) {
        free_buffer(bobbin_await(loader->reads[loader->next++]).value.ptr);
        bobbin_yield();
    }
    return bobbin_ok();
}

TEST(a_loader_stopped_halfway_frees_every_buffer_once) {
    struct loader loader = {0};
    bobbin_task task = start(load_files, &loader);
    latch_wait(&buffers_made, FILES);
    while (loader.next < FILES / 2)
        tick();

    bobbin_cancel(task);

    assert_ends(task, BOBBIN_CANCELLED);
    destroy_pool();
    assert_int_equal(latch_count(&buffers_freed), FILES);
}

TEST(a_result_that_arrives_for_a_stopped_waiter_is_dropped) {
    bobbin_task event = bobbin_promise(world.pool, WITH(.drop_result = tell_word_callback));
    bobbin_task waiter = start(await_argument, &event);
    assert_ok(bobbin_resolve(event, bobbin_ok_ptr("dropped")));
    bobbin_cancel(waiter);
    assert_ends(waiter, BOBBIN_CANCELLED);
    assert_story("dropped");
}

struct descent {
    bobbin_task group;
    int generations;
};

static bobbin_result add_from_far_below(void *arg) {
    struct descent *descent = arg;
    bobbin_yield();
    if (descent->generations-- > 0)
        return bobbin_await(start(add_from_far_below, descent));
    return bobbin_fail(bobbin_spawn(descent->group, tell_word, "added"));
}

TEST(a_members_great_grandchild_may_add_to_the_closed_group) {
    struct descent descent = {group(), 3};
    bobbin_release(
        bobbin_start(world.loop, add_from_far_below, &descent, WITH(.group = descent.group)));
    bobbin_close(descent.group);
    assert_ok(finish(descent.group).status);
    assert_story("added");
}
