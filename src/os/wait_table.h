/* What wait_table.c needs from a system that has no futex: a way for one thread to sleep. */
#ifndef BOBBIN_OS_WAIT_TABLE_H
#define BOBBIN_OS_WAIT_TABLE_H

#include "os/os.h"

#ifndef OS_LINUX

INTERNAL void os_sleeper_init(struct os_sleeper *sleeper);
INTERNAL void os_sleeper_destroy(struct os_sleeper *sleeper);
/* Releases `mutex`, sleeps for at most `seconds`, which may be infinite, and takes `mutex` again.
 * It may return early for no reason. */
INTERNAL void os_sleeper_sleep(struct os_sleeper *sleeper, struct os_mutex *mutex, double seconds);
/* The caller holds the mutex that the sleeping thread released. */
INTERNAL void os_sleeper_wake(struct os_sleeper *sleeper);

#endif
#endif
