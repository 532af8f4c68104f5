#include "parallel/fork.h"

#include "sched/lent_stack.h"
#include "sched/search.h"

struct stolen_wait {
    struct thread_wait thread_wait;
    struct thread_state *thread;
    const struct fork *stolen;
    struct join_resource *resource;
};

static bool stolen_wait_runs_fork(void *argument) {
    const struct stolen_wait *waiting = argument;
    struct find find;
    if (!search_thief(waiting->thread, waiting->stolen, &find))
        return false;
    find_run(waiting->thread, &find);
    return true;
}

static bool stolen_wait_helps(struct thread_wait *thread_wait) {
    struct stolen_wait *waiting = CONTAINER_OF(thread_wait, struct stolen_wait, thread_wait);
    return !(waiting->resource && waiting->resource->is_released) &&
           thread_state_help(waiting->thread, stolen_wait_runs_fork, waiting);
}

static void stolen_wait_releases(struct thread_wait *thread_wait) {
    struct join_resource *resource =
        CONTAINER_OF(thread_wait, struct stolen_wait, thread_wait)->resource;
    if (resource && !resource->is_released && own_states.pool_thread)
        resource->release_if_unneeded(resource);
}

bool fork_reclaim_or_join(struct thread_state *thread, uint32_t depth, struct origin *origin,
                          struct join_resource *resource) {
    if (forks_reclaim_owner(&thread->forks, depth))
        return true;
    struct fork *stolen = &thread->forks.slots[depth];
    const bool may_help = thread_state_may_help(thread);
    struct long_wait long_wait = {.stolen = stolen};
    struct stolen_wait waiting = {.thread_wait = {.scheduler = thread->scheduler,
                                                  .sleeper = &stolen->done,
                                                  .is_polling = may_help,
                                                  .long_wait = &long_wait,
                                                  .help = may_help ? stolen_wait_helps : NULL,
                                                  .before_block = stolen_wait_releases},
                                  .thread = thread,
                                  .stolen = stolen,
                                  .resource = resource};
    origin_wait(origin, &waiting.thread_wait);
    long_wait_end(&thread->scheduler->long_waits, &long_wait);
    forks_retire_owner(&thread->forks, depth);
    return false;
}
