#include "watch/watcher.h"

#include "task/complete.h"
#include "watch/descriptors.h"

#include <errno.h>

enum { WATCHER_BATCH = 64 }; /* the events of one wait, where the system keeps the set */

struct watcher {
    struct os_poller poller;
    /* Only the watcher's thread uses these. One block holds the items, and then the scratch memory.
     */
    struct os_poll_item *items;
    size_t capacity;

    struct os_mutex lock; /* protects the fields below, and the `promise` fields of each watch */
    struct descriptor_table descriptors;
    uint64_t round;
    bool round_has_cancel, has_thread, stopping;
};

static struct watcher *watcher_of(const bobbin_pool *pool) {
    return load_acquire(&pool->watcher);
}

static size_t watcher_items_size(size_t capacity) {
    return capacity * sizeof(struct os_poll_item) + (capacity + 1) * OS_POLL_SCRATCH;
}

static bool watcher_resize_items(struct watcher *watcher, size_t capacity) {
    struct allocator *allocator = watcher->descriptors.allocator;
    struct os_poll_item *items = memory_alloc(allocator, watcher_items_size(capacity));
    if (!items)
        return false;
    memory_free(allocator, watcher->items, watcher_items_size(watcher->capacity));
    watcher->items = items;
    watcher->capacity = capacity;
    return true;
}

/* Tells the poller what the descriptor's watches now want, and frees it if it has none. */
static int watcher_update(struct watcher *watcher, struct watched_descriptor *watched) {
    ASSERT(os_mutex_is_held(&watcher->lock));
    const int wanted = descriptor_wanted_events(watched);
    const int error =
        wanted || watched->armed_events
            ? os_poller_change(&watcher->poller, watched->descriptor, watched->armed_events, wanted)
            : 0;
    if (!wanted) {
        descriptors_remove(&watcher->descriptors, watched);
        return 0;
    }
    if (!error)
        watched->armed_events = wanted;
    return error;
}

/* Steps 2 and 3 for each watch that wants one of `ready`, and does not ignore `round`. */
static void descriptor_claim_watches(struct watched_descriptor *watched, int ready, int status,
                                     uint64_t round, struct completion_list *completions) {
    for (int events = 1; events <= ALL_EVENTS; events++) {
        struct list *watches = &watched->watches[events - 1];
        while ((events & ready) && !list_is_empty(watches)) {
            struct task *task = CONTAINER_OF(watches->next, struct task, promise.in_descriptor);
            if (task->promise.first_round > round)
                break;
            list_pop_front(watches);
            if (task_advance(handle_of(task), PHASE_WAITING, PHASE_RUNNING, 0))
                completions_add(completions, task,
                                status ? bobbin_fail(status) : bobbin_ok_int(events & ready));
        }
    }
}

static void watcher_end_all(struct watcher *watcher, struct watched_descriptor *watched, int status,
                            struct completion_list *completions) {
    descriptor_claim_watches(watched, ALL_EVENTS, status, UINT64_MAX, completions);
    watcher_update(watcher, watched);
}

static void watcher_dispatch(struct watcher *watcher, struct os_poll_item item,
                             struct completion_list *completions) {
    struct watched_descriptor *watched = descriptors_find(&watcher->descriptors, item.descriptor);
    if (!watched)
        return;
    descriptor_claim_watches(watched, item.events, BOBBIN_OK, watcher->round, completions);
    /* If it cannot be watched any longer, it has been closed, and no call on it would block. */
    if (watcher_update(watcher, watched))
        watcher_end_all(watcher, watched, BOBBIN_OK, completions);
}

/* Fills `items` for a wait, and returns their count. If there is no memory for them all, the newest
 * descriptors' watches fail. */
static size_t watcher_list_items(struct watcher *watcher, struct completion_list *completions) {
    if (OS_POLLER_KEEPS_SET)
        return watcher->capacity;
    const struct descriptor_table *table = &watcher->descriptors;
    if (table->count > watcher->capacity && !watcher_resize_items(watcher, 2 * table->count))
        while (table->count > watcher->capacity)
            watcher_end_all(watcher,
                            CONTAINER_OF(table->all.previous, struct watched_descriptor, in_all),
                            BOBBIN_NO_MEMORY, completions);
    size_t count = 0;
    for (struct list *link = table->all.next; link != &table->all; link = link->next) {
        const struct watched_descriptor *watched =
            CONTAINER_OF(link, struct watched_descriptor, in_all);
        watcher->items[count++] = (struct os_poll_item){watched->descriptor, watched->armed_events};
    }
    return count;
}

static void watcher_main(void *subject) {
    struct watcher *watcher = subject;
    for (size_t ready = 0;;) {
        struct completion_list completions = {0};
        /* A replay's clock must not jump between a descriptor's removal and its watches' ends. */
        turns_count_outside_work(ready != 0);
        os_mutex_lock(&watcher->lock);
        for (size_t i = 0; i < ready; i++)
            watcher_dispatch(watcher, watcher->items[i], &completions);
        const size_t count = watcher_list_items(watcher, &completions);
        const bool stopping = watcher->stopping;
        watcher->round++;
        watcher->round_has_cancel = false;
        os_mutex_unlock(&watcher->lock);

        completions_run(&completions);
        turns_count_outside_work(-(ready != 0));
        if (stopping)
            return;
        ready = os_poller_wait(&watcher->poller, watcher->items, count,
                               watcher->items + watcher->capacity);
    }
}

int watcher_add(struct task *task, int events, enum lock_patience patience) {
    struct watcher *watcher = watcher_of(pool_of(task));
    int error = 0;
    if (!mutex_acquire(&watcher->lock, patience))
        return WATCHER_GAVE_UP;
    if (task_phase(task) == PHASE_WAITING) {
        struct watched_descriptor *watched =
            descriptors_find_or_add(&watcher->descriptors, task->promise.descriptor);
        error = ENOMEM;
        if (watched) {
            task->promise.first_round = watcher->round + watcher->round_has_cancel;
            list_append(&watched->watches[events - 1], &task->promise.in_descriptor);
            error = watcher_update(watcher, watched);
        }
        if (watched && error) {
            list_remove(&task->promise.in_descriptor);
            watcher_update(watcher, watched);
        }
    }
    os_mutex_unlock(&watcher->lock);
    return error;
}

bool watcher_remove(struct task *task, enum lock_patience patience) {
    struct watcher *watcher = watcher_of(pool_of(task));
    if (!watcher)
        return true;
    if (!mutex_acquire(&watcher->lock, patience))
        return false;
    if (task->promise.in_descriptor.next) {
        list_remove(&task->promise.in_descriptor);
        watcher->round_has_cancel = true;
        watcher_update(watcher, descriptors_find(&watcher->descriptors, task->promise.descriptor));
    }
    os_mutex_unlock(&watcher->lock);
    return true;
}

/* ---- Starting and stopping ---- */

static void watcher_free(struct watcher *watcher) {
    struct allocator *allocator = watcher->descriptors.allocator;
    descriptors_dispose(&watcher->descriptors);
    os_mutex_destroy(&watcher->lock);
    memory_free(allocator, watcher->items, watcher_items_size(watcher->capacity));
    memory_free_lines(allocator, watcher, sizeof *watcher);
}

static void watcher_close(struct watcher *watcher) {
    os_poller_close(&watcher->poller);
    watcher_free(watcher);
}

/* If several threads create one at once, the first to publish it wins. */
int watcher_prepare(bobbin_pool *pool) {
    if (watcher_of(pool))
        return 0;
    struct watcher *watcher = memory_alloc_lines(pool->scheduler.allocator, sizeof *watcher);
    if (!watcher)
        return ENOMEM;
    os_mutex_init(&watcher->lock);
    descriptors_init(&watcher->descriptors, pool->scheduler.allocator);
    const int error =
        watcher_resize_items(watcher, WATCHER_BATCH) ? os_poller_open(&watcher->poller) : ENOMEM;
    void *none = NULL;
    if (error)
        watcher_free(watcher);
    else if (!compare_swap(&pool->watcher, &none, watcher))
        watcher_close(watcher);
    return error;
}

int watcher_start(bobbin_pool *pool, enum lock_patience patience) {
    struct watcher *watcher = watcher_of(pool);
    if (!mutex_acquire(&watcher->lock, patience))
        return WATCHER_GAVE_UP;
    int error = 0;
    if (!watcher->has_thread)
        error = patience == LOCK_OR_GIVE_UP
                    ? WATCHER_GAVE_UP
                    : thread_set_start_outside(&pool->scheduler.threads, "watch", 0, watcher_main,
                                               watcher);
    watcher->has_thread = !error;
    os_mutex_unlock(&watcher->lock);
    return error;
}

void watcher_shut_down(bobbin_pool *pool) {
    struct watcher *watcher = watcher_of(pool);
    if (!watcher)
        return;
    os_mutex_lock(&watcher->lock);
    watcher->stopping = true;
    os_mutex_unlock(&watcher->lock);
    os_poller_wake(&watcher->poller);
}

void watcher_dispose(bobbin_pool *pool) {
    if (watcher_of(pool))
        watcher_close(watcher_of(pool));
}
