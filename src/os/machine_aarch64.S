/* The switch for the AArch64 procedure call standard. os/machine.h has the contracts.
 * It keeps no guarded control stack, so this file has no GNU property note. */
#include "os/machine.h"

#ifdef MACHINE_AARCH64

#include "os/machine_macros.inc"

#define STACK_POINTER 0 /* and the address to resume at */
#define SAVED(index) (16 + 8 * (index))
#define FPCR SAVED(11)
#define SAVED_FLOAT(index) (112 + 8 * (index))

/* Stores or loads the callee-saved registers, but for x29, which shares a pair with FPCR. */
.macro each_pair operation, state
    \operation x19, x20, [\state, SAVED(0)]
    \operation x21, x22, [\state, SAVED(2)]
    \operation x23, x24, [\state, SAVED(4)]
    \operation x25, x26, [\state, SAVED(6)]
    \operation x27, x28, [\state, SAVED(8)]
    \operation d8, d9, [\state, SAVED_FLOAT(0)]
    \operation d10, d11, [\state, SAVED_FLOAT(2)]
    \operation d12, d13, [\state, SAVED_FLOAT(4)]
    \operation d14, d15, [\state, SAVED_FLOAT(6)]
.endm

/* DW_CFA_expression, DW_OP_breg1: the caller's register lies at `offset` from x1. */
.macro lies_in_target dwarf_number, offset
    .cfi_escape 0x10, \dwarf_number, 3, 0x71, ((\offset) & 0x7f) | 0x80, (\offset) >> 7
.endm

    .text
/* x0: from, x1: to, w2: answer */
    .p2align 4
bobbin_function SYMBOL(bobbin_machine_swap_int)
bobbin_entry SYMBOL(bobbin_machine_swap)
    .cfi_startproc
    mov x9, sp
    mrs x10, fpcr
    stp x9, x30, [x0, STACK_POINTER]
    stp x29, x10, [x0, SAVED(10)]
    each_pair stp, x0

    /* Writing the control state stalls the pipeline, and it hardly ever differs. */
    ldr x11, [x1, FPCR]
    cmp x10, x11
    b.eq 1f
    msr fpcr, x11
1:  ldp x9, x12, [x1, STACK_POINTER]
    mov sp, x9
    .cfi_register x30, x12
    .irp number, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
    lies_in_target \number, (16+8*(\number-19))
    .endr
    .irp number, 72, 73, 74, 75, 76, 77, 78, 79
    lies_in_target \number, (112+8*(\number-72))
    .endr
    each_pair ldp, x1
    ldr x29, [x1, SAVED(10)]
    mov x30, x12
    and w0, w2, 0xff
    ret /* unlike br, it needs no landing pad where branch targets are checked */
    .cfi_endproc
    bobbin_end bobbin_machine_swap

/* x0: state, x1: base, x2: top, x3: entry */
    .p2align 4
bobbin_function SYMBOL(bobbin_machine_prepare)
    .cfi_startproc
#ifdef __APPLE__
    adrp x9, LOCAL(begin)@PAGE /* Mach-O's linker may move two functions apart */
    add x9, x9, LOCAL(begin)@PAGEOFF
#else
    adr x9, LOCAL(begin)
#endif
    mrs x10, fpcr
    stp x2, x9, [x0, STACK_POINTER]
    str x3, [x0, SAVED(0)]
    stp xzr, x10, [x0, SAVED(10)] /* a zero x29 ends the chain of frame records */
    ret
    .cfi_endproc
    bobbin_end bobbin_machine_prepare

/* The outermost frame of every stack: its undefined return address ends a backtrace. */
    .p2align 4
bobbin_function SYMBOL(bobbin_machine_start)
    .cfi_startproc
    .cfi_undefined x30
    nop /* an unwinder looks up the instruction before a return address */
LOCAL(begin):
    mov x0, x1
    blr x19
    brk 1
    .cfi_endproc
    bobbin_end bobbin_machine_start

#endif

#include "os/machine_end.inc"
