/* A real pool for the models that go through the public interface, and bodies that they share. */
#ifndef BOBBIN_MODEL_STAGE_H
#define BOBBIN_MODEL_STAGE_H

#include "model/model.h"

#include <bobbin.h>

/* A report from it fails the run, unless it is of threads or memory running out. */
bobbin_pool *stage_pool(unsigned workers);
/* It has one worker, and may report BOBBIN_INVALID too. */
bobbin_pool *stage_pool_that_refuses(void);

/* Whoever comes to it stays, like a long job, until `size` have come. So it is a hang unless the
 * scheduler runs that many at once. */
struct meeting {
    unsigned size;
    struct tally present;
};

void meet(void *meeting);
bobbin_result meet_as_job(void *meeting);
/* Adds one to a plain unsigned, and returns the sum. */
bobbin_result count_up(void *counter);

/* Holds the task's lock as a preempted thread would, unless the task has ended. */
void hold_lock_awhile(bobbin_task task);

enum actor_kind { AS_THREAD, AS_JOB, AS_COROUTINE };

/* A body that runs beside the model's own thread. A coroutine gets a thread and a loop of its own.
 */
struct actor {
    bobbin_pool *pool;
    bobbin_fn body;
    void *argument;
    enum actor_kind kind;
    pthread_t thread;
    bobbin_task job;
};

void actor_start(struct actor *actor, bobbin_pool *pool, enum actor_kind kind, bobbin_fn body,
                 void *argument);
void actor_finish(struct actor *actor);

/* Runs one body as a thread or a coroutine, one as a thread or a job, and one on the caller. */
void act_together(bobbin_pool *pool, bobbin_fn first, bobbin_fn second, bobbin_fn own,
                  void *argument);

#endif
