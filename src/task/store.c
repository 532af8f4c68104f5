#include "task/store.h"

#include "base/testing.h"
#include "sched/registry.h"

void store_prepare(struct thread_state *thread) {
    struct slab_cache *caches = ((struct task_thread *)thread)->caches;
    struct scheduler *scheduler = thread->scheduler;
    /* Generations start above 0, which is what a purged record reads as. */
    const uint64_t generation = counter_origin() ? counter_origin() : 1;
    slab_cache_init(&caches[STORE_RECORD], scheduler->allocator, RECORD_SIZE,
                    generation * STATE_GENERATION, scheduler);
    slab_cache_init(&caches[STORE_CELL], scheduler->allocator, CELL_SIZE, 0, scheduler);
    slab_cache_init(&caches[STORE_BLOCK], scheduler->allocator, BLOCK_SIZE_IN_SLAB, 0, scheduler);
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

static void *heap_copy_allocate(const struct task *task, size_t size) {
    if (size > SIZE_MAX - CACHE_LINE)
        return NULL;
    size_t *header = memory_alloc_lines(pool_of(task)->scheduler.allocator, CACHE_LINE + size);
    if (!header)
        return NULL;
    *header = CACHE_LINE + size;
    return (char *)header + CACHE_LINE;
}

bool record_copy_arg(struct task_thread *thread, struct task *task, size_t size) {
    const enum trait place = size <= CELL_SIZE            ? TRAIT_COPY_IN_CELL
                             : size <= BLOCK_SIZE_IN_SLAB ? TRAIT_COPY_IN_BLOCK
                                                          : TRAIT_COPY_ON_HEAP;
    void *copy = place == TRAIT_COPY_ON_HEAP
                     ? heap_copy_allocate(task, size)
                     : store_take(thread, place == TRAIT_COPY_IN_CELL ? STORE_CELL : STORE_BLOCK);
    if (!copy)
        return false;
    task->arg = memcpy(copy, task->arg, size);
    task->traits |= (uint16_t)place;
    return true;
}

void record_free_copy(const struct task *task) {
    if (task->traits & TRAIT_COPY_IN_CELL) {
        store_give(task->arg, STORE_CELL);
    } else if (task->traits & TRAIT_COPY_IN_BLOCK) {
        store_give(task->arg, STORE_BLOCK);
    } else if (task->traits & TRAIT_COPY_ON_HEAP) {
        size_t *header = (size_t *)(void *)((char *)task->arg - CACHE_LINE);
        memory_free_lines(pool_of(task)->scheduler.allocator, header, *header);
    }
}

struct task_extras *record_need_extras(struct task_thread *thread, struct task *task) {
    struct task_extras *extras = task_extras(task);
    if (!extras && (extras = store_take(thread, STORE_CELL))) {
        *extras = (struct task_extras){.priority = {task->priority}};
        store_release(&task->extras, extras);
    }
    return extras;
}
