/* The tour's jobs, graphs, groups, promises, timers and coroutines. */
#include "stress/tour.h"

enum {
    CROWD = 300, /* more than a slab, a deque or a segment holds at first */
    INPUTS = 20,
    CLEANUPS = 40,
    HOUSEHOLD = 5,
};

static bool was_accepted(bobbin_task task) {
    return bobbin_peek(task).status != BOBBIN_NO_MEMORY;
}

/* The followers are queued by whoever opens the gate, which has nobody to tell of a failure. */
static void jobs(const struct tour *tour, bool gated) {
    struct ticket tickets[CROWD] = {0};
    bobbin_task tasks[CROWD];
    bool accepted[CROWD];
    const bobbin_task gate = gated ? bobbin_promise(tour->pool, NULL) : (bobbin_task){0};
    for (size_t i = 0; i < CROWD; i++) {
        const bobbin_options options = {.drop_arg = ticket_drop,
                                        .after = &gate,
                                        .after_count = gated,
                                        .priority = (bobbin_priority)(i < 6 ? i % 3 : 0)};
        tasks[i] = bobbin_submit(tour->pool, ticket_run, &tickets[i], &options);
        accepted[i] = was_accepted(tasks[i]);
    }
    if (gated && was_accepted(gate))
        CHECK(bobbin_resolve(gate, bobbin_ok()) == BOBBIN_OK);
    GRANTED(bobbin_await(gate).status);
    for (size_t i = 0; i < CROWD; i++) {
        const int status = bobbin_await(tasks[i]).status;
        CHECK_TICKET(tickets[i], status);
        CHECK(accepted[i] == (status == BOBBIN_OK));
    }
}

static void limited_jobs(const struct tour *tour) {
    bobbin_limit *limit = bobbin_limit_create(tour->pool, 2);
    if (!MADE(limit))
        return;
    struct ticket tickets[CROWD] = {0};
    bobbin_task tasks[CROWD];
    for (size_t i = 0; i < CROWD; i++) {
        tasks[i] = bobbin_submit(
            tour->pool, ticket_run, &tickets[i],
            &(bobbin_options){.drop_arg = ticket_drop, .limit = i % 2 ? limit : NULL});
        GRANTED(bobbin_set_priority(tasks[i], (bobbin_priority)(i % 3)));
    }
    for (size_t i = 0; i < CROWD; i++) {
        const int status = bobbin_await(tasks[i]).status;
        CHECK_TICKET(tickets[i], status);
    }
    bobbin_limit_destroy(limit);
}

static bobbin_result run_and_look_at_self(void *ticket) {
    const int status = bobbin_peek(bobbin_self()).status;
    GRANTED(status == BOBBIN_PENDING ? BOBBIN_OK : status);
    return ticket_run(ticket);
}

static void spawns(const struct tour *tour) {
    struct ticket tickets[CROWD] = {0};
    bool accepted[CROWD];
    const bobbin_task group = bobbin_group(tour->pool, NULL);
    for (size_t i = 0; i < CROWD; i++)
        accepted[i] = GRANTED(bobbin_spawn(group, run_and_look_at_self, &tickets[i]));
    GRANTED(bobbin_await(group).status);
    for (size_t i = 0; i < CROWD; i++)
        CHECK(tickets[i].runs == accepted[i]);
}

static void combinations(const struct tour *tour) {
    struct ticket tickets[INPUTS + 1] = {0};
    bobbin_task inputs[INPUTS];
    bobbin_options options = {.drop_arg = ticket_drop};
    for (size_t i = 0; i < INPUTS; i++)
        inputs[i] = bobbin_then(bobbin_resolved(tour->pool, bobbin_ok()), tour->pool, ticket_follow,
                                &tickets[i], &options);
    options.after = inputs;
    options.after_count = INPUTS;
    const bobbin_task last = bobbin_submit(tour->pool, ticket_run, &tickets[INPUTS], &options);
    const bobbin_task any = bobbin_any(inputs, INPUTS);
    GRANTED(bobbin_await(bobbin_all(inputs, INPUTS)).status);
    GRANTED(bobbin_await(any).status);
    int status = bobbin_await(last).status;
    CHECK_TICKET(tickets[INPUTS], status);
    for (size_t i = 0; i < INPUTS; i++) {
        status = bobbin_await(inputs[i]).status;
        CHECK_TICKET(tickets[i], status);
    }
}

struct parcel {
    struct ticket *ticket;
    char padding[2000];
};

static bobbin_result open_parcel(void *parcel) {
    return ticket_run(((struct parcel *)parcel)->ticket);
}

static void drop_parcel(void *parcel) {
    ticket_drop(((struct parcel *)parcel)->ticket);
}

static void special_jobs(const struct tour *tour) {
    const bobbin_options kinds[] = {{.copy = sizeof(struct parcel)},
                                    {.copy = sizeof(struct ticket *)},
                                    {.blocking = true},
                                    {.delay = 1e-5},
                                    {.timeout = 1e6},
                                    {.blocking = true, .delay = 1e-5, .timeout = 1e6}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        struct ticket ticket = {0};
        struct parcel parcel = {.ticket = &ticket};
        bobbin_options options = kinds[i];
        options.drop_arg = drop_parcel;
        const int status =
            bobbin_await(bobbin_submit(tour->pool, open_parcel, &parcel, &options)).status;
        CHECK_TICKET(ticket, status);
    }
}

static void check_ends_with(int status, int expected) {
    CHECK(status != BOBBIN_OK);
    GRANTED(status == expected ? BOBBIN_OK : status);
}

static void promises(const struct tour *tour) {
    struct ticket ticket = {0};
    const bobbin_task rivals[] = {bobbin_promise(tour->pool, &(bobbin_options){.timeout = 1e-5}),
                                  bobbin_promise(tour->pool, NULL)};
    const bool is_hooked =
        was_accepted(rivals[1]) && GRANTED(bobbin_on_cancel(rivals[1], ticket_drop, &ticket));
    bobbin_wait_for(rivals[1], 1e-5);
    GRANTED(bobbin_await(bobbin_race(rivals, 2)).status);
    bobbin_cancel(rivals[1]);
    if (is_hooked)
        CHECK(bobbin_off_cancel(rivals[1], ticket_drop, &ticket) == BOBBIN_OK);
    const int first = bobbin_await(rivals[0]).status;
    check_ends_with(first == BOBBIN_CANCELLED ? BOBBIN_TIMED_OUT : first, BOBBIN_TIMED_OUT);
    check_ends_with(bobbin_await(rivals[1]).status, BOBBIN_CANCELLED);
    CHECK(ticket.drops == is_hooked);
}

void tour_tasks(const struct tour *tour) {
    jobs(tour, true);
    jobs(tour, false);
    limited_jobs(tour);
    CHECK(bobbin_pool_set_active_workers(tour->pool, 1) == BOBBIN_OK);
    spawns(tour);
    CHECK(bobbin_pool_set_active_workers(tour->pool, bobbin_pool_workers(tour->pool)) == BOBBIN_OK);
    CHECK(bobbin_this_thread(tour->pool).kind <= BOBBIN_THREAD_SPARE);
    combinations(tour);
    special_jobs(tour);
    promises(tour);
}

static void defer_many(struct ticket *cleanups) {
    for (size_t i = 0; i < CLEANUPS; i++)
        cleanups->runs += GRANTED(bobbin_defer(ticket_drop, cleanups));
}

static bool second_look(void *looks) {
    return ++*(int *)looks > 1;
}

static bobbin_result wait_in_every_way(void *cleanups) {
    int looks = 0;
    defer_many(cleanups);
    GRANTED(bobbin_wait_frames(2));
    GRANTED(bobbin_wait_seconds(1e-5));
    GRANTED(bobbin_wait_real_seconds(1e-5));
    GRANTED(bobbin_wait_until_time(1e-4));
    CHECK(bobbin_yield() == BOBBIN_OK && bobbin_wait_fixed_update() == BOBBIN_OK);
    CHECK(bobbin_wait_end_of_frame() == BOBBIN_OK);
    CHECK(bobbin_wait_until(second_look, &looks) == BOBBIN_OK);
    return bobbin_ok();
}

static bobbin_result wait_to_be_stopped(void *cleanups) {
    defer_many(cleanups);
    while (bobbin_yield() == BOBBIN_OK) {
    }
    return bobbin_fail(BOBBIN_INVALID);
}

static bobbin_result yield_until_stop_returns(void *ticket) {
    ticket_run(ticket);
    while (bobbin_yield() == BOBBIN_OK) {
    }
    ticket_drop(ticket);
    return bobbin_fail(BOBBIN_CANCELLED);
}

/* With no room to keep the timeout, the loop cancels the coroutine at once. */
static void game_timeout(const struct tour *tour) {
    struct ticket ticket = {0};
    const bobbin_options options = {.stop_returns = true, .timeout = 1e-5, .game_timeout = true};
    const int status =
        tour_finish(tour, bobbin_start(tour->loop, yield_until_stop_returns, &ticket, &options))
            .status;
    GRANTED(status == BOBBIN_TIMED_OUT   ? BOBBIN_OK
            : status == BOBBIN_CANCELLED ? BOBBIN_NO_MEMORY
                                         : status);
    CHECK(ticket.runs == ticket.drops);
}

void tour_coroutines(const struct tour *tour) {
    game_timeout(tour);
    struct ticket cleanups = {0};
    struct ticket follower = {0};
    const bobbin_task owner = bobbin_group(tour->pool, NULL);
    for (size_t i = 0; i < HOUSEHOLD; i++)
        bobbin_release(bobbin_start(tour->loop, wait_to_be_stopped, &cleanups,
                                    &(bobbin_options){.group = owner, .name = "idler"}));
    const bobbin_task waiter = bobbin_post(tour->loop, wait_in_every_way, &cleanups,
                                           &(bobbin_options){.stack_size = 1 << 17});
    const bobbin_options options = {.drop_arg = ticket_drop, .delay = 1e-5};
    const bobbin_task last =
        bobbin_then_on_loop(bobbin_retain(waiter), tour->loop, ticket_follow, &follower, &options);
    const int status = tour_finish(tour, last).status;
    CHECK_TICKET(follower, status);
    GRANTED(tour_finish(tour, waiter).status);
    if (was_accepted(owner))
        bobbin_cancel_named(owner, "idler");
    GRANTED(tour_finish(tour, owner).status);
    CHECK(cleanups.runs == cleanups.drops);
}
