/* What mutex.c needs from each system. */
#ifndef BOBBIN_OS_NATIVE_MUTEX_H
#define BOBBIN_OS_NATIVE_MUTEX_H

#include "os/os.h"

INTERNAL void native_mutex_init(os_native_mutex *mutex);
INTERNAL void native_mutex_destroy(os_native_mutex *mutex);
INTERNAL void native_mutex_lock(os_native_mutex *mutex);
INTERNAL bool native_mutex_try_lock(os_native_mutex *mutex);
INTERNAL void native_mutex_unlock(os_native_mutex *mutex);

#endif
