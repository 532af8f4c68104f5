/* Chooses, as the library loads, the faster of two equivalent ways to switch on this CPU. */
#include "os/machine.h"

#ifdef MACHINE_X86_64

#include <cpuid.h>

KEEP_SYMBOL bool bobbin_machine_reloads_mxcsr;

RUNS_AT_LOAD static void machine_tune(void) {
    unsigned highest_leaf, vendor[3];
    __cpuid(0, highest_leaf, vendor[0], vendor[2], vendor[1]);
    (void)highest_leaf;
    bobbin_machine_reloads_mxcsr = vendor[0] == signature_AMD_ebx;
}

#endif
