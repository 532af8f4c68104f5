/* The compiler extensions that the library uses: linkage, attributes, hints and builtins. Only the
 * atomics' back ends, the stack switch and this folder use an extension directly. */
#ifndef BOBBIN_OS_COMPILER_H
#define BOBBIN_OS_COMPILER_H

#include <stddef.h>
#include <stdint.h>

/* ---- Linkage ---- */

/* INTERNAL marks the declaration of a function that other files of the library call. The product is
 * one translation unit, where such a function is static, so its name cannot clash with a user's.
 * Names of static functions must therefore be unique across the library. DECLARE_SHARED and
 * DEFINE_SHARED do the same for a variable. */
#ifdef BOBBIN_ONE_UNIT
#define INTERNAL static MAYBE_UNUSED
#define DECLARE_SHARED static
#define DEFINE_SHARED static
#else
#define INTERNAL
#define DECLARE_SHARED extern
#define DEFINE_SHARED
#endif

/* A symbol that C and assembly share, and that a shared library does not export. A DLL exports
 * only what is listed for it. */
#ifdef _WIN32
#define HIDDEN_SYMBOL
#else
#define HIDDEN_SYMBOL __attribute__((visibility("hidden")))
#endif
/* On a definition that the compiler must keep, although it sees no use of it. */
#define KEEP_SYMBOL __attribute__((used))
/* On a declaration: if nothing defines the symbol, its address is NULL. */
#define WEAK_SYMBOL __attribute__((weak))

/* The build chooses the TLS model: see src/CMakeLists.txt. The shared library uses the few bytes
 * that glibc reserves for dlopen, so keep thread-local variables few and small. One that leads to a
 * pool needs RESET_IN_FORKED_CHILD (os/fork.h). */
#define THREAD_LOCAL _Thread_local

/* MinGW's GCC calls this function for each use of a thread-local variable; see windows_tls.c. With
 * -std=c11 it ignores a new name for the function, and the assembler has to do the renaming. */
#if defined(__MINGW64__) && !defined(__clang__) && !defined(__cplusplus)
#define WITH_EMULATED_TLS 1
#ifdef __STRICT_ANSI__
__asm__(".weakref __emutls_get_address, bobbin_tls_address\n.globl bobbin_tls_address");
#else
void *__emutls_get_address(void *control) __asm__("bobbin_tls_address");
#endif
#endif

/* Marks a `static void f(void)` that runs when the library is loaded. The priority puts it before
 * the constructors of a program that links the static library, so that those can use it. */
#define RUNS_AT_LOAD __attribute__((constructor(101)))
/* RUNS_AT_UNLOAD(f) { ... } defines a function that runs when the library is unloaded or the
 * process exits, after such a program's destructors. Microsoft's C library does not run functions
 * with the destructor attribute, but its atexit serves a DLL too. */
#ifdef _WIN32
#include <stdlib.h>
#define RUNS_AT_UNLOAD(function)                                                                   \
    static void function(void);                                                                    \
    RUNS_AT_LOAD static void function##_register(void) {                                           \
        (void)atexit(function);                                                                    \
    }                                                                                              \
    static void function(void)
#else
#define RUNS_AT_UNLOAD(function) __attribute__((destructor(101))) static void function(void)
#endif

/* ---- Attributes ---- */

#define HOT_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define RARE __attribute__((noinline, cold))
#define MAYBE_UNUSED __attribute__((unused))
/* On a struct: it may be used to access an object of any other type. */
#define MAY_ALIAS __attribute__((may_alias))
#ifdef __MINGW64__
#include <stdio.h>
#define PRINTF_DIALECT __MINGW_PRINTF_FORMAT
#else
#define PRINTF_DIALECT printf
#endif
#define PRINTF_LIKE(format_index, first_index)                                                     \
    __attribute__((format(PRINTF_DIALECT, format_index, first_index)))

/* Defining BOBBIN_WIDE_CACHE_LINES lets any machine test the layout that Apple's processors get. */
#if (defined(__APPLE__) && defined(__aarch64__)) || defined(BOBBIN_WIDE_CACHE_LINES)
enum { CACHE_LINE = 128 };
#else
enum { CACHE_LINE = 64 };
#endif
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define OWN_CACHE_LINE ALIGNED(CACHE_LINE)

/* ---- Sanitizers ---- */

#ifdef __has_feature
#define COMPILER_HAS(feature) __has_feature(feature)
#else
#define COMPILER_HAS(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || COMPILER_HAS(address_sanitizer)
#define WITH_ADDRESS_SANITIZER 1
#elif defined(__SANITIZE_THREAD__) || COMPILER_HAS(thread_sanitizer)
#define WITH_THREAD_SANITIZER 1
#endif

#define NO_ADDRESS_SANITIZER __attribute__((no_sanitize_address))

/* ---- Hints ---- */

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Starts to fetch a cache line that this thread is about to read. */
HOT_INLINE void prefetch_to_read(const void *address) {
    __builtin_prefetch(address);
}

/* Starts to fetch a cache line that this thread is about to write, and that no other uses. */
HOT_INLINE void prefetch_own(const void *address) {
    __builtin_prefetch(address, 1);
}

/* Starts to fetch a cache line that this thread is about to write, and that another may have
 * written last. */
HOT_INLINE void prefetch_to_write(const void *address) {
#ifdef __x86_64__
    /* Unless it is told which processor to target, the compiler only fetches a shared copy. */
    __asm__("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Keeps the compiler, but not the processor, from moving memory accesses across it. */
HOT_INLINE void compiler_barrier(void) {
    __asm__ __volatile__("" ::: "memory");
}

/* Tells the processor that this thread is spinning. */
HOT_INLINE void processor_pause(void) {
#if defined(__x86_64__) || defined(__i386__)
    __asm__ __volatile__("pause" ::: "memory");
#elif defined(__aarch64__) || (defined(__arm__) && __ARM_ARCH >= 7)
    __asm__ __volatile__("yield" ::: "memory");
#else
    compiler_barrier();
#endif
}

/* ---- Builtins ---- */

/* An address in the current function's stack frame. */
#define FRAME_ADDRESS() __builtin_frame_address(0)
/* The stack pointer as it was before the current function was called. It needs no frame pointer. */
#define CALLER_STACK_POINTER() __builtin_dwarf_cfa()
#define RETURN_ADDRESS() __builtin_return_address(0)

/* For both, `bits` must not be 0. */
HOT_INLINE unsigned count_trailing_zeros(uint64_t bits) {
    return (unsigned)__builtin_ctzll(bits);
}

HOT_INLINE unsigned count_leading_zeros(uint64_t bits) {
    return (unsigned)__builtin_clzll(bits);
}

#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#endif
