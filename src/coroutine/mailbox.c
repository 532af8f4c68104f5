#include "coroutine/mailbox.h"

#include "base/spin.h"

/* A link is a mail's address, with its kind in the low bits. No mail has these two addresses. */
#define MAILBOX_ARMED ((void *)1)
#define MAILBOX_CLOSED ((void *)2)
enum { MAIL_KIND_MASK = 3 };

static bool link_is_mail(const void *link) {
    return (uintptr_t)link > MAIL_KIND_MASK;
}

static struct mail *link_mail(void *link) {
    return (struct mail *)((uintptr_t)link & ~(uintptr_t)MAIL_KIND_MASK);
}

static void mailbox_alert(struct mailbox *mailbox) {
    const os_wakeup wakeup = mailbox_wakeup(mailbox);
    if (wakeup)
        os_wakeup_signal(wakeup);
    struct sleeper *sleeper = (struct sleeper *)load_acquire(&mailbox->sleeper);
    const bool is_asleep = sleeper && sleeper_mark(sleeper, SLEEPER_INTERRUPTED);
    fetch_add(&mailbox->alerts_given, 1);
    if (is_asleep)
        futex_wake(&sleeper->word);
}

bool mailbox_send(struct mailbox *mailbox, struct mail *mail, enum mail_kind kind) {
    void *newest = load_relaxed(&mailbox->newest);
    do {
        if (newest == MAILBOX_CLOSED)
            return false;
        mail->next = link_is_mail(newest) ? newest : NULL;
    } while (!compare_swap(&mailbox->newest, &newest, (void *)((uintptr_t)mail | kind)));
    if (newest == MAILBOX_ARMED)
        mailbox_alert(mailbox);
    return true;
}

bool mailbox_looks_empty(const struct mailbox *mailbox) {
    return !link_is_mail(load_relaxed(&mailbox->newest));
}

/* Step 4. `newest` is the value that the loop thread has just read. */
static void mailbox_count_alert(struct mailbox *mailbox, const void *newest) {
    if (mailbox->is_armed && link_is_mail(newest))
        mailbox->alerts_owed++;
    mailbox->is_armed = false;
}

void *mailbox_take(struct mailbox *mailbox, bool close) {
    const bool arms = !close && mailbox_wakeup(mailbox);
    void *newest = exchange(&mailbox->newest, close ? MAILBOX_CLOSED : arms ? MAILBOX_ARMED : NULL);
    mailbox_count_alert(mailbox, newest);
    mailbox->is_armed = arms;
    void *oldest = NULL;
    while (link_is_mail(newest)) {
        void *older = link_mail(newest)->next;
        link_mail(newest)->next = oldest;
        oldest = newest;
        newest = older;
    }
    return oldest;
}

struct mail *mail_next(void **list, enum mail_kind *kind) {
    struct mail *mail = link_mail(*list);
    if (mail) {
        *kind = (enum mail_kind)((uintptr_t)*list & MAIL_KIND_MASK);
        *list = mail->next;
    }
    return mail;
}

/* Swaps even when nothing changes, so that the next sender sees the store to `sleeper`. */
static bool mailbox_set_armed(struct mailbox *mailbox, bool armed) {
    void *newest = mailbox->is_armed ? MAILBOX_ARMED : NULL;
    const bool is_empty = compare_swap(&mailbox->newest, &newest, armed ? MAILBOX_ARMED : NULL);
    mailbox_count_alert(mailbox, newest);
    mailbox->is_armed = armed && is_empty;
    return is_empty;
}

bool mailbox_watch(struct mailbox *mailbox, struct sleeper *sleeper) {
    store_release(&mailbox->sleeper, sleeper);
    return mailbox_set_armed(mailbox, true);
}

void mailbox_wait_for_alerts(struct mailbox *mailbox) {
    for (unsigned turns = 0; load_acquire(&mailbox->alerts_given) != mailbox->alerts_owed;)
        spin_wait(&turns);
}

/* The mailbox is armed again only after the alerts that are owed have been given. Otherwise a later
 * alert could make the counts equal while an earlier sender still uses the sleeper. */
void mailbox_unwatch(struct mailbox *mailbox) {
    store_relaxed(&mailbox->sleeper, NULL);
    mailbox_set_armed(mailbox, false);
    mailbox_wait_for_alerts(mailbox);
    const os_wakeup wakeup = mailbox_wakeup(mailbox);
    if (wakeup && !mailbox_set_armed(mailbox, true))
        os_wakeup_signal(wakeup);
}

void mailbox_set_wakeup(struct mailbox *mailbox, os_wakeup wakeup) {
    store_relaxed(&mailbox->wakeup, wakeup);
}
