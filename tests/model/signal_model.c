/* A thread that takes signals so often that no sleep of its own ever runs out. */
#include "base/spin.h"
#include "model/stage.h"

#include <limits.h>

MODEL(timed_sleeps_end_under_constant_signals, 20) {
    bobbin_pool *pool = stage_pool(1);
    const bobbin_task promise = bobbin_promise(pool, NULL);
    settings.interrupts_timed_sleeps = true;
    spin_wait(&(unsigned){UINT_MAX});
    require(!bobbin_wait_for(promise, 1e-3));
    settings.interrupts_timed_sleeps = false;
    bobbin_release(promise);
    bobbin_pool_destroy(pool);
}
