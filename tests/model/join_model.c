/* Forks in a whole pool: requested, force-published, stolen, and stolen back by an owner that
 * waits. */
#include "model/stage.h"

struct branch {
    bobbin_pool *pool;
    unsigned leaves; /* wanted on the way down, and counted on the way up */
};

static void count_leaves(void *argument) {
    struct branch *branch = argument;
    if (branch->leaves == 1) {
        dawdle();
        return;
    }
    const unsigned some = 1 + engine_random(branch->leaves - 1);
    struct branch left = {branch->pool, some};
    struct branch right = {branch->pool, branch->leaves - some};
    branch->leaves = 0;
    bobbin_join(branch->pool, count_leaves, &left, count_leaves, &right);
    branch->leaves = left.leaves + right.leaves;
}

static bobbin_result count_a_tree(void *pool) {
    const unsigned leaves = 3 + engine_random(5);
    struct branch root = {pool, leaves};
    count_leaves(&root);
    require(root.leaves == leaves);
    return bobbin_ok();
}

MODEL(a_join_sees_what_both_halves_did, 2000) {
    bobbin_pool *pool = stage_pool(1 + engine_random(2));
    struct actor actor;
    actor_start(&actor, pool, AS_JOB, count_a_tree, pool);
    if (one_in(2))
        count_a_tree(pool);
    actor_finish(&actor);
    bobbin_pool_destroy(pool);
}

struct twins {
    bobbin_pool *pool;
    struct meeting meeting;
    bobbin_task selves[2];
    struct tally places;
};

static void ask_for_self(void *argument) {
    struct twins *twins = argument;
    meet(&twins->meeting);
    twins->selves[tally_add(&twins->places)] = bobbin_self();
}

static bobbin_result ask_in_both_halves(void *argument) {
    struct twins *twins = argument;
    bobbin_join(twins->pool, ask_for_self, twins, ask_for_self, twins);
    require(twins->selves[0].record && twins->selves[0].record == twins->selves[1].record &&
            twins->selves[0].generation == twins->selves[1].generation);
    return bobbin_ok();
}

/* A spawned job has no record until it asks for one. */
MODEL(both_halves_of_a_job_are_one_task, 1500) {
    struct twins twins = {.pool = stage_pool(2), .meeting.size = 2};
    const bobbin_task group = bobbin_group(twins.pool, NULL);
    require(bobbin_spawn(group, ask_in_both_halves, &twins) == BOBBIN_OK);
    require(bobbin_await(group).status == BOBBIN_OK);
    bobbin_pool_destroy(twins.pool);
}
