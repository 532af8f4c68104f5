/* Jobs on Bobbin: in groups, by handle and in a graph. */
#include "peers/bobbin/runs.h"

#include <stdlib.h>

static bobbin_result one_job(void *index) {
    trial.job((size_t)index);
    return bobbin_ok();
}

static void spawn_range(size_t begin, size_t end) {
    const bobbin_task group = bobbin_group(pool, NULL);
    for (size_t i = begin; i < end; i++)
        require_ok(bobbin_spawn(group, one_job, (void *)i));
    await_ok(group);
}

uint64_t run_jobs(void) {
    spawn_range(0, trial.size);
    return 0;
}

static void produce(unsigned index) {
    spawn_range(part_begin(index, PRODUCERS), part_begin(index + 1, PRODUCERS));
}

uint64_t run_jobs_from_four(void) {
    on_threads(PRODUCERS, produce);
    return 0;
}

uint64_t run_jobs_one_by_one(void) {
    for (size_t i = 0; i < trial.size; i++)
        await_ok(bobbin_submit(pool, one_job, (void *)i, NULL));
    return 0;
}

static bobbin_result fib(void *argument) {
    const intptr_t n = (intptr_t)argument;
    if (n < 2)
        return bobbin_ok_int(n);
    const bobbin_task forked = bobbin_submit(pool, fib, (void *)(n - 2), NULL);
    const int64_t own = fib((void *)(n - 1)).value.i;
    return bobbin_ok_int(own + await_ok(forked).i);
}

uint64_t run_fib_handles(void) {
    return (uint64_t)fib((void *)trial.size).value.i;
}

enum { COLUMN_BITS = 16 };

static bobbin_result one_cell(void *argument) {
    const size_t place = (size_t)argument;
    grid_cell(place >> COLUMN_BITS, place & ((1U << COLUMN_BITS) - 1));
    return bobbin_ok();
}

const char *const wavefront_starts[] = {"run once it is built", "run as it is built", NULL};

/* `latest` holds each column's newest cell, after one empty handle for the left edge. In the first
 * idiom, the first cell follows a promise. */
uint64_t run_wavefront(void) {
    const size_t side = trial.size;
    bobbin_task *latest = allocate(side + 1, sizeof *latest);
    const bobbin_task built = bobbin_promise(pool, NULL);
    if (trial.idiom == 0)
        latest[1] = bobbin_retain(built);
    bobbin_options options = {.after_count = 2};
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++) {
            const bobbin_task above = latest[column + 1];
            options.after = &latest[column];
            latest[column + 1] =
                bobbin_submit(pool, one_cell, (void *)(row << COLUMN_BITS | column), &options);
            bobbin_release(above);
        }
    }
    require_ok(bobbin_resolve(built, bobbin_ok()));
    bobbin_release(built);
    for (size_t column = side; column > 0; column--)
        await_ok(latest[column]);
    free(latest);
    return 0;
}

static bobbin_graph *graph;

void build_graph(void) {
    graph = bobbin_graph_create(pool);
    require(graph != NULL, "cannot create the graph");
    for (size_t i = 0; i < trial.node_count; i++)
        require(bobbin_graph_add(graph, NULL, one_job, (void *)i) >= 0, "cannot add a node");
    for (size_t i = 0; i < trial.edge_count; i++)
        require_ok(
            bobbin_graph_order(graph, (int)trial.edges[i].before, (int)trial.edges[i].after));
}

void destroy_graph(void) {
    bobbin_graph_destroy(graph);
}

uint64_t run_graph(void) {
    await_ok(bobbin_graph_run(graph, NULL));
    return 0;
}

static bobbin_result arrive(void *unused) {
    (void)unused;
    latency_arrived();
    return bobbin_ok();
}

static bobbin_task posted;

static void post(void) {
    require_ok(bobbin_spawn(posted, arrive, NULL));
}

uint64_t run_latency(void) {
    posted = bobbin_group(pool, NULL);
    const uint64_t samples = sample_latency(post, NULL);
    await_ok(posted);
    return samples;
}
