/* Soak scenarios for guards, channels, blocking jobs and data parallelism. */
#include "stress/echo_socket.h"
#include "stress/soak.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

static bobbin_result add_under_guard(void *guard) {
    for (int i = 0; i < 20; i++) {
        size_t *total = bobbin_lock(guard);
        CHECK(total);
        ++*total;
        CHECK(bobbin_unlock(guard) == BOBBIN_OK);
    }
    return bobbin_ok();
}

static void guards(struct scene *scene) {
    bobbin_guard *guard = bobbin_guard_create(scene->pool, NULL, sizeof(size_t));
    const bobbin_options options = {.group = bobbin_group(scene->pool, NULL)};
    const size_t adders = 1 + roll(scene, 50);
    for (size_t i = 0; i < adders; i++)
        bobbin_release(roll(scene, 4) ? bobbin_submit(scene->pool, add_under_guard, guard, &options)
                                      : bobbin_post(scene->loop, add_under_guard, guard, &options));
    CHECK(bobbin_await(options.group).status == BOBBIN_OK);
    const size_t *total = bobbin_lock(guard);
    CHECK(total && *total == 20 * adders && bobbin_unlock(guard) == BOBBIN_OK);
    bobbin_guard_destroy(guard);
}

static bobbin_result send_until_cancelled(void *channel) {
    int64_t sent = 0;
    while (bobbin_send(channel, &sent) == BOBBIN_OK)
        sent++;
    return bobbin_ok_int(sent);
}

static void channels(struct scene *scene) {
    bobbin_channel *channel =
        bobbin_channel_create(scene->pool, sizeof(int64_t), 1 + roll(scene, 40));
    const bobbin_task sender = bobbin_submit(scene->pool, send_until_cancelled, channel,
                                             &(bobbin_options){.blocking = roll(scene, 2)});
    int64_t expected = 0;
    int64_t item;
    for (size_t left = 1 + roll(scene, 100); left; left--)
        CHECK(bobbin_receive(channel, &item) == BOBBIN_OK && item == expected++);
    if (roll(scene, 2))
        bobbin_cancel(sender);
    else
        bobbin_channel_close(channel);
    const int64_t sent = bobbin_await(sender).value.i;
    while (bobbin_try_receive(channel, &item) == BOBBIN_OK)
        CHECK(item == expected++);
    CHECK(expected == sent);
    bobbin_channel_destroy(channel);
}

enum { SELECTED_CHANNELS = 10 };

struct selector {
    bobbin_channel **channels;
    size_t channel_count;
    double seconds;
    size_t received;
};

static bobbin_result select_until_cancelled(void *argument) {
    struct selector *selector = argument;
    bobbin_case cases[SELECTED_CHANNELS];
    for (size_t i = 0; i < selector->channel_count; i++)
        cases[i] = (bobbin_case){.kind = BOBBIN_CASE_RECEIVE, .channel = selector->channels[i]};
    for (int index; (index = bobbin_select(cases, selector->channel_count, selector->seconds)) !=
                    BOBBIN_CANCELLED;) {
        CHECK(index == BOBBIN_TIMED_OUT || (index >= 0 && cases[index].status == BOBBIN_OK));
        selector->received += index >= 0;
    }
    return bobbin_ok();
}

/* Selectors are cancelled and replaced while items flow, and no item may go missing. */
static void selects(struct scene *scene) {
    bobbin_channel *channels[SELECTED_CHANNELS];
    const size_t count = 1 + roll(scene, SELECTED_CHANNELS);
    for (size_t i = 0; i < count; i++)
        CHECK(channels[i] = bobbin_channel_create(scene->pool, 0, 1));
    struct selector selectors[3];
    bobbin_task tasks[3] = {0};
    size_t missing = 0;
    for (size_t i = 0; i < 3; i++)
        selectors[i] = (struct selector){channels, count, roll(scene, 2) ? 1e-4 : INFINITY, 0};
    for (size_t round = 0; round < 6; round++) {
        bobbin_task *task = &tasks[round % 3];
        CHECK(bobbin_cancel_and_wait(*task) == BOBBIN_OK);
        bobbin_release(*task);
        *task = roll(scene, 2)
                    ? bobbin_submit(scene->pool, select_until_cancelled, &selectors[round % 3],
                                    &(bobbin_options){.blocking = true})
                    : bobbin_post(scene->loop, select_until_cancelled, &selectors[round % 3],
                                  &(bobbin_options){.stop_returns = roll(scene, 2)});
        for (size_t left = roll(scene, 10); left; left--, missing++)
            CHECK(bobbin_send(channels[roll(scene, count)], NULL) == BOBBIN_OK);
    }
    for (size_t i = 0; i < 3; i++) {
        bobbin_cancel(tasks[i]);
        bobbin_await(tasks[i]);
        missing -= selectors[i].received;
    }
    for (size_t i = 0; i < count; i++) {
        missing -= bobbin_try_receive(channels[i], NULL) == BOBBIN_OK;
        bobbin_channel_destroy(channels[i]);
    }
    CHECK(missing == 0);
}

/* Other actors open and close sockets meanwhile, so their numbers are reused at once. */
static void watches(struct scene *scene) {
    const intptr_t echo = echo_socket_open();
    CHECK(echo >= 0);
    bobbin_task tasks[4];
    for (size_t i = 0; i < 4; i++)
        tasks[i] = bobbin_watch(scene->pool, echo, BOBBIN_READABLE,
                                &(bobbin_options){.timeout = i == 1 ? 1e-5 : 0});
    CHECK(bobbin_await(bobbin_watch(scene->pool, echo, BOBBIN_READABLE | BOBBIN_WRITABLE, NULL))
              .value.i == BOBBIN_WRITABLE);
    CHECK(!bobbin_done(tasks[0]) && socket_send(echo, "x", 1) == 1);
    const bool cancels_all = roll(scene, 2);
    for (size_t i = cancels_all ? 0 : 2; i < 4; i++)
        bobbin_cancel(tasks[i]);
    for (size_t i = 0; i < 4; i++) {
        const bobbin_result result = bobbin_await(tasks[i]);
        CHECK(result.status ? i || cancels_all : result.value.i == BOBBIN_READABLE);
    }
    socket_close(echo);
}

enum { ROW = 64 };

struct table {
    bobbin_pool *pool;
    unsigned *cells;
    size_t count;
};

static int scramble_cells(void *row, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    for (unsigned *cell = (unsigned *)row + begin; begin < end; begin++, cell++)
        *cell += 1 + ((unsigned)(uintptr_t)cell * 2654435761U >> 8 << 8);
    return BOBBIN_OK;
}

static int scramble_rows(void *argument, size_t begin, size_t end, unsigned lane) {
    const struct table *table = argument;
    CHECK(lane <= bobbin_pool_workers(table->pool));
    for (; begin < end; begin++)
        CHECK(bobbin_for(table->pool, ROW, 0, scramble_cells, &table->cells[begin * ROW]) == 0);
    return BOBBIN_OK;
}

static int compare_cells(const void *a, const void *b, void *unused) {
    (void)unused;
    return (*(const unsigned *)a > *(const unsigned *)b) -
           (*(const unsigned *)a < *(const unsigned *)b);
}

/* Counts the cells that were visited once, and are in order. */
static void count_good_cells(void *argument, size_t begin, size_t end, void *good) {
    const unsigned *cells = ((const struct table *)argument)->cells;
    for (; begin < end; begin++)
        *(size_t *)good += cells[begin] % 256 == 1 && (!begin || cells[begin - 1] <= cells[begin]);
}

static void add_counts(void *unused, void *left, const void *right) {
    (void)unused;
    *(size_t *)left += *(const size_t *)right;
}

static void loops(struct scene *scene) {
    const size_t rows = 1 + roll(scene, 100);
    struct table table = {scene->pool, calloc(rows * ROW, sizeof(unsigned)), rows * ROW};
    CHECK(table.cells && bobbin_for(scene->pool, rows, 0, scramble_rows, &table) == BOBBIN_OK);
    CHECK(bobbin_sort(scene->pool, table.cells, table.count, sizeof(unsigned), compare_cells,
                      NULL) == 0);
    size_t good = 0;
    CHECK(bobbin_reduce(scene->pool, table.count, 0, &good, sizeof good, count_good_cells,
                        add_counts, &table) == BOBBIN_OK);
    CHECK(good == table.count);
    free(table.cells);
}

struct halves {
    bobbin_pool *pool;
    size_t size, counted;
};

static void count_by_halves(void *argument) {
    struct halves *whole = argument;
    struct halves a = {whole->pool, whole->size / 2, 0};
    struct halves b = {whole->pool, whole->size - a.size, 0};
    if (a.size)
        bobbin_join(whole->pool, count_by_halves, &a, count_by_halves, &b);
    whole->counted += a.size ? a.counted + b.counted : 1;
}

static void joins(struct scene *scene) {
    struct halves whole = {scene->pool, 1 + roll(scene, 20000), 0};
    count_by_halves(&whole);
    CHECK(whole.counted == whole.size);
}

struct stream {
    uintptr_t count, read, written;
};

static int stream_read(void *argument, void **item) {
    struct stream *stream = argument;
    *item = (void *)stream->read;
    return stream->read++ < stream->count ? BOBBIN_OK : BOBBIN_CLOSED;
}

static int stream_transform(void *argument, void *item) {
    return (uintptr_t)item < ((const struct stream *)argument)->count ? BOBBIN_OK : 1;
}

static int stream_write(void *argument, void *item) {
    return (uintptr_t)item == ((struct stream *)argument)->written++ ? BOBBIN_OK : 2;
}

static void pipelines(struct scene *scene) {
    struct stream stream = {roll(scene, 300), 0, 0};
    const bobbin_stages stages = {.read = stream_read,
                                  .transform = stream_transform,
                                  .write = stream_write,
                                  .window = roll(scene, 9)};
    CHECK(bobbin_pipeline(scene->pool, &stages, &stream) == 0 && stream.written == stream.count);
}

static void run_parallel_calls(void *scene) {
    pipelines(scene);
    loops(scene);
}

static bobbin_result stop_with_clean_up(void *scene) {
    CHECK(bobbin_defer(run_parallel_calls, scene) == BOBBIN_OK);
    bobbin_cancel(bobbin_self());
    return bobbin_fail(bobbin_yield());
}

static void clean_ups(struct scene *scene) {
    const bobbin_task stopped = bobbin_post(scene->loop, stop_with_clean_up, scene, NULL);
    CHECK(bobbin_await(stopped).status == BOBBIN_CANCELLED);
}

static int expect_rounding(void *mode, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    return begin < end && fegetround() == *(const int *)mode ? BOBBIN_OK : 1;
}

/* Each link is a blocking job that awaits the next, and makes a parallel call in its own mode. */
static bobbin_result chain_blocking_jobs(void *argument) {
    struct scene *scene = argument;
    CHECK(fegetround() == FE_TONEAREST);
    int mode = roll(scene, 2) ? FE_DOWNWARD : FE_UPWARD;
    CHECK(fesetround(mode) == 0);
    bobbin_result result = bobbin_fail(bobbin_for_with(scene->pool, 200, expect_rounding, &mode,
                                                       &(bobbin_for_options){.max_chunk = 1}));
    CHECK(fesetround(FE_TONEAREST) == 0);
    if (!result.status && roll(scene, 2))
        result = bobbin_await(bobbin_submit(scene->pool, chain_blocking_jobs, scene,
                                            &(bobbin_options){.blocking = true}));
    return result;
}

static void blocking_chains(struct scene *scene) {
    const bobbin_task first =
        bobbin_submit(scene->pool, chain_blocking_jobs, scene, &(bobbin_options){.blocking = true});
    CHECK(bobbin_await(first).status == BOBBIN_OK);
}

const struct scenario shared_scenarios[] = {
    {"guards", guards},
    {"watches", watches},
    {"selects", selects},
    {"channels", channels},
    {"loops", loops},
    {"joins", joins},
    {"pipelines", pipelines},
    {"clean-ups", clean_ups},
    {"blocking chains", blocking_chains},
    {"reusable", soak_reusable_graph},
    {"profiling", soak_profiling},
};
const size_t shared_scenario_count = sizeof shared_scenarios / sizeof *shared_scenarios;
