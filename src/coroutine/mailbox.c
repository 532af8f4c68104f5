#include "coroutine/mailbox.h"

#include "base/assert.h"
#include "base/spin.h"

/* No mail has these two addresses. */
#define MAILBOX_ARMED ((void *)1)
#define MAILBOX_CLOSED ((void *)2)

static struct mail *link_mail(void *link) {
    return (struct mail *)((uintptr_t)link & ~(uintptr_t)MAIL_KIND_MASK);
}

static void mailbox_alert(struct mailbox *mailbox) {
    wake_signal_raise(mailbox->signal);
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

/* Step 4. `newest` is the value that the loop thread has just read. */
static void mailbox_count_alert(struct mailbox *mailbox, const void *newest) {
    if (mailbox->is_armed && link_is_mail(newest))
        mailbox->alerts_owed++;
    mailbox->is_armed = false;
}

void mailbox_take(struct mailbox *mailbox, bool close) {
    ASSERT(!mailbox_has_backlog(mailbox));
    const bool arms = !close && wake_signal_is_watched(mailbox->signal);
    void *newest = exchange(&mailbox->newest, close ? MAILBOX_CLOSED : arms ? MAILBOX_ARMED : NULL);
    mailbox_count_alert(mailbox, newest);
    mailbox->is_armed = arms;
    mailbox->newest_first = link_is_mail(newest) ? newest : NULL;
}

struct mail *mailbox_next(struct mailbox *mailbox, enum mail_kind *kind, size_t *steps) {
    for (; mailbox->newest_first && *steps; --*steps) {
        void *link = mailbox->newest_first;
        mailbox->newest_first = link_mail(link)->next;
        link_mail(link)->next = mailbox->oldest_first;
        mailbox->oldest_first = link;
    }
    struct mail *mail = *steps ? link_mail(mailbox->oldest_first) : NULL;
    if (mail) {
        --*steps;
        *kind = (enum mail_kind)((uintptr_t)mailbox->oldest_first & MAIL_KIND_MASK);
        mailbox->oldest_first = mail->next;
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
    return mailbox_set_armed(mailbox, true) && !mailbox_has_backlog(mailbox);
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
    if (wake_signal_is_watched(mailbox->signal) && !mailbox_set_armed(mailbox, true))
        wake_signal_raise(mailbox->signal);
}
