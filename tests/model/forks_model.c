/* The split deque: an owner that forks and joins, and two thieves that steal and force-publish. */
#include "base/clock.h"
#include "model/model.h"
#include "sched/forks.h"

enum { MOST_FORKS = 6 };

struct scene {
    struct forks forks;
    unsigned forks_left, share_odds;
    unsigned runs[MOST_FORKS];
    struct tally is_over;
};

static void count_run(void *argument) {
    ++*(unsigned *)argument;
}

static void *steal_until_over(void *argument) {
    struct scene *scene = argument;
    for (unsigned tries = 0; tries < 16 && !tally_read(&scene->is_over); tries++) {
        const uint64_t indices = load_relaxed(&scene->forks.indices);
        struct fork *fork = forks_steal(&scene->forks, indices);
        if (fork) {
            fork->run(fork->arg);
            sleeper_signal(&fork->done);
        } else if (indices_top(indices) == indices_split(indices)) {
            forks_force_publish(&scene->forks, indices);
        }
    }
    return NULL;
}

static void fork_and_join(struct scene *scene, uint32_t depth) {
    struct forks *forks = &scene->forks;
    unsigned *runs = &scene->runs[--scene->forks_left];
    forks_push_owner(forks, depth, count_run, runs, NULL);
    if (one_in(scene->share_odds))
        forks_publish_owner(forks);
    while (scene->forks_left && depth + 1 < FORK_SLOTS && one_in(2))
        fork_and_join(scene, depth + 1);
    if (forks_pop_owner(forks, depth) || forks_reclaim_owner(forks, depth)) {
        count_run(runs);
    } else {
        while (!sleeper_events(&forks->slots[depth].done))
            sleeper_sleep(&forks->slots[depth].done, NEVER);
        forks_retire_owner(forks, depth);
    }
    require(*runs == 1);
}

MODEL(each_fork_runs_once, 50000) {
    settings.has_membarrier = true;
    struct scene scene = {.forks_left = 1 + engine_random(MOST_FORKS),
                          .share_odds = 1U << engine_random(5)};
    const pthread_t thieves[] = {thread_start(steal_until_over, &scene),
                                 thread_start(steal_until_over, &scene)};
    while (scene.forks_left)
        fork_and_join(&scene, 0);
    tally_add(&scene.is_over);
    thread_join(thieves[0]);
    thread_join(thieves[1]);
    require(forks_look_empty(&scene.forks));
}

/* Force-publishing takes two compare-and-swaps with a barrier between. If each thief began again
 * with the first, the second ones could all fail. */
static void *force_publish_twice(void *argument) {
    struct scene *scene = argument;
    for (unsigned tries = 0; tries < 2; tries++) {
        forks_force_publish(&scene->forks, fetch_add(&scene->forks.indices, 0));
        const struct fork *fork = forks_steal(&scene->forks, fetch_add(&scene->forks.indices, 0));
        if (fork)
            fork->run(fork->arg);
    }
    require(indices_split(fetch_add(&scene->forks.indices, 0)) == 1);
    return NULL;
}

MODEL(two_thieves_complete_one_forced_publication, 5000) {
    settings.has_membarrier = true;
    struct scene scene = {0};
    forks_push_owner(&scene.forks, 0, count_run, &scene.runs[0], NULL);
    const pthread_t other = thread_start(force_publish_twice, &scene);
    force_publish_twice(&scene);
    thread_join(other);
    require(scene.runs[0] == 1);
}
