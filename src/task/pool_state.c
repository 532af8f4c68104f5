#include "task/pool_state.h"

unsigned bobbin_pool_workers(const bobbin_pool *pool) {
    return pool ? pool->scheduler.workers : 0;
}
