/* What the library asks of the processor itself: a cheap clock, and the floating-point mode. */
#ifndef BOBBIN_OS_CPU_H
#define BOBBIN_OS_CPU_H

#include "os/os.h"

/* Roughly nanoseconds, for spins and chunk sizes only. */
HOT_INLINE uint64_t cpu_rough_ns(void) {
#if defined(__x86_64__)
    /* The time-stamp counter runs at 2 to 4 GHz. */
    return __builtin_ia32_rdtsc() / 8 * 3;
#else
    return os_clock_ns();
#endif
}

/* The calling thread's rounding mode, flush-to-zero setting and exception masks, without its
 * exception flags. Two modes can be compared with ==. Setting a mode costs more than reading it. */
typedef uint32_t fp_mode;

#if defined(__x86_64__)

enum { MXCSR_CONTROL_BITS = 0xFFC0 };

/* The low half holds the control bits of MXCSR, and the high half the x87 control word. */
HOT_INLINE fp_mode fp_mode_get(void) {
    uint16_t x87_control;
    __asm__ __volatile__("fnstcw %0" : "=m"(x87_control));
    return (__builtin_ia32_stmxcsr() & MXCSR_CONTROL_BITS) | (uint32_t)x87_control << 16;
}

static inline void fp_mode_set(fp_mode mode) {
    const uint16_t x87_control = (uint16_t)(mode >> 16);
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~(uint32_t)MXCSR_CONTROL_BITS) |
                           (mode & MXCSR_CONTROL_BITS));
    __asm__ __volatile__("fldcw %0" : : "m"(x87_control) : "memory");
}

#elif defined(__aarch64__)

HOT_INLINE fp_mode fp_mode_get(void) {
    uint64_t fpcr;
    __asm__ __volatile__("mrs %0, fpcr" : "=r"(fpcr));
    return (fp_mode)fpcr;
}

static inline void fp_mode_set(fp_mode mode) {
    __asm__ __volatile__("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory");
}

#else

#include <fenv.h>

/* ISO C gives access to the rounding mode alone. */
HOT_INLINE fp_mode fp_mode_get(void) {
    return (fp_mode)fegetround();
}

static inline void fp_mode_set(fp_mode mode) {
    fesetround((int)mode);
}

#endif

/* Sets the mode, and returns the one that it replaces. */
static inline fp_mode fp_mode_exchange(fp_mode mode) {
    const fp_mode before = fp_mode_get();
    if (UNLIKELY(mode != before))
        fp_mode_set(mode);
    return before;
}

#endif
