#include "base/trimmer.h"

#include "base/spin.h"

enum { TRIM_STACK_BYTES = 256 * 1024 }; /* it calls the user's allocator */
enum { SCHEDULING_IS_STOPPED = 1, SCHEDULING_CALL = 2 };

bool trimmer_run(struct trimmer *trimmer) {
    bool has_more = false;
    os_mutex_lock(&trimmer->caches_lock);
    for (struct trimmed_cache *cache = load_acquire(&trimmer->caches); cache; cache = cache->next)
        has_more |= cache->trim(cache);
    os_mutex_unlock(&trimmer->caches_lock);
    return has_more;
}

static void trimmer_main(struct os_thread_start *start) {
    struct trimmer *trimmer = CONTAINER_OF(start, struct trimmer, start);
    trimmer->has_more = trimmer_run(trimmer);
    store_relaxed(&trimmer->is_trimming, false); /* the join orders `has_more` */
}

void trimmer_init(struct trimmer *trimmer, struct thread_set *threads,
                  void (*schedule_trim)(void *context), void *context) {
    *trimmer = (struct trimmer){
        .schedule = schedule_trim,
        .context = context,
        .threads = threads,
        .start = {.run = trimmer_main, .stack_size = TRIM_STACK_BYTES, .name = "bobbin-trim"}};
    os_mutex_init(&trimmer->caches_lock);
}

void trimmer_join(struct trimmer *trimmer) {
    if (trimmer->has_thread)
        os_thread_join(trimmer->thread);
    trimmer->has_thread = false;
}

bool trimmer_poll(struct trimmer *trimmer) {
    if (load_relaxed(&trimmer->is_trimming))
        return true;
    trimmer_join(trimmer);
    if (!exchange(&trimmer->is_requested, false) && !trimmer->has_more)
        return false;
    store_relaxed(&trimmer->is_trimming, true);
    /* Under replay, no thread of the library may change anything out of turn. */
    trimmer->has_thread =
        !trimmer->threads->takes_turns &&
        thread_set_create_unlisted(trimmer->threads, &trimmer->thread, &trimmer->start) == 0;
    if (!trimmer->has_thread)
        trimmer_main(&trimmer->start);
    return true;
}

void trimmer_stop_scheduling(struct trimmer *trimmer) {
    fetch_or(&trimmer->scheduling, SCHEDULING_IS_STOPPED);
    for (unsigned turns = 0; load_acquire(&trimmer->scheduling) != SCHEDULING_IS_STOPPED;)
        spin_wait(&turns);
}

void trimmer_destroy(struct trimmer *trimmer) {
    os_mutex_destroy(&trimmer->caches_lock);
}

/* A thread that is still in `schedule` cannot stand in for this one: its polls may be over. */
void trimmer_request(struct trimmer *trimmer) {
    if (load_relaxed(&trimmer->is_requested) || exchange(&trimmer->is_requested, true))
        return;
    if (!(fetch_add(&trimmer->scheduling, SCHEDULING_CALL) & SCHEDULING_IS_STOPPED))
        trimmer->schedule(trimmer->context);
    fetch_sub(&trimmer->scheduling, (uint32_t)SCHEDULING_CALL);
}

void trimmer_add(struct trimmer *trimmer, struct trimmed_cache *cache,
                 bool (*trim)(struct trimmed_cache *cache)) {
    if (cache->trim)
        return;
    cache->trim = trim;
    void *first = load_relaxed(&trimmer->caches);
    do {
        cache->next = first;
    } while (!compare_swap(&trimmer->caches, &first, cache));
}

void trimmer_remove(struct trimmer *trimmer, struct trimmed_cache *cache) {
    if (!cache->trim)
        return;
    os_mutex_lock(&trimmer->caches_lock);
    void *first = cache;
    if (!compare_swap(&trimmer->caches, &first, cache->next)) {
        struct trimmed_cache *before = first;
        while (before->next != cache)
            before = before->next;
        before->next = cache->next;
    }
    os_mutex_unlock(&trimmer->caches_lock);
    cache->trim = NULL;
}
