/* The bare switch: assembly for each processor below, and ucontext for all the rest. The assembly
 * files include this header too, to learn which kind is built. */
#ifndef BOBBIN_OS_MACHINE_H
#define BOBBIN_OS_MACHINE_H

#if defined(_WIN64)
#define MACHINE_WIN64 1
#elif defined(BOBBIN_UCONTEXT)
#define MACHINE_UCONTEXT 1
#elif defined(__x86_64__) && defined(__LP64__)
#define MACHINE_X86_64 1
#elif defined(__aarch64__) && defined(__LP64__)
#define MACHINE_AARCH64 1
#elif defined(__i386__) && defined(__ELF__)
#define MACHINE_I686 1
#elif defined(__arm__) && defined(__ARM_PCS_VFP) && defined(__linux__)
#define MACHINE_ARM 1
#elif defined(__riscv) && defined(__LP64__) && defined(__riscv_float_abi_double)
#define MACHINE_RISCV64 1
#else
#define MACHINE_UCONTEXT 1
#endif

#ifndef __ASSEMBLER__

#include "os/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* The assembly knows these offsets. x86-64 and AArch64 keep registers here and not on the stack, so
 * that their address is known, and can be prefetched, without a load. */
struct machine_state {
    void *stack_pointer;
#if defined(MACHINE_X86_64)
    void (*resume_at)(void);
    uintptr_t saved[6]; /* rbx, rbp, r12 to r15 */
    uint32_t mxcsr;
    uint16_t x87_control;
#elif defined(MACHINE_AARCH64)
    void (*resume_at)(void);
    uintptr_t saved[11]; /* x19 to x29 */
    uint64_t fpcr;
    uint64_t saved_floats[8]; /* d8 to d15 */
#elif defined(MACHINE_WIN64)
    /* The thread block's fields that describe the running stack. In Windows' terms, the base is the
     * highest address. It is NULL here once the state has been resumed. */
    void *exception_list;
    char *stack_base, *stack_limit, *deallocation_stack;
    uint64_t guaranteed_bytes; /* 32 bits, and the padding after them */
#endif
};

typedef void (*machine_entry)(struct machine_state *state);

/* Saves the caller in `from` and resumes `to`, whose own call of this then returns `answer`. */
HIDDEN_SYMBOL bool bobbin_machine_swap(struct machine_state *from, struct machine_state *to,
                                       bool answer);
/* The same code, typed for a caller that returns an int: a conversion would undo its tail call. */
HIDDEN_SYMBOL int bobbin_machine_swap_int(struct machine_state *from, struct machine_state *to,
                                          bool answer);
/* Makes a state that calls `entry` between `base` and `top`, which is a multiple of 16, with the
 * caller's floating-point control state. */
HIDDEN_SYMBOL void bobbin_machine_prepare(struct machine_state *state, char *base, char *top,
                                          machine_entry entry);

#if defined(MACHINE_X86_64)

/* The control state hardly ever differs between two sides, so a switch loads it only when it does.
 * But on AMD's cores, reading back the MXCSR just stored costs more than loading one every time. */
HIDDEN_SYMBOL extern bool bobbin_machine_reloads_mxcsr;

#ifdef __APPLE__
#define MACHINE_JUMP_SYMBOL "_bobbin_machine_jump"
#else
#define MACHINE_JUMP_SYMBOL "bobbin_machine_jump"
#endif

#ifdef __AVX512F__
#define MACHINE_AVX512_CLOBBERS                                                                    \
    , "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",    \
        "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5",  \
        "k6", "k7"
#else
#define MACHINE_AVX512_CLOBBERS
#endif

#endif

/* Whether the processor checks this thread's returns against a shadow stack, which the switch does
 * not keep. The assembly files' lack of a property note turns that off for a program on Linux, but
 * the amalgamation has the compiler's note, and on Windows the program alone decides. */
static inline bool machine_has_shadow_stack(void) {
    uint64_t pointer = 0;
#if defined(MACHINE_WIN64) || (defined(MACHINE_X86_64) && defined(__CET__))
    /* rdsspq %rax, which does nothing without a shadow stack. Older assemblers lack the name. */
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer));
#endif
    return pointer != 0;
}

/* A swap for callers that have more to do afterwards. On x86-64 it goes in and out by jumps: a call
 * that is never returned from would leave the CPU's return predictor one entry off, and every
 * return after it would miss. APX has more scratch registers than the list below names. */
HOT_INLINE void machine_switch(struct machine_state *from, struct machine_state *to) {
#if defined(MACHINE_X86_64) && !defined(__APX_F__)
    __asm__ volatile("leaq 1f(%%rip), %%rcx\n\t"
                     "xorl %%edx, %%edx\n\t"
                     "jmp " MACHINE_JUMP_SYMBOL "\n"
                     "1:"
                     : "+D"(from), "+S"(to)
                     :
                     : "memory", "cc", "rax", "rcx", "rdx", "r8", "r9", "r10", "r11", "xmm0",
                       "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                       "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "st", "st(1)", "st(2)",
                       "st(3)", "st(4)", "st(5)", "st(6)", "st(7)" MACHINE_AVX512_CLOBBERS);
#else
    bobbin_machine_swap(from, to, false);
#endif
}

#endif
#endif
