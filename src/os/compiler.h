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

/* A symbol that C and assembly share, and that a shared library does not export. */
#define HIDDEN_SYMBOL __attribute__((visibility("hidden")))

/* The initial-exec model keeps a read to one instruction in the shared library too. It uses the few
 * bytes that the loader reserves for dlopen, so keep thread-local variables few and small. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* These mark a `static void f(void)` that runs when the library is loaded, or when it is unloaded
 * or the process exits. The priority puts them before the constructors and after the destructors of
 * a program that links the static library, so that those can use it. */
#define RUNS_AT_LOAD __attribute__((constructor(101)))
#define RUNS_AT_UNLOAD __attribute__((destructor(101)))

/* ---- Attributes ---- */

#define HOT_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define RARE __attribute__((noinline, cold))
#define MAYBE_UNUSED __attribute__((unused))
/* On a struct: it may be used to access an object of any other type. */
#define MAY_ALIAS __attribute__((may_alias))
#define PRINTF_LIKE(format_index, first_index)                                                     \
    __attribute__((format(printf, format_index, first_index)))

enum { CACHE_LINE = 64 };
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
