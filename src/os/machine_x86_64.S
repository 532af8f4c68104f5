/* The switch for the System V x86-64 ABI. os/machine.h has the contracts.
 * It keeps no shadow stack, so this file has no GNU property note, and the linker then marks no
 * program that holds it as fit for one. */
#include "os/machine.h"

#ifdef MACHINE_X86_64

#include "os/machine_macros.inc"

#define STACK_POINTER 0
#define RESUME_AT 8
#define SAVED(index) (16 + 8 * (index))
#define MXCSR 64
#define X87_CONTROL 68
#define MXCSR_CONTROL_BITS 0xffc0 /* the other six are flags, which no callee keeps */

/* DW_CFA_expression, DW_OP_breg4: the caller's register lies at `offset` from rsi. */
.macro lies_in_target dwarf_number, offset
    .cfi_escape 0x10, \dwarf_number, 2, 0x74, \offset
.endm

#ifdef __ELF__
    .hidden bobbin_machine_reloads_mxcsr
#endif

    .text
    .p2align 6
/* rdi: from, rsi: to, dl: answer. It leaves by a jump, because the return predictor holds the
 * address that this side came from, never the one that the other side goes to. */
bobbin_function SYMBOL(bobbin_machine_swap_int)
bobbin_entry SYMBOL(bobbin_machine_swap)
    .cfi_startproc
    popq %rcx
    .cfi_def_cfa_offset 0
    .cfi_register %rip, %rcx
/* The same with the return address in rcx. It leaves the caller's red zone alone. */
bobbin_entry SYMBOL(bobbin_machine_jump)
    stmxcsr MXCSR(%rdi)
    fnstcw X87_CONTROL(%rdi)
    movq %rsp, STACK_POINTER(%rdi)
    movq %rcx, RESUME_AT(%rdi)
    movq %rbx, SAVED(0)(%rdi)
    movq %rbp, SAVED(1)(%rdi)
    movq %r12, SAVED(2)(%rdi)
    movq %r13, SAVED(3)(%rdi)
    movq %r14, SAVED(4)(%rdi)
    movq %r15, SAVED(5)(%rdi)

    movzwl X87_CONTROL(%rdi), %eax
    cmpw X87_CONTROL(%rsi), %ax
    jne LOCAL(load_control)
    cmpb $0, SYMBOL(bobbin_machine_reloads_mxcsr)(%rip)
    je LOCAL(compare_mxcsr)
LOCAL(load_mxcsr):
    ldmxcsr MXCSR(%rsi)
    .cfi_remember_state
LOCAL(resume):
    movq RESUME_AT(%rsi), %r8
    movq STACK_POINTER(%rsi), %rsp
    .cfi_register %rip, %r8
    lies_in_target 3, SAVED(0)
    lies_in_target 6, SAVED(1)
    lies_in_target 12, SAVED(2)
    lies_in_target 13, SAVED(3)
    lies_in_target 14, SAVED(4)
    lies_in_target 15, SAVED(5)
    movq SAVED(0)(%rsi), %rbx
    movq SAVED(1)(%rsi), %rbp
    movq SAVED(2)(%rsi), %r12
    movq SAVED(3)(%rsi), %r13
    movq SAVED(4)(%rsi), %r14
    movq SAVED(5)(%rsi), %r15
    movzbl %dl, %eax
    jmp *%r8

LOCAL(load_control):
    .cfi_restore_state
    fnclex /* a flag that this side left masked would trap once the other unmasks it */
    fldcw X87_CONTROL(%rsi)
    jmp LOCAL(load_mxcsr)
LOCAL(compare_mxcsr):
    movl MXCSR(%rdi), %eax
    xorl MXCSR(%rsi), %eax
    testl $(MXCSR_CONTROL_BITS), %eax
    jz LOCAL(resume)
    jmp LOCAL(load_mxcsr)
    .cfi_endproc
    bobbin_end bobbin_machine_swap
    bobbin_end bobbin_machine_jump

    .p2align 4
/* rdi: state, rsi: base, rdx: top, rcx: entry */
bobbin_function SYMBOL(bobbin_machine_prepare)
    .cfi_startproc
    leaq LOCAL(begin)(%rip), %rax
    movq %rdx, STACK_POINTER(%rdi)
    movq %rax, RESUME_AT(%rdi)
    movq %rcx, SAVED(0)(%rdi)
    movq $0, SAVED(1)(%rdi) /* ends the chain of frame pointers */
    stmxcsr MXCSR(%rdi)
    fnstcw X87_CONTROL(%rdi)
    ret
    .cfi_endproc
    bobbin_end bobbin_machine_prepare

    .p2align 4
/* The outermost frame of every stack: its undefined return address ends a backtrace. */
bobbin_function SYMBOL(bobbin_machine_start)
    .cfi_startproc
    .cfi_undefined %rip
    nop /* an unwinder looks up the byte before a return address */
LOCAL(begin):
    movq %rsi, %rdi
    /* A call in all but name: the entry never returns, so the return predictor must not see it. */
    leaq LOCAL(returned)(%rip), %rax
    pushq %rax
    jmp *%rbx
LOCAL(returned):
    ud2
    .cfi_endproc
    bobbin_end bobbin_machine_start

#endif

#include "os/machine_end.inc"
