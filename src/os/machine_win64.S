/* The switch for the Windows x64 ABI. os/machine.h has the contracts. Both stacks hold the same
 * frame at the moment of the switch, so the unwind data is right at every instruction. */
#include "os/machine.h"

#ifdef MACHINE_WIN64

#include "os/machine_macros.inc"

/* In struct machine_state. */
#define STACK_POINTER 0
#define EXCEPTION_LIST 8
#define STACK_BASE 16
#define STACK_LIMIT 24
#define DEALLOCATION_STACK 32
#define GUARANTEED_BYTES 40

/* The frame, from its lowest address: xmm6 to xmm15, the control state, eight registers, and the
 * return address. */
#define MXCSR 160
#define X87_CONTROL 164
#define FRAME_LOCALS 168
#define FRAME_RBX 216
#define FRAME_RBP 224
#define FRAME_RETURN 232
#define FRAME_SIZE 240
/* The outermost frame: the entry's home space, padding, and a return address of zero. */
#define START_LOCALS 40

/* Saves a field of the thread block in `from`, and loads it from `to`. */
.macro exchange_thread_field in_thread_block, in_state
    movq %gs:\in_thread_block, %rax
    movq %rax, \in_state(%rcx)
    movq \in_state(%rdx), %rax
    movq %rax, %gs:\in_thread_block
.endm

    .text
    .p2align 4
/* rcx: from, rdx: to, r8b: answer */
bobbin_function bobbin_machine_swap_int
bobbin_function bobbin_machine_swap
    .seh_proc bobbin_machine_swap
    .irp name, rbp, rbx, rdi, rsi, r12, r13, r14, r15
    pushq %\name
    .seh_pushreg %\name
    .endr
    subq $(FRAME_LOCALS), %rsp
    .seh_stackalloc FRAME_LOCALS
    .irp number, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps %xmm\number, (16 * (\number - 6))(%rsp)
    .seh_savexmm %xmm\number, (16 * (\number - 6))
    .endr
    .seh_endprologue
    stmxcsr MXCSR(%rsp)
    fnstcw X87_CONTROL(%rsp)
    movzwl X87_CONTROL(%rsp), %r9d

    movq %rsp, STACK_POINTER(%rcx)
    exchange_thread_field 0x00, EXCEPTION_LIST
    exchange_thread_field 0x08, STACK_BASE
    exchange_thread_field 0x10, STACK_LIMIT
    exchange_thread_field 0x1478, DEALLOCATION_STACK
    exchange_thread_field 0x1748, GUARANTEED_BYTES
    movq STACK_POINTER(%rdx), %rsp
    movq $0, STACK_BASE(%rdx) /* the saved limit goes out of date as the stack grows */

    cmpw X87_CONTROL(%rsp), %r9w
    je 1f
    fnclex /* a flag that this side left masked would trap once the other unmasks it */
    fldcw X87_CONTROL(%rsp)
1:  ldmxcsr MXCSR(%rsp)
    .irp number, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps (16 * (\number - 6))(%rsp), %xmm\number
    .endr
    movzbl %r8b, %eax
    addq $(FRAME_LOCALS), %rsp
    .irp name, r15, r14, r13, r12, rsi, rdi, rbx, rbp
    popq %\name
    .endr
    ret
    .seh_endproc

    .p2align 4
/* rcx: state, rdx: base, r8: top, r9: entry */
bobbin_function bobbin_machine_prepare
    movq $0, -8(%r8)
    subq $(8 + START_LOCALS + FRAME_SIZE), %r8
    leaq .Lbegin(%rip), %rax
    movq %rax, FRAME_RETURN(%r8)
    movq %r9, FRAME_RBX(%r8)
    movq $0, FRAME_RBP(%r8)
    stmxcsr MXCSR(%r8)
    fnstcw X87_CONTROL(%r8)
    movq %r8, STACK_POINTER(%rcx)
    movq $-1, EXCEPTION_LIST(%rcx) /* the end of the list */
    ret

    .p2align 4
/* The outermost frame of every stack. Its prologue never runs; it is there to be described. */
bobbin_function bobbin_machine_start
    .seh_proc bobbin_machine_start
    .seh_handler bobbin_windows_on_exception, @except
    subq $(START_LOCALS), %rsp
    .seh_stackalloc START_LOCALS
    .seh_endprologue
    nop
.Lbegin:
    movq %rdx, %rcx
    callq *%rbx
    ud2
    .seh_endproc

#endif

#include "os/machine_end.inc"
