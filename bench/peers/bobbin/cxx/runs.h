/* The workloads of the C++ interface, and the C that each is compared with. They are in a program
 * of their own, so that the other workloads run without the C++ runtime. */
#ifndef BENCH_PEERS_BOBBIN_CXX_RUNS_H
#define BENCH_PEERS_BOBBIN_CXX_RUNS_H

#include "harness/peer.h"

#include <bobbin.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "peers/bobbin/runs.h"

/* So many jobs are submitted, and then awaited newest first. */
enum { JOBS_A_BATCH = 100 };

/* What a job is given, which is 32 bytes. It returns their sum. */
struct terms {
    uint64_t a, b, c, d;
};

/* lambdas.cpp */
uint64_t run_lambda_jobs(void);
uint64_t run_lambda_loop(void);
uint64_t run_lambda_sort(void);

/* by_hand.c */
uint64_t run_copied_jobs(void);
uint64_t run_loop_by_hand(void);

#ifdef __cplusplus
}
#endif

#endif
