/* A loop's lock-free queue of messages. Any thread pushes, and the loop thread takes all at once.
 *
 * Alerting the loop thread, with no lost wake-up and no access to freed memory:
 *   1. Before the loop thread sleeps, it stores `sleeper` and swaps `newest` from NULL to
 *      MAILBOX_ARMED. If the swap fails there is mail, and it does not sleep. While another event
 *      loop watches `signal`, every take arms the mailbox again.
 *   2. A sender swaps its mail into `newest`. Exactly one sender replaces MAILBOX_ARMED.
 *   3. That sender raises `signal` and marks `sleeper`. Then it adds one to `alerts_given`, which
 *      is its last access to the mailbox or the sleeper.
 *   4. When the loop thread finds mail in a mailbox that it armed, it adds one to `alerts_owed`.
 *      Before the sleeper or the loop is freed, it waits until the two counts are equal. */
#ifndef BOBBIN_COROUTINE_MAILBOX_H
#define BOBBIN_COROUTINE_MAILBOX_H

#include "base/list.h"
#include "coroutine/wake_signal.h"
#include "sched/sleeper.h"

enum mail_kind { MAIL_WAKE, MAIL_START, MAIL_NOTICE, MAIL_MESSAGE };

struct mailbox {
    OWN_CACHE_LINE atomic_ptr newest;
    atomic_ptr sleeper;
    struct wake_signal *signal; /* set before the first use */
    atomic_u32 alerts_given;
    /* Only the loop thread uses these. */
    OWN_CACHE_LINE uint32_t alerts_owed;
    bool is_armed;
    /* The backlog: mail that has been taken and not read. It is taken newest first, and is read
     * only once all of it has been moved to `oldest_first`. */
    void *newest_first, *oldest_first;
};

/* Returns false if the mailbox is closed. */
INTERNAL bool mailbox_send(struct mailbox *mailbox, struct mail *mail, enum mail_kind kind);

/* Only the loop thread calls the rest. This moves the mail to the backlog, which must be empty. */
INTERNAL void mailbox_take(struct mailbox *mailbox, bool close);
/* Returns the oldest mail of the backlog. Each mail takes two of *steps, one to put it in order and
 * one to read it. Returns NULL if the backlog is empty or the steps are used up. */
INTERNAL struct mail *mailbox_next(struct mailbox *mailbox, enum mail_kind *kind, size_t *steps);
/* Makes the next mail interrupt the sleeper. Returns false if there is mail already. */
INTERNAL bool mailbox_watch(struct mailbox *mailbox, struct sleeper *sleeper);
INTERNAL void mailbox_unwatch(struct mailbox *mailbox);
INTERNAL void mailbox_wait_for_alerts(struct mailbox *mailbox);

/* A link is a mail's address, with its kind in the low bits. */
enum { MAIL_KIND_MASK = 3 };

HOT_INLINE bool link_is_mail(const void *link) {
    return (uintptr_t)link > MAIL_KIND_MASK;
}

HOT_INLINE bool mailbox_has_backlog(const struct mailbox *mailbox) {
    return mailbox->newest_first || mailbox->oldest_first;
}

HOT_INLINE bool mailbox_has_mail(const struct mailbox *mailbox) {
    return link_is_mail(load_relaxed(&mailbox->newest)) || mailbox_has_backlog(mailbox);
}

#endif
