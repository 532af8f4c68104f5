/* The switch for 32-bit ARM with hardware floating point. os/machine.h has the contracts. Both
 * stacks hold the same frame at the moment of the switch, so one description fits both. */
#include "os/machine.h"

#ifdef MACHINE_ARM

#include "os/machine_macros.inc"

/* The frame, from its lowest address: d8 to d15, FPSCR, r4 to r11, the return address. */
#define FRAME_FPSCR 64
#define FRAME_R4 68
#define FRAME_R7 80
#define FRAME_R11 96
#define FRAME_RETURN 100
#define FRAME_SIZE 104

    .text
    .syntax unified
    .arm
    .p2align 4
/* r0: from, r1: to, r2: answer */
bobbin_function bobbin_machine_swap_int
bobbin_function bobbin_machine_swap
    .fnstart
    vmrs r3, fpscr
    push {r3-r11, lr}
    .save {r3-r11, lr}
    vpush {d8-d15}
    .vsave {d8-d15}

    str sp, [r0]
    ldr sp, [r1]

    mov r12, r3
    vpop {d8-d15}
    pop {r3-r11, lr}
    /* Writing the control state stalls the pipeline, so it is done only if the two differ. */
    cmp r3, r12
    vmsrne fpscr, r3
    mov r0, r2
    bx lr
    .fnend
    bobbin_end bobbin_machine_swap

/* r0: state, r1: base, r2: top, r3: entry */
bobbin_function bobbin_machine_prepare
    sub r2, r2, $(FRAME_SIZE)
    str r3, [r2, $(FRAME_R4)]
    adr r3, .Lbegin
    str r3, [r2, $(FRAME_RETURN)]
    vmrs r3, fpscr
    str r3, [r2, $(FRAME_FPSCR)]
    mov r3, $0 /* ends the chain of frame pointers: r7 in Thumb code, and r11 in ARM code */
    str r3, [r2, $(FRAME_R7)]
    str r3, [r2, $(FRAME_R11)]
    str r2, [r0]
    bx lr
    bobbin_end bobbin_machine_prepare

/* The outermost frame of every stack, where a backtrace ends. */
bobbin_function bobbin_machine_start
    .fnstart
    .cantunwind
    nop /* an unwinder looks up the instruction before a return address */
.Lbegin:
    mov r0, r1
    blx r4
    udf $0
    .fnend
    bobbin_end bobbin_machine_start

#ifdef __thumb__
    .thumb /* for the compiler's code, which follows in the amalgamation */
#endif

#endif

#include "os/machine_end.inc"
