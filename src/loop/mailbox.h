/* A loop's lock-free inbox: any thread adds, and the loop's thread takes all at once.
 * An empty mailbox can be armed. The one sender who finds it so must alert the loop, and says when
 * it has, for that is its last touch of memory that the loop may then free.
 * Invariant: while the loop's thread sleeps or its descriptor is watched, the mailbox is armed or
 * an alert is owed. */
#ifndef BOBBIN_LOOP_MAILBOX_H
#define BOBBIN_LOOP_MAILBOX_H

#include "base/list.h"
#include "sched/sleeper.h"

enum mail_kind { MAIL_WAKE, MAIL_START, MAIL_STOP, MAIL_NUDGE };

struct mailbox {
    OWN_CACHE_LINE atomic_ptr newest;
    atomic_ptr sleeper;
    atomic_u32 wakeup; /* its descriptor plus one, or 0 */
    atomic_u32 alerts_given;
    /* The loop thread's. */
    OWN_CACHE_LINE uint32_t alerts_owed;
    bool is_armed;
};

/* False if the mailbox is closed. */
INTERNAL bool mailbox_send(struct mailbox *mailbox, struct mail *mail, enum mail_kind kind);

/* The rest is for the loop's thread. This returns a list, oldest first, for mail_next. */
INTERNAL void *mailbox_take(struct mailbox *mailbox, bool close);
INTERNAL struct mail *mail_next(void **list, enum mail_kind *kind);
INTERNAL bool mailbox_looks_empty(const struct mailbox *mailbox);
/* Has the sleeper poked at the next mail. False if there is some already. */
INTERNAL bool mailbox_watch(struct mailbox *mailbox, struct sleeper *sleeper);
INTERNAL void mailbox_unwatch(struct mailbox *mailbox);
/* From now on, mail rings this wakeup. Take the mail afterwards. */
INTERNAL void mailbox_set_wakeup(struct mailbox *mailbox, int wakeup);
INTERNAL void mailbox_wait_for_alerts(struct mailbox *mailbox);

/* -1 if there is none. */
static inline int mailbox_wakeup(const struct mailbox *mailbox) {
    return (int)load_relaxed(&mailbox->wakeup) - 1;
}

#endif
