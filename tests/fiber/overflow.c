/* The child catches its fault on a stack of its own, and leaves the address in shared memory. */
#include "fiber/overflow.h"

#include "support/test.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char *volatile *shared_address;

/* Not _exit, where a sanitizer would look at a process that has lost its other threads. */
static void leave_child(void) {
    syscall(SYS_exit_group, 0);
}

static void note_fault(int signal_number, siginfo_t *info, void *context) {
    (void)signal_number;
    (void)context;
    *shared_address = info->si_addr;
    leave_child();
}

void use_handler_stack(void) {
    static char handler_stack[256 * 1024];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
}

char *fault_address(void (*action)(void *arg), void *arg) {
    void *shared = mmap(NULL, sizeof *shared_address, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(shared != MAP_FAILED);
    shared_address = shared;
    settle(); /* a thread that is starting may hold a lock of a sanitizer's allocator */
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        const struct sigaction handler = {.sa_sigaction = note_fault,
                                          .sa_flags = SA_SIGINFO | SA_ONSTACK};
        use_handler_stack();
        sigaction(SIGSEGV, &handler, NULL);
        action(arg);
        leave_child();
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    char *address = *shared_address;
    munmap(shared, sizeof *shared_address);
    return address;
}
