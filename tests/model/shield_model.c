/* The forks of one job raise and lower their shields, and share its two contexts. */
#include "model/stage.h"

static void shield_and_meet(void *meeting) {
    meet(meeting);
    require(!bobbin_shield(true));
    require(bobbin_self().record != NULL && bobbin_shield(false));
}

struct shielded_join {
    bobbin_pool *pool;
    struct meeting meeting;
};

static bobbin_result join_two_shields(void *argument) {
    struct shielded_join *join = argument;
    bobbin_join(join->pool, shield_and_meet, &join->meeting, shield_and_meet, &join->meeting);
    return bobbin_ok();
}

static void spawn_a_join(bobbin_fn body) {
    struct shielded_join join = {stage_pool(2), {.size = 2}};
    const bobbin_task group = bobbin_group(join.pool, NULL);
    require(bobbin_spawn(group, body, &join) == BOBBIN_OK);
    require(bobbin_await(group).status == BOBBIN_OK);
    bobbin_pool_destroy(join.pool);
}

MODEL(shields_of_two_forks_fill_in_one_context, 1000) {
    spawn_a_join(join_two_shields);
}

static void give_the_job_a_record(void *meeting) {
    meet(meeting);
    const bool shields_first = one_in(2);
    bobbin_shield(shields_first);
    require(bobbin_self().record != NULL);
    bobbin_shield(true);
    bobbin_shield(false);
}

/* bobbin_cancelled follows the shielded context's pointer to the record, as soon as it is set. */
static void check_for_a_cancel_under_a_shield(void *meeting) {
    bobbin_shield(true);
    meet(meeting);
    for (unsigned checks = 0; checks < 4; checks++) {
        dawdle();
        require(!bobbin_cancelled());
    }
    bobbin_shield(false);
}

static bobbin_result join_self_and_check(void *argument) {
    struct shielded_join *join = argument;
    bobbin_join(join->pool, give_the_job_a_record, &join->meeting,
                check_for_a_cancel_under_a_shield, &join->meeting);
    return bobbin_ok();
}

MODEL(a_shielded_fork_sees_the_whole_record_that_another_made, 1000) {
    spawn_a_join(join_self_and_check);
}
