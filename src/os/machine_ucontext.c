/* The switch for machines with no assembly of ours. It costs two system calls, for the signal mask.
 * A state's stack_pointer points at its saved registers, on its own stack. */
#include "os/machine.h"

#ifdef MACHINE_UCONTEXT

#include <stdlib.h>
#include <ucontext.h>

struct machine_saved {
    ucontext_t registers;
    machine_entry entry;
    volatile bool resumed, answer;
};

/* makecontext passes only ints. */
static THREAD_LOCAL struct machine_state *machine_arriving;

static void machine_begin(void) {
    struct machine_state *state = machine_arriving;
    const struct machine_saved *saved = state->stack_pointer;
    saved->entry(state);
    abort();
}

void bobbin_machine_prepare(struct machine_state *state, char *base, char *top,
                            machine_entry entry) {
    struct machine_saved *saved = (struct machine_saved *)(void *)top - 1;
    if (getcontext(&saved->registers) != 0)
        abort();
    saved->registers.uc_stack.ss_sp = base;
    saved->registers.uc_stack.ss_size = (size_t)((char *)saved - base);
    saved->registers.uc_link = NULL;
    saved->entry = entry;
    makecontext(&saved->registers, machine_begin, 0);
    state->stack_pointer = saved;
}

bool bobbin_machine_swap(struct machine_state *from, struct machine_state *to, bool answer) {
    struct machine_saved here, *there = to->stack_pointer;
    here.resumed = false;
    there->answer = answer;
    there->resumed = true;
    from->stack_pointer = &here;
    machine_arriving = to;
    if (getcontext(&here.registers) != 0)
        abort();
    if (!here.resumed) {
        /* The signal mask belongs to the thread; swapcontext would bring back an old one. */
        there->registers.uc_sigmask = here.registers.uc_sigmask;
        setcontext(&there->registers);
        abort();
    }
    from->stack_pointer = NULL;
    return here.answer;
}

int bobbin_machine_swap_int(struct machine_state *from, struct machine_state *to, bool answer) {
    return bobbin_machine_swap(from, to, answer);
}

#endif
