#include "inspect/live_pools.h"

#include "base/spin.h"
#include "inspect/debugger.h"

/* Protects the list, and each pool's `live`. The list begins where a debugger can find it. */
static struct os_mutex live_pools_mutex = OS_MUTEX_INIT;

static void live_pools_lock(void) {
    os_mutex_lock(&live_pools_mutex);
}

static void live_pools_unlock(void) {
    os_mutex_unlock(&live_pools_mutex);
}

static void live_pools_forget_after_fork(void) {
    bobbin_private_debugger.pools = NULL;
    live_pools_unlock();
}

RUNS_AT_LOAD static void live_pools_load(void) {
    os_on_fork(live_pools_lock, live_pools_unlock, live_pools_forget_after_fork);
}

void live_pools_add(bobbin_pool *pool) {
    live_pools_lock();
    hlist_push(&bobbin_private_debugger.pools, &pool->live.link);
    live_pools_unlock();
}

void live_pools_remove(bobbin_pool *pool) {
    live_pools_lock();
    pool->live.is_leaving = true;
    for (unsigned turns = 0; pool->live.visitors;) {
        live_pools_unlock();
        spin_wait(&turns);
        live_pools_lock();
    }
    hlist_remove(&pool->live.link);
    live_pools_unlock();
}

void live_pools_each_recording(void (*visit)(bobbin_pool *pool, void *argument), void *argument) {
    live_pools_lock();
    for (struct hlist_node *node = bobbin_private_debugger.pools; node; node = node->next) {
        bobbin_pool *pool = CONTAINER_OF(node, bobbin_pool, live.link);
        if (pool->live.is_leaving || !trace_is_recording(&pool->scheduler.trace))
            continue;
        pool->live.visitors++;
        live_pools_unlock();
        visit(pool, argument);
        live_pools_lock();
        pool->live.visitors--;
    }
    live_pools_unlock();
}
