/* A scheduler with no threads of its own, whose worker counts a model sets by hand. A model then
 * makes two or three of a worker's calls against each other, and so meets a narrow race in a few
 * runs. */
#ifndef BOBBIN_MODEL_BARE_SCHEDULER_H
#define BOBBIN_MODEL_BARE_SCHEDULER_H

#include "model/model.h"
#include "sched/idle.h"
#include "sched/registry.h"
#include "sched/scheduler.h"
#include "sched/search.h"

#define COUNTS_RUNNING_THREAD (COUNTS_THREAD + COUNTS_ACTIVE)

struct bare_scheduler {
    struct scheduler scheduler;
    struct scheduler_client client;   /* a model adds the callbacks that it needs */
    struct thread_state *own, *other; /* for the model's thread, and for the one that it starts */
    struct tally progress;
    unsigned plain;
};

/* Timed sleeps never end in it, so that polling cannot make up for a lost wake-up. */
void bare_scheduler_start(struct bare_scheduler *bare, uint32_t workers, uint64_t counts);
void bare_scheduler_stop(struct bare_scheduler *bare);

#endif
