/* Receives signals on a thread of their own, where bobbin_cancel may be called; a handler may not.
 * Invariant: however the process dies here, its temporary files are removed first. */
#include "common/interrupt.h"

#include "common/temporary.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* Ends the thread's wait. It is ignored by default, so taking it from others changes nothing. */
#define NUDGE SIGURG

enum { GRACE_SECONDS = 2 };

static pthread_t receiver;
static atomic_bool finishing;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bobbin_task watched;
static atomic_int first_signal;
static sigset_t handled;

void interrupt_watch(bobbin_task task) {
    pthread_mutex_lock(&lock);
    watched = task;
    if (first_signal)
        bobbin_cancel(watched);
    pthread_mutex_unlock(&lock);
}

void interrupt_raise(int number) {
    pthread_mutex_lock(&lock);
    if (!first_signal)
        first_signal = number;
    bobbin_cancel(watched);
    pthread_mutex_unlock(&lock);
}

bool interrupt_seen(void) {
    return first_signal != 0;
}

static void die_if_signalled(void) {
    int number = first_signal;
    if (!number)
        return;
    temporary_remove_all();
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number); /* a container's first process is deaf to default actions */
}

static void *nudge_after_grace(void *unused) {
    sleep(GRACE_SECONDS);
    pthread_kill(receiver, NUDGE);
    return unused;
}

static void do_nothing(int number) {
    (void)number;
}

static void *await_signals(void *unused) {
    (void)unused;
    int number;
    do {
        if (finishing || sigwait(&handled, &number) != 0)
            return NULL;
    } while (number == NUDGE);
    interrupt_raise(number);
    /* A job stuck in a write to a stalled pipe never sees the cancel. Allow the rest a moment, or
     * until the user insists. */
    pthread_t timer; /* macOS has no sigtimedwait */
    if (pthread_create(&timer, NULL, nudge_after_grace, NULL) == 0)
        sigwait(&handled, &number);
    die_if_signalled();
    return NULL;
}

int interrupt_install(void) {
    /* As errors from write, these two can be cleaned up after. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&handled);
    sigaddset(&handled, NUDGE);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction inherited;
        sigaction(numbers[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&handled, numbers[i]);
    }
    pthread_sigmask(SIG_BLOCK, &handled, NULL);
    /* POSIX lets a system discard an ignored signal even while it is blocked. */
    signal(NUDGE, do_nothing);
    return pthread_create(&receiver, NULL, await_signals, NULL);
}

void interrupt_finish(void) {
    finishing = true;
    pthread_kill(receiver, NUDGE);
    pthread_join(receiver, NULL);
    die_if_signalled();
}
