/* Comes before each file of the simulated library. */
#ifndef TESTS_SIMULATOR_PRELUDE_H
#define TESTS_SIMULATOR_PRELUDE_H

#include "model/checker/prelude.h"

/* Simulated threads are fibers, so cpus.c exchanges the contents of this section at each switch. */
#define _Thread_local __attribute__((section("thread_locals")))
#define __thread _Thread_local

#endif
