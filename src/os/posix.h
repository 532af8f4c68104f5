/* What the shared POSIX files need from the file for each system. */
#ifndef BOBBIN_OS_POSIX_H
#define BOBBIN_OS_POSIX_H

#include "os/compiler.h"

/* Names the calling thread. */
INTERNAL void posix_set_thread_name(const char *name);
/* At least as many bytes as the system takes from a new thread's stack for thread-local storage. */
INTERNAL size_t posix_stack_overhead(void);

#endif
