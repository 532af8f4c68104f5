/* A loop's lock-free queue of messages. Any thread pushes, and the loop thread takes all at once.
 *
 * Alerting the loop thread, with no lost wake-up and no access to freed memory:
 *   1. Before the loop thread sleeps, it stores `sleeper` and swaps `newest` from NULL to
 *      MAILBOX_ARMED. If the swap fails there is mail, and it does not sleep. While another event
 *      loop watches `wakeup`, every take arms the mailbox again.
 *   2. A sender swaps its mail into `newest`. Exactly one sender replaces MAILBOX_ARMED.
 *   3. That sender signals `wakeup` and marks `sleeper`. Then it adds one to `alerts_given`, which
 *      is its last access to the mailbox or the sleeper.
 *   4. When the loop thread finds mail in a mailbox that it armed, it adds one to `alerts_owed`.
 *      Before the sleeper or the loop is freed, it waits until the two counts are equal. */
#ifndef BOBBIN_COROUTINE_MAILBOX_H
#define BOBBIN_COROUTINE_MAILBOX_H

#include "base/list.h"
#include "sched/sleeper.h"

enum mail_kind { MAIL_WAKE, MAIL_START, MAIL_STOP, MAIL_TIME_SCALE };

struct mailbox {
    OWN_CACHE_LINE atomic_ptr newest;
    atomic_ptr sleeper;
    atomic_u64 wakeup; /* an os_wakeup, or 0 */
    atomic_u32 alerts_given;
    /* Only the loop thread uses these. */
    OWN_CACHE_LINE uint32_t alerts_owed;
    bool is_armed;
};

/* Returns false if the mailbox is closed. */
INTERNAL bool mailbox_send(struct mailbox *mailbox, struct mail *mail, enum mail_kind kind);

/* Only the loop thread calls the rest. This returns all mail, oldest first, for mail_next. */
INTERNAL void *mailbox_take(struct mailbox *mailbox, bool close);
INTERNAL struct mail *mail_next(void **list, enum mail_kind *kind);
INTERNAL bool mailbox_looks_empty(const struct mailbox *mailbox);
/* Makes the next mail interrupt the sleeper. Returns false if there is mail already. */
INTERNAL bool mailbox_watch(struct mailbox *mailbox, struct sleeper *sleeper);
INTERNAL void mailbox_unwatch(struct mailbox *mailbox);
/* Makes mail signal this wakeup from now on. Call mailbox_take next, which arms the mailbox. */
INTERNAL void mailbox_set_wakeup(struct mailbox *mailbox, os_wakeup wakeup);
INTERNAL void mailbox_wait_for_alerts(struct mailbox *mailbox);

/* Returns 0 if there is none. */
static inline os_wakeup mailbox_wakeup(const struct mailbox *mailbox) {
    return load_relaxed(&mailbox->wakeup);
}

#endif
