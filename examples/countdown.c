/* A countdown in game time, which stands still during a pause that is measured in real time. */
#include "check.h"

#include <bobbin.h>

static bobbin_result count_down(void *loop) {
    for (int left = 3; left > 0; left--) {
        printf("%d\n", left);
        bobbin_wait_seconds(1);
    }
    puts("go");
    return bobbin_ok_double(bobbin_loop_time(loop).real_time);
}

static bobbin_result pause_game(void *loop) {
    puts("paused");
    bobbin_loop_set_time_scale(loop, 0);
    const int status = bobbin_wait_real_seconds(5);
    bobbin_loop_set_time_scale(loop, 1);
    return bobbin_fail(status);
}

int main(void) {
    bobbin_pool *pool = bobbin_pool_create(NULL);
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    CHECK(pool && loop);

    const bobbin_task countdown = bobbin_start(loop, count_down, loop, NULL);
    bobbin_release(bobbin_start(loop, pause_game, loop, &(bobbin_options){.delay = 1.5}));
    while (!bobbin_done(countdown))
        bobbin_loop_tick(loop, 1.0 / 64);
    CHECK(bobbin_await(countdown).value.d == 3 + 5);
    CHECK(bobbin_loop_time(loop).time == 3);

    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
    return 0;
}
