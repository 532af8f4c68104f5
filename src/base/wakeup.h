/* A descriptor that one thread makes readable for another's event loop. */
#ifndef BOBBIN_BASE_WAKEUP_H
#define BOBBIN_BASE_WAKEUP_H

#include "os/compiler.h"

/* The descriptor, or -1 and errno. */
INTERNAL int wakeup_open(void);
INTERNAL void wakeup_signal(int wakeup);
INTERNAL void wakeup_clear(int wakeup);
INTERNAL void wakeup_close(int wakeup);

#endif
