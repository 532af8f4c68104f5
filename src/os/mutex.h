/* What mutex.c needs from each system. */
#ifndef BOBBIN_OS_MUTEX_H
#define BOBBIN_OS_MUTEX_H

#include "os/os.h"

/* If this is set, os_mutex_lock does not block the calling thread: it calls this until the mutex is
 * free. See base/turns.h. */
DECLARE_SHARED THREAD_LOCAL void (*os_mutex_yield)(void);

INTERNAL void native_mutex_init(os_native_mutex *mutex);
INTERNAL void native_mutex_destroy(os_native_mutex *mutex);
INTERNAL void native_mutex_lock(os_native_mutex *mutex);
INTERNAL bool native_mutex_try_lock(os_native_mutex *mutex);
INTERNAL void native_mutex_unlock(os_native_mutex *mutex);

#endif
