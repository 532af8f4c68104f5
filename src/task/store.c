#include "task/store.h"

#include "base/testing.h"
#include "sched/registry.h"

void store_prepare(struct thread_state *thread) {
    struct slab_cache *caches = ((struct task_thread *)thread)->caches;
    slab_cache_init(&caches[STORE_RECORD], RECORD_SIZE, counter_origin() * STATE_GENERATION,
                    thread->scheduler);
    slab_cache_init(&caches[STORE_CELL], CELL_SIZE, 0, thread->scheduler);
    slab_cache_init(&caches[STORE_BLOCK], BLOCK_SIZE_IN_SLAB, 0, thread->scheduler);
}

void store_dispose(struct thread_state *thread) {
    for (size_t which = 0; which < STORE_CLASSES; which++)
        slab_cache_destroy(&((struct task_thread *)thread)->caches[which]);
}

void store_each_record(const bobbin_pool *pool, void (*visit)(void *task, void *argument),
                       void *argument) {
    const uint32_t made = load_acquire(&pool->scheduler.states_made);
    for (uint32_t index = 0; index < made; index++) {
        const struct task_thread *thread =
            (const struct task_thread *)registry_at(&pool->scheduler, index);
        slab_each(&thread->caches[STORE_RECORD], visit, argument);
    }
}
