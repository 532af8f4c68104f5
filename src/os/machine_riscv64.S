/* The switch for RISC-V's LP64D ABI. os/machine.h has the contracts. Both stacks hold the same
 * frame at the moment of the switch, so one description fits both. */
#include "os/machine.h"

#ifdef MACHINE_RISCV64

#include "os/machine_macros.inc"

/* The frame: s0 to s11, fs0 to fs11, the rounding mode, and the return address. */
#define SAVED(index) (8 * (index))
#define SAVED_FLOAT(index) (96 + 8 * (index))
#define FRAME_ROUNDING 192
#define FRAME_RETURN 200
#define FRAME_SIZE 208

    .text
    .p2align 4
/* a0: from, a1: to, a2: answer */
bobbin_function bobbin_machine_swap_int
bobbin_function bobbin_machine_swap
    .cfi_startproc
    addi sp, sp, -FRAME_SIZE
    .cfi_def_cfa_offset FRAME_SIZE
    sd ra, FRAME_RETURN(sp)
    .cfi_rel_offset ra, FRAME_RETURN
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
    sd s\number, SAVED(\number)(sp)
    .cfi_rel_offset s\number, SAVED(\number)
    fsd fs\number, SAVED_FLOAT(\number)(sp)
    .cfi_rel_offset fs\number, SAVED_FLOAT(\number)
    .endr
    frrm t0
    sd t0, FRAME_ROUNDING(sp)

    sd sp, 0(a0)
    ld sp, 0(a1)

    ld t0, FRAME_ROUNDING(sp)
    fsrm t0
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
    ld s\number, SAVED(\number)(sp)
    .cfi_restore s\number
    fld fs\number, SAVED_FLOAT(\number)(sp)
    .cfi_restore fs\number
    .endr
    ld ra, FRAME_RETURN(sp)
    .cfi_restore ra
    addi sp, sp, FRAME_SIZE
    .cfi_def_cfa_offset 0
    mv a0, a2
    ret
    .cfi_endproc
    bobbin_end bobbin_machine_swap

/* a0: state, a1: base, a2: top, a3: entry */
bobbin_function bobbin_machine_prepare
    .cfi_startproc
    addi a2, a2, -FRAME_SIZE
    sd zero, SAVED(0)(a2) /* ends the chain of frame pointers */
    sd a3, SAVED(1)(a2)
    frrm t0
    sd t0, FRAME_ROUNDING(a2)
    lla t0, .Lbegin
    sd t0, FRAME_RETURN(a2)
    sd a2, 0(a0)
    ret
    .cfi_endproc
    bobbin_end bobbin_machine_prepare

/* The outermost frame of every stack: its undefined return address ends a backtrace. */
bobbin_function bobbin_machine_start
    .cfi_startproc
    .cfi_undefined ra
    nop /* an unwinder looks up the instruction before a return address */
.Lbegin:
    mv a0, a1
    jalr s1
    unimp
    .cfi_endproc
    bobbin_end bobbin_machine_start

#endif

#include "os/machine_end.inc"
