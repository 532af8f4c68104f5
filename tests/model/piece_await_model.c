/* A loop thread waits in a parallel call whose pieces await tasks. See wait/piece_awaits.h. */
#include "model/stage.h"

enum target_kind { ENDS_BY_ITSELF, NEEDS_THE_LOOP, NEEDS_UNWINDING, TARGET_KINDS };

struct scene {
    bobbin_pool *pool;
    bobbin_loop *loop;
    struct meeting meeting;
    struct piece {
        struct scene *scene;
        enum target_kind kind;
        bobbin_task target;
    } pieces[2];
    struct tally reports, refusals;
};

static void count_deadlock(void *scene, int status, const char *message) {
    if (status == BOBBIN_DEADLOCK)
        tally_add(&((struct scene *)scene)->reports);
    else if (status != BOBBIN_NO_MEMORY)
        engine_fail("the pool reports: %s", message);
}

static bobbin_result yield_until_stopped(void *unused) {
    (void)unused;
    while (bobbin_yield() == BOBBIN_OK) {
    }
    return bobbin_ok();
}

static void await_target(void *argument) {
    static const int statuses[TARGET_KINDS] = {[ENDS_BY_ITSELF] = BOBBIN_TIMED_OUT,
                                               [NEEDS_THE_LOOP] = BOBBIN_DEADLOCK,
                                               [NEEDS_UNWINDING] = BOBBIN_CANCELLED};
    struct piece *piece = argument;
    meet(&piece->scene->meeting);
    if (piece->kind == ENDS_BY_ITSELF)
        piece->target = bobbin_promise(piece->scene->pool, &(bobbin_options){.timeout = 5e-3});
    else if (piece->kind == NEEDS_UNWINDING)
        bobbin_cancel(piece->target);
    require(bobbin_await(piece->target).status == statuses[piece->kind]);
    if (piece->kind == NEEDS_THE_LOOP)
        tally_add(&piece->scene->refusals);
}

static void join_both_pieces(void *argument) {
    struct scene *scene = argument;
    bobbin_join(scene->pool, await_target, &scene->pieces[0], await_target, &scene->pieces[1]);
}

/* The meeting puts each piece on a worker of its own, so the two share the call's list. */
MODEL(the_await_of_a_piece_ends_or_is_refused, 2000) {
    struct scene scene = {.meeting.size = 3};
    scene.pool = bobbin_pool_create(&(bobbin_pool_options){
        .workers = 2, .spare_threads = 1, .on_error = count_deadlock, .user = &scene});
    scene.loop = bobbin_loop_create(scene.pool, NULL);
    bobbin_release(bobbin_start(scene.loop, yield_until_stopped, NULL, NULL));
    for (struct piece *piece = scene.pieces; piece < scene.pieces + 2; piece++) {
        *piece = (struct piece){.scene = &scene, .kind = engine_random(TARGET_KINDS)};
        if (piece->kind != ENDS_BY_ITSELF)
            piece->target = bobbin_start(scene.loop, yield_until_stopped, NULL, NULL);
    }
    bobbin_join(scene.pool, meet, &scene.meeting, join_both_pieces, &scene);
    require(tally_read(&scene.reports) == tally_read(&scene.refusals));
    bobbin_loop_destroy(scene.loop);
    bobbin_pool_destroy(scene.pool);
}
