/* Watches against cancels, and against the reuse of a descriptor's number. This file replaces the
 * system's poller with one that has a single descriptor, and behaves as epoll does. */
#include "base/futex.h"
#include "model/stage.h"
#include "os/poller.h"

#include <math.h>

enum { DESCRIPTOR = 7 };

struct kernel {
    struct os_mutex lock;
    atomic_u32 changes;
    bool is_readable, is_in_set, is_armed, is_woken;
};

static struct kernel *kernel;

static void kernel_unlock_and_wake(void) {
    fetch_add(&kernel->changes, 1);
    os_mutex_unlock(&kernel->lock);
    futex_wake(&kernel->changes);
}

static void kernel_set(bool *flag, bool value) {
    os_mutex_lock(&kernel->lock);
    *flag = value;
    kernel_unlock_and_wake();
}

int os_poller_open(struct os_poller *poller) {
    (void)poller;
    return 0;
}

void os_poller_close(struct os_poller *poller) {
    (void)poller;
}

void os_poller_wake(struct os_poller *poller) {
    (void)poller;
    kernel_set(&kernel->is_woken, true);
}

int os_poller_change(struct os_poller *poller, intptr_t descriptor, int from, int to) {
    (void)poller;
    os_mutex_lock(&kernel->lock);
    require(descriptor == DESCRIPTOR && kernel->is_in_set == (from != 0));
    kernel->is_in_set = kernel->is_armed = to != 0;
    kernel_unlock_and_wake();
    return 0;
}

size_t os_poller_wait(struct os_poller *poller, struct os_poll_item *items, size_t count,
                      void *scratch) {
    (void)poller;
    require(count && scratch);
    for (;;) {
        os_mutex_lock(&kernel->lock);
        const bool is_ready = kernel->is_armed && kernel->is_readable, is_woken = kernel->is_woken;
        const uint32_t changes = load_relaxed(&kernel->changes);
        kernel->is_armed &= !is_ready;
        kernel->is_woken = false;
        os_mutex_unlock(&kernel->lock);
        if (is_ready || is_woken) {
            dawdle();
            items[0] = (struct os_poll_item){DESCRIPTOR, OS_READABLE};
            return is_ready;
        }
        futex_wait(&kernel->changes, changes, INFINITY);
    }
}

static void descriptor_close_and_reopen(void) {
    os_mutex_lock(&kernel->lock);
    require(!kernel->is_in_set);
    kernel->is_readable = false;
    os_mutex_unlock(&kernel->lock);
}

static bobbin_result watch_and_cancel(void *pool) {
    const bobbin_task watch = bobbin_watch(pool, DESCRIPTOR, BOBBIN_READABLE,
                                           &(bobbin_options){.timeout = one_in(4) ? 1e-6 : 0});
    dawdle();
    if (!one_in(4))
        bobbin_cancel(watch);
    const bobbin_result result = bobbin_await(watch);
    require(result.status ? result.status == BOBBIN_CANCELLED || result.status == BOBBIN_TIMED_OUT
                          : result.value.i == BOBBIN_READABLE);
    return bobbin_ok();
}

MODEL(an_ended_watch_leaves_nothing_for_the_next_descriptor_with_its_number, 3000) {
    struct kernel state = {0};
    os_mutex_init(&state.lock);
    kernel = &state;
    bobbin_pool *pool = stage_pool(1);
    struct actor other;
    actor_start(&other, pool, AS_THREAD, watch_and_cancel, pool);
    dawdle();
    kernel_set(&state.is_readable, true);
    if (one_in(2))
        watch_and_cancel(pool);
    actor_finish(&other);

    descriptor_close_and_reopen();
    const bobbin_task watch = bobbin_watch(pool, DESCRIPTOR, BOBBIN_READABLE, NULL);
    dawdle();
    require(!bobbin_done(watch));
    kernel_set(&state.is_readable, true);
    require(bobbin_await(watch).status == BOBBIN_OK);
    bobbin_pool_destroy(pool);
    os_mutex_destroy(&state.lock);
}
