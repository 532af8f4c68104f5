/* The tour's guards, channels, generators and data parallelism. */
#include "stress/echo_socket.h"
#include "stress/tour.h"

enum { ADDERS = 8, MESSAGES = 20, ITEMS = 5000, STREAM = 30 };

static bobbin_result add_one(void *guard) {
    size_t *total = bobbin_lock(guard);
    CHECK(total);
    ++*total;
    return bobbin_fail(bobbin_unlock(guard));
}

static void guard(const struct tour *tour) {
    bobbin_guard *guarded = bobbin_guard_create(tour->pool, NULL, sizeof(size_t));
    if (!MADE(guarded))
        return;
    size_t *total = bobbin_lock(guarded);
    bobbin_task adders[ADDERS];
    for (size_t i = 0; i < ADDERS; i++)
        adders[i] = bobbin_submit(tour->pool, add_one, guarded, NULL);
    /* With no thread to spare, a job that waits may have an adder run on top of it. */
    if (tour->tourist != IN_JOB)
        bobbin_wait_for(adders[0], 2e-4);
    CHECK(total && *total == 0 && bobbin_unlock(guarded) == BOBBIN_OK);
    size_t added = 0;
    for (size_t i = 0; i < ADDERS; i++)
        added += GRANTED(bobbin_await(adders[i]).status);
    CHECK(*total == added);
    bobbin_guard_destroy(guarded);
}

static bobbin_result send_numbers(void *channel) {
    int64_t sent = 0;
    while (sent < MESSAGES && GRANTED(bobbin_send(channel, &sent)))
        sent++;
    return bobbin_ok_int(sent);
}

static void close_channel(void *channel) {
    bobbin_channel_close(channel);
}

static void channel(const struct tour *tour) {
    bobbin_channel *numbers = bobbin_channel_create(tour->pool, sizeof(int64_t), 2);
    if (!MADE(numbers))
        return;
    const bobbin_task sender = bobbin_submit(tour->pool, send_numbers, numbers,
                                             &(bobbin_options){.drop_arg = close_channel});
    int64_t received = 0;
    int64_t number;
    for (int status; (status = bobbin_receive(numbers, &number)) != BOBBIN_CLOSED;)
        CHECK(!GRANTED(status) || number == received++);
    const bobbin_result sent = bobbin_await(sender);
    CHECK(received == (GRANTED(sent.status) ? sent.value.i : 0));
    bobbin_channel_destroy(numbers);
}

/* A wait for this many cases allocates. */
static void selection(const struct tour *tour) {
    enum { CASES = 12 };
    bobbin_channel *silent = bobbin_channel_create(tour->pool, 0, 1);
    if (!MADE(silent))
        return;
    bobbin_case cases[CASES];
    for (size_t i = 1; i < CASES; i++)
        cases[i] = (bobbin_case){.kind = BOBBIN_CASE_RECEIVE, .channel = silent};
    const bobbin_task timer = bobbin_promise(tour->pool, &(bobbin_options){.timeout = 1e-3});
    cases[0] = (bobbin_case){.kind = BOBBIN_CASE_TASK, .task = timer};
    CHECK(!GRANTED(bobbin_select(cases, CASES, 1e6)) || bobbin_done(timer));
    bobbin_await(timer);
    bobbin_channel_destroy(silent);
}

static void watching(const struct tour *tour) {
    const intptr_t echo = echo_socket_open();
    if (echo < 0)
        return;
    const bobbin_task readable = bobbin_watch(tour->pool, echo, BOBBIN_READABLE, NULL);
    const bobbin_result writable = bobbin_await(
        bobbin_watch(tour->pool, echo, BOBBIN_WRITABLE, &(bobbin_options){.timeout = 1e6}));
    CHECK(!GRANTED(writable.status) || writable.value.i == BOBBIN_WRITABLE);
    bobbin_cancel(readable);
    const int status = bobbin_await(readable).status;
    CHECK(status == BOBBIN_CANCELLED || !GRANTED(status));
    socket_close(echo);
}

static bobbin_result yield_for_ever(void *cleanup) {
    ((struct ticket *)cleanup)->runs += GRANTED(bobbin_defer(ticket_drop, cleanup));
    bobbin_value value = {.i = 0};
    while (bobbin_generator_yield(value) == BOBBIN_OK)
        value.i++;
    return bobbin_ok();
}

static void generator(struct tour *tour) {
    struct ticket cleanup = {0};
    bobbin_generator *counter = bobbin_generator_create(yield_for_ever, &cleanup, 0);
    if (!MADE(counter))
        return;
    tour->generator_stacks++;
    bobbin_value value;
    for (int64_t i = 0; i < 3; i++)
        CHECK(bobbin_generator_next(counter, &value) && value.i == i);
    CHECK(bobbin_generator_destroy(counter).status == BOBBIN_CANCELLED);
    CHECK(cleanup.runs == cleanup.drops);
}

static int visit(void *visits, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    while (begin < end)
        ((unsigned char *)visits)[begin++]++;
    return BOBBIN_OK;
}

static void loops(const struct tour *tour) {
    for (int as_task = 0; as_task < 2; as_task++) {
        unsigned char visits[ITEMS] = {0};
        const bool granted = GRANTED(
            as_task
                ? bobbin_await(bobbin_submit_for(tour->pool, ITEMS, 1, visit, visits, NULL)).status
                : bobbin_for(tour->pool, ITEMS, 1, visit, visits));
        for (size_t i = 0; i < ITEMS; i++)
            CHECK(granted ? visits[i] == 1 : visits[i] <= 1);
    }
    struct ticket halves[2] = {0};
    bobbin_join(tour->pool, ticket_drop, &halves[0], ticket_drop, &halves[1]);
    CHECK(halves[0].drops == 1 && halves[1].drops == 1);
}

/* Too large to be kept on a stack. */
struct tally {
    size_t items, padding[500];
};

static void tally_fold(void *folded, size_t begin, size_t end, void *tally) {
    ((struct tally *)tally)->items += end - begin;
    atomic_fetch_add_explicit((atomic_size_t *)folded, end - begin, memory_order_relaxed);
}

static void tally_merge(void *unused, void *left, const void *right) {
    (void)unused;
    ((struct tally *)left)->items += ((const struct tally *)right)->items;
}

static void reduction(const struct tour *tour) {
    struct tally tally = {0};
    atomic_size_t folded = 0;
    const bool granted = GRANTED(bobbin_reduce(tour->pool, ITEMS, ITEMS / 4, &tally, sizeof tally,
                                               tally_fold, tally_merge, &folded));
    CHECK(tally.items == folded && (!granted || folded == ITEMS));
}

static void tally_emit(void *folded, size_t begin, size_t end, const void *before) {
    (void)folded;
    CHECK(((const struct tally *)before)->items == begin && begin < end);
}

static void scanning(const struct tour *tour) {
    struct tally tally = {0};
    atomic_size_t folded = 0;
    const bool granted = GRANTED(bobbin_scan(tour->pool, ITEMS, ITEMS / 4, &tally, sizeof tally,
                                             tally_fold, tally_merge, tally_emit, &folded));
    CHECK(tally.items == folded && folded == (granted ? ITEMS : 0));
}

static void reusable_graph(const struct tour *tour) {
    static const size_t count = ITEMS;
    bobbin_graph *graph = bobbin_graph_create(tour->pool);
    if (!MADE(graph))
        return;
    unsigned char visits[ITEMS] = {0};
    struct ticket ticket = {0};
    const int loop = bobbin_graph_add_for(graph, "loop", &count, 1, visit, visits);
    const int last = bobbin_graph_add(graph, "last", ticket_run, &ticket);
    if (loop >= 0 && last >= 0)
        bobbin_graph_order(graph, loop, last);
    unsigned runs = 0;
    for (int round = 0; round < 2; round++)
        runs += GRANTED(bobbin_await(bobbin_graph_run(graph, NULL)).status);
    CHECK(ticket.runs == runs && visits[0] == runs && visits[ITEMS - 1] == runs);
    bobbin_graph_destroy(graph);
}

static int compare_shorts(const void *a, const void *b, void *unused) {
    (void)unused;
    return *(const short *)a - *(const short *)b;
}

static void sorting(const struct tour *tour) {
    short items[ITEMS];
    bool seen[ITEMS] = {0};
    for (int i = 0; i < ITEMS; i++)
        items[i] = (short)(i * 7919 % ITEMS);
    const bool granted =
        GRANTED(bobbin_sort(tour->pool, items, ITEMS, sizeof *items, compare_shorts, NULL));
    for (int i = 0; i < ITEMS; i++) {
        CHECK(!seen[items[i]] && (!granted || items[i] == i));
        seen[items[i]] = true;
    }
}

struct belt {
    struct ticket items[STREAM];
    size_t read, written;
};

static int belt_read(void *argument, void **item) {
    struct belt *belt = argument;
    if (belt->read == STREAM)
        return BOBBIN_CLOSED;
    *item = &belt->items[belt->read++];
    return BOBBIN_OK;
}

static int belt_transform(void *unused, void *item) {
    (void)unused;
    return ticket_run(item).status;
}

static void belt_discard(void *unused, void *item) {
    (void)unused;
    ticket_drop(item);
}

static int belt_write(void *argument, void *item) {
    struct belt *belt = argument;
    CHECK(item == &belt->items[belt->written] && belt->items[belt->written++].runs == 1);
    ticket_drop(item);
    return BOBBIN_OK;
}

static void pipeline(const struct tour *tour) {
    struct belt belt = {0};
    const bobbin_stages stages = {.read = belt_read,
                                  .transform = belt_transform,
                                  .write = belt_write,
                                  .discard = belt_discard};
    CHECK(!GRANTED(bobbin_pipeline(tour->pool, &stages, &belt)) || belt.written == STREAM);
    for (size_t i = 0; i < belt.read; i++)
        CHECK(belt.items[i].drops == 1);
}

void tour_shared(struct tour *tour) {
    guard(tour);
    channel(tour);
    watching(tour);
    selection(tour);
    generator(tour);
    loops(tour);
    reduction(tour);
    scanning(tour);
    reusable_graph(tour);
    sorting(tour);
    pipeline(tour);
}
