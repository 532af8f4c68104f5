/* Programs that cannot deadlock, while the search for cycles runs thousands of times as often as
 * usual. Any report fails the test. */
#include "stress/soak.h"
#include "support/test.h"
#include "task/pool_state.h"

static void (*search)(struct long_waits *waits);
static atomic_size_t searches;

static void count_search(struct long_waits *waits) {
    search(waits);
    searches++;
}

static void search_constantly(void) {
    use_workers(3);
    struct long_waits *waits = &world.pool->scheduler.long_waits;
    search_for_deadlock_after(2e-5);
    search = waits->check;
    waits->check = count_search;
    searches = 0;
}

/* The holder of `outer` may lock `inner` in either order. So edges from different moments form
 * cycles all the time, though those of one moment never do. */
static bobbin_guard *outer, *inner[2];
static atomic_bool is_over;

struct actor {
    enum caller caller;
    struct random random;
};

static void linger(const struct actor *actor) {
    if (actor->caller == AS_COROUTINE)
        bobbin_yield();
    else
        nap();
}

static bobbin_result lock_briefly(void *guard) {
    bobbin_lock(guard);
    nap();
    return bobbin_fail(bobbin_unlock(guard));
}

static bobbin_result lock_as_coroutine(void *guard) {
    bobbin_lock(guard);
    bobbin_yield();
    return bobbin_fail(bobbin_unlock(guard));
}

static void lock_in_second_half(void *guard) {
    lock_briefly(guard);
}

static void nap_in_first_half(void *unused) {
    (void)unused;
    nap();
}

/* Waits for the guard itself, or through a task, a group or a join. */
static void wait_for_guard(struct actor *actor, bobbin_guard *guard) {
    const size_t way = random_below(&actor->random, actor->caller == AS_COROUTINE ? 3 : 5);
    if (way == 0) {
        (actor->caller == AS_COROUTINE ? lock_as_coroutine : lock_briefly)(guard);
    } else if (way == 1) {
        bobbin_await(bobbin_post(world.loop, lock_as_coroutine, guard, NULL));
    } else if (way == 2) {
        const bobbin_task members = group();
        bobbin_spawn(members, lock_briefly, guard);
        bobbin_await(members);
    } else if (way == 3) {
        bobbin_await(submit(lock_briefly, guard));
    } else {
        bobbin_join(world.pool, nap_in_first_half, NULL, lock_in_second_half, guard);
    }
}

static bobbin_result lock_in_changing_orders(void *argument) {
    struct actor *actor = argument;
    while (!is_over) {
        const size_t first = random_below(&actor->random, 2);
        const bool nests = random_one_in(&actor->random, 2);
        if (nests)
            bobbin_lock(outer);
        bobbin_lock(inner[first]);
        linger(actor);
        if (nests)
            wait_for_guard(actor, inner[1 - first]);
        bobbin_unlock(inner[first]);
        if (nests)
            bobbin_unlock(outer);
    }
    return bobbin_ok();
}

TEST(guards_that_are_taken_in_changing_orders_are_never_reported) {
    search_constantly();
    is_over = false;
    bobbin_guard **const guards[] = {&outer, &inner[0], &inner[1]};
    for (size_t index = 0; index < COUNT_OF(guards); index++)
        *guards[index] = bobbin_guard_create(world.pool, NULL, 1);
    struct actor actors[2 * CALLER_KINDS];
    bobbin_task tasks[COUNT_OF(actors)];
    for (size_t index = 0; index < COUNT_OF(actors); index++) {
        actors[index] = (struct actor){(enum caller)(index / 2), {random_seed() + index}};
        tasks[index] = launch(actors[index].caller, lock_in_changing_orders, &actors[index]);
    }
    for (; searches < 200 + scaled(2000) && !report_is_waiting(); nap())
        tick();
    is_over = true;
    assert_no_reports();
    for (size_t index = 0; index < COUNT_OF(tasks); index++)
        assert_ok(finish(tasks[index]).status);
    for (size_t index = 0; index < COUNT_OF(guards); index++)
        bobbin_guard_destroy(*guards[index]);
}

static bobbin_result play_scenario(void *scenario) {
    struct scene scene = {world.pool, world.loop, setting("BOBBIN_TEST_SEED", 1)};
    ((const struct scenario *)scenario)->play(&scene);
    return bobbin_ok();
}

static void play_together(const struct scenario *scenarios, size_t count, size_t round) {
    const bobbin_task all = group();
    for (size_t index = 0; index < count; index++) {
        const enum caller caller = (enum caller)((round + index) % CALLER_KINDS);
        const bobbin_task player = launch(caller, play_scenario, (void *)&scenarios[index]);
        bobbin_release(bobbin_then(player, world.pool, then_add, NULL, WITH(.group = all)));
    }
    assert_ok(bobbin_loop_run(world.loop, all).status);
}

TEST(the_soaks_scenarios_are_never_reported) {
    search_constantly();
    for (size_t round = 0; round < scaled(CALLER_KINDS) || !searches; round++) {
        play_together(task_scenarios, task_scenario_count, round);
        play_together(shared_scenarios, shared_scenario_count, round);
    }
    assert_no_reports();
}
