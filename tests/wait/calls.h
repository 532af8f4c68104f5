/* Every call that can wait, each set up so that it does wait until it is released. */
#ifndef TESTS_WAIT_CALLS_H
#define TESTS_WAIT_CALLS_H

#include <stddef.h>

/* Calls of one kind behave alike in every context. */
enum call_kind {
    CALL_AWAIT,
    CALL_CANCEL_AND_WAIT,
    CALL_LOCK,
    CALL_CHANNEL,
    CALL_PARALLEL,
    CALL_JOIN,
    CALL_FRAME,
    CALL_KINDS
};

struct waiting_call {
    const char *name;
    enum call_kind kind;
    int (*make)(void); /* returns the call's status, or REFUSED if it failed and has no status */
};

enum { REFUSED = 1000 };

extern const struct waiting_call waiting_calls[];
extern const size_t waiting_call_count;

/* One thread calls these two, before and after the call is made on another. */
void calls_prepare(void);
void calls_release(void);
/* Once the call has ended. */
void calls_clean_up(void);

#endif
