/* The switch for the System V i386 ABI, on a processor with SSE. os/machine.h has the contracts.
 * Both stacks hold the same frame at the moment of the switch, so one description fits both. */
#include "os/machine.h"

#ifdef MACHINE_I686

#include "os/machine_macros.inc"

/* The frame, from its lowest address: the control state, edi, esi, ebx, ebp, the return address. */
#define MXCSR 0
#define X87_CONTROL 4
#define FRAME_EBX 16
#define FRAME_EBP 20
#define FRAME_RETURN 24
#define FRAME_SIZE 28

    .text
    .p2align 4
/* On the stack: from, to, answer */
bobbin_function bobbin_machine_swap_int
bobbin_function bobbin_machine_swap
    .cfi_startproc
    movl 4(%esp), %ecx
    movl 8(%esp), %edx
    movzbl 12(%esp), %eax
    .irp name, ebp, ebx, esi, edi
    pushl %\name
    .cfi_adjust_cfa_offset 4
    .cfi_rel_offset %\name, 0
    .endr
    subl $8, %esp
    .cfi_adjust_cfa_offset 8
    stmxcsr MXCSR(%esp)
    fnstcw X87_CONTROL(%esp)
    movzwl X87_CONTROL(%esp), %esi

    movl %esp, (%ecx)
    movl (%edx), %esp

    cmpw X87_CONTROL(%esp), %si
    je 1f
    fnclex /* a flag that this side left masked would trap once the other unmasks it */
    fldcw X87_CONTROL(%esp)
1:  ldmxcsr MXCSR(%esp)
    addl $8, %esp
    .cfi_adjust_cfa_offset -8
    .irp name, edi, esi, ebx, ebp
    popl %\name
    .cfi_adjust_cfa_offset -4
    .cfi_restore %\name
    .endr
    ret
    .cfi_endproc
    bobbin_end bobbin_machine_swap

    .p2align 4
/* On the stack: state, base, top, entry */
bobbin_function bobbin_machine_prepare
    .cfi_startproc
    movl 12(%esp), %edx
    subl $(16 + FRAME_SIZE), %edx /* 16 bytes hold the entry's argument, and keep the alignment */
    movl 16(%esp), %eax
    movl %eax, FRAME_EBX(%edx)
    movl $0, FRAME_EBP(%edx) /* ends the chain of frame pointers */
    call 1f
1:  .cfi_adjust_cfa_offset 4
    popl %eax
    .cfi_adjust_cfa_offset -4
    addl $(.Lbegin - 1b), %eax
    movl %eax, FRAME_RETURN(%edx)
    stmxcsr MXCSR(%edx)
    fnstcw X87_CONTROL(%edx)
    movl 4(%esp), %eax
    movl %edx, (%eax)
    ret
    .cfi_endproc
    bobbin_end bobbin_machine_prepare

/* The outermost frame of every stack: its undefined return address ends a backtrace. */
bobbin_function bobbin_machine_start
    .cfi_startproc
    .cfi_undefined %eip
    nop /* an unwinder looks up the byte before a return address */
.Lbegin:
    movl %edx, (%esp)
    call *%ebx
    ud2
    .cfi_endproc
    bobbin_end bobbin_machine_start

#endif

#include "os/machine_end.inc"
