/* A external thread holds a pass for each scheduler that it has used, and hands them in as it
 * exits. Either side may go first, so a pass is honoured only while its scheduler is in the live
 * ring. */
#include "sched/external.h"

#include "base/memory.h"
#include "sched/registry.h"

#include <errno.h>

struct registration {
    struct registration *next;
    uint64_t scheduler_id;
    struct thread_state *thread;
};

DEFINE_SHARED THREAD_LOCAL struct thread_lookup own_states;

static pthread_mutex_t live_lock = PTHREAD_MUTEX_INITIALIZER;
static struct list live_schedulers = {&live_schedulers, &live_schedulers};
static uint64_t schedulers_made;
static pthread_key_t exit_key;
static bool has_exit_key;
static int atfork_error;

static void live_lock_take(void) {
    pthread_mutex_lock(&live_lock);
}

static void live_lock_give(void) {
    pthread_mutex_unlock(&live_lock);
}

static bool registration_is_live(const struct registration *pass) {
    for (struct list *at = live_schedulers.next; at != &live_schedulers; at = at->next)
        if (load_relaxed(&CONTAINER_OF(at, struct scheduler, registration)->id) ==
            pass->scheduler_id)
            return true;
    return false;
}

/* Frees the passes whose schedulers are gone, and with `leaving` the others too. */
static void registrations_drop(bool leaving) {
    live_lock_take();
    for (struct registration **from = &own_states.passes; *from;) {
        struct registration *pass = *from;
        const bool is_live = registration_is_live(pass);
        if (is_live && !leaving) {
            from = &pass->next;
            continue;
        }
        if (is_live)
            thread_state_vacate(pass->thread);
        *from = pass->next;
        free(pass);
    }
    own_states.recent_id = 0;
    live_lock_give();
}

static void external_exits(void *unused) {
    (void)unused;
    registrations_drop(true);
}

/* The child of a fork has none of the threads, so its inherited schedulers count as gone. */
static void forget_after_fork(void) {
    list_init(&live_schedulers);
    own_states.home = NULL;
    live_lock_give();
}

/* A thread must not run external_exits once the library has been unloaded. */
__attribute__((destructor)) static void external_unload(void) {
    live_lock_take();
    if (has_exit_key)
        pthread_key_delete(exit_key);
    live_lock_give();
}

/* A fork that is under way misses handlers added later, so they come before any use of the lock. */
__attribute__((constructor)) static void external_load(void) {
    /* The lock is held across free, so a fork must take it before the allocator's. Handlers run
     * newest first, and an allocator may add its own at its first use. */
    void *volatile first_use = malloc(1);
    free(first_use);
    atfork_error = pthread_atfork(live_lock_take, live_lock_give, forget_after_fork);
}

static int external_prepare_process(void) {
    const int error = atfork_error ? atfork_error : pthread_key_create(&exit_key, external_exits);
    has_exit_key = !error;
    return error;
}

int external_add_scheduler(struct scheduler *scheduler) {
    live_lock_take();
    const int error = has_exit_key ? 0 : external_prepare_process();
    store_relaxed(&scheduler->id, ++schedulers_made);
    list_append(&live_schedulers, &scheduler->registration);
    live_lock_give();
    return error;
}

void external_remove_scheduler(struct scheduler *scheduler) {
    live_lock_take();
    list_remove(&scheduler->registration);
    store_relaxed(&scheduler->id,
                  ++schedulers_made); /* no thread finds its thread state here again */
    live_lock_give();
    registrations_drop(false);
}

static struct thread_state *external_register(struct scheduler *scheduler) {
    registrations_drop(false);
    const int saved_errno = errno;
    struct registration *pass = memory_allocate(sizeof *pass);
    struct thread_state *thread = NULL;
    if (pass && pthread_setspecific(exit_key, &own_states) == 0)
        thread = registry_register(scheduler, false);
    errno = saved_errno;
    if (!thread) {
        free(pass);
        return NULL;
    }
    thread_state_occupy(thread);
    *pass = (struct registration){own_states.passes, load_relaxed(&scheduler->id), thread};
    own_states.passes = pass;
    return thread;
}

struct thread_state *thread_state_look_up(struct scheduler *scheduler, bool may_register) {
    const uint64_t id = load_relaxed(&scheduler->id);
    struct thread_state *thread = own_states.home;
    if (!thread || thread->scheduler != scheduler) {
        const struct registration *pass = own_states.passes;
        while (pass && pass->scheduler_id != id)
            pass = pass->next;
        thread = pass ? pass->thread : may_register ? external_register(scheduler) : NULL;
    }
    if (thread) {
        own_states.recent_id = id;
        own_states.recent = thread;
    }
    return thread;
}
