/* Watches a fault happen, in a child process. */
#ifndef TESTS_FIBER_OVERFLOW_H
#define TESTS_FIBER_OVERFLOW_H

/* The address at which `action` faults; NULL if it returns. It may start a thread only if
 * threads_may_start_after_fork(). */
char *fault_address(void (*action)(void *arg), void *arg);
/* A thread that `action` starts with pthread_create needs this. Only one at a time may have it. */
void use_handler_stack(void);

#endif
