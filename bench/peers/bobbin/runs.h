/* Bobbin's side of each workload, through the public interface alone. */
#ifndef BENCH_PEERS_BOBBIN_RUNS_H
#define BENCH_PEERS_BOBBIN_RUNS_H

#include "harness/peer.h"

#include <bobbin.h>

extern bobbin_pool *pool;

static inline void require_ok(int status) {
    if (status != BOBBIN_OK)
        give_up(bobbin_strerror(status));
}

static inline bobbin_value await_ok(bobbin_task task) {
    const bobbin_result result = bobbin_await(task);
    require_ok(result.status);
    return result.value;
}

/* jobs.c */
uint64_t run_jobs(void);
uint64_t run_jobs_from_four(void);
uint64_t run_jobs_one_by_one(void);
uint64_t run_fib_handles(void);
extern const char *const wavefront_starts[];
uint64_t run_wavefront(void);
void build_graph(void);
void destroy_graph(void);
uint64_t run_graph(void);
uint64_t run_latency(void);

/* loops.c */
extern const char *const grains[];
uint64_t run_loop(void);
uint64_t run_loop_with_grain(void);
uint64_t run_nested_loop(void);
uint64_t run_reduce(void);
uint64_t run_scan(void);
uint64_t run_sort(void);

/* sharing.c */
uint64_t run_guard(void);
uint64_t run_channel(void);

/* coroutines.c */
void open_loop(void);
void open_budgeted_loop(void);
void close_loop(void);
void start_yielders(void);
void start_sleepers(void);
uint64_t run_tick(void);
uint64_t run_idle_ticks(void);
uint64_t run_start(void);
void warm_stacks(void);
uint64_t run_burst(void);
uint64_t run_budgeted_ticks(void);
uint64_t run_round_trip(void);
uint64_t run_live_coroutines(void);
void start_generator(void);
void stop_generator(void);
uint64_t run_generator(void);

/* overheads.c */
void warm_pool(void);
void put_features_to_use(void);
void end_features(void);
uint64_t run_trace(void);

#endif
