/* A forked child starts clean. Its one thread is a copy of the thread that forked, which may have
 * been inside a job or a coroutine, but the child may use only pools of its own. So each
 * thread-local variable that leads to a pool, or says what the thread is doing, is reset there. */
#ifndef BOBBIN_OS_FORK_H
#define BOBBIN_OS_FORK_H

#include "os/os.h"

/* Put RESET_IN_FORKED_CHILD(variable, value); after the variable's definition. */
#define RESET_IN_FORKED_CHILD(variable, value)                                                     \
    static void variable##_reset(void) {                                                           \
        (variable) = (value);                                                                      \
    }                                                                                              \
    RUNS_AT_LOAD static void variable##_register_reset(void) {                                     \
        os_on_fork(NULL, NULL, variable##_reset);                                                  \
    }                                                                                              \
    _Static_assert(1, "it takes a semicolon")

#endif
