/* Lets a replay take over the waits for a mutex. */
#ifndef BOBBIN_OS_MUTEX_H
#define BOBBIN_OS_MUTEX_H

#include "os/os.h"

/* If this is set, os_mutex_lock does not block the calling thread: it calls this until the mutex is
 * free. See base/turns.h. */
DECLARE_SHARED THREAD_LOCAL void (*os_mutex_yield)(void);

#endif
