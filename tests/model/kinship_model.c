/* A waiter takes only forks of what it waits for, while their owner moves from one subject to the
 * next. A fork's argument here is its subject. */
#include "model/rig.h"

static char awaited, unrelated;

static void offer(struct thread_state *thread, void *subject) {
    const uint32_t depth = load_relaxed(&thread->forks.depth);
    forks_push_owner(&thread->forks, depth, NULL, subject, NULL);
    forks_share_owner(&thread->forks);
}

static void take_back(struct thread_state *thread) {
    const uint32_t depth = load_relaxed(&thread->forks.depth) - 1;
    if (forks_pop_owner(&thread->forks, depth) || forks_reclaim_owner(&thread->forks, depth))
        return;
    while (!sleeper_events(&thread->forks.slots[depth].done))
        spin_pause();
    forks_retire_owner(&thread->forks, depth);
}

static void check_kinship(const struct find *find) {
    require(find->fork->arg == &awaited);
    sleeper_signal(&find->fork->done);
}

static bool is_awaited(const struct work_filter *filter, const struct work *work) {
    (void)filter;
    return work->owner == &awaited;
}

static void *change_subjects(void *argument) {
    struct thread_state *thread = ((struct rig *)argument)->other;
    for (unsigned turn = 0; turn < 2; turn++) {
        store_relaxed(&thread->subject, turn ? &unrelated : &awaited);
        offer(thread, load_relaxed(&thread->subject));
        dawdle();
        take_back(thread);
    }
    return NULL;
}

MODEL(a_waiter_steals_only_forks_of_its_subject, 4000) {
    static const struct work_filter filter = {is_awaited};
    struct rig rig;
    rig_start(&rig, 2, 0);
    rig.scheduler.has_barrier = false;
    const pthread_t thread = thread_start(change_subjects, &rig);
    struct find find;
    for (unsigned look = 0; look < 3; look++)
        if (search_once(rig.own, &filter, &find))
            check_kinship(&find);
    thread_join(thread);
    rig_stop(&rig);
}

static void fork_again(void *thief) {
    offer(thief, &awaited);
    take_back(thief);
}

/* It has unrelated forks from before the theft, or makes one after it. */
static void *steal_between_other_forks(void *argument) {
    struct rig *rig = argument;
    const bool forks_first = one_in(2);
    if (forks_first)
        offer(rig->other, &unrelated);
    struct forks *forks = &rig->own->forks;
    find_run(rig->other, &(struct find){.fork = forks_steal(forks, load_relaxed(&forks->indices))});
    if (!forks_first)
        offer(rig->other, &unrelated);
    return NULL;
}

MODEL(an_owner_steals_back_only_parts_of_its_fork, 4000) {
    struct rig rig;
    rig_start(&rig, 2, 0);
    rig.scheduler.has_barrier = false;
    forks_push_owner(&rig.own->forks, 0, fork_again, rig.other, NULL);
    forks_share_owner(&rig.own->forks);
    const pthread_t thread = thread_start(steal_between_other_forks, &rig);
    struct find find;
    for (unsigned look = 0; look < 8; look++)
        if (search_behind(rig.own, &rig.own->forks.slots[0], &find))
            check_kinship(&find);
    thread_join(thread);
    rig_stop(&rig);
}
