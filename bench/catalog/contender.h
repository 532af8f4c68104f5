/* Who takes part in the benchmark. */
#ifndef BENCH_CATALOG_CONTENDER_H
#define BENCH_CATALOG_CONTENDER_H

enum contender {
    CONTENDER_BOBBIN,
    CONTENDER_BASELINE, /* Bobbin again, set up as the workload's baseline says */
    CONTENDER_TBB,
    CONTENDER_GCC_OPENMP,
    CONTENDER_LLVM_OPENMP,
    CONTENDER_PTHREADPOOL,
    CONTENDER_LIBUV,
    CONTENDER_BOOST,
    CONTENDER_RAYON,
    CONTENDER_TASKFLOW,
    CONTENDER_MUTEX_QUEUE,
    CONTENDER_PTHREADS,
    CONTENDER_SERIAL,
    CONTENDER_COUNT
};

/* Sets of contenders, one bit each. */
enum {
    SET_BASELINE = 1 << CONTENDER_BASELINE,
    SET_TBB = 1 << CONTENDER_TBB,
    SET_OPENMP = 1 << CONTENDER_GCC_OPENMP | 1 << CONTENDER_LLVM_OPENMP,
    SET_LIBUV = 1 << CONTENDER_LIBUV,
    SET_BOOST = 1 << CONTENDER_BOOST,
    SET_PTHREADS = 1 << CONTENDER_PTHREADS,
    SET_SERIAL = 1 << CONTENDER_SERIAL,
    SET_PEERS = SET_TBB | SET_OPENMP | 1 << CONTENDER_PTHREADPOOL | SET_LIBUV | SET_BOOST |
                1 << CONTENDER_RAYON | 1 << CONTENDER_TASKFLOW | 1 << CONTENDER_MUTEX_QUEUE,
};

struct contender_info {
    const char *key;     /* in JSON */
    const char *program; /* its file among the peers' programs */
    const char *label;
    const char *colour;
};

extern const struct contender_info contenders[CONTENDER_COUNT];

#endif
