/* Soak scenarios for jobs, graphs, promises, timers and coroutines. */
#include "stress/soak.h"

#include <stdlib.h>

static bobbin_result mark(void *times) {
    ++*(unsigned char *)times;
    return bobbin_ok();
}

static void flood(struct scene *scene) {
    const size_t count = 1 + roll(scene, roll(scene, 3) ? 60000 : 300);
    unsigned char *times = calloc(count, 1);
    CHECK(times);
    const bobbin_task group = bobbin_group(scene->pool, NULL);
    for (size_t i = 0; i < count; i++)
        CHECK(bobbin_spawn(group, mark, &times[i]) == BOBBIN_OK);
    CHECK(bobbin_await(group).status == BOBBIN_OK);
    for (size_t i = 0; i < count; i++)
        CHECK(times[i] == 1);
    free(times);
}

struct tree {
    bobbin_pool *pool;
    size_t leaves;
};

static bobbin_result count_leaves(void *argument) {
    const struct tree *tree = argument;
    if (tree->leaves == 1)
        return bobbin_ok_int(1);
    struct tree left = {tree->pool, (tree->leaves + 2) / 3};
    struct tree right = {tree->pool, tree->leaves - left.leaves};
    const bobbin_task forked = bobbin_submit(tree->pool, count_leaves, &left, NULL);
    const int64_t own = count_leaves(&right).value.i;
    return bobbin_ok_int(own + bobbin_await(forked).value.i);
}

static void handles(struct scene *scene) {
    struct tree tree = {scene->pool, 1 + roll(scene, 40000)};
    const bobbin_task root = bobbin_submit(scene->pool, count_leaves, &tree, NULL);
    CHECK(bobbin_await(root).value.i == (int64_t)tree.leaves);
}

struct ledger {
    atomic_size_t ran, dropped, cleaned;
};

static bobbin_result note_run(void *ledger) {
    ((struct ledger *)ledger)->ran++;
    return bobbin_ok_int(1);
}

static bobbin_result note_then(void *ledger, bobbin_result previous) {
    note_run(ledger);
    return previous.status ? previous : bobbin_ok_int(previous.value.i + 1);
}

static void note_drop(void *ledger) {
    ((struct ledger *)ledger)->dropped++;
}

static void note_clean(void *ledger) {
    ((struct ledger *)ledger)->cleaned++;
}

static void chain(struct scene *scene) {
    struct ledger ledger = {0};
    const size_t length = 1 + roll(scene, 200);
    const size_t victim = roll(scene, 2 * length);
    bobbin_task last = {0};
    for (size_t i = 0; i < length; i++) {
        const bobbin_options options = {.drop_arg = note_drop,
                                        .priority = (bobbin_priority)roll(scene, 3)};
        last = roll(scene, 32)
                   ? bobbin_then(last, scene->pool, note_then, &ledger, &options)
                   : bobbin_then_on_loop(last, scene->loop, note_then, &ledger, &options);
        if (i == victim)
            bobbin_cancel(last);
    }
    const bobbin_result result = bobbin_await(last);
    CHECK(ledger.dropped == length);
    CHECK(result.status == BOBBIN_OK ? ledger.ran == length && result.value.i == (int64_t)length
                                     : result.status == BOBBIN_CANCELLED && victim < length);
}

static void graph(struct scene *scene) {
    enum { NODES = 200 };
    struct ledger ledger = {0};
    bobbin_task nodes[NODES];
    const bobbin_task group = bobbin_group(scene->pool, NULL);
    const size_t cancel_at = roll(scene, (size_t)3 * NODES);
    for (size_t i = 0; i < NODES; i++) {
        const size_t first = roll(scene, i + 1);
        const bobbin_options options = {.group = group,
                                        .after = &nodes[first],
                                        .after_count = i - first < 3 ? i - first : 3,
                                        .drop_arg = note_drop};
        nodes[i] = bobbin_submit(scene->pool, note_run, &ledger, &options);
        if (i == cancel_at)
            bobbin_cancel(group);
    }
    const int status = bobbin_await(bobbin_all(nodes, NODES)).status;
    size_t succeeded = 0;
    for (size_t i = 0; i < NODES; i++)
        succeeded += bobbin_await(nodes[i]).status == BOBBIN_OK;
    CHECK(succeeded == ledger.ran && ledger.dropped == NODES);
    CHECK(status == (succeeded == NODES ? BOBBIN_OK : BOBBIN_CANCELLED));
    CHECK(bobbin_await(group).status == (cancel_at < NODES ? BOBBIN_CANCELLED : BOBBIN_OK));
}

static bobbin_result resolve_it(void *promise) {
    return bobbin_ok_int(bobbin_resolve(*(bobbin_task *)promise, bobbin_ok()));
}

static void promises(struct scene *scene) {
    struct ledger ledger = {0};
    bobbin_task promise = bobbin_promise(scene->pool, &(bobbin_options){.timeout = 2e-4});
    CHECK(bobbin_on_cancel(promise, note_clean, &ledger) == BOBBIN_OK);
    const bobbin_task resolver =
        bobbin_submit(scene->pool, resolve_it, &promise,
                      &(bobbin_options){.delay = 1e-4 * (double)roll(scene, 4)});
    const bobbin_task rivals[] = {
        promise, bobbin_submit(scene->pool, note_run, &ledger, &(bobbin_options){.delay = 1e-4})};
    CHECK(bobbin_await(roll(scene, 2) ? bobbin_race(rivals, 2) : bobbin_any(rivals, 2)).status ==
          0);
    const bool resolved = bobbin_await(resolver).value.i == BOBBIN_OK;
    CHECK(bobbin_wait_for(promise, 1e6));
    CHECK(bobbin_off_cancel(promise, note_clean, &ledger) == BOBBIN_OK);
    CHECK((bobbin_await(promise).status == BOBBIN_OK) == resolved && ledger.cleaned == !resolved);
    CHECK((bobbin_await(rivals[1]).status == BOBBIN_OK) == (ledger.ran == 1));
}

struct household {
    struct ledger ledger;
    struct scene scene;
    bobbin_guard *guard;
};

static bobbin_result nothing(void *unused) {
    (void)unused;
    return bobbin_ok();
}

/* Goes from one kind of wait to the next until it is stopped. */
static bobbin_result restless(void *argument) {
    struct household *house = argument;
    struct scene *scene = &house->scene;
    note_run(&house->ledger);
    CHECK(bobbin_defer(note_clean, &house->ledger) == BOBBIN_OK);
    for (;;) {
        const size_t choice = roll(scene, 8);
        const bool was_shielded = bobbin_shield(choice == 0);
        if (choice < 3)
            bobbin_await(bobbin_submit(scene->pool, nothing, NULL, NULL));
        bobbin_shield(was_shielded);
        if (choice == 3 && house->ledger.ran < 12)
            bobbin_release(bobbin_start(scene->loop, restless, house, NULL));
        if (choice == 4)
            bobbin_wait_seconds(1e-3);
        if (choice == 5)
            bobbin_wait_end_of_frame();
        if (choice == 6)
            CHECK(bobbin_lock(house->guard));
        bobbin_yield();
        if (choice == 6)
            CHECK(bobbin_unlock(house->guard) == BOBBIN_OK);
    }
}

static void stops(struct scene *scene) {
    struct household house = {.scene = *scene, .guard = bobbin_guard_create(scene->pool, NULL, 1)};
    const bobbin_task owner = bobbin_group(scene->pool, NULL);
    const bobbin_options options = {.group = owner, .name = "restless"};
    for (size_t left = 1 + roll(scene, 6); left; left--)
        bobbin_release(bobbin_post(scene->loop, restless, &house, &options));
    CHECK(!bobbin_wait_for(owner, 5e-4 * (double)roll(scene, 8)));
    if (roll(scene, 2))
        bobbin_cancel(owner);
    else
        CHECK(bobbin_cancel_named(owner, "restless") > 0);
    CHECK(bobbin_await(owner).status <= 0 && house.ledger.cleaned == house.ledger.ran);
    bobbin_guard_destroy(house.guard);
}

struct turnstile {
    atomic_uint inside, passed;
    unsigned permits;
};

static bobbin_result pass_turnstile(void *argument) {
    struct turnstile *turnstile = argument;
    CHECK(++turnstile->inside <= turnstile->permits);
    turnstile->passed++;
    turnstile->inside--;
    return bobbin_ok();
}

static bobbin_result pass_on(void *unused, bobbin_result previous) {
    (void)unused;
    return previous;
}

static void limits(struct scene *scene) {
    enum { TASKS = 200 };
    struct turnstile turnstile = {.permits = 1 + (unsigned)roll(scene, 3)};
    bobbin_limit *limit = bobbin_limit_create(scene->pool, turnstile.permits);
    bobbin_task tasks[TASKS], followers[TASKS];
    for (size_t i = 0; i < TASKS; i++) {
        const bobbin_options options = {.limit = limit,
                                        .priority = (bobbin_priority)roll(scene, 3),
                                        .timeout = roll(scene, 16) ? 0 : 1e-4};
        tasks[i] = bobbin_submit(scene->pool, pass_turnstile, &turnstile, &options);
        followers[i] = bobbin_then(bobbin_retain(tasks[i]), scene->pool, pass_on, NULL,
                                   &(bobbin_options){.cancel_previous = true});
        CHECK(bobbin_set_priority(tasks[roll(scene, i + 1)], (bobbin_priority)roll(scene, 3)) ==
              BOBBIN_OK);
        if (!roll(scene, 8))
            bobbin_cancel(followers[roll(scene, i + 1)]);
    }
    unsigned passed = 0;
    for (size_t i = 0; i < TASKS; i++) {
        CHECK(bobbin_await(followers[i]).status <= 0);
        passed += bobbin_await(tasks[i]).status == BOBBIN_OK;
    }
    CHECK(passed == turnstile.passed);
    bobbin_limit_destroy(limit);
}

struct shielded_work {
    bobbin_pool *pool;
    bobbin_task owner;
    unsigned char times[500];
};

static int mark_range(void *times, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    for (size_t i = begin; i < end; i++)
        mark((unsigned char *)times + i);
    return BOBBIN_OK;
}

static bobbin_result work_on_after_cancel(void *argument) {
    struct shielded_work *work = argument;
    bobbin_cancel(work->owner);
    bobbin_shield(true);
    CHECK(bobbin_for(work->pool, sizeof work->times, 1, mark_range, work->times) == BOBBIN_OK);
    bobbin_release(
        bobbin_submit_for(work->pool, sizeof work->times, 1, mark_range, work->times, NULL));
    bobbin_shield(false);
    CHECK(bobbin_for(work->pool, sizeof work->times, 1, mark_range, work->times) ==
          BOBBIN_CANCELLED);
    return bobbin_ok();
}

static void shields(struct scene *scene) {
    struct shielded_work work = {scene->pool, bobbin_group(scene->pool, NULL), {0}};
    CHECK(bobbin_spawn(work.owner, work_on_after_cancel, &work) == BOBBIN_OK);
    CHECK(bobbin_await(work.owner).status == BOBBIN_CANCELLED);
    for (size_t i = 0; i < sizeof work.times; i++)
        CHECK(work.times[i] == 2);
}

/* As restless, but it leaves by its own paths, and its job borrows a local variable. */
static bobbin_result returning(void *argument) {
    struct household *house = argument;
    struct scene *scene = &house->scene;
    struct ledger borrowed = {0};
    note_run(&house->ledger);
    int status = BOBBIN_OK;
    while (status == BOBBIN_OK) {
        const size_t choice = roll(scene, 5);
        const bobbin_options options = {.detached = choice == 0};
        const bobbin_task job = bobbin_submit(scene->pool, note_run, &borrowed, &options);
        if (choice == 0)
            CHECK(bobbin_cancel_and_wait(job) == BOBBIN_OK);
        if (choice == 1 && bobbin_lock(house->guard)) {
            bobbin_yield();
            CHECK(bobbin_unlock(house->guard) == BOBBIN_OK);
        }
        if (choice == 2)
            bobbin_wait_until_time(bobbin_loop_time(scene->loop).time + 1e-3);
        if (bobbin_await_checked(job, NULL) != BOBBIN_OK) {
            CHECK(bobbin_stopping() && bobbin_done(job));
            bobbin_release(job);
        }
        status = bobbin_yield();
    }
    CHECK(status == BOBBIN_CANCELLED);
    note_clean(&house->ledger);
    return bobbin_ok();
}

static void returning_stops(struct scene *scene) {
    struct household house = {.scene = *scene, .guard = bobbin_guard_create(scene->pool, NULL, 1)};
    bobbin_task tasks[4];
    for (size_t i = 0; i < 4; i++) {
        const bobbin_options options = {.stop_returns = true,
                                        .priority = (bobbin_priority)roll(scene, 3),
                                        .timeout = 1e-3 * (double)roll(scene, 3),
                                        .game_timeout = true};
        tasks[i] = bobbin_post(scene->loop, returning, &house, &options);
    }
    for (size_t i = 0; i < 4; i++) {
        bobbin_wait_for(tasks[i], 2e-4 * (double)roll(scene, 4));
        CHECK(bobbin_set_priority(tasks[i], (bobbin_priority)roll(scene, 3)) == BOBBIN_OK);
        CHECK(bobbin_cancel_and_wait(tasks[i]) == BOBBIN_OK && bobbin_await(tasks[i]).status <= 0);
    }
    CHECK(house.ledger.cleaned == house.ledger.ran);
    bobbin_guard_destroy(house.guard);
}

static bobbin_result check_own_index(void *pool) {
    const bobbin_thread self = bobbin_this_thread(pool);
    CHECK((self.kind == BOBBIN_THREAD_WORKER) == (self.index < bobbin_pool_workers(pool)));
    return bobbin_ok();
}

/* Every other scenario must work while the number of active workers changes. */
static void slots(struct scene *scene) {
    const unsigned workers = bobbin_pool_workers(scene->pool);
    const unsigned active = 1 + (unsigned)roll(scene, workers);
    CHECK(bobbin_pool_set_active_workers(scene->pool, active) == BOBBIN_OK);
    const bobbin_options options = {.priority = (bobbin_priority)roll(scene, 3)};
    const bobbin_task job = bobbin_submit(scene->pool, check_own_index, scene->pool, &options);
    handles(scene);
    CHECK(bobbin_await(job).status == BOBBIN_OK);
    CHECK(bobbin_pool_set_active_workers(scene->pool, workers) == BOBBIN_OK);
}

const struct scenario task_scenarios[] = {
    {"returning stops", returning_stops},
    {"limits", limits},
    {"shields", shields},
    {"flood", flood},
    {"handles", handles},
    {"chain", chain},
    {"graph", graph},
    {"promises", promises},
    {"stops", stops},
    {"slots", slots},
};
const size_t task_scenario_count = sizeof task_scenarios / sizeof *task_scenarios;
