/* Pieces from which the tests of deadlock reports build their cycles. */
#ifndef TESTS_INSPECT_CYCLES_H
#define TESTS_INSPECT_CYCLES_H

#include "support/test.h"

/* For search_for_deadlock_after. */
#define SOON 0.02

bobbin_guard *named_guard(const char *name);

void tick_until_report(void);

/* Two coroutines that await each other. */
struct pair {
    bobbin_task tasks[2];   /* the test's references */
    bobbin_task awaited[2]; /* those that the awaits take */
};
/* The options are the first coroutine's. They start at the next tick. */
void post_pair(struct pair *pair, const bobbin_options *options);

/* Makes a true cycle, takes its report, and ends it. So a search has seen all that was waiting
 * before this call, and has reported none of it. It ticks. */
void assert_search_finds_nothing(void);

/* Whether the pool has a thread that searches, and a wait until it has none. That ticks. */
bool search_thread_exists(void);
void wait_for_searches_to_end(void);

#endif
