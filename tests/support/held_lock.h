/* Holds a task's lock, as a thread does that has been preempted. One at a time. */
#ifndef TESTS_SUPPORT_HELD_LOCK_H
#define TESTS_SUPPORT_HELD_LOCK_H

#include <bobbin.h>

/* For the test's own thread. The task must not have ended. */
void hold_lock(bobbin_task task);
/* For any thread. */
void release_lock(void);

#endif
