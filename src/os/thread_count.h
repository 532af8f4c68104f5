/* How many threads the process has. */
#ifndef BOBBIN_OS_THREAD_COUNT_H
#define BOBBIN_OS_THREAD_COUNT_H

#include "os/compiler.h"

/* 0 where the system does not say. */
INTERNAL unsigned os_process_thread_count(void);

#endif
