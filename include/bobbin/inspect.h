/* Inspecting a pool: counters, a dump of its tasks, and traces. Any thread may call these. */
#ifndef BOBBIN_INSPECT_H
#define BOBBIN_INSPECT_H

#include <bobbin/pool.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A pool's counters. The first five are totals since the pool was created. */
typedef struct {
    uint64_t jobs_run;      /* job bodies started, on any thread; forks do not count */
    uint64_t steals;        /* jobs and forks that one thread took from another's queue */
    uint64_t failed_steals; /* attempts to steal that another thread won */
    uint64_t sleeps;        /* times that a worker or a spare thread slept for lack of work */
    uint64_t wakes;         /* times that such a thread was woken for new work */
    /* Tasks that have not ended or still have a reference. Jobs from bobbin_spawn do not count. */
    uint64_t live_tasks;
    unsigned threads; /* how many threads the pool has now that run jobs, timers or watches */
    /* What the pool and the objects made from it now hold from its allocator, or from malloc. */
    uint64_t heap_bytes;
    /* What they now hold from the operating system: task records, coroutines' stacks and trace
     * buffers. A stack or a buffer counts in full, though only its touched pages take memory. */
    uint64_t mapped_bytes;
    uint64_t reserved[6]; /* room for later counters */
} bobbin_stats;

/* Reads the counters without stopping the pool, so they may not all come from the same instant. The
 * time that it takes is proportional to the largest number of tasks that the pool has had at
 * once. */
bobbin_stats bobbin_pool_stats(const bobbin_pool *pool);

/* Writes the live tasks to `out`, or to stderr if `out` is NULL, as a tree that shows what each
 * task is waiting for. It takes none of the pool's locks, so a debugger can call it in a hung
 * program. It does not close the stream. Fails with BOBBIN_NO_MEMORY; with BOBBIN_CLOSED if it
 * cannot write to `out`; or with BOBBIN_TIMED_OUT if another thread keeps `out` locked for a
 * second. */
int bobbin_dump(bobbin_pool *pool, FILE *out);

/* Starts recording a trace. The trace uses a bounded amount of memory: events that do not fit are
 * dropped and counted. Returns BOBBIN_INVALID if a trace is already being recorded. If the
 * environment has BOBBIN_TRACE=file.json, the pool is traced for its whole life, and this call does
 * nothing. */
int bobbin_trace_start(bobbin_pool *pool);

/* Stops recording, and writes the trace to `out` as Chrome trace JSON, which Perfetto opens. If
 * `out` is NULL, the trace is discarded. It does not close the stream. Under BOBBIN_TRACE it writes
 * a copy of the trace so far, and recording continues. Fails with BOBBIN_INVALID if no trace is
 * being recorded; with BOBBIN_NO_MEMORY; or with BOBBIN_CLOSED if it cannot write to `out`. */
int bobbin_trace_stop(bobbin_pool *pool, FILE *out);

#ifdef __cplusplus
}
#endif

#endif
