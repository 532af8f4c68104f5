/* A loop's mailbox: two senders, and an owner that sleeps or polls its descriptor between takes,
 * and frees the sleeper and the mailbox as early as it may. */
#include "base/clock.h"
#include "base/memory.h"
#include "coroutine/mailbox.h"
#include "model/model.h"

enum { SENDERS = 2, LETTERS_EACH = 2 };

struct letter {
    struct mail mail;
    unsigned sender, number;
};

struct sender {
    struct mailbox *mailbox;
    unsigned index;
    struct letter letters[LETTERS_EACH];
};

static void *send_all(void *argument) {
    struct sender *sender = argument;
    for (unsigned number = 0; number < LETTERS_EACH; number++) {
        sender->letters[number] = (struct letter){.sender = sender->index, .number = number};
        require(mailbox_send(sender->mailbox, &sender->letters[number].mail, MAIL_START));
    }
    return NULL;
}

static unsigned read_mail(struct mailbox *mailbox, unsigned next[SENDERS]) {
    unsigned count = 0;
    mailbox_take(mailbox, false);
    enum mail_kind kind;
    size_t steps = SIZE_MAX;
    for (struct mail *mail; (mail = mailbox_next(mailbox, &kind, &steps)); count++) {
        const struct letter *letter = CONTAINER_OF(mail, struct letter, mail);
        require(kind == MAIL_START && letter->number == next[letter->sender]);
        next[letter->sender]++;
    }
    return count;
}

static void sleep_until_mail(struct mailbox *mailbox) {
    struct sleeper *sleeper = memory_alloc_lines(NULL, sizeof *sleeper);
    if (mailbox_watch(mailbox, sleeper))
        sleeper_sleep(sleeper, one_in(4) ? 1 : NEVER);
    mailbox_unwatch(mailbox);
    memory_free_lines(NULL, sleeper, sizeof *sleeper);
}

MODEL(mail_wakes_its_loop, 20000) {
    struct mailbox *mailbox = memory_alloc_lines(NULL, sizeof *mailbox);
    struct wake_signal *signal = memory_alloc_lines(NULL, sizeof *signal);
    mailbox->signal = signal;
    struct sender senders[SENDERS];
    pthread_t threads[SENDERS];
    for (unsigned index = 0; index < SENDERS; index++) {
        senders[index] = (struct sender){.mailbox = mailbox, .index = index};
        threads[index] = thread_start(send_all, &senders[index]);
    }
    os_wakeup wakeup = 0;
    unsigned next[SENDERS] = {0};
    for (unsigned left = SENDERS * LETTERS_EACH; (left -= read_mail(mailbox, next));) {
        const bool sleeps = one_in(2);
        if (sleeps)
            sleep_until_mail(mailbox);
        if (wakeup && (!sleeps || one_in(2))) {
            kernel_poll(os_wakeup_descriptor(wakeup));
            wake_signal_clear(signal);
        } else if (!wakeup && one_in(3)) {
            require(os_wakeup_open(&wakeup) == 0);
            store_relaxed(&signal->wakeup, wakeup);
            wake_signal_clear(signal);
        }
    }
    mailbox_take(mailbox, true);
    require(!mailbox_has_mail(mailbox));
    mailbox_wait_for_alerts(mailbox);
    if (wakeup)
        os_wakeup_close(wakeup);
    memory_free_lines(NULL, signal, sizeof *signal);
    memory_free_lines(NULL, mailbox, sizeof *mailbox);
    for (unsigned index = 0; index < SENDERS; index++)
        thread_join(threads[index]);
}
