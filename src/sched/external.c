/* An external thread has a registration for each scheduler that it has used, and gives up those
 * thread states as it exits. The scheduler may be destroyed first, so a registration is used only
 * while its scheduler is in `live_schedulers`. */
#include "sched/external.h"

#include "base/memory.h"
#include "sched/registry.h"

#include <errno.h>

struct registration {
    struct registration *next;
    uint64_t scheduler_id;
    struct thread_state *thread;
};

static pthread_mutex_t live_lock = PTHREAD_MUTEX_INITIALIZER;
static struct list live_schedulers = {&live_schedulers, &live_schedulers};
static uint64_t schedulers_made;
static pthread_key_t exit_key;
static bool has_exit_key;
static int atfork_error;

static void live_lock_acquire(void) {
    pthread_mutex_lock(&live_lock);
}

static void live_lock_release(void) {
    pthread_mutex_unlock(&live_lock);
}

static bool registration_is_live(const struct registration *registration) {
    for (struct list *at = live_schedulers.next; at != &live_schedulers; at = at->next)
        if (load_relaxed(&CONTAINER_OF(at, struct scheduler, in_live_schedulers)->id) ==
            registration->scheduler_id)
            return true;
    return false;
}

/* Frees the caller's registrations with destroyed schedulers, and if it is exiting, all others. */
static void registrations_drop(bool is_exiting) {
    live_lock_acquire();
    for (struct registration **from = &own_states.registrations; *from;) {
        struct registration *registration = *from;
        const bool is_live = registration_is_live(registration);
        if (is_live && !is_exiting) {
            from = &registration->next;
            continue;
        }
        if (is_live)
            registry_unregister(registration->thread);
        *from = registration->next;
        free(registration);
    }
    own_states.recent_id = 0;
    live_lock_release();
}

static void external_exits(void *unused) {
    (void)unused;
    registrations_drop(true);
}

/* A child process has none of the pool threads, so it treats inherited schedulers as destroyed. */
static void forget_after_fork(void) {
    list_init(&live_schedulers);
    own_states.pool_thread = NULL;
    live_lock_release();
}

/* A thread must not run external_exits once the library has been unloaded. */
__attribute__((destructor)) static void external_unload(void) {
    live_lock_acquire();
    if (has_exit_key)
        pthread_key_delete(exit_key);
    live_lock_release();
}

/* A fork() in progress ignores handlers added later, so add them before the lock is first used. */
__attribute__((constructor)) static void external_load(void) {
    /* The lock is held across free, so a fork must take it before the allocator's. Handlers run
     * newest first, and an allocator may add its own at its first use. */
    void *volatile first_use = malloc(1);
    free(first_use);
    atfork_error = pthread_atfork(live_lock_acquire, live_lock_release, forget_after_fork);
}

static int external_prepare_process(void) {
    const int error = atfork_error ? atfork_error : pthread_key_create(&exit_key, external_exits);
    has_exit_key = !error;
    return error;
}

int external_add_scheduler(struct scheduler *scheduler) {
    live_lock_acquire();
    const int error = has_exit_key ? 0 : external_prepare_process();
    store_relaxed(&scheduler->id, ++schedulers_made);
    list_append(&live_schedulers, &scheduler->in_live_schedulers);
    live_lock_release();
    return error;
}

void external_remove_scheduler(struct scheduler *scheduler) {
    live_lock_acquire();
    list_remove(&scheduler->in_live_schedulers);
    /* With a new id, no thread's `recent_id` or registration matches the scheduler again. */
    store_relaxed(&scheduler->id, ++schedulers_made);
    live_lock_release();
    registrations_drop(false);
}

static struct thread_state *external_register(struct scheduler *scheduler) {
    registrations_drop(false);
    const int saved_errno = errno;
    struct registration *registration = memory_allocate(sizeof *registration);
    struct thread_state *thread = NULL;
    if (registration && pthread_setspecific(exit_key, &own_states) == 0)
        thread = registry_register(scheduler, false);
    errno = saved_errno;
    if (!thread) {
        free(registration);
        return NULL;
    }
    thread_state_bind(thread);
    *registration =
        (struct registration){own_states.registrations, load_relaxed(&scheduler->id), thread};
    own_states.registrations = registration;
    return thread;
}

struct thread_state *thread_state_look_up(struct scheduler *scheduler, bool may_register) {
    const uint64_t id = load_relaxed(&scheduler->id);
    struct thread_state *thread = own_states.pool_thread;
    if (!thread || thread->scheduler != scheduler) {
        const struct registration *registration = own_states.registrations;
        while (registration && registration->scheduler_id != id)
            registration = registration->next;
        thread = registration   ? registration->thread
                 : may_register ? external_register(scheduler)
                                : NULL;
    }
    if (thread) {
        own_states.recent_id = id;
        own_states.recent = thread;
    }
    return thread;
}
