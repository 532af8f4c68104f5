#include "inspect/cycles.h"

#include "task/pool_state.h"

bobbin_guard *named_guard(const char *name) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    bobbin_guard_set_name(guard, name);
    return guard;
}

void tick_until_report(void) {
    while (!report_is_waiting()) {
        tick();
        nap();
    }
}

void post_pair(struct pair *pair, const bobbin_options *options) {
    pair->tasks[0] = bobbin_post(world.loop, await_argument, &pair->awaited[1], options);
    pair->tasks[1] = bobbin_post(world.loop, await_argument, &pair->awaited[0], NULL);
    pair->awaited[0] = bobbin_retain(pair->tasks[0]);
    pair->awaited[1] = bobbin_retain(pair->tasks[1]);
}

/* A report of something else from the same search comes before this one's, or fails the test when
 * the world ends. */
void assert_search_finds_nothing(void) {
    struct pair pair;
    post_pair(&pair, WITH(.name = "true cycle"));
    tick_until_report();
    assert_report(BOBBIN_DEADLOCK, "coroutine \"true cycle\"");
    bobbin_cancel(pair.tasks[0]);
    assert_status(finish(pair.tasks[0]).status, BOBBIN_CANCELLED);
    assert_status(finish(pair.tasks[1]).status, BOBBIN_CANCELLED);
    assert_no_reports();
}

bool search_thread_exists(void) {
    return load_relaxed(&world.pool->scheduler.long_waits.checker) != 0;
}

void wait_for_searches_to_end(void) {
    while (search_thread_exists()) {
        tick();
        nap();
    }
}
