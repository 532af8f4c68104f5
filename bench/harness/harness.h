/* What the files of the harness share, and peers do not see. */
#ifndef BENCH_HARNESS_HARNESS_H
#define BENCH_HARNESS_HARNESS_H

#include "harness/peer.h"

struct fixture {
    uint64_t answer; /* of one run */
    double operations;
    void (*before_each_run)(void);      /* untimed; may be NULL */
    bool (*data_is_right)(size_t runs); /* after that many runs since the last call; may be NULL */
};

/* Makes the trial's input. */
struct fixture fixture_create(void);
/* The inputs that are graphs. grid_graph is grid_fixture with the nodes and edges listed. */
struct fixture grid_fixture(void);
struct fixture grid_graph(void);
struct fixture stages_graph(void);

enum { SHORT_WORK_NS = 5000 }; /* a frame has 200 of these */

struct effort {
    double seconds; /* of timed runs */
    unsigned runs;  /* if not 0: exactly this many, of each idiom, with no warm-up */
};

/* Fills in trial.metrics, and leaves trial.idiom at the idiom that they are for. */
void measure_entry(const struct entry *chosen, const struct fixture *input, struct effort effort);

/* So that "more workers than CPUs" means the same on every machine. */
void hold_to_two_cpus(void);
/* Moves each thread to another CPU once, without pinning it. The kernel may start two on one CPU
 * and leave them there for longer than a trial lasts, which ruins any pool that spins. */
void spread_threads(void);

/* The sum of all that was given to tally_add since the last call. No job may be running. */
uint64_t tally_take(void);
double process_cpu_nanoseconds(void);

#endif
