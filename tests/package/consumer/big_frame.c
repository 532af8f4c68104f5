/* A coroutine's frame is twice the size of its stack, and only its far end is written. With the
 * flags that Bobbin passes on, that faults. Without them it lands in another coroutine's stack. */
#define _GNU_SOURCE
#include <bobbin.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { STACK = 256 * 1024, NEIGHBOURS = 3 };

static bobbin_result wait_a_frame(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_yield());
}

static bobbin_result overflow(void *unused) {
    (void)unused;
    volatile char frame[2 * STACK];
    frame[0] = 0;
    return bobbin_fail(frame[0]);
}

static void succeed(int signal_number) {
    (void)signal_number;
    _exit(EXIT_SUCCESS);
}

int main(void) {
    static char handler_stack[STACK];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = succeed, .sa_flags = SA_ONSTACK}, NULL);
    bobbin_loop *loop =
        bobbin_loop_create(bobbin_pool_create(NULL), &(bobbin_loop_options){.stack_size = STACK});
    for (int i = 0; i < NEIGHBOURS; i++)
        bobbin_release(bobbin_start(loop, wait_a_frame, NULL, NULL));
    bobbin_await(bobbin_start(loop, overflow, NULL, NULL));
    return EXIT_FAILURE;
}
