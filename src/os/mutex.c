/* Adds to the system's mutex a record of its holder, for assertions. */
#include "os/mutex.h"

#include "os/fork.h"
#include "os/native_mutex.h"

DEFINE_SHARED THREAD_LOCAL void (*os_mutex_yield)(void);
RESET_IN_FORKED_CHILD(os_mutex_yield, NULL);

#if defined(NDEBUG) || defined(BOBBIN_MODEL)

static void mutex_note_holder(struct os_mutex *mutex, bool is_held) {
    (void)mutex;
    (void)is_held;
}

bool os_mutex_is_held(const struct os_mutex *mutex) {
    (void)mutex;
    return true;
}

#else

/* Its address identifies the thread. */
static THREAD_LOCAL char mutex_holder_tag;

static void mutex_note_holder(struct os_mutex *mutex, bool is_held) {
    mutex->holder = is_held ? &mutex_holder_tag : NULL;
}

bool os_mutex_is_held(const struct os_mutex *mutex) {
    return mutex->holder == &mutex_holder_tag;
}

#endif

void os_mutex_init(struct os_mutex *mutex) {
    native_mutex_init(&mutex->native);
    mutex_note_holder(mutex, false);
}

void os_mutex_destroy(struct os_mutex *mutex) {
    native_mutex_destroy(&mutex->native);
}

void os_mutex_lock(struct os_mutex *mutex) {
    if (UNLIKELY(os_mutex_yield))
        while (!native_mutex_try_lock(&mutex->native))
            os_mutex_yield();
    else
        native_mutex_lock(&mutex->native);
    mutex_note_holder(mutex, true);
}

bool os_mutex_try_lock(struct os_mutex *mutex) {
    if (!native_mutex_try_lock(&mutex->native))
        return false;
    mutex_note_holder(mutex, true);
    return true;
}

void os_mutex_unlock(struct os_mutex *mutex) {
    mutex_note_holder(mutex, false);
    native_mutex_unlock(&mutex->native);
}
