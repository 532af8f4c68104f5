/* What a peer's program is given, and what it must define. The harness supplies main(), the input,
 * the clock and the checks, and the work itself is the same machine code for every peer. */
#ifndef BENCH_HARNESS_PEER_H
#define BENCH_HARNESS_PEER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "catalog/workload.h"

struct edge {
    uint32_t before, after;
};

/* A process runs one workload, so there is one of these. */
struct trial {
    const struct workload *workload;
    size_t size;
    unsigned threads; /* that may run at once, the caller included */
    unsigned idiom;   /* an index into the entry's idioms */
    void (*job)(size_t index);
    void (*body)(size_t begin, size_t end);
    const float *addends; /* with `sums`, the data of `body`, for a loop that is to be inlined */
    float *sums;
    const uint32_t *terms; /* with `prefix_sums`, the data of a scan */
    uint32_t *prefix_sums;
    /* A graph, whose node i calls job(i). Every edge leads to a higher index, and only node 0 has
     * no edge to it. */
    size_t node_count, edge_count;
    const struct edge *edges;
    uint64_t *keys;
    int (*compare)(const void *a, const void *b, void *arg);
    double metrics[MOST_METRICS];
};
extern struct trial trial;

struct entry {
    enum kind kind;
    /* One run. What it returns, plus what its jobs gave to tally_add, must be the right answer. */
    uint64_t (*run)(void);
    /* NULL, or a NULL-terminated list of ways to do it. Each is tried, and the fastest counts. */
    const char *const *idioms;
    void (*prepare)(void), (*finish)(void); /* untimed; may be NULL */
};

enum { COUNTER_KINDS = MOST_METRICS - 1 };
struct peer {
    const struct entry *entries; /* up to one of KIND_NONE */
    /* Sets up trial.threads running threads, calls `measure`, and tears them down. May be NULL. */
    void (*host)(void (*measure)(void));
    void (*read_counters)(uint64_t counters[COUNTER_KINDS]); /* may be NULL */
};
extern const struct peer peer;

enum {
    PRODUCERS = 4,
    NESTED_ROWS = 20,
    CHANNEL_CAPACITY = 1024,
    TICKS_A_RUN = 1000,
};

/* ---- The work ---- */

void tally_add(uint64_t value); /* to a counter of the calling thread's own */
uint64_t sum_floats(size_t begin, size_t end);
uint32_t sum_terms(size_t begin, size_t end);
/* `sum` is that of the terms before `begin`. Returns that of the terms before `end`. */
uint32_t write_prefix_sums(size_t begin, size_t end, uint32_t sum);
uint64_t take_last_prefix_sum(void);       /* a scan's answer; clears it for the next run */
void grid_cell(size_t row, size_t column); /* needs the cells above it and to its left */
uint64_t sequence_next(uint64_t digest, uint64_t item);

/* Where part `part` of `parts` equal parts of the trial's items begins. */
static inline size_t part_begin(size_t part, size_t parts) {
    return trial.size * part / parts;
}

/* For peers whose loops are cut by hand: some numbers of blocks to try. */
extern const char *const block_idioms[];
size_t block_count(void);

/* Takes the latency samples. `post` must make another thread call latency_arrived(); `settle`, if
 * given, then reaps that job. */
uint64_t sample_latency(void (*post)(void), void (*settle)(void));
void latency_arrived(void);

/* ---- Support ---- */

/* Calls `body` with 0 to count - 1, each on a thread of its own; 0 runs on the caller's. */
void on_threads(unsigned count, void (*body)(unsigned index));
uint64_t nanoseconds_now(void);
void sleep_until(uint64_t nanoseconds); /* on that clock */
void spin_for(uint64_t nanoseconds);
void *allocate(size_t count, size_t size); /* zeroed; never NULL */
__attribute__((noreturn)) void give_up(const char *why);
__attribute__((noreturn)) void skip(const char *why);

static inline void require(bool condition, const char *otherwise) {
    if (!condition)
        give_up(otherwise);
}

#ifdef __cplusplus
}

// An entry with nothing to prepare. C++17 has no designated initializers.
constexpr entry way(kind what, uint64_t (*run)(), const char *const *idioms = nullptr) {
    return {what, run, idioms, nullptr, nullptr};
}
#endif

#endif
