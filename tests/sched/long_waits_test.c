/* When a long wait asks for a search for deadlocks, and when the search counts it. */
#include "support/test.h"
#include "task/pool_state.h"

static struct latch checks;

static void count_check(struct long_waits *waits) {
    (void)waits;
    latch_raise(&checks);
}

/* As if another thread had listed its wait just after this one had found the list empty. */
static bool describe_beside_another_wait(struct long_waits *waits, struct long_wait *wait) {
    (void)wait;
    store_relaxed(&waits->have_any, 1);
    return false;
}

static bobbin_result resolve_after_check(void *task) {
    latch_wait(&checks, 1);
    return resolve_with_seven(task);
}

TEST(of_two_waits_that_become_long_together_the_later_asks_for_a_check) {
    struct long_waits *waits = &world.pool->scheduler.long_waits;
    waits->describe = describe_beside_another_wait;
    waits->check = count_check;
    search_for_deadlock_after(1e-3);
    bobbin_task event = promise();
    const bobbin_task resolver = launch(AS_THREAD, resolve_after_check, &event);
    assert_gives(bobbin_retain(event), 7);
    assert_ends(resolver, BOBBIN_OK);
    bobbin_release(event);
}

static void search_nothing(struct long_waits *waits) {
    (void)waits;
}

/* As after a pause in a debugger, when the search may run before the waiting thread does. */
TEST(a_thread_that_is_late_for_its_deadline_does_not_count_as_asleep) {
    struct long_waits *waits = &world.pool->scheduler.long_waits;
    waits->check = search_nothing;
    search_for_deadlock_after(0);
    testing_clock_freeze();
    struct long_wait wait = {0};
    struct sleeper sleeper = {0};
    long_wait_before_sleep(waits, &wait, &sleeper, clock_now() + 1);
    testing_clock_advance(0.5);
    assert_true(long_wait_stays_asleep(&wait));
    testing_clock_advance(0.5);
    assert_false(long_wait_stays_asleep(&wait));
    long_wait_after_sleep(waits, &wait);
    long_wait_end(waits, &wait);
}

struct refusal {
    void (*search)(struct long_waits *waits);
    bobbin_task coroutine;
    struct latch is_stolen;
    int status;
};

static void wait_for_the_thief(void *arg) {
    struct refusal *refusal = arg;
    latch_wait(&refusal->is_stolen, 1);
}

static void await_the_coroutine(void *arg) {
    struct refusal *refusal = arg;
    latch_raise(&refusal->is_stolen);
    refusal->status = bobbin_await(refusal->coroutine).status;
}

struct listed {
    unsigned all, refused;
};

static struct listed count_listed(struct long_waits *waits) {
    struct listed listed = {0};
    os_mutex_lock(&waits->lock);
    for (const struct list *at = waits->list.next; at != &waits->list; at = at->next) {
        const struct long_wait *wait = CONTAINER_OF(at, const struct long_wait, link);
        listed.all++;
        listed.refused += wait->is_refused && load_relaxed(wait->is_refused);
    }
    os_mutex_unlock(&waits->lock);
    return listed;
}

/* The loop thread first looks for a deadlock after 2 ms, and the piece for its answer after 10. */
static bobbin_result search_before_the_piece_wakes(void *arg) {
    const struct refusal *refusal = arg;
    struct long_waits *waits = &world.pool->scheduler.long_waits;
    WAIT_UNTIL(count_listed(waits).all == 2);
    testing_clock_advance(0.005);
    WAIT_UNTIL(count_listed(waits).refused == 1);
    refusal->search(waits);
    testing_clock_advance(1);
    return bobbin_ok();
}

TEST(an_await_that_has_been_refused_is_not_reported_as_a_cycle_too) {
    struct long_waits *waits = &world.pool->scheduler.long_waits;
    struct refusal refusal = {.search = waits->check};
    waits->check = search_nothing;
    search_for_deadlock_after(1e-3);
    testing_clock_freeze();
    refusal.coroutine = start(wait_frames, number(1));
    const bobbin_task searcher = launch(AS_THREAD, search_before_the_piece_wakes, &refusal);
    bobbin_join(world.pool, wait_for_the_thief, &refusal, await_the_coroutine, &refusal);
    assert_status(refusal.status, BOBBIN_DEADLOCK);
    assert_report(BOBBIN_DEADLOCK, "bobbin_await: the task needs a coroutine");
    assert_no_reports();
    assert_ok(finish(refusal.coroutine).status);
    assert_ends(searcher, BOBBIN_OK);
}
