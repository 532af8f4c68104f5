/* A waiter steals only forks of the work that it awaits, while the victim moves from one work item
 * to the next. Here a fork's argument is the fork_owner under which it was pushed. */
#include "model/bare_scheduler.h"

static char awaited, unrelated;

static void offer(struct thread_state *thread, void *owner) {
    const uint32_t depth = load_relaxed(&thread->forks.depth);
    forks_push_owner(&thread->forks, depth, NULL, owner, NULL);
    forks_publish_owner(&thread->forks);
}

static void take_back(struct thread_state *thread) {
    const uint32_t depth = load_relaxed(&thread->forks.depth) - 1;
    if (forks_pop_owner(&thread->forks, depth) || forks_reclaim_owner(&thread->forks, depth))
        return;
    while (!sleeper_events(&thread->forks.slots[depth].done))
        spin_pause();
    forks_retire_owner(&thread->forks, depth);
}

static void check_is_awaited(const struct find *find) {
    require(find->fork->arg == &awaited);
    sleeper_signal(&find->fork->done);
}

static bool is_awaited(const struct work_filter *filter, const struct work *work) {
    (void)filter;
    return work->owner == &awaited;
}

static void *change_owners(void *argument) {
    struct thread_state *thread = ((struct bare_scheduler *)argument)->other;
    for (unsigned turn = 0; turn < 2; turn++) {
        store_relaxed(&thread->fork_owner, turn ? &unrelated : &awaited);
        offer(thread, load_relaxed(&thread->fork_owner));
        dawdle();
        take_back(thread);
    }
    return NULL;
}

MODEL(a_waiter_steals_only_forks_of_what_it_awaits, 4000) {
    static const struct work_filter filter = {is_awaited};
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 2, 0);
    bare.scheduler.has_barrier = false;
    const pthread_t thread = thread_start(change_owners, &bare);
    struct find find;
    for (unsigned look = 0; look < 3; look++)
        if (search_once(bare.own, &filter, &find))
            check_is_awaited(&find);
    thread_join(thread);
    bare_scheduler_stop(&bare);
}

static void fork_again(void *thief) {
    offer(thief, &awaited);
    take_back(thief);
}

/* The thief has an unrelated fork from before the steal, or pushes one after it. */
static void *steal_between_other_forks(void *argument) {
    struct bare_scheduler *bare = argument;
    const bool forks_first = one_in(2);
    if (forks_first)
        offer(bare->other, &unrelated);
    struct forks *forks = &bare->own->forks;
    find_run(bare->other,
             &(struct find){.kind = FOUND_FORK,
                            .fork = forks_steal(forks, load_relaxed(&forks->indices))});
    if (!forks_first)
        offer(bare->other, &unrelated);
    return NULL;
}

MODEL(an_owner_steals_back_only_parts_of_its_fork, 4000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 2, 0);
    bare.scheduler.has_barrier = false;
    forks_push_owner(&bare.own->forks, 0, fork_again, bare.other, NULL);
    forks_publish_owner(&bare.own->forks);
    const pthread_t thread = thread_start(steal_between_other_forks, &bare);
    struct find find;
    for (unsigned look = 0; look < 8; look++)
        if (search_thief(bare.own, &bare.own->forks.slots[0], &find))
            check_is_awaited(&find);
    thread_join(thread);
    bare_scheduler_stop(&bare);
}

struct chain {
    struct bare_scheduler bare;
    struct thread_state *third, *fourth;
    struct tally is_over;
};

static struct chain *chain;

static void steal_and_run(struct thread_state *thief, struct thread_state *victim) {
    struct forks *forks = &victim->forks;
    struct fork *fork = forks_steal(forks, load_relaxed(&forks->indices));
    if (fork)
        find_run(thief, &(struct find){.kind = FOUND_FORK, .fork = fork});
}

static void fork_on_third_thread(void *owner) {
    offer(chain->third, owner);
    take_back(chain->third);
}

static void fork_on_second_thread(void *owner) {
    struct forks *forks = &chain->bare.other->forks;
    forks_push_owner(forks, 0, fork_on_third_thread, owner, NULL);
    forks_publish_owner(forks);
    dawdle();
    take_back(chain->bare.other);
}

/* The second thread runs the awaited fork, and then reuses its slot for an unrelated one. */
static void *be_second_thread(void *unused) {
    steal_and_run(chain->bare.other, chain->bare.own);
    fork_on_second_thread(&unrelated);
    tally_add(&chain->is_over);
    return unused;
}

static void *be_third_thread(void *unused) {
    for (unsigned tries = 0; tries < 16 && !tally_read(&chain->is_over); tries++) {
        dawdle();
        steal_and_run(chain->third, chain->bare.other);
    }
    return unused;
}

/* Returns the awaited fork, which is public. */
static const struct fork *chain_start(struct chain *scene, void (*run)(void *owner)) {
    *scene = (struct chain){0};
    chain = scene;
    bare_scheduler_start(&scene->bare, 4, 0);
    scene->bare.scheduler.has_barrier = false;
    scene->third = registry_register(&scene->bare.scheduler, true);
    scene->fourth = registry_register(&scene->bare.scheduler, true);
    struct forks *forks = &scene->bare.own->forks;
    forks_push_owner(forks, 0, run, &awaited, NULL);
    forks_publish_owner(forks);
    return &forks->slots[0];
}

MODEL(an_owner_steals_from_its_thiefs_thief_only_parts_of_its_fork, 6000) {
    struct chain scene;
    const struct fork *stolen = chain_start(&scene, fork_on_second_thread);
    const pthread_t threads[] = {thread_start(be_second_thread, NULL),
                                 thread_start(be_third_thread, NULL)};
    struct find find;
    for (unsigned look = 0; look < 16 && !tally_read(&scene.is_over); look++) {
        dawdle();
        if (search_thief(scene.bare.own, stolen, &find))
            check_is_awaited(&find);
    }
    thread_join(threads[0]);
    thread_join(threads[1]);
    bare_scheduler_stop(&scene.bare);
}

static void let_the_owner_look(void *unused) {
    (void)unused;
    tally_add(&chain->bare.progress);
}

/* Publishes the fork and steals it in one step. With two, the indices of the slot's previous theft
 * would be older than the three values that a load can see. */
static struct fork *publish_and_steal(struct forks *forks) {
    uint64_t one_each = 0;
    for (unsigned field = 0; field < 4; field++)
        one_each = one_each << INDEX_BITS | 1;
    return &forks->slots[indices_top(fetch_add(&forks->indices, one_each))];
}

static void stay_until_over(void *unused) {
    (void)unused;
    tally_await(&chain->is_over, 1);
}

static void lend_slot_to(struct thread_state *thief, void (*run)(void *owner),
                         bool thief_forks_afterwards) {
    struct thread_state *victim = chain->bare.other;
    forks_push_owner(&victim->forks, 0, run, &awaited, NULL);
    find_run(thief, &(struct find){.kind = FOUND_FORK, .fork = publish_and_steal(&victim->forks)});
    if (thief_forks_afterwards)
        offer(thief, &unrelated);
    take_back(victim);
}

/* The slot's first thief has an unrelated fork, from before its theft or from after it. */
static void lend_one_slot_twice(void *unused) {
    (void)unused;
    const bool forks_first = one_in(2);
    if (forks_first)
        offer(chain->third, &unrelated);
    lend_slot_to(chain->third, let_the_owner_look, !forks_first);
    lend_slot_to(forks_first ? chain->fourth : chain->third, stay_until_over, false);
}

/* One thread plays all the thieves, so that far more of the runs have the slot reused in time. */
static void *be_every_thief(void *unused) {
    steal_and_run(chain->bare.other, chain->bare.own);
    return unused;
}

MODEL(an_owner_does_not_mix_up_two_thefts_of_one_slot, 20000) {
    struct chain scene;
    const struct fork *stolen = chain_start(&scene, lend_one_slot_twice);
    const pthread_t thread = thread_start(be_every_thief, NULL);
    tally_await(&scene.bare.progress, 1);
    struct find find;
    for (unsigned look = 0; look < 3; look++)
        if (search_thief(scene.bare.own, stolen, &find))
            check_is_awaited(&find);
    tally_add(&scene.is_over);
    thread_join(thread);
    bare_scheduler_stop(&scene.bare);
}
